//! Reads Messages events. A reply is whole only at `message_stop`; events and blocks of unknown types are skipped.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::draft::{Decoder, Draft, Phase, Piece, text_of};
use crate::message::{Block, Kept};
use crate::{Error, Stop, Usage};

pub(crate) struct Stream {
    phase: Phase,
    restart: bool,
    /// With the index that the server gave each.
    blocks: Vec<(u64, Block)>,
    /// Inputs that came with the start of a call. They count if no pieces follow.
    inputs: Vec<(usize, String)>,
    counts: Counts,
}

impl Stream {
    pub fn new(restart: bool) -> Self {
        Self { phase: Phase::Open, restart, blocks: Vec::new(), inputs: Vec::new(), counts: Counts::default() }
    }

    fn start(&mut self, index: u64, content: &Content<'_>, draft: &mut Draft<'_>) -> Result<(), Error> {
        let block = match text_of(&content.kind) {
            "text" => Block::Text(draft.reply.text.len()..draft.reply.text.len()),
            "thinking" => {
                if !draft.reply.reasoning.is_empty() && !draft.reply.reasoning.ends_with('\n') {
                    draft.reasoning("\n\n")?;
                }
                let end = draft.reply.reasoning.len();
                Block::Thinking { reasoning: end..end, signature: String::new() }
            }
            "redacted_thinking" => {
                draft.count_bytes(text_of(&content.data).len())?;
                Block::Redacted(text_of(&content.data).to_owned())
            }
            "tool_use" => {
                let call = draft.start_call(text_of(&content.id), text_of(&content.name))?;
                if let Some(input) = content.input.map(RawValue::get).filter(|input| *input != "{}") {
                    draft.count_bytes(input.len())?;
                    self.inputs.push((call, input.to_owned()));
                }
                Block::Call(call)
            }
            _ => return Ok(()),
        };
        if !matches!(block, Block::Call(_)) {
            draft.count_part()?;
        }
        self.blocks.push((index, block));
        self.extend(index, content, draft)
    }

    fn extend(&mut self, index: u64, content: &Content<'_>, draft: &mut Draft<'_>) -> Result<(), Error> {
        match self.blocks.iter_mut().rfind(|(known, _)| *known == index).map(|(_, block)| block) {
            Some(Block::Text(range)) => {
                draft.text(text_of(&content.text))?;
                range.end = draft.reply.text.len();
            }
            Some(Block::Thinking { reasoning, signature }) => {
                if !text_of(&content.thinking).is_empty() {
                    draft.reasoning(text_of(&content.thinking))?;
                    reasoning.end = draft.reply.reasoning.len();
                }
                // A signature comes whole, in place of the one that the block started with.
                if !text_of(&content.signature).is_empty() {
                    draft.count_bytes(text_of(&content.signature).len())?;
                    text_of(&content.signature).clone_into(signature);
                }
            }
            Some(Block::Call(call)) => draft.arguments(*call, text_of(&content.partial_json))?,
            Some(Block::Redacted(_)) => {}
            // Text is not lost for want of a block to put it in.
            None => draft.text(text_of(&content.text))?,
        }
        Ok(())
    }

    /// Counts are totals so far, and a later event may leave out those that it does not change.
    fn count(&mut self, new: Option<Counts>) {
        let (old, new) = (&self.counts, new.unwrap_or_default());
        self.counts = Counts {
            input_tokens: new.input_tokens.filter(|count| *count > 0).or(old.input_tokens),
            cache_read_input_tokens: new.cache_read_input_tokens.max(old.cache_read_input_tokens),
            cache_creation_input_tokens: new.cache_creation_input_tokens.max(old.cache_creation_input_tokens),
            output_tokens: new.output_tokens.or(old.output_tokens),
        };
    }
}

impl Decoder for Stream {
    fn take(&mut self, data: &str, draft: &mut Draft<'_>) -> Result<(), Error> {
        let event: Event<'_> = match draft.parse(data) {
            Err(_) if is_novel(data) => return Ok(()),
            parsed => parsed?,
        };
        if event.error.is_some() {
            return Err(draft.refused(data));
        }
        let index = event.index.unwrap_or(0);
        match (text_of(&event.kind), event.content_block.as_ref().or(event.delta.as_ref())) {
            ("content_block_delta", Some(delta)) => self.extend(index, delta, draft)?,
            ("content_block_start", Some(content)) => self.start(index, content, draft)?,
            ("message_start", _) => self.count(event.message.and_then(|message| message.usage)),
            ("message_delta", delta) => {
                self.count(event.usage);
                match delta.map_or("", |delta| text_of(&delta.stop_reason)) {
                    "max_tokens" | "model_context_window_exceeded" => draft.reply.stop = Stop::OutputLimit,
                    "refusal" => draft.reply.stop = Stop::Refusal,
                    _ => {}
                }
            }
            ("message_stop", _) => self.phase = Phase::Closed,
            _ => {}
        }
        Ok(())
    }

    fn phase(&self) -> Phase {
        self.phase
    }

    fn finish(self, draft: &mut Draft<'_>) -> Result<(), Error> {
        for (call, input) in self.inputs {
            let arguments = &mut draft.reply.calls[call].arguments;
            if arguments.is_empty() {
                *arguments = input;
            }
        }
        let cached = self.counts.cache_read_input_tokens.unwrap_or(0);
        let cache_written = self.counts.cache_creation_input_tokens.unwrap_or(0);
        let input = self.counts.input_tokens.unwrap_or(0).saturating_add(cached).saturating_add(cache_written);
        draft.usage(Usage { input, cached, cache_written, output: self.counts.output_tokens.unwrap_or(0) });

        let blocks: Vec<Block> = self.blocks.into_iter().map(|(_, block)| block).collect();
        if self.restart || blocks.iter().any(|block| matches!(block, Block::Thinking { .. } | Block::Redacted(_))) {
            draft.keep(Kept::Messages { blocks, restart: self.restart });
        }
        Ok(())
    }
}

/// Whether an event is of a type that is not read here, and so may use the same field names for other things.
fn is_novel(data: &str) -> bool {
    const READ: &[&str] = &[
        "message_start",
        "message_delta",
        "message_stop",
        "error",
        "text",
        "thinking",
        "redacted_thinking",
        "tool_use",
        "text_delta",
        "thinking_delta",
        "signature_delta",
        "input_json_delta",
    ];
    let event: Value = serde_json::from_str(data).unwrap_or_default();
    let kind = match event["type"].as_str() {
        Some("content_block_start") => event["content_block"]["type"].as_str(),
        Some("content_block_delta") => event["delta"]["type"].as_str(),
        kind => kind,
    };
    kind.is_some_and(|kind| !READ.contains(&kind))
}

/// The fields of all events in one struct: a tagged enum would make serde buffer each event before reading it.
#[derive(Deserialize)]
struct Event<'a> {
    #[serde(borrow, rename = "type")]
    kind: Option<Piece<'a>>,
    index: Option<u64>,
    delta: Option<Content<'a>>,
    content_block: Option<Content<'a>>,
    message: Option<Opening>,
    usage: Option<Counts>,
    error: Option<IgnoredAny>,
}

/// The start of a block, or a delta.
#[derive(Deserialize)]
struct Content<'a> {
    #[serde(borrow, rename = "type")]
    kind: Option<Piece<'a>>,
    text: Option<Piece<'a>>,
    thinking: Option<Piece<'a>>,
    signature: Option<Piece<'a>>,
    data: Option<Piece<'a>>,
    id: Option<Piece<'a>>,
    name: Option<Piece<'a>>,
    input: Option<&'a RawValue>,
    partial_json: Option<Piece<'a>>,
    stop_reason: Option<Piece<'a>>,
}

#[derive(Deserialize)]
struct Opening {
    usage: Option<Counts>,
}

/// `input_tokens` leaves out the two cache counts.
#[derive(Default, Deserialize)]
struct Counts {
    input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
}
