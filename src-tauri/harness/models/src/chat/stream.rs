//! Reads Chat Completions chunks. A reply is whole once it has a finish reason, or the server says that it is done.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use super::calls::{CallPiece, Calls};
use crate::draft::{Decoder, Draft, Phase, Piece, is_whole_json, text_of};
use crate::message::{ChatExtras, Kept, ReasoningField};
use crate::think::ThinkTags;
use crate::{Error, Stop, Usage};

#[derive(Default)]
pub(crate) struct Stream {
    phase: Phase,
    calls: Calls,
    extras: ChatExtras,
    tags: ThinkTags,
}

impl Decoder for Stream {
    fn take(&mut self, data: &str, draft: &mut Draft<'_>) -> Result<(), Error> {
        if data.trim() == "[DONE]" {
            // Proxies say this after their own upstream broke off, too.
            let plausible = || draft.has_begun() && draft.reply.calls.iter().all(|call| is_whole_json(&call.arguments));
            if self.phase == Phase::Open && !plausible() {
                return Err(draft.cut("it gave no finish reason"));
            }
            self.phase = Phase::Closed;
            return Ok(());
        }
        let chunk: Chunk<'_> = draft.parse(data)?;
        if chunk.error.is_some() || text_of(&chunk.object) == "error" {
            return Err(draft.refused(data));
        }
        if let Some(counts) = chunk.usage {
            draft.reply.cost = counts.cost.as_f64().filter(|cost| *cost >= 0.0);
            draft.usage(counts.into());
        }
        let Some(choice) = chunk.choices.as_deref().and_then(<[_]>::first) else { return Ok(()) };
        if let Some(delta) = &choice.delta {
            self.delta(delta, draft)?;
        }
        match text_of(&choice.finish_reason) {
            "" => return Ok(()),
            "length" | "max_tokens" | "model_length" => draft.reply.stop = Stop::OutputLimit,
            "content_filter" => draft.reply.stop = Stop::Refusal,
            "error" | "abort" | "network_error" | "insufficient_system_resource" => return Err(draft.cut(data)),
            _ => {}
        }
        self.phase = Phase::Finished;
        Ok(())
    }

    fn phase(&self) -> Phase {
        self.phase
    }

    fn finish(self, draft: &mut Draft<'_>) -> Result<(), Error> {
        if self.extras != ChatExtras::default() {
            draft.keep(Kept::Chat(self.extras));
        }
        self.tags.finish(draft)
    }
}

impl Stream {
    fn delta(&mut self, delta: &Delta<'_>, draft: &mut Draft<'_>) -> Result<(), Error> {
        // Some servers fill both fields with the same text.
        let fields = [
            (ReasoningField::ReasoningContent, text_of(&delta.reasoning_content)),
            (ReasoningField::Reasoning, text_of(&delta.reasoning)),
        ];
        if let Some((field, text)) = fields.into_iter().find(|(_, text)| !text.is_empty()) {
            self.extras.field = Some(field);
            draft.reasoning(text)?;
        }
        for detail in delta.reasoning_details.iter().flatten() {
            draft.count_bytes(detail.get().len())?;
            self.detail(draft.parse(detail.get())?, draft)?;
        }
        match delta.content.map(RawValue::get) {
            Some(list) if list.starts_with('[') => self.listed(&draft.parse::<Vec<Value>>(list)?, draft)?,
            Some(text) => self.tags.take(text_of(&draft.parse(text)?), draft)?,
            None => {}
        }
        if !text_of(&delta.refusal).is_empty() {
            draft.text(text_of(&delta.refusal))?;
            draft.reply.stop = Stop::Refusal;
        }
        for piece in delta.tool_calls.iter().flatten().filter(|piece| !piece.is_blank()) {
            let call = self.calls.take(piece, draft)?;
            if let Some(extra) = piece.extra_content {
                draft.count_bytes(extra.get().len())?;
                draft.count_json(extra.get())?;
                self.extras.calls.retain(|(other, _)| *other != call);
                self.extras.calls.push((call, draft.parse(extra.get())?));
            }
        }
        Ok(())
    }

    /// Mistral and some gateways send content as a list of parts, with reasoning as a list inside that.
    fn listed(&mut self, parts: &[Value], draft: &mut Draft<'_>) -> Result<(), Error> {
        let text = |part: &Value| part.as_str().or(part["text"].as_str()).unwrap_or_default().to_owned();
        for part in parts {
            match &part["thinking"] {
                Value::Null => self.tags.take(&text(part), draft)?,
                Value::Array(thoughts) => draft.reasoning(&thoughts.iter().map(text).collect::<String>())?,
                thought => draft.reasoning(&text(thought))?,
            }
        }
        Ok(())
    }

    /// A block of reasoning comes in pieces with its signature last, and must go back as one.
    fn detail(&mut self, piece: Value, draft: &mut Draft<'_>) -> Result<(), Error> {
        let continues = |last: &&mut Value| {
            let open = last["signature"].as_str().is_none_or(str::is_empty);
            let streamed = piece["type"] == "reasoning.text" || piece["type"] == "reasoning.summary";
            open && streamed && last["type"] == piece["type"] && last["index"] == piece["index"]
        };
        match (self.extras.details.last_mut().filter(continues), piece) {
            (Some(Value::Object(last)), Value::Object(piece)) => {
                for (name, value) in piece {
                    match (last.get_mut(&name), value) {
                        (Some(Value::String(text)), Value::String(more)) if name == "text" || name == "summary" => {
                            text.push_str(&more);
                        }
                        (_, Value::Null) => {}
                        (Some(known), value) if *known == value => {}
                        (_, value) => {
                            draft.count_json(&value.to_string())?;
                            last.insert(name, value);
                        }
                    }
                }
            }
            (_, piece) => {
                draft.count_part()?;
                draft.count_json(&piece.to_string())?;
                self.extras.details.push(piece);
            }
        }
        Ok(())
    }
}

#[derive(Deserialize)]
struct Chunk<'a> {
    #[serde(borrow)]
    object: Option<Piece<'a>>,
    #[serde(borrow)]
    choices: Option<Vec<Choice<'a>>>,
    usage: Option<Counts>,
    error: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Choice<'a> {
    #[serde(borrow)]
    delta: Option<Delta<'a>>,
    finish_reason: Option<Piece<'a>>,
}

#[derive(Deserialize)]
struct Delta<'a> {
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    refusal: Option<Piece<'a>>,
    reasoning: Option<Piece<'a>>,
    reasoning_content: Option<Piece<'a>>,
    reasoning_details: Option<Vec<&'a RawValue>>,
    tool_calls: Option<Vec<CallPiece<'a>>>,
}

#[derive(Deserialize)]
struct Counts {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
    total_tokens: Option<u64>,
    /// OpenRouter's, in US dollars. Others put an object here.
    #[serde(default)]
    cost: Value,
    prompt_tokens_details: Option<CacheCounts>,
}

#[derive(Default, Deserialize)]
struct CacheCounts {
    cached_tokens: Option<u64>,
    cache_write_tokens: Option<u64>,
}

impl From<Counts> for Usage {
    fn from(counts: Counts) -> Self {
        let cache = counts.prompt_tokens_details.unwrap_or_default();
        let input = counts.prompt_tokens.unwrap_or(0);
        Self {
            input,
            cached: cache.cached_tokens.unwrap_or(0),
            cache_written: cache.cache_write_tokens.unwrap_or(0),
            // Gemini counts reasoning in the total only.
            output: counts.completion_tokens.unwrap_or(0).max(counts.total_tokens.unwrap_or(0).saturating_sub(input)),
        }
    }
}
