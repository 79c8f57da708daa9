//! Tool calls that a model wrote as text. They count only when the reply is nothing else: with prose around it, a
//! call may be an example, so the model is asked which it meant.

use serde_json::{Map, Value};

use crate::{Reply, Stop, ToolDefinition};

pub(crate) const REASON: &str = "The model wrote a tool call as text, in a form that cannot be run.";
pub(crate) const CORRECTION: &str = "Your last message has a tool call written as text, and it was not run. \
    To run it, use the tool-calling interface, or reply with only {\"name\": TOOL, \"arguments\": {...}} and no other \
    words. If it was an example, answer again with the example in a code block.";
pub(crate) const EXPLANATION: &str = "The model keeps writing its tool calls as text, so nothing was run. \
    Turn on the server's tool calling (llama.cpp: --jinja; vLLM: --enable-auto-tool-choice), or choose another model.";

/// More than any model writes. The values in a longer text could not be counted before they were parsed.
const MAX_BYTES: usize = 1 << 20;
const TAGS: &[&str] = &["<tool_call>", "<function=", "[TOOL_CALLS]", "<|python_tag|>"];
const JSON_OPENINGS: &[&str] = &["{\"name\"", "[{\"name\"", "{\"type\":\"function\""];
/// What may stand between calls.
const WRAPPING: &[&str] =
    &["<tool_call>", "</tool_call>", "[TOOL_CALLS]", "<|python_tag|>", "```json", "```xml", "```"];

/// A tool's name and its arguments.
type Call = (String, Value);

/// Whether a reply that starts like this may turn out to be calls, and should not be shown yet.
pub(crate) fn may_open(text: &str) -> bool {
    let start = squeezed(text);
    let fits = |text: &str, opening: &str| text.starts_with(opening) || opening.starts_with(text);
    ["```json", "```xml", "```", ""].iter().any(|fence| match start.strip_prefix(fence) {
        Some(rest) => TAGS.iter().chain(JSON_OPENINGS).any(|opening| fits(rest, opening)),
        None => fence.starts_with(&start),
    })
}

/// The calls, if `text` is one or more whole calls to these tools and nothing else.
pub(crate) fn calls(text: &str, tools: &[ToolDefinition]) -> Option<Vec<Call>> {
    let (mut calls, mut rest) = (Vec::new(), Some(text.trim()).filter(|text| text.len() <= MAX_BYTES)?);
    while !rest.is_empty() {
        if let Some(after) = WRAPPING.iter().find_map(|wrapping| rest.strip_prefix(wrapping)) {
            rest = after;
        } else if let Some(after) = rest.strip_prefix("<function=") {
            let (call, after) = tagged(after, tools)?;
            calls.push(call);
            rest = after;
        } else {
            let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
            match values.next()?.ok()? {
                Value::Array(list) => calls.extend(list.into_iter().map(json).collect::<Option<Vec<_>>>()?),
                value => calls.push(json(value)?),
            }
            rest = &rest[values.byte_offset()..];
        }
        rest = rest.trim_start();
    }
    let offered = |(name, _): &Call| tools.iter().any(|tool| tool.name == *name);
    (!calls.is_empty() && calls.iter().all(offered)).then_some(calls)
}

/// Whether a finished reply without calls tries to make one: outside any code block, a line opens a call to a tool.
pub(crate) fn is_attempt(reply: &Reply, tools: &[ToolDefinition]) -> bool {
    if tools.is_empty() || reply.stop != Stop::EndTurn {
        return false;
    }
    let (mut fenced, mut offset) = (false, 0);
    reply.text.split_inclusive('\n').any(|line| {
        let (start, rest) = (line.trim_start(), &reply.text[offset..]);
        offset += line.len();
        fenced ^= start.starts_with("```") || start.starts_with("~~~");
        let names_a_tool = || {
            let name = squeezed(rest);
            tools.iter().any(|tool| name.starts_with(&format!("{{\"name\":\"{}\"", tool.name)))
        };
        !fenced && (TAGS.iter().any(|tag| start.starts_with(tag)) || (start.starts_with('{') && names_a_tool()))
    })
}

/// The start of `text`, without its white space.
fn squeezed(text: &str) -> String {
    text.chars().take(256).filter(|c| !c.is_whitespace()).collect()
}

fn json(value: Value) -> Option<Call> {
    let Value::Object(mut fields) = value else { return None };
    let name = fields.remove("name")?.as_str()?.to_owned();
    let arguments = match fields.remove("arguments").or_else(|| fields.remove("parameters"))? {
        Value::String(text) => serde_json::from_str(&text).ok()?,
        arguments => arguments,
    };
    // With a description beside them, the same fields define a tool.
    let nothing_else = fields.keys().all(|field| field == "type" || field == "id");
    (arguments.is_object() && nothing_else).then_some((name, arguments))
}

/// Reads `NAME><parameter=KEY>VALUE</parameter>…</function>`, and returns what follows it too.
fn tagged<'a>(text: &'a str, tools: &[ToolDefinition]) -> Option<(Call, &'a str)> {
    let (name, mut rest) = text.split_once('>')?;
    let schema = &tools.iter().find(|tool| tool.name == name)?.schema;
    let mut arguments = Map::new();
    while let Some(parameter) = rest.trim_start().strip_prefix("<parameter=") {
        let (key, after) = parameter.split_once('>')?;
        let (value, after) = after.split_once("</parameter>")?;
        // A forgotten closing tag would put the next parameter into this one.
        if value.contains("<parameter=") {
            return None;
        }
        let value = value.strip_prefix('\n').unwrap_or(value);
        let value = value.strip_suffix('\n').unwrap_or(value);
        let typed = schema["properties"][key]["type"].as_str().is_some_and(|kind| kind != "string");
        arguments.insert(key.to_owned(), if typed { serde_json::from_str(value).ok()? } else { value.into() });
        rest = after;
    }
    Some(((name.to_owned(), arguments.into()), rest.trim_start().strip_prefix("</function>")?))
}
