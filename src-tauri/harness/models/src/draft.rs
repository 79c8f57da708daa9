//! A reply while it streams in: what every API's decoder writes to. It holds the size limits and reports progress.

use std::borrow::Cow;
use std::collections::HashSet;

use belay_json::MOST_VALUES;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::message::Kept;
use crate::{
    Endpoint, Error, Message, Progress, Reply, Stop, ToolCall, ToolDefinition, Usage, Verbatim, refusal, written,
};

const MAX_REPLY_BYTES: usize = 16 << 20;
/// Calls, content blocks or reasoning details.
const MAX_PARTS: usize = 1024;
/// What stays with a reply goes back in every later request, which a server would refuse if it were nested too deeply.
const MAX_DEPTH: usize = 100;

/// Reads one API's events into a [`Draft`].
pub(crate) trait Decoder {
    fn take(&mut self, data: &str, draft: &mut Draft<'_>) -> Result<(), Error>;
    fn phase(&self) -> Phase;
    /// Adds what is known only at the end.
    fn finish(self, draft: &mut Draft<'_>) -> Result<(), Error>;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Phase {
    /// If the stream ended now, it would be cut.
    #[default]
    Open,
    /// The reply is whole, though usage may follow.
    Finished,
    Closed,
}

/// A JSON string that is copied only if it has escapes. Serde borrows no `Cow` that is directly inside an `Option`.
#[derive(Deserialize)]
pub(crate) struct Piece<'a>(#[serde(borrow)] Cow<'a, str>);

/// Servers use absent, null and empty alike.
pub(crate) fn text_of<'a>(piece: &'a Option<Piece<'_>>) -> &'a str {
    piece.as_ref().map_or("", |piece| &piece.0)
}

pub(crate) struct Draft<'a> {
    endpoint: &'a Endpoint,
    /// The tools that the model may call by writing the call as text.
    callable: &'a [ToolDefinition],
    on: &'a mut (dyn FnMut(Progress<'_>) + Send),
    pub reply: Reply,
    /// The call that was written last, unless text has followed it.
    open_call: Option<usize>,
    shown_text: usize,
    shown_reasoning: usize,
    bytes: usize,
    parts: usize,
    values: usize,
}

impl<'a> Draft<'a> {
    pub fn new(
        endpoint: &'a Endpoint,
        callable: &'a [ToolDefinition],
        on: &'a mut (dyn FnMut(Progress<'_>) + Send),
    ) -> Self {
        let reply = Reply::default();
        Self {
            endpoint,
            callable,
            on,
            reply,
            open_call: None,
            shown_text: 0,
            shown_reasoning: 0,
            bytes: 0,
            parts: 0,
            values: 0,
        }
    }

    pub fn has_begun(&self) -> bool {
        self.bytes > 0 || self.parts > 0
    }

    pub fn text(&mut self, piece: &str) -> Result<(), Error> {
        self.count_bytes(piece.len())?;
        if self.open_call.is_some() && !piece.trim().is_empty() {
            self.open_call = None;
        }
        self.reply.text.push_str(piece);
        Ok(())
    }

    pub fn reasoning(&mut self, piece: &str) -> Result<(), Error> {
        self.count_bytes(piece.len())?;
        if !piece.is_empty() && self.shown_text < self.reply.text.len() {
            self.show();
        }
        self.reply.reasoning.push_str(piece);
        Ok(())
    }

    /// Returns the new call's position.
    pub fn start_call(&mut self, id: &str, name: &str) -> Result<usize, Error> {
        self.count_part()?;
        self.count_bytes(id.len())?;
        let call = self.reply.calls.len();
        self.reply.calls.push(ToolCall { id: id.to_owned(), ..ToolCall::default() });
        self.open_call = Some(call);
        self.name_call(call, name)?;
        Ok(call)
    }

    /// The first name counts: some servers repeat it with each piece, and some send it late.
    pub fn name_call(&mut self, call: usize, name: &str) -> Result<(), Error> {
        if !name.is_empty() && self.reply.calls[call].name.is_empty() {
            self.count_bytes(name.len())?;
            name.clone_into(&mut self.reply.calls[call].name);
            self.show();
            (self.on)(Progress::CallStarted { name });
        }
        Ok(())
    }

    pub fn arguments(&mut self, call: usize, piece: &str) -> Result<(), Error> {
        self.count_bytes(piece.len())?;
        self.open_call = Some(call);
        self.reply.calls[call].arguments.push_str(piece);
        Ok(())
    }

    /// Servers that do not count send zeros.
    pub fn usage(&mut self, usage: Usage) {
        if usage.input > 0 {
            self.reply.usage = Some(usage);
        }
    }

    pub fn keep(&mut self, kept: Kept) {
        self.reply.verbatim = Some(Verbatim(kept));
    }

    pub fn count_bytes(&mut self, bytes: usize) -> Result<(), Error> {
        self.bytes += bytes;
        (self.bytes <= MAX_REPLY_BYTES)
            .then_some(())
            .ok_or_else(|| Error::too_large(self.endpoint, "a reply over 16 MiB"))
    }

    pub fn count_part(&mut self) -> Result<(), Error> {
        self.parts += 1;
        let too_many = || Error::too_large(self.endpoint, "a reply with over 1,024 calls or blocks");
        (self.parts <= MAX_PARTS).then_some(()).ok_or_else(too_many)
    }

    /// For JSON that stays with the reply.
    pub fn count_json(&mut self, json: &str) -> Result<(), Error> {
        if belay_json::depth(json.as_bytes()) > MAX_DEPTH {
            return Err(Error::too_large(self.endpoint, "JSON that is nested over 100 deep"));
        }
        self.values += 1 + belay_json::values(json.as_bytes());
        let too_many = || Error::too_large(self.endpoint, "a reply with over 250,000 JSON values");
        (self.values <= MOST_VALUES).then_some(()).ok_or_else(too_many)
    }

    pub fn parse<'de, T: Deserialize<'de>>(&self, data: &'de str) -> Result<T, Error> {
        serde_json::from_str(data).map_err(|cause| {
            Error::bad_response(self.endpoint, "sent an event that cannot be read", &format!("{cause} in {data}"))
        })
    }

    /// The error that the server reported in this event.
    pub fn refused(&self, data: &str) -> Error {
        refusal::in_stream(self.endpoint, data)
    }

    pub fn cut(&self, detail: &str) -> Error {
        Error::cut(self.endpoint, detail)
    }

    /// Reports what has come since the last time.
    pub fn show(&mut self) {
        let Reply { text, reasoning, .. } = &self.reply;
        if self.shown_reasoning < reasoning.len() {
            (self.on)(Progress::Reasoning(&reasoning[self.shown_reasoning..]));
        }
        self.shown_reasoning = reasoning.len();
        let held = || self.shown_text == 0 && !self.callable.is_empty() && written::may_open(text);
        if self.shown_text < text.len() && !held() {
            (self.on)(Progress::Text(&text[self.shown_text..]));
            self.shown_text = text.len();
        }
    }

    pub fn finish(mut self, model: &str, earlier: &[Message]) -> Result<Reply, Error> {
        let callable = std::mem::take(&mut self.callable);
        if self.shown_text == 0
            && self.reply.calls.is_empty()
            && self.reply.stop == Stop::EndTurn
            && let Some(calls) = written::calls(&self.reply.text, callable)
        {
            self.reply.text.clear();
            for (name, arguments) in calls {
                let call = self.start_call("", &name)?;
                self.reply.calls[call].arguments = arguments.to_string();
            }
        }
        self.show();
        let mut reply = Reply { model: model.to_owned(), ..std::mem::take(&mut self.reply) };
        reply.calls.iter().try_for_each(|call| self.count_json(&call.arguments))?;
        let stopped = matches!(reply.stop, Stop::OutputLimit | Stop::Refusal);
        for (position, call) in reply.calls.iter_mut().enumerate() {
            // Some servers close the brackets of a cut call themselves, so arguments that parse prove nothing.
            let unreadable = || !call.arguments.is_empty() && !is_whole_json(&call.arguments);
            call.cut = stopped && (self.open_call == Some(position) || unreadable());
            if !call.cut && call.arguments.trim().is_empty() {
                "{}".clone_into(&mut call.arguments);
            }
        }
        if !reply.calls.is_empty() {
            reply.stop = if stopped { reply.stop } else { Stop::ToolUse };
            make_ids_unique(&mut reply.calls, earlier);
        }
        Ok(reply)
    }
}

pub(crate) fn is_whole_json(text: &str) -> bool {
    serde_json::from_str::<&RawValue>(text).is_ok()
}

fn make_ids_unique(calls: &mut [ToolCall], earlier: &[Message]) {
    let replies = earlier.iter().filter_map(Message::reply);
    let mut taken: HashSet<Cow<'_, str>> =
        replies.flat_map(|reply| &reply.calls).map(|call| (&call.id).into()).collect();
    let mut serial = taken.len();
    for call in calls {
        while call.id.is_empty() || !taken.insert(call.id.clone().into()) {
            serial += 1;
            // Nine letters and digits is the one form that every server takes.
            call.id = format!("call{serial:05}");
        }
    }
}
