//! What a test wants the model to answer, in terms that hold for every API.

use std::time::Duration;

use serde_json::{Value, json};

use crate::Gate;

type Damage = fn(&str, u64) -> String;

/// An answer or a failure, and how it is delivered. Parts are sent in the order in which they were added.
#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub(crate) parts: Vec<Part>,
    pub(crate) usage: Option<Usage>,
    pub(crate) ending: Ending,
    /// A status and a whole body, in place of a stream.
    pub(crate) response: Option<(u16, String)>,
    pub(crate) headers: Vec<(String, String)>,
    pub(crate) damage: Option<(u64, Damage)>,
    pub(crate) split: Option<u64>,
    pub(crate) gap: Option<Duration>,
}

#[derive(Clone, Debug)]
pub(crate) enum Part {
    Text(Vec<String>),
    Reasoning(String),
    Redacted(String),
    Call { id: Option<String>, name: String, arguments: String },
    Event(String),
    Hold(Gate),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Usage {
    pub input: u64,
    pub cached: u64,
    pub output: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Ending {
    #[default]
    Whole,
    OutputLimit,
    Refusal,
    /// The HTTP body ends properly, with no closing events.
    Unfinished,
    /// The connection is dropped.
    Cut,
}

impl Reply {
    /// Says nothing, and counts 100 tokens in and 10 out.
    pub fn empty() -> Self {
        Self::default().usage(100, 10)
    }

    /// Streams `text` word by word.
    pub fn text(text: &str) -> Self {
        Self::empty().and_text(text)
    }

    /// Streams exactly these pieces of text.
    pub fn chunks(chunks: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::empty().with(Part::Text(chunks.into_iter().map(Into::into).collect()))
    }

    /// One tool call and no text.
    pub fn tool(name: &str, arguments: Value) -> Self {
        Self::empty().call(name, arguments)
    }

    /// An error in a shape that most servers use. One that is worth retrying asks for a wait of a millisecond.
    pub fn error(status: u16, message: &str) -> Self {
        let body = json!({"type": "error", "error": {"type": "api_error", "message": message}});
        Self::status(status, body).header("retry-after-ms", "1")
    }

    /// Any status with any body.
    pub fn status(status: u16, body: impl ToString) -> Self {
        Self { response: Some((status, body.to_string())), ..Self::default() }
    }

    /// A stream with exactly these `data` fields.
    pub fn events(events: impl IntoIterator<Item = impl ToString>) -> Self {
        events.into_iter().fold(Self::default().unfinished(), Self::event)
    }

    pub fn and_text(self, text: &str) -> Self {
        self.with(Part::Text(text.split_inclusive(' ').map(str::to_owned).collect()))
    }

    /// Reasoning, before all other parts. On Messages and Responses its signature is `signed:` and the text.
    pub fn reasoning(mut self, text: &str) -> Self {
        self.parts.insert(0, Part::Reasoning(text.to_owned()));
        self
    }

    /// Reasoning, after the parts so far.
    pub fn and_reasoning(self, text: &str) -> Self {
        self.with(Part::Reasoning(text.to_owned()))
    }

    /// A `redacted_thinking` block. Only Messages has those.
    pub fn redacted(self, data: &str) -> Self {
        self.with(Part::Redacted(data.to_owned()))
    }

    /// A tool call. Each server numbers the calls that it sends: `call_1`, `call_2` and so on.
    pub fn call(self, name: &str, arguments: Value) -> Self {
        self.raw_call(name, &arguments.to_string())
    }

    /// A tool call whose arguments need not be JSON.
    pub fn raw_call(self, name: &str, arguments: &str) -> Self {
        self.with(Part::Call { id: None, name: name.to_owned(), arguments: arguments.to_owned() })
    }

    pub fn call_with_id(self, id: &str, name: &str, arguments: Value) -> Self {
        self.with(Part::Call { id: Some(id.to_owned()), name: name.to_owned(), arguments: arguments.to_string() })
    }

    /// An event with exactly this `data`.
    pub fn event(self, data: impl ToString) -> Self {
        self.with(Part::Event(data.to_string()))
    }

    /// Sends the parts so far, and the rest once `gate` is released.
    pub fn hold(self, gate: &Gate) -> Self {
        self.with(Part::Hold(gate.clone()))
    }

    /// `input` is the whole prompt.
    pub fn usage(self, input: u64, output: u64) -> Self {
        Self { usage: Some(Usage { input, cached: 0, output }), ..self }
    }

    /// How much of the input was read from the cache.
    pub fn cached(self, cached: u64) -> Self {
        Self { usage: self.usage.map(|usage| Usage { cached, ..usage }), ..self }
    }

    pub fn no_usage(self) -> Self {
        Self { usage: None, ..self }
    }

    /// Ends because of the output limit.
    pub fn output_limit(self) -> Self {
        Self { ending: Ending::OutputLimit, ..self }
    }

    pub fn refusal(self) -> Self {
        Self { ending: Ending::Refusal, ..self }
    }

    /// Ends the HTTP body properly after the parts, but without the events that close a reply.
    pub fn unfinished(self) -> Self {
        Self { ending: Ending::Unfinished, ..self }
    }

    /// Drops the connection after the parts.
    pub fn cut(self) -> Self {
        Self { ending: Ending::Cut, ..self }
    }

    /// Passes one of its events, chosen by `seed`, through `damage`.
    pub fn damaged(self, seed: u64, damage: Damage) -> Self {
        Self { damage: Some((seed, damage)), ..self }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Splits the stream into HTTP chunks at byte positions drawn from `seed`, inside characters too.
    pub fn split(self, seed: u64) -> Self {
        Self { split: Some(seed), ..self }
    }

    /// Sends one event in each `gap`, for benchmarks.
    pub fn paced(self, gap: Duration) -> Self {
        Self { gap: Some(gap), ..self }
    }

    fn with(mut self, part: Part) -> Self {
        self.parts.push(part);
        self
    }
}
