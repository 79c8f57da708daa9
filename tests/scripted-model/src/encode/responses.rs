//! OpenAI's Responses events.

use serde_json::{Value, json};

use super::{Encoding, pieces};
use crate::MODEL;
use crate::reply::{Ending, Part, Reply};

pub(super) struct Responses;

impl Encoding for Responses {
    fn opening(&self, _: &Reply) -> Vec<Value> {
        vec![json!({"type": "response.created", "response": {"id": "resp_1", "model": MODEL, "status": "in_progress"}})]
    }

    fn part(&self, part: &Part, index: usize, _: usize) -> Vec<Value> {
        let (item, whole, kind, deltas): (Value, Value, &str, Vec<&str>) = match part {
            Part::Text(chunks) => (
                json!({"type": "message", "id": format!("msg_{index}"), "role": "assistant", "content": []}),
                json!({"phase": "commentary", "content": [{"type": "output_text", "text": chunks.concat()}]}),
                "output_text",
                chunks.iter().map(String::as_str).collect(),
            ),
            Part::Reasoning(text) => (
                json!({"type": "reasoning", "id": format!("rs_{index}"), "summary": []}),
                json!({"summary": [{"type": "summary_text", "text": text}], "encrypted_content": format!("signed:{text}")}),
                "reasoning_summary_text",
                pieces(text).collect(),
            ),
            Part::Call { id, name, arguments } => (
                json!({"type": "function_call", "id": format!("fc_{index}"), "call_id": id, "name": name, "arguments": ""}),
                json!({"arguments": arguments}),
                "function_call_arguments",
                pieces(arguments).collect(),
            ),
            Part::Redacted(_) | Part::Event(_) | Part::Hold(_) => return Vec::new(),
        };
        let mut done = item.clone();
        for (name, value) in whole.as_object().into_iter().flatten() {
            done[name] = value.clone();
        }
        let delta = |delta| json!({"type": format!("response.{kind}.delta"), "item_id": item["id"], "output_index": index, "delta": delta});
        let at = |stage: &str, item: &Value| json!({"type": format!("response.output_item.{stage}"), "output_index": index, "item": item});
        [at("added", &item)].into_iter().chain(deltas.into_iter().map(delta)).chain([at("done", &done)]).collect()
    }

    fn closing(&self, reply: &Reply, _: bool) -> Vec<Value> {
        let (status, details) = match reply.ending {
            Ending::OutputLimit => ("incomplete", json!({"reason": "max_output_tokens"})),
            Ending::Refusal => ("incomplete", json!({"reason": "content_filter"})),
            _ => ("completed", Value::Null),
        };
        let usage = reply.usage.map(|usage| {
            let cache = json!({"cached_tokens": usage.cached});
            json!({"input_tokens": usage.input, "input_tokens_details": cache, "output_tokens": usage.output})
        });
        let response = json!({"status": status, "error": null, "incomplete_details": details, "usage": usage});
        vec![json!({"type": format!("response.{status}"), "response": response})]
    }
}
