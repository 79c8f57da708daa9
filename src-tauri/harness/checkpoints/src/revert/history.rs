//! One path's changes, walked newest first. Reads stored contents, and never the working folder.

use std::collections::{BTreeMap, HashMap};

use super::texts::Texts;
use crate::{
    Change, ChangeSetId, Conflict, Effect, Gap, Result, Versions,
    state::State,
    store::{
        db::Db,
        log::{self, Context, Record},
    },
};

/// Where taking a path's changes back leads.
#[derive(Clone, Copy)]
pub struct Outcome {
    /// With a conflict, this is the forced result.
    pub target: State,
    /// The first conflict, and the state that had been reached before it.
    pub conflict: Option<(Conflict, State)>,
    pub edited_since: bool,
}

pub fn net_effect(db: &Db, sets: &[ChangeSetId]) -> Result<Vec<Change>> {
    let history = db.read(|db| log::history(db, sets))?;
    let mut changes = Vec::new();
    for (path, records) in by_path(&history.records) {
        let records = reduce(records, &history.contexts, &mut Texts::stored(db))?;
        let (Some(first), Some(last)) = (records.first(), records.last()) else { continue };
        let (before, after) = (first.transition.before, last.transition.after);
        let effect = match (before.is_leaf(), after.is_leaf()) {
            _ if before == after || after.gap().is_some() => continue,
            (false, false) => continue,
            (false, true) => Effect::Created,
            (true, true) => Effect::Modified,
            (true, false) => Effect::Deleted,
        };
        let (before, after) = (before.content(), after.content());
        let shared = records.chunk_by(follows).count() > 1;
        changes.push(Change { path: path.to_owned(), effect, last: last.set, before, after, shared });
    }
    Ok(changes)
}

pub fn versions(db: &Db, sets: &[ChangeSetId], path: &str) -> Result<Option<Versions>> {
    let (history, mut texts) = (db.read(|db| log::history(db, sets))?, Texts::stored(db));
    let records = reduce(by_path(&history.records).remove(path).unwrap_or_default(), &history.contexts, &mut texts)?;
    let Some(with) = records.last().map(|last| last.transition.after) else { return Ok(None) };
    let without = unwind(&records, with, &mut texts)?.target;
    let mut read = |state: State| state.content().map(|content| texts.read(content)).transpose();
    Ok(Some(Versions { without: read(without)?, with: read(with)? }))
}

/// The changes that can be taken back, oldest first for each path.
pub fn by_path(records: &[Record]) -> BTreeMap<&str, Vec<&Record>> {
    let mut paths: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for record in records {
        let (before, after) = (record.transition.before, record.transition.after);
        // A file that became too large or unreadable still has its old bytes to go back to.
        if before.gap().is_none() && (after.gap().is_none() || before.is_leaf()) {
            paths.entry(record.transition.path.as_str()).or_default().push(record);
        }
    }
    paths
}

/// The record with which each path came into sight, if a command had made it while its folder was not covered.
pub fn made_unseen(records: &[Record]) -> HashMap<&str, &Record> {
    let unseen = records.iter().rev().filter(|record| record.transition.before == State::Unknown(Gap::Unseen));
    unseen.map(|record| (record.transition.path.as_str(), record)).collect()
}

/// Leaves out changes that cancel each other: an unbroken chain that ends where it began, and a revert together with
/// the changes just before it, if all it did was to take those back.
pub fn reduce<'a>(
    records: Vec<&'a Record>,
    contexts: &HashMap<ChangeSetId, Context>,
    texts: &mut Texts<'_>,
) -> Result<Vec<&'a Record>> {
    let mut kept: Vec<&Record> = Vec::new();
    for record in records {
        kept.push(record);
        let chain = kept.chunk_by(follows).next_back().unwrap_or_default();
        if let Some(start) = chain.iter().position(|older| older.transition.before == record.transition.after) {
            kept.truncate(kept.len() - (chain.len() - start));
            continue;
        }
        let reverts = contexts.get(&record.set).map_or(&[][..], |context| &context.reverts);
        let older = &kept[..kept.len() - 1];
        let start = older.iter().rposition(|older| reverts.binary_search(&older.set).is_err()).map_or(0, |at| at + 1);
        if start < older.len() {
            let outcome = unwind(&older[start..], record.transition.before, texts)?;
            if outcome.conflict.is_none() && outcome.target == record.transition.after {
                kept.truncate(start);
            }
        }
    }
    Ok(kept)
}

pub fn unwind(records: &[&Record], now: State, texts: &mut Texts<'_>) -> Result<Outcome> {
    let mut outcome = Outcome { target: now, conflict: None, edited_since: false };
    for chain in records.chunk_by(follows).rev() {
        let (before, after) = (chain[0].transition.before, chain[chain.len() - 1].transition.after);
        outcome.edited_since |= outcome.target != after;
        // Part of the chain may have been taken back already.
        let already = chain.iter().any(|record| record.transition.before == outcome.target);
        let (target, conflict) = if already { (before, None) } else { step(outcome.target, after, before, texts)? };
        if conflict.is_none() {
            outcome.target = target;
            continue;
        }
        // One by one, to find how far the walk gets.
        for record in chain.iter().rev() {
            let (target, conflict) = step(outcome.target, record.transition.after, record.transition.before, texts)?;
            outcome.conflict = outcome.conflict.or(conflict.map(|conflict| (conflict, outcome.target)));
            outcome.target = target;
        }
    }
    Ok(outcome)
}

/// Nobody else changed the path between the two.
fn follows(older: &&Record, newer: &&Record) -> bool {
    older.transition.after == newer.transition.before
}

/// Takes the change from `before` to `after` out of `now`. With a conflict, gives the forced result.
fn step(now: State, after: State, before: State, texts: &mut Texts<'_>) -> Result<(State, Option<Conflict>)> {
    use State::{Absent, Dir, File, Link, Unknown};
    let conflict = match (now, after, before) {
        (Unknown(_), ..) => Conflict::Blocked,
        _ if now == after || now == before => return Ok((before, None)),
        (
            File { content: ours, mode },
            File { content: base, mode: base_mode },
            File { content: theirs, mode: old },
        ) => {
            let (content, conflict) = match () {
                () if ours == base || ours == theirs => (theirs, None),
                () if base == theirs => (ours, None),
                () => texts.merge(base, ours, theirs)?,
            };
            return Ok((File { content, mode: if mode == base_mode { old } else { mode } }, conflict));
        }
        // The old thing is back under another mode, or the folder that was changed is gone.
        _ if now.is_like(before) => return Ok((now, None)),
        (Absent | File { .. } | Link { .. }, Dir { .. }, Absent | Dir { .. }) => return Ok((now, None)),
        // Only an empty folder is ever removed, so its mode does not matter.
        (Dir { .. }, Dir { .. }, _) => return Ok((before, None)),
        (Absent, ..) => Conflict::Deleted,
        (_, Absent, _) => Conflict::Recreated,
        (File { .. }, File { .. }, Absent) | (Link { .. }, Link { .. }, Absent) => Conflict::Edited,
        (Link { .. }, Link { .. }, Link { .. }) | (File { .. }, Unknown(_), _) => Conflict::Binary,
        _ => Conflict::KindChanged,
    };
    Ok((before, Some(conflict)))
}
