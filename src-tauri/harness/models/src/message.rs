//! A conversation, in words that belong to no wire API.
//!
//! The serde form of [`Reply`] is stored for good: add to it only fields that have a default, and rename nothing.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::{Effort, Image};

/// What a model is asked. The same request always gives the same bytes, and appending messages only appends.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub system: &'a str,
    pub tools: &'a [ToolDefinition],
    /// Each call of a reply must be followed by its result before any other kind of message.
    pub messages: &'a [Message],
    /// `None` is the model's default. A level that the model lacks is lowered, or left out.
    pub effort: Option<Effort>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolDefinition {
    pub name: String,
    pub description: String,
    /// A JSON Schema of type `object`.
    pub schema: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    User {
        text: String,
        images: Vec<Image>,
    },
    /// A reply with neither text nor calls is left out of requests, since servers refuse one.
    Assistant(Reply),
    ToolResult {
        call_id: String,
        text: String,
        is_error: bool,
    },
}

/// One whole answer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reasoning: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ToolCall>,
    pub stop: Stop,
    /// `None` when the server counted nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
    /// In US dollars. `None` when the price is not known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    /// The model that was asked.
    pub model: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verbatim: Option<Verbatim>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolCall {
    /// Unique within the conversation, whatever the server sent.
    pub id: String,
    pub name: String,
    /// As the model wrote them, which need not be JSON. Later requests carry `{}` for anything but a JSON object.
    pub arguments: String,
    /// The reply was stopped inside this call. Never run it, even if its arguments parse.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cut: bool,
}

/// Why a reply ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    #[default]
    EndTurn,
    /// The reply has calls, whatever reason the server gave for an ordinary end.
    ToolUse,
    /// The output limit or the end of the context window was reached. There may still be calls.
    OutputLimit,
    /// The model or a filter declined to go on. There may still be calls.
    Refusal,
    /// Never from a server: for a caller that keeps the text of a reply that it cancelled.
    Interrupted,
}

/// Token counts of one request, with the same meaning on every API.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    /// The whole prompt, cached or not.
    pub input: u64,
    /// The part of `input` that was read from the cache.
    pub cached: u64,
    /// The part of `input` that was written to the cache.
    pub cache_written: u64,
    /// The reply, reasoning included.
    pub output: u64,
}

impl Usage {
    /// How much of the context window the conversation fills after this reply.
    pub fn context(&self) -> u64 {
        self.input.saturating_add(self.output)
    }
}

/// What a provider wants back unchanged, such as signed reasoning. It goes only to the API and model it came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Verbatim(pub(crate) Kept);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kept {
    Messages {
        blocks: Vec<Block>,
        /// This reply was made without the thinking before it, and its signatures hold only if that stays out.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        restart: bool,
    },
    Responses {
        outputs: Vec<Output>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        restart: bool,
    },
    Chat(ChatExtras),
    /// The reasoning came as `thinking`.
    Ollama,
}

/// An item of a Responses reply, under the id that the server gave it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Output {
    Reasoning(Value),
    Text { range: Range<usize>, id: String, phase: Option<String> },
    Call { position: usize, id: String },
}

/// The order of a Messages reply. Ranges point into the [`Reply`], so that no text is stored twice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Block {
    Text(Range<usize>),
    Thinking { reasoning: Range<usize>, signature: String },
    Redacted(String),
    Call(usize),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ChatExtras {
    /// Where the reasoning came, which is where its server expects it back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<ReasoningField>,
    /// OpenRouter's `reasoning_details`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<Value>,
    /// Gemini's `extra_content`, by the position of its call.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<(usize, Value)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ReasoningField {
    Reasoning,
    ReasoningContent,
}

/// A call's arguments, for an API that takes them as an object.
#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Arguments<'a> {
    Object(&'a RawValue),
    Empty {},
}

impl Message {
    /// A user's message without images.
    pub fn user(text: impl Into<String>) -> Self {
        Self::User { text: text.into(), images: Vec::new() }
    }

    pub(crate) fn reply(&self) -> Option<&Reply> {
        if let Self::Assistant(reply) = self { Some(reply) } else { None }
    }

    pub(crate) fn images(&self) -> &[Image] {
        if let Self::User { images, .. } = self { images } else { &[] }
    }
}

impl Kept {
    pub fn restarts(&self) -> bool {
        matches!(self, Self::Messages { restart: true, .. } | Self::Responses { restart: true, .. })
    }
}

impl Reply {
    /// Drops what is signed for the conversation as it was. For each reply that is kept when earlier ones are not.
    pub fn unbind(&mut self) {
        // Some servers want unsigned reasoning back for as long as a tool loop lasts.
        self.verbatim.take_if(|verbatim| match &verbatim.0 {
            Kept::Messages { .. } | Kept::Responses { .. } => true,
            Kept::Chat(extras) => !extras.details.is_empty() || !extras.calls.is_empty(),
            Kept::Ollama => false,
        });
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.calls.is_empty() && self.text.trim().is_empty()
    }

    pub(crate) fn kept_for(&self, model: &str) -> Option<&Kept> {
        self.verbatim.as_ref().filter(|_| self.model == model).map(|verbatim| &verbatim.0)
    }
}

impl ToolCall {
    /// The arguments if they are one whole JSON object. Anything else would make a server refuse every later request.
    pub(crate) fn object(&self) -> Option<&RawValue> {
        let raw: &RawValue = serde_json::from_str(&self.arguments).ok().filter(|_| !self.cut)?;
        let text = raw.get();
        // A raw value is not checked for half a surrogate pair.
        let paired = !text.contains("\\u") || serde_json::from_str::<Value>(text).is_ok();
        (text.starts_with('{') && paired).then_some(raw)
    }

    pub(crate) fn sent_arguments(&self) -> Arguments<'_> {
        self.object().map_or(Arguments::Empty {}, Arguments::Object)
    }

    /// Servers refuse a history with a nameless call in it.
    pub(crate) fn sent_name(&self) -> &str {
        if self.name.is_empty() { "unnamed" } else { &self.name }
    }
}
