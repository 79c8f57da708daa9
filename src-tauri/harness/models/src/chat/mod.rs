//! OpenAI's Chat Completions, as its many compatible servers really speak it.

mod calls;
mod request;
mod stream;

pub(crate) use request::{Tool, encode};
pub(crate) use stream::Stream;

/// Departures from the plain request. None is made until a server has refused to do without it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Dialect {
    no_stream_options: bool,
    /// OpenAI's recent models take tools on this API only with reasoning off.
    no_reasoning: bool,
    /// Some chat templates want an assistant message before each user message but the first.
    alternate: bool,
    /// DeepSeek wants `reasoning_content` with every call, another model's too. Others refuse it, even their own.
    sends_reasoning: Option<bool>,
    /// Mistral takes only ids of nine letters and digits.
    short_ids: bool,
}

impl Dialect {
    /// The dialect to try after a refusal in these words.
    pub fn after(self, complaint: &str) -> Self {
        Self {
            no_stream_options: self.no_stream_options || complaint.contains("stream_options"),
            no_reasoning: self.no_reasoning || complaint.contains("reasoning_effort"),
            alternate: self.alternate
                || complaint.contains("must alternate")
                || complaint.contains("after role 'tool'"),
            sends_reasoning: match complaint.contains("reasoning_content") || complaint.contains("'reasoning'") {
                true => Some(complaint.contains("missing") || complaint.contains("passed back")),
                false => self.sends_reasoning,
            },
            short_ids: self.short_ids || complaint.contains("tool call id") || complaint.contains("].id'"),
        }
    }
}
