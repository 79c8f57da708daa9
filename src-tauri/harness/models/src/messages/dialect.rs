//! The kind of thinking and the output limit that a model accepts.
//!
//! Its name decides, so that no request waits for a look-up. The server is asked only after it has refused one.

use serde_json::Value;

use crate::http::Http;

/// What every Claude since 3.7 can write.
const USUAL_OUTPUT: u64 = 32_000;
const CAUTIOUS_OUTPUT: u64 = 4096;
const MIN_BUDGET: u64 = 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Dialect {
    pub thinking: Thinking,
    pub max_tokens: u64,
    /// Leave out all earlier thinking, whose signatures the server no longer accepts.
    pub restart: bool,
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
        let (thinking, max_tokens) = match claude_version(&model.to_ascii_lowercase()) {
            None => (Thinking::Unasked, USUAL_OUTPUT),
            Some(version) if version < (3, 7) => (Thinking::Unasked, CAUTIOUS_OUTPUT),
            Some(version) if version < (4, 6) => (Thinking::Budgeted, USUAL_OUTPUT),
            Some(_) => (Thinking::Adaptive, USUAL_OUTPUT),
        };
        Self { thinking, max_tokens, restart: false }
    }

    /// The dialect to try after a refusal in these words.
    pub async fn after(self, complaint: &str, http: &Http, model: &str) -> Self {
        let (thinking, length) = (complaint.contains("thinking"), complaint.contains("max_tokens"));
        // Signatures cover the instructions and the tools, which an update of either changes under a saved session.
        if complaint.contains("different conversation")
            || (thinking && ["signature", "modified"].iter().any(|sign| complaint.contains(sign)))
        {
            return Self { restart: true, ..self };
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
        let listed: Value = http.get(url).await.ok()?;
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

/// From names such as `claude-3-7-sonnet-latest`, `claude-opus-4-20250514` and `anthropic/claude-sonnet-4.5`.
fn claude_version(model: &str) -> Option<(u8, u8)> {
    let (_, rest) = model.split_once("claude-")?;
    let parts = rest.split(['-', '.', '@', ':']).map(|part| part.parse::<u8>().ok());
    let mut numbers = parts.skip_while(Option::is_none).map_while(|number| number);
    Some((numbers.next()?, numbers.next().unwrap_or(0)))
}
