//! Turns the user's action into the change sets to revert and the place to put the conversation.

use belay_checkpoints::ChangeSetId;
use belay_journal::EntryId;
use belay_protocol::{RestoreRequest, Scope};

use super::hunks::Hunks;
use super::log::{Log, ids};
use crate::entry::{Entry, Prompt};
use crate::{Error, Result, Session, diff, wording};

#[derive(Default)]
pub struct Target {
    /// What the timeline will say happened.
    pub title: String,
    pub sets: Vec<ChangeSetId>,
    /// The writes to tasks' boxes that count as taken back with them.
    pub boxes: Vec<ChangeSetId>,
    /// One file alone.
    pub path: Option<String>,
    /// One hunk of that file alone.
    pub part: Option<Part>,
    /// The entry that the conversation goes to, if it moves.
    pub destination: Option<EntryId>,
    /// Change sets whose turns are dropped while their files stay.
    pub left_behind: Vec<ChangeSetId>,
    pub checkpoint: Option<(EntryId, Scope)>,
    /// The prompt that leaves the conversation.
    pub prompt: Option<String>,
    /// The restore that it reverses.
    pub redoes: Option<String>,
}

pub struct Part {
    /// The file as the change sets left it, less the hunk.
    pub rest: Vec<u8>,
    /// What the model is told.
    pub news: String,
}

impl Session {
    pub(super) fn target(&self, request: &RestoreRequest, log: &Log) -> Result<Target> {
        if let Some(call) = &request.tool_call_id {
            return match (&request.restore_id, &request.checkpoint_id, &request.path) {
                (None, None, None) => log.task_target(call),
                _ => Err(Error::invalid("Give a task's toolCallId alone.")),
            };
        }
        let mut target = match (&request.restore_id, &request.checkpoint_id, &request.path) {
            (Some(_), Some(_), _) => return Err(Error::invalid("Give a checkpointId or a restoreId, not both.")),
            (Some(restore), None, _) => self.redo_target(restore, log)?,
            (None, Some(checkpoint), _) => {
                self.checkpoint_target(checkpoint, request.scope.unwrap_or(Scope::All), log)?
            }
            (None, None, Some(_)) => Target { sets: ids(&log.0), ..Target::default() },
            (None, None, None) => return Err(Error::invalid("Give a checkpointId, a restoreId or a path.")),
        };
        if let Some(path) = &request.path {
            target = Target {
                title: format!("Took back {path}"),
                sets: [target.sets, target.boxes].concat(),
                path: Some(path.clone()),
                ..Target::default()
            };
        }
        if let Some(hunk) = &request.hunk {
            let path = request.path.as_ref().filter(|_| request.restore_id.is_none());
            let path = path.ok_or_else(|| Error::invalid("Give a hunk with its path, and with no restoreId."))?;
            let versions = self.versions(&target.sets, path)?;
            let rest = Hunks::of(&versions).without(hunk)?;
            let news =
                wording::took_back_part(path, &diff::unified(&diff::diff(path, Some(&rest), versions.with.as_deref())));
            (target.title, target.part) = (format!("Took back a change in {path}"), Some(Part { rest, news }));
        }
        Ok(target)
    }

    /// A checkpoint's id, the entry before it and its prompt. It may have left the conversation.
    pub(crate) fn checkpoint(&self, id: &str) -> Result<(EntryId, EntryId, Prompt)> {
        match self.entry(id)? {
            Some((id, parent, Entry::Prompt(prompt))) => Ok((id, parent, prompt)),
            _ => Err(Error::invalid(format!("This session has no checkpoint {id:?}."))),
        }
    }

    fn checkpoint_target(&self, id: &str, scope: Scope, log: &Log) -> Result<Target> {
        let (id, parent, prompt) = self.checkpoint(id)?;
        let number = self.state().conversation.number_of(id);
        let name = number.map_or("a dropped checkpoint".to_owned(), |number| format!("checkpoint {number}"));
        let since = ids(log.since(id));
        let (destination, prompt) = (Some(parent), Some(prompt.text));
        let base = Target { checkpoint: Some((id, scope)), ..Target::default() };
        Ok(match scope {
            Scope::All => Target { title: format!("Restored to {name}"), sets: since, destination, prompt, ..base },
            Scope::Files => Target { title: format!("Restored files to {name}"), sets: since, ..base },
            Scope::Conversation => Target {
                title: format!("Restored the conversation to {name}"),
                left_behind: since,
                destination,
                prompt,
                ..base
            },
            Scope::Turn => {
                let title = number.map_or("Undid a dropped turn".to_owned(), |number| format!("Undid turn {number}"));
                let (sets, boxes) = super::tasks::apart(log.of_turn(id));
                Target { title, sets, boxes, ..base }
            }
        })
    }

    fn redo_target(&self, id: &str, log: &Log) -> Result<Target> {
        let unknown = || Error::invalid(format!("This session has no restore {id:?}."));
        let Some((entry, _, Entry::Restore(restore))) = self.entry(id)? else { return Err(unknown()) };
        let place = log.place_of_restore(entry).ok_or_else(unknown)?;
        // Turns that come back expect the files as they left them, so all that came after goes too.
        let (title, sets) = match restore.former_head {
            Some(_) => ("Redo brought back the dropped turns", &log.0[place..]),
            None => ("Redo brought back the files", &log.0[place..=place]),
        };
        Ok(Target {
            title: title.to_owned(),
            sets: ids(sets),
            destination: restore.former_head,
            redoes: Some(entry.to_string()),
            ..Target::default()
        })
    }

    fn entry(&self, id: &str) -> Result<Option<(EntryId, EntryId, Entry)>> {
        let Ok(id) = id.parse() else { return Ok(None) };
        Ok(self.services.journal.entry(self.id(), id)?.map(|saved| (saved.id, saved.parent, saved.body)))
    }
}
