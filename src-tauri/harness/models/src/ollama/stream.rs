//! Reads the lines of an `/api/chat` answer. A reply is whole at the line that says `done`. Calls come whole.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::draft::{Decoder, Draft, Phase, Piece, text_of};
use crate::message::Kept;
use crate::think::ThinkTags;
use crate::{Error, Stop, Usage};

#[derive(Default)]
pub(crate) struct Stream {
    phase: Phase,
    tags: ThinkTags,
}

impl Decoder for Stream {
    fn take(&mut self, data: &str, draft: &mut Draft<'_>) -> Result<(), Error> {
        let line: Line<'_> = draft.parse(data)?;
        if line.error.is_some() {
            return Err(draft.refused(data));
        }
        if let Some(message) = &line.message {
            if !text_of(&message.thinking).is_empty() {
                draft.reasoning(text_of(&message.thinking))?;
                draft.keep(Kept::Ollama);
            }
            self.tags.take(text_of(&message.content), draft)?;
            for Call { id, function } in message.tool_calls.iter().flatten() {
                let call = draft.start_call(text_of(id), text_of(&function.name))?;
                draft.arguments(call, function.arguments.map_or("", RawValue::get))?;
            }
        }
        if line.done {
            if text_of(&line.done_reason) == "length" {
                draft.reply.stop = Stop::OutputLimit;
            }
            draft.usage(Usage { input: line.prompt_eval_count, output: line.eval_count, ..Usage::default() });
            self.phase = Phase::Closed;
        }
        Ok(())
    }

    fn phase(&self) -> Phase {
        self.phase
    }

    fn finish(self, draft: &mut Draft<'_>) -> Result<(), Error> {
        self.tags.finish(draft)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Line<'a> {
    #[serde(borrow)]
    message: Option<Delta<'a>>,
    done: bool,
    done_reason: Option<Piece<'a>>,
    prompt_eval_count: u64,
    eval_count: u64,
    error: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Delta<'a> {
    #[serde(borrow)]
    content: Option<Piece<'a>>,
    thinking: Option<Piece<'a>>,
    tool_calls: Option<Vec<Call<'a>>>,
}

#[derive(Deserialize)]
struct Call<'a> {
    #[serde(borrow)]
    id: Option<Piece<'a>>,
    function: Function<'a>,
}

#[derive(Deserialize)]
struct Function<'a> {
    #[serde(borrow)]
    name: Option<Piece<'a>>,
    arguments: Option<&'a RawValue>,
}
