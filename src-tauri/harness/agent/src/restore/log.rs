//! A session's change sets, placed in its conversation by the labels that they carry.

use std::collections::HashSet;
use std::sync::Arc;

use belay_checkpoints::{ChangeSetId, Kind, Store};
use belay_journal::EntryId;
use belay_protocol::FailureCode;
use serde::{Deserialize, Serialize};

use super::TaskLabel;
use crate::entry::Restore;
use crate::{Error, Result, Session};

/// Stored for good with each change set, before the files change.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Label {
    /// The session's head when the change began.
    pub position: EntryId,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<EntryId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restore: Option<Intent>,
    /// Set on a write to the box of a spec's task.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<TaskLabel>,
}

/// A restore's entry, ready to be recorded once its files are in place, even after a crash.
#[derive(Debug, Serialize, Deserialize)]
pub struct Intent {
    pub parent: EntryId,
    pub entry: Restore,
    /// The change sets that it takes back whole.
    pub reverted: Vec<ChangeSetId>,
}

pub struct Logged {
    pub id: ChangeSetId,
    pub kind: Kind,
    pub expired: bool,
    pub label: Label,
}

/// Oldest first.
pub struct Log(pub Vec<Logged>);

impl Label {
    pub fn to_text(&self) -> String {
        serde_json::to_string(self).expect("a label is plain data")
    }
}

impl Session {
    /// For a change that the running turn is about to make.
    pub(crate) fn label(&self, call: Option<&str>, command: Option<&str>) -> String {
        self.bare_label(call, command).to_text()
    }

    pub(super) fn bare_label(&self, call: Option<&str>, command: Option<&str>) -> Label {
        let state = self.state();
        let (position, turn) = (state.conversation.head, state.conversation.turns.last().map(|turn| turn.checkpoint));
        Label {
            position,
            turn,
            call: call.map(str::to_owned),
            command: command.map(crate::wording::headline),
            ..Label::default()
        }
    }

    /// Blocks.
    pub(super) fn log(&self) -> Result<Log> {
        Log::read(&self.services.store, self.id())
    }

    /// What changed since the last prompt, outside the session's own calls. Blocks.
    pub(crate) fn edits_by_others(self: &Arc<Self>) -> Result<Vec<String>> {
        let folder = self.folder()?;
        let paths = folder.outside_edits(self.id())?;
        if !self.jobs.any_alive() {
            folder.set_background_job(self.id(), None)?;
        }
        Ok(paths)
    }
}

impl Log {
    /// Blocks.
    pub fn read(store: &Store, session: &str) -> Result<Self> {
        let sets = store.log(session)?.into_iter().map(|set| {
            let damaged = |cause| {
                Error::new(FailureCode::Storage, format!("A record of this session's changes is damaged: {cause}."))
            };
            Ok(Logged {
                id: set.id,
                kind: set.kind,
                expired: set.expired,
                label: serde_json::from_str(&set.label).map_err(damaged)?,
            })
        });
        sets.collect::<Result<_>>().map(Self)
    }

    /// All that happened to the files from entry `position` on.
    pub fn since(&self, position: EntryId) -> &[Logged] {
        let start = self.0.iter().position(|set| set.label.position >= position);
        &self.0[start.unwrap_or(self.0.len())..]
    }

    pub fn of_turn(&self, checkpoint: EntryId) -> impl Iterator<Item = &Logged> {
        self.0.iter().filter(move |set| set.label.turn == Some(checkpoint))
    }

    /// The place in the log of the restore that was recorded as `entry`.
    pub fn place_of_restore(&self, entry: EntryId) -> Option<usize> {
        self.0.iter().rposition(|set| set.label.restore.is_some() && set.label.position + 1 == entry)
    }

    pub fn get(&self, id: ChangeSetId) -> Option<&Logged> {
        self.0.binary_search_by_key(&id, |set| set.id).ok().map(|index| &self.0[index])
    }

    /// The change sets that stand reverted: by a restore that has not itself been taken back.
    pub fn reverted(&self) -> HashSet<ChangeSetId> {
        let mut reverted = HashSet::new();
        for set in self.0.iter().rev() {
            if let Some(restore) = set.label.restore.as_ref().filter(|_| !reverted.contains(&set.id)) {
                reverted.extend(&restore.reverted);
            }
        }
        reverted
    }
}

pub fn ids<'a>(sets: impl IntoIterator<Item = &'a Logged>) -> Vec<ChangeSetId> {
    sets.into_iter().map(|set| set.id).collect()
}
