//! What a session, a turn or a call has changed. Only reads.

use std::collections::HashMap;
use std::sync::Arc;

use belay_checkpoints::{Change, ChangeSetId, Content, Effect, Kind};
use belay_journal::EntryId;
use belay_protocol::{ChangeKind, ChangeRef, ChangedFile, Changes, FileDiff, TurnChanges};

use super::log::{Log, Logged, ids};
use crate::{Error, Result, Session, blocking, diff};

/// Counting lines means reading both sides, which a very long list is not worth.
const MOST_FILES_COUNTED: usize = 200;

impl Session {
    pub async fn changes(self: &Arc<Self>) -> Result<Changes> {
        let session = self.clone();
        blocking(move || session.read_changes()).await
    }

    pub async fn change_diff(self: &Arc<Self>, wanted: ChangeRef) -> Result<FileDiff> {
        let session = self.clone();
        blocking(move || {
            let turn = wanted.checkpoint_id.map(|id| session.checkpoint(&id)).transpose()?.map(|(id, ..)| id);
            let log = session.log()?;
            let sets = log.0.iter().filter(|set| {
                (turn.is_none() || set.label.turn == turn)
                    && (wanted.tool_call_id.is_none() || set.label.call == wanted.tool_call_id)
            });
            let change =
                session.services.store.changes(&ids(sets))?.into_iter().find(|change| change.path == wanted.path);
            let change =
                change.ok_or_else(|| Error::invalid(format!("No change to {} is on record there.", wanted.path)))?;
            Ok(diff::diff(
                &wanted.path,
                session.read(change.before)?.as_deref(),
                session.read(change.after)?.as_deref(),
            ))
        })
        .await
    }

    fn read_changes(&self) -> Result<Changes> {
        self.catch_up()?;
        let checkpoints: Vec<EntryId> = self.state().conversation.turns.iter().map(|turn| turn.checkpoint).collect();
        let log = self.log()?;
        let reverted = log.reverted();
        let mut by_turn: HashMap<Option<EntryId>, Vec<&Logged>> = HashMap::new();
        log.0.iter().for_each(|set| by_turn.entry(set.label.turn).or_default().push(set));

        let (mut turns, mut last_turn) = (Vec::new(), Vec::new());
        for checkpoint in &checkpoints {
            let Some(sets) = by_turn.remove(&Some(*checkpoint)) else { continue };
            let (undone, expired) =
                (sets.iter().all(|set| reverted.contains(&set.id)), sets.iter().any(|set| set.expired));
            let sets = ids(sets);
            let files = self.services.store.changes(&sets)?.len();
            if files > 0 || expired {
                turns.push(TurnChanges { checkpoint_id: checkpoint.to_string(), files, undone, expired });
            }
            if Some(checkpoint) == checkpoints.last() && !undone && !expired {
                last_turn = self.changed_files(&sets, &log)?;
            }
        }
        Ok(Changes { files: self.changed_files(&ids(&log.0), &log)?, turns, last_turn })
    }

    fn changed_files(&self, sets: &[ChangeSetId], log: &Log) -> Result<Vec<ChangedFile>> {
        let changes = self.services.store.changes(sets)?;
        let counted = changes.len() <= MOST_FILES_COUNTED;
        let describe = |change: Change| {
            let sides = counted.then(|| self.read(change.before).ok().zip(self.read(change.after).ok())).flatten();
            let lines = sides
                .and_then(|(before, after)| diff::line_counts(&before.unwrap_or_default(), &after.unwrap_or_default()));
            let by_command = log.get(change.last).is_some_and(|set| set.kind == Kind::Command);
            ChangedFile { lines, ..changed_file(change, by_command) }
        };
        Ok(changes.into_iter().map(describe).collect())
    }

    fn read(&self, content: Option<Content>) -> Result<Option<Vec<u8>>> {
        Ok(content.map(|content| self.services.store.read(content)).transpose()?)
    }
}

pub fn changed_file(change: Change, by_command: bool) -> ChangedFile {
    let kind = match change.effect {
        Effect::Created => ChangeKind::Created,
        Effect::Modified => ChangeKind::Modified,
        Effect::Deleted => ChangeKind::Deleted,
    };
    ChangedFile { path: change.path, kind, by_command, lines: None }
}
