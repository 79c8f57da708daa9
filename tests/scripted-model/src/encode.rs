//! A scripted reply as the server-sent events of either API.

use serde_json::{Value, json};

use crate::reply::{Ending, Part, Reply};
use crate::{Api, Gate, MODEL};

pub(crate) enum Step {
    Send(String),
    Hold(Gate),
}

pub(crate) fn steps(reply: &Reply, api: Api) -> Vec<Step> {
    let mut steps = Vec::new();
    let send = |event: Value| match api {
        Api::Messages => {
            Step::Send(format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap_or_default()))
        }
        Api::Chat => Step::Send(format!("data: {event}\n\n")),
    };
    let closes = !matches!(reply.ending, Ending::Unfinished | Ending::Cut);
    if closes || reply.parts.iter().any(|part| !matches!(part, Part::Event(_) | Part::Hold(_))) {
        steps.push(send(opening(reply, api)));
    }
    let (mut blocks, mut calls) = (0, 0);
    for part in &reply.parts {
        match part {
            Part::Hold(gate) => steps.push(Step::Hold(gate.clone())),
            Part::Event(data) => steps.push(Step::Send(format!("data: {data}\n\n"))),
            _ => {
                let events = if api == Api::Messages { block(part, blocks) } else { deltas(part, calls) };
                steps.extend(events.into_iter().map(send));
                blocks += 1;
                calls += usize::from(matches!(part, Part::Call { .. }));
            }
        }
    }
    if closes {
        steps.extend(closing(reply, api, calls > 0).into_iter().map(send));
        steps.extend((api == Api::Chat).then(|| Step::Send("data: [DONE]\n\n".to_owned())));
    }
    steps
}

fn opening(reply: &Reply, api: Api) -> Value {
    if api == Api::Chat {
        return choice(json!({"role": "assistant", "content": ""}), None);
    }
    let usage = reply.usage.map(|usage| {
        json!({
            "input_tokens": usage.input - usage.cached,
            "cache_read_input_tokens": usage.cached,
            "cache_creation_input_tokens": 0,
            "output_tokens": 1,
        })
    });
    let message =
        json!({"id": "msg_1", "type": "message", "role": "assistant", "model": MODEL, "content": [], "usage": usage});
    json!({"type": "message_start", "message": message})
}

fn block(part: &Part, index: usize) -> Vec<Value> {
    let (start, deltas): (Value, Vec<Value>) = match part {
        Part::Text(chunks) => (
            json!({"type": "text", "text": ""}),
            chunks.iter().map(|text| json!({"type": "text_delta", "text": text})).collect(),
        ),
        Part::Reasoning(text) => (
            json!({"type": "thinking", "thinking": "", "signature": ""}),
            pieces(text)
                .map(|piece| json!({"type": "thinking_delta", "thinking": piece}))
                .chain([json!({"type": "signature_delta", "signature": format!("signed:{text}")})])
                .collect(),
        ),
        Part::Redacted(data) => (json!({"type": "redacted_thinking", "data": data}), Vec::new()),
        Part::Call { id, name, arguments } => (
            json!({"type": "tool_use", "id": id, "name": name, "input": {}}),
            pieces(arguments).map(|piece| json!({"type": "input_json_delta", "partial_json": piece})).collect(),
        ),
        Part::Event(_) | Part::Hold(_) => return Vec::new(),
    };
    let mut events = vec![json!({"type": "content_block_start", "index": index, "content_block": start})];
    events
        .extend(deltas.into_iter().map(|delta| json!({"type": "content_block_delta", "index": index, "delta": delta})));
    events.push(json!({"type": "content_block_stop", "index": index}));
    events
}

fn deltas(part: &Part, index: usize) -> Vec<Value> {
    let deltas: Vec<Value> = match part {
        Part::Text(chunks) => chunks.iter().map(|text| json!({"content": text})).collect(),
        Part::Reasoning(text) => pieces(text).map(|piece| json!({"reasoning_content": piece})).collect(),
        Part::Call { id, name, arguments } => {
            let first =
                json!({"index": index, "id": id, "type": "function", "function": {"name": name, "arguments": ""}});
            let rest = pieces(arguments).map(|piece| json!({"index": index, "function": {"arguments": piece}}));
            [first].into_iter().chain(rest).map(|call| json!({"tool_calls": [call]})).collect()
        }
        Part::Redacted(_) | Part::Event(_) | Part::Hold(_) => Vec::new(),
    };
    deltas.into_iter().map(|delta| choice(delta, None)).collect()
}

fn closing(reply: &Reply, api: Api, has_calls: bool) -> Vec<Value> {
    let (stop_reason, finish_reason) = match reply.ending {
        Ending::OutputLimit => ("max_tokens", "length"),
        Ending::Refusal => ("refusal", "content_filter"),
        _ if has_calls => ("tool_use", "tool_calls"),
        _ => ("end_turn", "stop"),
    };
    if api == Api::Messages {
        let usage = reply.usage.map(|usage| json!({"output_tokens": usage.output}));
        let delta = json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage});
        return vec![delta, json!({"type": "message_stop"})];
    }
    let usage = reply.usage.map(|usage| {
        let mut last = chunk(json!([]));
        last["usage"] = json!({
            "prompt_tokens": usage.input,
            "completion_tokens": usage.output,
            "total_tokens": usage.input + usage.output,
            "prompt_tokens_details": {"cached_tokens": usage.cached},
        });
        last
    });
    [choice(json!({}), Some(finish_reason))].into_iter().chain(usage).collect()
}

fn choice(delta: Value, finish_reason: Option<&str>) -> Value {
    chunk(json!([{"index": 0, "delta": delta, "finish_reason": finish_reason}]))
}

fn chunk(choices: Value) -> Value {
    json!({"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": MODEL, "choices": choices})
}

/// Two halves, so that a client has to join them.
fn pieces(text: &str) -> impl Iterator<Item = &str> {
    <[&str; 2]>::from(text.split_at(text.floor_char_boundary(text.len() / 2))).into_iter()
}
