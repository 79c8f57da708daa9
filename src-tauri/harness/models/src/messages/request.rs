//! The body of a Messages request, written straight from the borrowed conversation.
//!
//! Neighbouring user messages are not merged, which would change an earlier request's last one: the server does that.

use std::borrow::Cow;

use bytes::Bytes;
use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::dialect::{Dialect, Thinking};
use crate::http::json_body;
use crate::message::{Block, Kept};
use crate::{Message, Reply, Request, ToolCall};

/// Stands for a text that the API does not allow to be blank.
const BLANK: &str = "(empty)";

pub(crate) fn encode(model: &str, request: Request<'_>, dialect: Dialect) -> Bytes {
    let restarted = |message: &Message| matches!(message, Message::Assistant(reply) if matches!(reply.kept_for(model), Some(Kept::Messages { restart: true, .. })));
    let thinking_from =
        if dialect.restart { usize::MAX } else { request.messages.iter().rposition(restarted).unwrap_or(0) };
    let mut messages: Vec<Turn<'_>> = Vec::with_capacity(request.messages.len());
    for (position, message) in request.messages.iter().enumerate() {
        match message {
            Message::User(text) => {
                messages.push(Turn { role: "user", content: vec![Part::Text { text: filled(text) }] })
            }
            Message::Assistant(reply) if reply.is_empty() => {}
            Message::Assistant(reply) => {
                let kept = reply.kept_for(model).filter(|_| position >= thinking_from);
                let content = kept.and_then(|kept| as_received(reply, kept)).unwrap_or_else(|| plain(reply));
                messages.push(Turn { role: "assistant", content });
            }
            Message::ToolResult { call_id, text, is_error } => {
                let result = Part::ToolResult { tool_use_id: id(call_id), content: filled(text), is_error: *is_error };
                match messages.last_mut().filter(|last| matches!(last.content[..], [Part::ToolResult { .. }, ..])) {
                    Some(results) => results.content.push(result),
                    None => messages.push(Turn { role: "user", content: vec![result] }),
                }
            }
        }
    }
    let tools = request.tools.iter().map(|tool| Tool {
        name: &tool.name,
        description: &tool.description,
        input_schema: &tool.schema,
    });
    json_body(&Body {
        model,
        max_tokens: dialect.max_tokens,
        stream: true,
        thinking: match dialect.thinking {
            Thinking::Unasked => None,
            Thinking::Budgeted => Some(ThinkingConfig::Enabled { budget_tokens: dialect.max_tokens / 2 }),
            Thinking::Adaptive => Some(ThinkingConfig::Adaptive { display: "summarized" }),
        },
        cache_control: Cache::Ephemeral,
        tools: tools.collect(),
        system: (!request.system.trim().is_empty())
            .then_some([System { text: request.system, cache_control: Cache::Ephemeral }]),
        messages,
    })
}

fn plain(reply: &Reply) -> Vec<Part<'_>> {
    text(&reply.text).into_iter().chain(reply.calls.iter().map(call)).collect()
}

/// The reply's blocks in their order, unless they are another API's or the reply was edited since.
fn as_received<'a>(reply: &'a Reply, kept: &'a Kept) -> Option<Vec<Part<'a>>> {
    let Kept::Messages { blocks, .. } = kept else { return None };
    let mut parts = Vec::with_capacity(blocks.len());
    let (mut text_length, mut calls) = (0, 0);
    for block in blocks {
        match block {
            Block::Text(range) => {
                parts.extend(text(reply.text.get(range.clone())?));
                text_length += range.len();
            }
            Block::Thinking { reasoning, signature } => {
                parts.push(Part::Thinking { thinking: reply.reasoning.get(reasoning.clone())?, signature });
            }
            Block::Redacted(data) => parts.push(Part::RedactedThinking { data }),
            Block::Call(position) => {
                parts.push(call(reply.calls.get(*position)?));
                calls += 1;
            }
        }
    }
    // A message may not end in thinking.
    parts.truncate(parts.iter().rposition(|part| matches!(part, Part::Text { .. } | Part::ToolUse { .. }))? + 1);
    (text_length == reply.text.len() && calls == reply.calls.len()).then_some(parts)
}

fn text(text: &str) -> Option<Part<'_>> {
    (!text.trim().is_empty()).then_some(Part::Text { text })
}

fn filled(text: &str) -> &str {
    if text.trim().is_empty() { BLANK } else { text }
}

fn call(call: &ToolCall) -> Part<'_> {
    let input = call.object().map_or(Input::Empty {}, Input::Object);
    Part::ToolUse { id: id(&call.id), name: call.sent_name(), input }
}

/// Ids from other APIs, such as `functions.read:0`, have characters that this one refuses.
fn id(id: &str) -> Cow<'_, str> {
    let allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    if id.chars().all(allowed) {
        return id.into();
    }
    id.chars().map(|c| if allowed(c) { c.to_string() } else { format!("-{:x}-", u32::from(c)) }).collect()
}

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    max_tokens: u64,
    stream: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking: Option<ThinkingConfig>,
    /// Here the mark follows the last block, so no message changes from one request to the next.
    cache_control: Cache,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system: Option<[System<'a>; 1]>,
    messages: Vec<Turn<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum ThinkingConfig {
    Adaptive { display: &'static str },
    Enabled { budget_tokens: u64 },
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Cache {
    Ephemeral,
}

#[derive(Serialize)]
struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    input_schema: &'a Value,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "text")]
struct System<'a> {
    text: &'a str,
    /// Lets a new or restored session reuse the tools and instructions.
    cache_control: Cache,
}

#[derive(Serialize)]
struct Turn<'a> {
    role: &'static str,
    content: Vec<Part<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part<'a> {
    Text {
        text: &'a str,
    },
    Thinking {
        thinking: &'a str,
        signature: &'a str,
    },
    RedactedThinking {
        data: &'a str,
    },
    ToolUse {
        id: Cow<'a, str>,
        name: &'a str,
        input: Input<'a>,
    },
    ToolResult {
        tool_use_id: Cow<'a, str>,
        content: &'a str,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        is_error: bool,
    },
}

#[derive(Serialize)]
#[serde(untagged)]
enum Input<'a> {
    Object(&'a RawValue),
    Empty {},
}
