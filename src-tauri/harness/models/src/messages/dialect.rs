//! The kind of thinking and the output limit that a model accepts.
//!
//! Its name decides, so that no request waits for a look-up. The server is asked only after it has refused one.

use serde_json::Value;

use crate::effort::version;
use crate::http::Http;

/// What every Claude since 3.7 can write.
const USUAL_OUTPUT: u64 = 32_000;
const CAUTIOUS_OUTPUT: u64 = 4096;
pub(super) const MIN_BUDGET: u64 = 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Dialect {
    pub thinking: Thinking,
    pub max_tokens: u64,
    /// The server has no cache mark that follows the last block by itself, so that block is marked.
    pub marks_last_block: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Thinking {
    /// The request says nothing about it.
    Unasked,
    Budgeted,
    Adaptive,
}

impl Dialect {
    pub fn of(model: &str) -> Self {
        let (thinking, max_tokens) = match version(&model.to_ascii_lowercase(), "claude-") {
            None => (Thinking::Unasked, USUAL_OUTPUT),
            Some(version) if version < (3, 7) => (Thinking::Unasked, CAUTIOUS_OUTPUT),
            Some(version) if version < (4, 6) => (Thinking::Budgeted, USUAL_OUTPUT),
            Some(_) => (Thinking::Adaptive, USUAL_OUTPUT),
        };
        Self { thinking, max_tokens, marks_last_block: false }
    }

    /// The dialect to try after a refusal in these words.
    pub async fn after(self, complaint: &str, http: &Http, model: &str) -> Self {
        let (thinking, length) = (complaint.contains("thinking"), complaint.contains("max_tokens"));
        if complaint.contains("cache_control") {
            return Self { marks_last_block: true, ..self };
        }
        if !thinking && !length {
            return self;
        }
        match self.as_listed(http, model).await {
            Some(listed) if listed != self => listed,
            _ if thinking => Self { thinking: Thinking::Unasked, ..self },
            _ => Self { max_tokens: self.max_tokens.min(CAUTIOUS_OUTPUT), ..self },
        }
    }

    async fn as_listed(self, http: &Http, model: &str) -> Option<Self> {
        let mut url = http.endpoint().url("models");
        url.path_segments_mut().ok()?.push(model);
        let listed: Value = http.get(url, None).await.ok()?;
        let max_tokens = listed["max_tokens"].as_u64().filter(|max| *max > 0)?.min(USUAL_OUTPUT);
        let accepts = |kind: &str| listed["capabilities"]["thinking"]["types"][kind]["supported"] == true;
        let thinking = match (accepts("adaptive"), accepts("enabled")) {
            (true, _) => Thinking::Adaptive,
            (false, true) if max_tokens / 2 >= MIN_BUDGET => Thinking::Budgeted,
            (false, _) => Thinking::Unasked,
        };
        Some(Self { thinking, max_tokens, ..self })
    }
}
