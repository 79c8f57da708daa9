//! The fold of a session's entries into what its clients see, live or in a replay.

use belay_journal::EntryId;
use belay_protocol::{Event, PromptMeta, RestoreMarker};

use crate::entry::{Compacted, Entry, Saved};
use crate::session::spend_of;
use crate::{CallView, Update};

pub fn replay(path: &[Saved]) -> Vec<Update> {
    path.iter().flat_map(|saved| updates(saved, true)).collect()
}

/// A reply's text is left out unless `replayed`, since a live one has been streamed.
pub fn updates(saved: &Saved, replayed: bool) -> Vec<Update> {
    let mut updates = content(saved, replayed);
    if !updates.is_empty() || matches!(saved.body, Entry::Reply(_)) {
        updates.push(Update::Event(Event::Saved { entry: saved.id, abridged: false }));
    }
    updates
}

fn content(saved: &Saved, replayed: bool) -> Vec<Update> {
    let event = match &saved.body {
        Entry::Prompt(prompt) | Entry::Steered(prompt) => {
            let (steered, attachments) = (matches!(saved.body, Entry::Steered(_)), prompt.attachments.clone());
            let meta = PromptMeta { checkpoint_id: saved.id.to_string(), at: saved.at, steered, attachments };
            return vec![Update::Prompt { text: prompt.text.clone(), meta, replayed }];
        }
        Entry::Reply(reply) => {
            let shown = |text: &String| (replayed && !text.is_empty()).then(|| (message_id(saved.id, 0), text.clone()));
            let thought = shown(&reply.reasoning).map(|(message_id, text)| Update::Thought { message_id, text });
            let text = shown(&reply.text).map(|(message_id, text)| Update::Text { message_id, text });
            return [thought, text, spend_of(reply).map(|spend| Update::Event(Event::Spent(spend)))]
                .into_iter()
                .flatten()
                .collect();
        }
        Entry::Result(result) | Entry::Aside(result) => {
            let view = CallView { output: result.is_shown().then(|| result.text.clone()), ..result.view.clone() };
            // A task is saved twice: as it begins and as it ends.
            let first = if view.meta.spec.is_some() { view.state == crate::CallState::Running } else { replayed };
            return vec![Update::Call { view: Box::new(view), first }];
        }
        Entry::Plan(steps) => return vec![Update::Plan(steps.clone())],
        Entry::Model { label, why, .. } => Event::ModelChosen { model: label.clone(), why: why.clone() },
        Entry::Compacted(Compacted { summary, before, after, .. }) => {
            Event::Compacted { summary: summary.clone(), before: *before, after: *after }
        }
        Entry::UserEdited { paths, more } => Event::UserEdited { paths: paths.clone(), more: *more },
        Entry::Stopped { cause, message } => Event::Stopped { cause: *cause, message: message.clone() },
        Entry::Restore(restore) => Event::Restored(RestoreMarker { at: saved.at, ..restore.marker.clone() }),
        Entry::Told { label, .. } if !label.is_empty() => Event::Loaded { label: label.clone() },
        Entry::Setup { .. }
        | Entry::Steering { .. }
        | Entry::Told { .. }
        | Entry::Resumed(_)
        | Entry::Ended
        | Entry::Mode(_)
        | Entry::Started
        | Entry::Images(_)
        | Entry::Branched { .. } => {
            return Vec::new();
        }
    };
    vec![Update::Event(event)]
}

/// Each attempt at a reply has its own id, so that a client can drop the text of one that failed.
pub fn message_id(reply: EntryId, attempt: u32) -> String {
    format!("m{reply}.{attempt}")
}
