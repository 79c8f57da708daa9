//! Sorts the pieces of streamed tool calls into calls, although `index` and `id` may each be missing or repeated.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::draft::{Draft, Piece, is_whole_json, text_of};
use crate::{Error, ToolCall};

/// One slot for each call of the draft.
#[derive(Default)]
pub(super) struct Calls(Vec<Slot>);

struct Slot {
    index: Option<i64>,
    /// Its name came again. The arguments that follow tell whether that began a second call.
    named_again: bool,
}

#[derive(Deserialize)]
pub(super) struct CallPiece<'a> {
    index: Option<i64>,
    #[serde(borrow)]
    id: Option<Piece<'a>>,
    function: Option<Function<'a>>,
    pub extra_content: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Function<'a> {
    #[serde(borrow)]
    name: Option<Piece<'a>>,
    /// A piece of JSON text in a string or, from some servers, the object itself.
    arguments: Option<&'a RawValue>,
}

impl CallPiece<'_> {
    /// Some servers send such a piece beside plain text, and it must not become a call.
    pub fn is_blank(&self) -> bool {
        text_of(&self.id).is_empty()
            && self.name().is_empty()
            && self.extra_content.is_none()
            && matches!(self.raw_arguments(), "" | "\"\"")
    }

    fn name(&self) -> &str {
        self.function.as_ref().map_or("", |function| text_of(&function.name))
    }

    fn raw_arguments(&self) -> &str {
        self.function.as_ref().and_then(|function| function.arguments).map_or("", RawValue::get)
    }
}

impl Calls {
    /// Returns the position of the call that the piece went to.
    pub fn take(&mut self, piece: &CallPiece<'_>, draft: &mut Draft<'_>) -> Result<usize, Error> {
        let (id, name, raw) = (text_of(&piece.id), piece.name(), piece.raw_arguments());
        let string: Option<Piece<'_>> = if raw.starts_with('"') { draft.parse(raw)? } else { None };
        let arguments = if string.is_some() { text_of(&string) } else { raw };

        let Some(mut at) = self.continued(piece.index, id, name, &draft.reply.calls) else {
            let at = self.start(piece.index, id, name, draft)?;
            return draft.arguments(at, arguments).map(|()| at);
        };
        self.0[at].named_again |= !name.is_empty() && !draft.reply.calls[at].name.is_empty();
        draft.name_call(at, name)?;
        if !arguments.is_empty() {
            let named_again = std::mem::take(&mut self.0[at].named_again);
            let call = &mut draft.reply.calls[at];
            let opens = arguments.trim_start().starts_with('{');
            if opens && named_again && is_whole_json(&call.arguments) {
                // The same call in full once more is a summary of it. Running it twice could do harm.
                if call.arguments == arguments {
                    return Ok(at);
                }
                let name = call.name.clone();
                at = self.start(piece.index, id, &name, draft)?;
            } else if opens && call.arguments == "{}" {
                // Proxies for the Messages API pass on the empty input that it opens each call with.
                call.arguments.clear();
            }
            draft.arguments(at, arguments)?;
        }
        Ok(at)
    }

    fn start(&mut self, index: Option<i64>, id: &str, name: &str, draft: &mut Draft<'_>) -> Result<usize, Error> {
        self.0.push(Slot { index, named_again: false });
        draft.start_call(id, name)
    }

    /// The call that a piece with these marks belongs to, unless it starts one.
    fn continued(&self, index: Option<i64>, id: &str, name: &str, calls: &[ToolCall]) -> Option<usize> {
        let fits = |at: &usize| index.is_none() || self.0[*at].index.is_none_or(|known| Some(known) == index);
        let mut fitting = (0..calls.len()).rev().filter(fits);
        let by_id = fitting.clone().find(|at| !id.is_empty() && calls[*at].id == id);
        let Some(at) = by_id.or_else(|| fitting.next()) else {
            // A new index alone starts nothing: some servers count pieces with it.
            let last = calls.len().checked_sub(1)?;
            return (name.is_empty() && (id.is_empty() || calls[last].id == id)).then_some(last);
        };
        let differs = |new: &str, old: &str| !new.is_empty() && !old.is_empty() && new != old;
        let call = &calls[at];
        // Nor does a new id alone: some servers make one for each piece.
        (name.is_empty() || !(differs(name, &call.name) || differs(id, &call.id))).then_some(at)
    }
}
