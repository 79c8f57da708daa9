//! The body of a Messages request, written straight from the borrowed conversation.
//!
//! Neighbouring user messages are not merged, which would change an earlier request's last one: the server does that.

use std::borrow::Cow;

use bytes::Bytes;
use serde::Serialize;
use serde_json::{Value, json};

use super::dialect::{Dialect, MIN_BUDGET, Thinking};
use crate::ask::Ask;
use crate::http::json_body;
use crate::message::{Arguments, Block, Kept};
use crate::{Effort, Message, Reply, ToolCall};

/// Stands for a text that the API does not allow to be blank.
const BLANK: &str = "(empty)";

pub(crate) fn encode(ask: Ask<'_>, dialect: Dialect) -> Bytes {
    let request = ask.request;
    let mut messages = turns(ask);
    let thinking = match dialect.thinking {
        Thinking::Adaptive => Some(ThinkingConfig::Adaptive { display: "summarized" }),
        Thinking::Budgeted if may_think(&messages) => {
            let eighths = request.effort.map_or(4, |effort| [1, 4, 6][effort.min(Effort::High) as usize]);
            Some(ThinkingConfig::Enabled { budget_tokens: (dialect.max_tokens * eighths / 8).max(MIN_BUDGET) })
        }
        _ => None,
    };
    if let Some(last) = messages.last_mut().and_then(|turn| turn.content.last_mut())
        && dialect.marks_last_block
    {
        let mut marked = json!(last);
        marked["cache_control"] = json!(Cache::Ephemeral);
        *last = Part::Marked(Box::new(marked));
    }
    let tools = request.tools.iter().map(|tool| Tool {
        name: &tool.name,
        description: &tool.description,
        input_schema: &tool.schema,
    });
    let effort = request.effort.filter(|_| dialect.thinking == Thinking::Adaptive);
    json_body(&Body {
        model: ask.model,
        max_tokens: dialect.max_tokens,
        stream: true,
        thinking,
        output_config: effort.map(|effort| OutputConfig { effort }),
        cache_control: (!dialect.marks_last_block).then_some(Cache::Ephemeral),
        tools: tools.collect(),
        system: (!request.system.trim().is_empty())
            .then_some([System { text: request.system, cache_control: Cache::Ephemeral }]),
        messages,
    })
}

fn turns(ask: Ask<'_>) -> Vec<Turn<'_>> {
    let mut turns: Vec<Turn<'_>> = Vec::with_capacity(ask.request.messages.len());
    for (message, kept) in ask.messages() {
        match message {
            Message::User { text, images } => {
                let (text, images) = ask.user(text, images);
                let text = if text.trim().is_empty() { BLANK.into() } else { text };
                let sources =
                    images.iter().map(|image| Source { media_type: image.media_type(), data: image.base64() });
                let content = sources.map(|source| Part::Image { source }).chain([Part::Text { text }]).collect();
                turns.push(Turn { role: "user", content });
            }
            Message::Assistant(reply) => {
                let content = kept.and_then(|kept| as_received(reply, kept)).unwrap_or_else(|| plain(reply));
                turns.push(Turn { role: "assistant", content });
            }
            Message::ToolResult { call_id, text, is_error } => {
                let content = if text.trim().is_empty() { BLANK } else { text };
                let result = Part::ToolResult { tool_use_id: id(call_id), content, is_error: *is_error };
                match turns.last_mut().filter(|last| last.has_results()) {
                    Some(results) => results.content.push(result),
                    None => turns.push(Turn { role: "user", content: vec![result] }),
                }
            }
        }
    }
    turns
}

/// With a budget, a tool loop must open with thinking. One that another model began, or a compaction cut, has none.
fn may_think(turns: &[Turn<'_>]) -> bool {
    let mut opening = None;
    for (position, turn) in turns.iter().enumerate().rev() {
        match turn.role {
            "assistant" => opening = turn.content.first(),
            // The server joins a user's text to the results just before it, and the loop goes on.
            _ if turn.has_results() || turns[..position].last().is_some_and(|before| before.role == "user") => {}
            _ => break,
        }
    }
    let answered = turns.iter().rev().take_while(|turn| turn.role == "user").any(Turn::has_results);
    !answered || matches!(opening, Some(Part::Thinking { .. } | Part::RedactedThinking { .. }))
}

impl Turn<'_> {
    fn has_results(&self) -> bool {
        matches!(self.content[..], [Part::ToolResult { .. }, ..])
    }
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
    (!text.trim().is_empty()).then_some(Part::Text { text: text.into() })
}

fn call(call: &ToolCall) -> Part<'_> {
    Part::ToolUse { id: id(&call.id), name: call.sent_name(), input: call.sent_arguments() }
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
    #[serde(skip_serializing_if = "Option::is_none")]
    output_config: Option<OutputConfig>,
    /// Here the mark follows the last block, so no message changes from one request to the next.
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_control: Option<Cache>,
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
        text: Cow<'a, str>,
    },
    Image {
        source: Source<'a>,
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
        input: Arguments<'a>,
    },
    ToolResult {
        tool_use_id: Cow<'a, str>,
        content: &'a str,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        is_error: bool,
    },
    #[serde(untagged)]
    Marked(Box<Value>),
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "base64")]
struct Source<'a> {
    media_type: &'a str,
    data: &'a str,
}

#[derive(Serialize)]
struct OutputConfig {
    effort: Effort,
}
