//! The body of a Chat Completions request, written straight from the borrowed conversation.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};

use bytes::Bytes;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::Dialect;
use crate::ask::Ask;
use crate::http::json_body;
use crate::message::{Kept, ReasoningField};
use crate::{Effort, Image, Message, Provider, Reply, ToolDefinition};

pub(crate) fn encode(ask: Ask<'_>, dialect: Dialect) -> Bytes {
    let request = ask.request;
    // Gemini refuses a call without a signature, and takes this one for a call that it did not make.
    let unsigned = (ask.provider == Provider::Gemini)
        .then(|| json!({"google": {"thought_signature": "skip_thought_signature_validator"}}));
    let mut messages = Vec::with_capacity(request.messages.len() + 1);
    if !request.system.is_empty() {
        messages.push(Turn::System { content: request.system });
    }
    for (message, kept) in ask.messages() {
        let turn = match message {
            Message::User { text, images } => {
                if dialect.alternate && matches!(messages.last(), Some(Turn::User { .. } | Turn::Tool { .. })) {
                    messages.push(Turn::Assistant(Assistant { content: "…", ..Assistant::default() }));
                }
                let (text, images) = ask.user(text, images);
                Turn::User { content: content(text, &images) }
            }
            Message::Assistant(reply) => Turn::Assistant(assistant(reply, kept, unsigned.as_ref(), dialect)),
            Message::ToolResult { call_id, text, .. } => {
                Turn::Tool { tool_call_id: id(call_id, dialect), content: text }
            }
        };
        messages.push(turn);
    }
    let routed = ask.provider == Provider::OpenRouter;
    let effort = request.effort.map(Effort::id).or(dialect.no_reasoning.then_some("none"));
    json_body(&Body {
        model: ask.model,
        stream: true,
        stream_options: (!dialect.no_stream_options).then_some(StreamOptions { include_usage: true }),
        reasoning_effort: effort.filter(|_| !routed),
        reasoning: effort.filter(|_| routed).map(|effort| json!({"effort": effort})),
        cache_control: (routed && ask.model.contains("claude")).then(|| json!({"type": "ephemeral"})),
        tools: request.tools.iter().map(Tool::from).collect(),
        messages,
    })
}

/// A list only where there are images, since some chat templates take nothing but a string.
fn content<'a>(text: Cow<'a, str>, images: &[&'a Image]) -> Content<'a> {
    if images.is_empty() {
        return Content::Text(text);
    }
    let images = images.iter().map(|image| Part::ImageUrl { image_url: ImageUrl { url: image.url() } });
    Content::Parts(images.chain((!text.is_empty()).then_some(Part::Text { text })).collect())
}

fn assistant<'a>(
    reply: &'a Reply,
    kept: Option<&'a Kept>,
    unsigned: Option<&'a Value>,
    dialect: Dialect,
) -> Assistant<'a> {
    let extras = match kept {
        Some(Kept::Chat(extras)) => Some(extras),
        _ => None,
    };
    let field = extras.and_then(|extras| extras.field).filter(|_| dialect.sends_reasoning != Some(false));
    let reasoning_in = |wanted| (field == Some(wanted)).then_some(reply.reasoning.as_str());
    let calls = reply.calls.iter().enumerate().map(|(position, call)| Call {
        id: id(&call.id, dialect),
        function: Function { name: call.sent_name(), arguments: call.object().map_or("{}", RawValue::get) },
        extra_content: extras
            .and_then(|extras| extras.calls.iter().find(|(at, _)| *at == position))
            .map(|(_, extra)| extra)
            .or(unsigned.filter(|_| position == 0)),
    });
    Assistant {
        content: &reply.text,
        reasoning: reasoning_in(ReasoningField::Reasoning),
        reasoning_content: reasoning_in(ReasoningField::ReasoningContent)
            .or((dialect.sends_reasoning == Some(true)).then_some("")),
        reasoning_details: extras.map_or(&[], |extras| &extras.details),
        tool_calls: calls.collect(),
    }
}

fn id(id: &str, dialect: Dialect) -> Cow<'_, str> {
    if !dialect.short_ids {
        return id.into();
    }
    let mut hasher = DefaultHasher::new();
    id.hash(&mut hasher);
    format!("{:09x}", hasher.finish() >> 28).into()
}

impl<'a> From<&'a ToolDefinition> for Tool<'a> {
    fn from(tool: &'a ToolDefinition) -> Self {
        Self { function: Definition { name: &tool.name, description: &tool.description, parameters: &tool.schema } }
    }
}

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    stream_options: Option<StreamOptions>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_effort: Option<&'a str>,
    /// OpenRouter's word for the effort.
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning: Option<Value>,
    /// Through OpenRouter too, Claude caches only when asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_control: Option<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    messages: Vec<Turn<'a>>,
}

#[derive(Serialize)]
struct StreamOptions {
    include_usage: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
pub(crate) struct Tool<'a> {
    function: Definition<'a>,
}

#[derive(Serialize)]
struct Definition<'a> {
    name: &'a str,
    description: &'a str,
    parameters: &'a Value,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "lowercase")]
enum Turn<'a> {
    System { content: &'a str },
    User { content: Content<'a> },
    Assistant(Assistant<'a>),
    Tool { tool_call_id: Cow<'a, str>, content: &'a str },
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Text(Cow<'a, str>),
    Parts(Vec<Part<'a>>),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part<'a> {
    Text { text: Cow<'a, str> },
    ImageUrl { image_url: ImageUrl<'a> },
}

#[derive(Serialize)]
struct ImageUrl<'a> {
    url: &'a str,
}

#[derive(Default, Serialize)]
struct Assistant<'a> {
    /// Empty rather than null, which some chat templates cannot take.
    content: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_content: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    reasoning_details: &'a [Value],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<Call<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Call<'a> {
    id: Cow<'a, str>,
    function: Function<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extra_content: Option<&'a Value>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    arguments: &'a str,
}
