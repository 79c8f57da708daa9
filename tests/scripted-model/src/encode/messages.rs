//! Anthropic's Messages events.

use serde_json::{Value, json};

use super::{Encoding, pieces};
use crate::MODEL;
use crate::reply::{Ending, Part, Reply};

pub(super) struct Messages;

impl Encoding for Messages {
    fn opening(&self, reply: &Reply) -> Vec<Value> {
        let usage = reply.usage.map(|usage| {
            json!({
                "input_tokens": usage.input - usage.cached,
                "cache_read_input_tokens": usage.cached,
                "cache_creation_input_tokens": 0,
                "output_tokens": 1,
            })
        });
        let message = json!({"id": "msg_1", "type": "message", "role": "assistant", "model": MODEL, "content": [], "usage": usage});
        vec![json!({"type": "message_start", "message": message})]
    }

    fn part(&self, part: &Part, index: usize, _: usize) -> Vec<Value> {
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
        events.extend(
            deltas.into_iter().map(|delta| json!({"type": "content_block_delta", "index": index, "delta": delta})),
        );
        events.push(json!({"type": "content_block_stop", "index": index}));
        events
    }

    fn closing(&self, reply: &Reply, has_calls: bool) -> Vec<Value> {
        let stop_reason = match reply.ending {
            Ending::OutputLimit => "max_tokens",
            Ending::Refusal => "refusal",
            _ if has_calls => "tool_use",
            _ => "end_turn",
        };
        let usage = reply.usage.map(|usage| json!({"output_tokens": usage.output}));
        let delta = json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage});
        vec![delta, json!({"type": "message_stop"})]
    }
}
