//! Chat Completions chunks.

use serde_json::{Value, json};

use super::{Encoding, pieces};
use crate::MODEL;
use crate::reply::{Ending, Part, Reply};

pub(super) struct Chat;

impl Encoding for Chat {
    fn opening(&self, _: &Reply) -> Vec<Value> {
        vec![choice(json!({"role": "assistant", "content": ""}), None)]
    }

    fn part(&self, part: &Part, _: usize, index: usize) -> Vec<Value> {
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

    fn closing(&self, reply: &Reply, has_calls: bool) -> Vec<Value> {
        let finish_reason = match reply.ending {
            Ending::OutputLimit => "length",
            Ending::Refusal => "content_filter",
            _ if has_calls => "tool_calls",
            _ => "stop",
        };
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
}

fn choice(delta: Value, finish_reason: Option<&str>) -> Value {
    chunk(json!([{"index": 0, "delta": delta, "finish_reason": finish_reason}]))
}

fn chunk(choices: Value) -> Value {
    json!({"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": MODEL, "choices": choices})
}
