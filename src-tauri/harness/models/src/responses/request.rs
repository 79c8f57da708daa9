//! The body of a Responses request, written straight from the borrowed conversation.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};

use bytes::Bytes;
use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::Dialect;
use crate::ask::Ask;
use crate::http::json_body;
use crate::message::{Kept, Output};
use crate::{Effort, Message, Reply, Request, ToolCall};

pub(crate) fn encode(ask: Ask<'_>, dialect: Dialect) -> Bytes {
    let request = ask.request;
    let mut input = Vec::with_capacity(request.messages.len());
    for (message, kept) in ask.messages() {
        match message {
            Message::User { text, images } => {
                let (text, images) = ask.user(text, images);
                let images =
                    images.into_iter().map(|image| Part::InputImage { image_url: image.url(), detail: "auto" });
                input.push(Item::Message { role: "user", content: images.chain([Part::InputText { text }]).collect() });
            }
            Message::Assistant(reply) => match kept.and_then(|kept| as_received(reply, kept)) {
                Some(items) => input.extend(items),
                None => {
                    if !reply.text.trim().is_empty() {
                        input.push(Item::Plain { role: "assistant", content: &reply.text });
                    }
                    input.extend(reply.calls.iter().map(|made| call(made, "")));
                }
            },
            Message::ToolResult { call_id, text, .. } => input.push(Item::FunctionCallOutput { call_id, output: text }),
        }
    }
    let tools = request.tools.iter().map(|tool| Tool {
        name: &tool.name,
        description: &tool.description,
        parameters: &tool.schema,
        strict: false,
    });
    let reasoning = Reasoning { effort: request.effort, summary: dialect.summary.then_some("auto") };
    json_body(&Body {
        model: ask.model,
        stream: true,
        store: false,
        reasoning: (reasoning.effort.is_some() || reasoning.summary.is_some()).then_some(reasoning),
        include: dialect.include.then_some(["reasoning.encrypted_content"]),
        prompt_cache_key: dialect.cache_key.then(|| cache_key(request)),
        tools: tools.collect(),
        instructions: request.system,
        input,
    })
}

/// The reply's items in their order, unless they are another API's or the reply was edited since.
fn as_received<'a>(reply: &'a Reply, kept: &'a Kept) -> Option<Vec<Item<'a>>> {
    let Kept::Responses { outputs, .. } = kept else { return None };
    let mut items = Vec::with_capacity(outputs.len());
    let (mut text_length, mut calls) = (0, 0);
    for output in outputs {
        items.push(match output {
            Output::Reasoning(item) => Item::Verbatim(item),
            Output::Text { range, id, phase } => {
                text_length += range.len();
                let content = [Part::OutputText { text: reply.text.get(range.clone())?, annotations: [] }];
                Item::Answer { id, role: "assistant", status: "completed", phase: phase.as_deref(), content }
            }
            Output::Call { position, id } => {
                calls += 1;
                call(reply.calls.get(*position)?, id)
            }
        });
    }
    // Reasoning must be followed by what it led to.
    items.truncate(items.iter().rposition(|item| !matches!(item, Item::Verbatim(_)))? + 1);
    (text_length == reply.text.len() && calls == reply.calls.len()).then_some(items)
}

/// An item's `id` ties it to the reasoning before it, so it goes back only together with that.
fn call<'a>(call: &'a ToolCall, id: &'a str) -> Item<'a> {
    let arguments = call.object().map_or("{}", RawValue::get);
    Item::FunctionCall { id, call_id: &call.id, name: call.sent_name(), arguments }
}

/// The same for every request that starts alike, which sends them to the machine that has their cache.
fn cache_key(request: Request<'_>) -> String {
    let mut hasher = DefaultHasher::new();
    request.system.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    store: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning: Option<Reasoning>,
    #[serde(skip_serializing_if = "Option::is_none")]
    include: Option<[&'static str; 1]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt_cache_key: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    #[serde(skip_serializing_if = "str::is_empty")]
    instructions: &'a str,
    input: Vec<Item<'a>>,
}

#[derive(Serialize)]
struct Reasoning {
    #[serde(skip_serializing_if = "Option::is_none")]
    effort: Option<Effort>,
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<&'static str>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    parameters: &'a Value,
    /// Left out, it is on, and makes every optional input a required one.
    strict: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item<'a> {
    Message {
        role: &'static str,
        content: Vec<Part<'a>>,
    },
    #[serde(rename = "message")]
    Plain {
        role: &'static str,
        content: &'a str,
    },
    #[serde(rename = "message")]
    Answer {
        #[serde(skip_serializing_if = "str::is_empty")]
        id: &'a str,
        role: &'static str,
        status: &'static str,
        #[serde(skip_serializing_if = "Option::is_none")]
        phase: Option<&'a str>,
        content: [Part<'a>; 1],
    },
    FunctionCall {
        #[serde(skip_serializing_if = "str::is_empty")]
        id: &'a str,
        call_id: &'a str,
        name: &'a str,
        arguments: &'a str,
    },
    FunctionCallOutput {
        call_id: &'a str,
        output: &'a str,
    },
    #[serde(untagged)]
    Verbatim(&'a Value),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part<'a> {
    InputText { text: Cow<'a, str> },
    InputImage { image_url: &'a str, detail: &'static str },
    OutputText { text: &'a str, annotations: [(); 0] },
}
