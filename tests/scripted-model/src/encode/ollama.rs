//! The lines of Ollama's `/api/chat`. It has no cache counts and no refusals, and its calls come whole.

use serde_json::{Value, json};

use super::{Encoding, pieces};
use crate::MODEL;
use crate::reply::{Ending, Part, Reply};

pub(super) struct Ollama;

impl Encoding for Ollama {
    fn opening(&self, _: &Reply) -> Vec<Value> {
        Vec::new()
    }

    fn part(&self, part: &Part, _: usize, index: usize) -> Vec<Value> {
        match part {
            Part::Text(chunks) => chunks.iter().map(|text| line("content", json!(text))).collect(),
            Part::Reasoning(text) => pieces(text).map(|piece| line("thinking", json!(piece))).collect(),
            Part::Call { id, name, arguments } => {
                let arguments = serde_json::from_str::<Value>(arguments).unwrap_or_default();
                let function = json!({"index": index, "name": name, "arguments": arguments});
                vec![line("tool_calls", json!([{"id": id, "function": function}]))]
            }
            Part::Redacted(_) | Part::Event(_) | Part::Hold(_) => Vec::new(),
        }
    }

    fn closing(&self, reply: &Reply, _: bool) -> Vec<Value> {
        let mut last = line("content", json!(""));
        last["done"] = json!(true);
        last["done_reason"] = json!(if reply.ending == Ending::OutputLimit { "length" } else { "stop" });
        if let Some(usage) = reply.usage {
            (last["prompt_eval_count"], last["eval_count"]) = (json!(usage.input), json!(usage.output));
        }
        vec![last]
    }
}

fn line(field: &str, value: Value) -> Value {
    let mut message = json!({"role": "assistant", "content": ""});
    message[field] = value;
    json!({"model": MODEL, "message": message, "done": false})
}
