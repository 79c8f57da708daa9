//! The body of a Chat Completions request, written straight from the borrowed conversation.

use bytes::Bytes;
use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::Dialect;
use crate::http::json_body;
use crate::message::{Kept, ReasoningField};
use crate::{Message, Reply, Request};

pub(crate) fn encode(model: &str, request: Request<'_>, dialect: Dialect) -> Bytes {
    let mut messages = Vec::with_capacity(request.messages.len() + 1);
    if !request.system.is_empty() {
        messages.push(Turn::System { content: request.system });
    }
    for message in request.messages {
        match message {
            Message::User(content) => {
                if dialect.alternate && matches!(messages.last(), Some(Turn::User { .. } | Turn::Tool { .. })) {
                    messages.push(Turn::Assistant(Assistant { content: "…", ..Assistant::default() }));
                }
                messages.push(Turn::User { content });
            }
            Message::Assistant(reply) if reply.is_empty() => {}
            Message::Assistant(reply) => messages.push(Turn::Assistant(assistant(reply, model))),
            Message::ToolResult { call_id, text, .. } => {
                messages.push(Turn::Tool { tool_call_id: call_id, content: text })
            }
        }
    }
    let tools = request.tools.iter().map(|tool| Tool {
        function: Definition { name: &tool.name, description: &tool.description, parameters: &tool.schema },
    });
    json_body(&Body {
        model,
        stream: true,
        stream_options: (!dialect.no_stream_options).then_some(StreamOptions { include_usage: true }),
        reasoning_effort: dialect.no_reasoning.then_some("none"),
        tools: tools.collect(),
        messages,
    })
}

fn assistant<'a>(reply: &'a Reply, model: &str) -> Assistant<'a> {
    let extras = match reply.kept_for(model) {
        Some(Kept::Chat(extras)) => Some(extras),
        _ => None,
    };
    let reasoning_in = |field| extras.filter(|extras| extras.field == Some(field)).map(|_| reply.reasoning.as_str());
    let calls = reply.calls.iter().enumerate().map(|(position, call)| Call {
        id: &call.id,
        function: Function { name: call.sent_name(), arguments: call.object().map_or("{}", RawValue::get) },
        extra_content: extras
            .and_then(|extras| extras.calls.iter().find(|(at, _)| *at == position))
            .map(|(_, extra)| extra),
    });
    Assistant {
        content: &reply.text,
        reasoning: reasoning_in(ReasoningField::Reasoning),
        reasoning_content: reasoning_in(ReasoningField::ReasoningContent),
        reasoning_details: extras.map_or(&[], |extras| &extras.details),
        tool_calls: calls.collect(),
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
struct Tool<'a> {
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
    User { content: &'a str },
    Assistant(Assistant<'a>),
    Tool { tool_call_id: &'a str, content: &'a str },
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
    id: &'a str,
    function: Function<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extra_content: Option<&'a Value>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    arguments: &'a str,
}
