//! The fold of a session's entries into what its clients see, live or in a replay.

use belay_journal::EntryId;
use belay_protocol::{Event, Halt, PromptMeta, RestoreMarker};

use crate::entry::{CallResult, Entry, Saved};
use crate::{CallKind, CallState, CallView, Update};

/// A reply's text is left out unless `replayed`, since a live one has been streamed.
pub fn updates(saved: &Saved, replayed: bool) -> Vec<Update> {
    let update = match &saved.body {
        Entry::Prompt(prompt) => {
            let meta = PromptMeta { checkpoint_id: saved.id.to_string(), at: saved.at };
            Update::Prompt { text: prompt.text.clone(), meta, replayed }
        }
        Entry::Reply(reply) if replayed => {
            let (thought, text) = (reply.reasoning.clone(), reply.text.clone());
            let thought =
                (!thought.is_empty()).then(|| Update::Thought { message_id: message_id(saved.id, 0), text: thought });
            let text = (!text.is_empty()).then(|| Update::Text { message_id: message_id(saved.id, 0), text });
            return thought.into_iter().chain(text).collect();
        }
        Entry::Result(result) => Update::Call { view: Box::new(view_of(result)), first: replayed },
        Entry::UserEdited { paths, more } => Update::Event(Event::UserEdited { paths: paths.clone(), more: *more }),
        Entry::Stopped { cause, message } => Update::Event(Event::Stopped { cause: *cause, message: message.clone() }),
        Entry::Restore(restore) => {
            Update::Event(Event::Restored(RestoreMarker { at: saved.at, ..restore.marker.clone() }))
        }
        Entry::Reply(_) | Entry::Setup { .. } | Entry::Steering(_) | Entry::Started | Entry::Branched { .. } => {
            return Vec::new();
        }
    };
    vec![update]
}

/// The user sees what the model read of a command or a failure. A file that it read they have already.
fn view_of(result: &CallResult) -> CallView {
    let view = &result.view;
    let ran = !matches!(view.meta.halted, Some(Halt::Denied | Halt::NotStarted));
    let shown = ran && (view.kind == CallKind::Execute || view.state == CallState::Failed);
    CallView { output: shown.then(|| result.text.clone()), ..view.clone() }
}

/// Each attempt at a reply has its own id, so that a client can drop the text of one that failed.
pub fn message_id(reply: EntryId, attempt: u32) -> String {
    format!("m{reply}.{attempt}")
}
