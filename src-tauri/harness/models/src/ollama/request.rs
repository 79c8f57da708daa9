//! The body of an `/api/chat` request, written straight from the borrowed conversation.

use std::borrow::Cow;

use bytes::Bytes;
use serde::Serialize;

use super::OLLAMA_WINDOW;
use crate::ask::Ask;
use crate::chat::Tool;
use crate::http::json_body;
use crate::message::{Arguments, Kept};
use crate::{Effort, Image, Message, ToolCall};

pub(crate) fn encode(ask: Ask<'_>) -> Bytes {
    let request = ask.request;
    let mut messages = Vec::with_capacity(request.messages.len() + 1);
    if !request.system.is_empty() {
        messages.push(Turn::System { content: request.system });
    }
    let mut last_calls: &[ToolCall] = &[];
    for (message, kept) in ask.messages() {
        messages.push(match message {
            Message::User { text, images } => {
                let (content, images) = ask.user(text, images);
                Turn::User { content, images: images.into_iter().map(Image::base64).collect() }
            }
            Message::Assistant(reply) => {
                last_calls = &reply.calls;
                let calls = reply.calls.iter().map(|call| Call {
                    id: &call.id,
                    function: Function { name: call.sent_name(), arguments: call.sent_arguments() },
                });
                let thinking = if kept == Some(&Kept::Ollama) { &reply.reasoning } else { "" };
                Turn::Assistant { content: &reply.text, thinking, tool_calls: calls.collect() }
            }
            Message::ToolResult { call_id, text, .. } => {
                let tool_name = last_calls.iter().find(|call| call.id == *call_id).map_or("", ToolCall::sent_name);
                Turn::Tool { tool_call_id: call_id, tool_name, content: text }
            }
        });
    }
    json_body(&Body {
        model: ask.model,
        stream: true,
        think: request.effort.map(|effort| effort.min(Effort::High)),
        options: Options { num_ctx: ask.window.unwrap_or(OLLAMA_WINDOW) },
        truncate: false,
        shift: false,
        tools: request.tools.iter().map(Tool::from).collect(),
        messages,
    })
}

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    think: Option<Effort>,
    options: Options,
    /// With these two off, what does not fit is an error instead of being dropped in silence.
    truncate: bool,
    shift: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    messages: Vec<Turn<'a>>,
}

#[derive(Serialize)]
struct Options {
    num_ctx: u64,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "lowercase")]
enum Turn<'a> {
    System {
        content: &'a str,
    },
    User {
        content: Cow<'a, str>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        images: Vec<&'a str>,
    },
    Assistant {
        content: &'a str,
        #[serde(skip_serializing_if = "str::is_empty")]
        thinking: &'a str,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<Call<'a>>,
    },
    Tool {
        tool_call_id: &'a str,
        tool_name: &'a str,
        content: &'a str,
    },
}

#[derive(Serialize)]
struct Call<'a> {
    id: &'a str,
    function: Function<'a>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    arguments: Arguments<'a>,
}
