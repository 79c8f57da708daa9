//! Reads Responses events. A reply is whole only at its last event; events and items of unknown types are skipped.
//!
//! Deltas are for show. An item's `done` event has all of it, and fills in what no delta brought.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::draft::{Decoder, Draft, Phase, Piece, text_of};
use crate::message::{Kept, Output};
use crate::{Error, Stop, Usage};

#[derive(Default)]
pub(crate) struct Stream {
    phase: Phase,
    restart: bool,
    /// In the order in which they began.
    outputs: Vec<Output>,
}

impl Stream {
    pub fn new(restart: bool) -> Self {
        Self { restart, ..Self::default() }
    }

    /// The place of this item in `outputs`, if it has begun.
    fn place(&self, item: &Value, draft: &Draft<'_>) -> Option<usize> {
        let field = |name: &str| item[name].as_str().unwrap_or_default();
        self.outputs.iter().rposition(|output| match (output, field("type")) {
            (Output::Reasoning(open), "reasoning") => open["id"] == item["id"],
            (Output::Text { id, .. }, "message") => id == field("id"),
            // Some servers give a call its `id` only at the end.
            (Output::Call { position, id }, "function_call") => {
                (id.is_empty() || id == field("id")) && draft.reply.calls[*position].id == field("call_id")
            }
            _ => false,
        })
    }

    fn start(&mut self, item: &Value, draft: &mut Draft<'_>) -> Result<(), Error> {
        let field = |name: &str| item[name].as_str().unwrap_or_default();
        let (id, end) = (field("id").to_owned(), draft.reply.text.len());
        let output = match field("type") {
            "function_call" => Output::Call { position: draft.start_call(field("call_id"), field("name"))?, id },
            "reasoning" => draft.count_part().map(|()| Output::Reasoning(item.clone()))?,
            "message" => draft.count_part().map(|()| Output::Text { range: end..end, id, phase: None })?,
            _ => return Ok(()),
        };
        self.outputs.push(output);
        Ok(())
    }

    fn text(&mut self, piece: &str, draft: &mut Draft<'_>) -> Result<(), Error> {
        draft.text(piece)?;
        if let Some(Output::Text { range, .. }) = self.outputs.iter_mut().rfind(|it| matches!(it, Output::Text { .. }))
        {
            range.end = draft.reply.text.len();
        }
        Ok(())
    }

    fn arguments(&self, item_id: &str, piece: &str, draft: &mut Draft<'_>) -> Result<(), Error> {
        let call = self.outputs.iter().rev().find_map(|output| match output {
            Output::Call { position, id } if id == item_id => Some(*position),
            _ => None,
        });
        call.map_or(Ok(()), |call| draft.arguments(call, piece))
    }

    fn complete(&mut self, item: Value, draft: &mut Draft<'_>) -> Result<(), Error> {
        if self.place(&item, draft).is_none() {
            self.start(&item, draft)?;
        }
        match self.place(&item, draft).map(|place| &mut self.outputs[place]) {
            Some(Output::Reasoning(kept)) => *kept = item,
            Some(Output::Text { range, phase, .. }) => {
                *phase = item["phase"].as_str().map(str::to_owned);
                if range.start == draft.reply.text.len() {
                    let parts = item["content"].as_array().into_iter().flatten();
                    self.text(&parts.filter_map(|part| part["text"].as_str()).collect::<String>(), draft)?;
                }
            }
            Some(Output::Call { position, .. }) => {
                let whole = item["arguments"].as_str().unwrap_or_default();
                if !whole.is_empty() && draft.reply.calls[*position].arguments != whole {
                    draft.reply.calls[*position].arguments.clear();
                    draft.arguments(*position, whole)?;
                }
            }
            None => {}
        }
        Ok(())
    }

    fn close(&mut self, data: &str, draft: &mut Draft<'_>) -> Result<(), Error> {
        let Closing { response } = draft.parse(data)?;
        if let Some(error) = response.error {
            return Err(draft.refused(error.get()));
        }
        match (text_of(&response.status), response.incomplete_details["reason"].as_str()) {
            ("failed" | "cancelled", _) => return Err(draft.cut("it gave up on the response")),
            (_, Some("content_filter")) => draft.reply.stop = Stop::Refusal,
            ("incomplete", _) | (_, Some(_)) => draft.reply.stop = Stop::OutputLimit,
            _ => {}
        }
        let count = |pointer| response.usage.pointer(pointer).and_then(Value::as_u64).unwrap_or(0);
        draft.usage(Usage {
            input: count("/input_tokens"),
            cached: count("/input_tokens_details/cached_tokens"),
            cache_written: count("/input_tokens_details/cache_write_tokens"),
            output: count("/output_tokens"),
        });
        self.phase = Phase::Closed;
        Ok(())
    }
}

impl Decoder for Stream {
    fn take(&mut self, data: &str, draft: &mut Draft<'_>) -> Result<(), Error> {
        if data.trim() == "[DONE]" {
            return Err(draft.cut("it gave no closing event"));
        }
        let event: Event<'_> = draft.parse(data)?;
        let delta = |draft: &Draft<'_>| draft.parse::<Option<Piece<'_>>>(event.delta.map_or("null", RawValue::get));
        let item = |draft: &mut Draft<'_>| {
            let raw = event.item.map_or("null", RawValue::get);
            draft.count_json(raw)?;
            let item: Value = draft.parse(raw)?;
            draft.count_bytes(if item["type"] == "reasoning" { raw.len() } else { 0 }).map(|()| item)
        };
        match text_of(&event.kind).trim_start_matches("response.") {
            "output_text.delta" => self.text(text_of(&delta(draft)?), draft),
            "reasoning_summary_text.delta" | "reasoning_text.delta" => draft.reasoning(text_of(&delta(draft)?)),
            "reasoning_summary_part.added" if !draft.reply.reasoning.is_empty() => draft.reasoning("\n\n"),
            "function_call_arguments.delta" => self.arguments(text_of(&event.item_id), text_of(&delta(draft)?), draft),
            "refusal.delta" => {
                draft.reply.stop = Stop::Refusal;
                self.text(text_of(&delta(draft)?), draft)
            }
            "output_item.added" => self.start(&item(draft)?, draft),
            "output_item.done" => self.complete(item(draft)?, draft),
            "completed" | "incomplete" | "failed" => self.close(data, draft),
            kind if kind == "error" || event.error.is_some() => Err(draft.refused(data)),
            _ => Ok(()),
        }
    }

    fn phase(&self) -> Phase {
        self.phase
    }

    fn finish(self, draft: &mut Draft<'_>) -> Result<(), Error> {
        // With nothing stored, an id alone means nothing to the server, nor do the ids of what followed it.
        let filled = |field: &Value| field.as_str().is_some_and(|text| !text.is_empty());
        let hollow = |output: &Output| matches!(output, Output::Reasoning(item) if !filled(&item["encrypted_content"]) && !filled(&item["content"][0]["text"]));
        let outputs = if self.outputs.iter().any(hollow) { Vec::new() } else { self.outputs };
        if self.restart || !outputs.is_empty() {
            draft.keep(Kept::Responses { outputs, restart: self.restart });
        }
        Ok(())
    }
}

/// Other events use these names for other things, so their values are read only where they are needed.
#[derive(Deserialize)]
struct Event<'a> {
    #[serde(borrow, rename = "type")]
    kind: Option<Piece<'a>>,
    item_id: Option<Piece<'a>>,
    delta: Option<&'a RawValue>,
    item: Option<&'a RawValue>,
    error: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Closing<'a> {
    #[serde(borrow)]
    response: Outcome<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Outcome<'a> {
    #[serde(borrow)]
    status: Option<Piece<'a>>,
    error: Option<&'a RawValue>,
    incomplete_details: Value,
    usage: Value,
}
