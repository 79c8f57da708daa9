//! What a session, a turn or a call has changed. Only reads.

use std::collections::HashMap;
use std::sync::Arc;

use belay_checkpoints::{Change, ChangeSetId, Content, Effect, Kind, Versions};
use belay_journal::EntryId;
use belay_protocol::{ChangeKind, ChangeRef, ChangedFile, Changes, ChangesRef, FileDiff, LinesRef, TurnChanges};
use similar::DiffableStr;

use super::hunks::Hunks;
use super::log::{Log, Logged, ids};
use crate::{Error, Result, Session, blocking, diff};

/// Counting lines means reading both sides, which a very long list is not worth.
const MOST_FILES_COUNTED: usize = 200;
const MOST_LINES_READ: usize = 1000;

impl Session {
    pub async fn changes(self: &Arc<Self>, most: Option<usize>) -> Result<Changes> {
        let session = self.clone();
        blocking(move || session.read_changes(most.unwrap_or(usize::MAX))).await
    }

    pub async fn changes_over(self: &Arc<Self>, wanted: ChangesRef) -> Result<Vec<ChangedFile>> {
        let session = self.clone();
        blocking(move || {
            let log = session.log()?;
            let sets = session.sets_over(&log, wanted.checkpoint_id.as_deref(), wanted.tool_call_id.as_deref())?;
            session.changed_files(&sets, &log)
        })
        .await
    }

    pub async fn change_diff(self: &Arc<Self>, wanted: ChangeRef) -> Result<FileDiff> {
        let session = self.clone();
        blocking(move || {
            let versions = session.versions_over(&wanted)?;
            Ok(match session.on_disk(&wanted.path) {
                Some(now) => Hunks::of(&versions).diff(&wanted.path, &now),
                None => diff::long_diff(&wanted.path, versions.without.as_deref(), versions.with.as_deref()),
            })
        })
        .await
    }

    pub async fn change_lines(self: &Arc<Self>, wanted: LinesRef) -> Result<Vec<String>> {
        let session = self.clone();
        blocking(move || {
            let text = session.versions_over(&wanted.change)?.with.unwrap_or_default();
            let text = diff::readable(&text);
            let lines = text.tokenize_lines().into_iter().skip(wanted.start.saturating_sub(1));
            let shown = |line| String::from_utf8_lossy(line).trim_end_matches(['\r', '\n']).to_owned();
            Ok(lines.take(wanted.count.min(MOST_LINES_READ)).map(shown).collect())
        })
        .await
    }

    pub(super) fn versions(&self, sets: &[ChangeSetId], path: &str) -> Result<Versions> {
        let unknown = || Error::invalid(format!("No change to {path} is on record there."));
        self.services.store.versions(sets, path)?.ok_or_else(unknown)
    }

    /// Empty if nothing is there, and `None` if what is there is no file to compare lines with.
    pub(crate) fn on_disk(&self, path: &str) -> Option<Vec<u8>> {
        let path = self.root().join(path);
        match path.symlink_metadata() {
            Ok(found) if found.is_file() && found.len() <= diff::MOST_FILE_BYTES as u64 => std::fs::read(path).ok(),
            Ok(_) => None,
            Err(error) => (error.kind() == std::io::ErrorKind::NotFound).then(Vec::new),
        }
    }

    fn versions_over(&self, wanted: &ChangeRef) -> Result<Versions> {
        let sets = self.sets_over(&self.log()?, wanted.checkpoint_id.as_deref(), wanted.tool_call_id.as_deref())?;
        self.versions(&sets, &wanted.path)
    }

    fn sets_over(&self, log: &Log, checkpoint: Option<&str>, call: Option<&str>) -> Result<Vec<ChangeSetId>> {
        if let Some(task) = call.and_then(|call| log.task_target(call).ok()) {
            return Ok(task.sets);
        }
        let turn = checkpoint.map(|id| self.checkpoint(id)).transpose()?.map(|(id, ..)| id);
        Ok(ids(log.0.iter().filter(|set| {
            (turn.is_none() || set.label.turn == turn) && (call.is_none() || set.label.call.as_deref() == call)
        })))
    }

    fn read_changes(&self, most: usize) -> Result<Changes> {
        self.catch_up()?;
        let checkpoints: Vec<EntryId> = self.state().conversation.turns.iter().map(|turn| turn.checkpoint).collect();
        let log = self.log()?;
        let reverted = log.reverted();
        let mut by_turn: HashMap<Option<EntryId>, Vec<&Logged>> = HashMap::new();
        log.0.iter().for_each(|set| by_turn.entry(set.label.turn).or_default().push(set));

        let (mut turns, mut last_turn, mut turns_from) = (Vec::new(), Vec::new(), None);
        for checkpoint in checkpoints.iter().rev() {
            let Some(sets) = by_turn.remove(&Some(*checkpoint)) else { continue };
            if turns.len() == most {
                turns_from = turns.last().map(|oldest: &TurnChanges| oldest.checkpoint_id.clone());
                break;
            }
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
        turns.reverse();
        let mut files = self.changed_files(&ids(&log.0), &log)?;
        let file_count = files.len();
        files.truncate(most);
        Ok(Changes { files, file_count, turns, turns_from, last_turn, undone_tasks: log.undone_runs() })
    }

    fn changed_files(&self, sets: &[ChangeSetId], log: &Log) -> Result<Vec<ChangedFile>> {
        let changes = self.services.store.changes(sets)?;
        let counted = changes.len() <= MOST_FILES_COUNTED;
        let mut reader = self.services.store.reader();
        let mut read = |side: Option<Content>| side.map(|content| reader.read(content)).transpose().ok();
        let describe = |change: Change| {
            let versions = counted.then(|| match change.shared {
                true => self.versions(sets, &change.path).ok(),
                false => Some(Versions { without: read(change.before)?, with: read(change.after)? }),
            });
            let lines = versions.flatten().and_then(|Versions { without, with }| {
                diff::line_counts(&without.unwrap_or_default(), &with.unwrap_or_default())
            });
            let by_command = log.get(change.last).is_some_and(|set| set.kind == Kind::Command);
            ChangedFile { lines, ..changed_file(change, by_command) }
        };
        Ok(changes.into_iter().map(describe).collect())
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
