//! Change sets: those still being made, and each owner's log of finished ones.

use std::{
    collections::HashMap,
    time::{Duration, UNIX_EPOCH},
};

use rusqlite::{Connection, Row, params};
use serde::{Deserialize, Serialize};

use super::{
    db::{Packed, Sql, all, run, unpack},
    index::FolderId,
};
use crate::{
    ChangeSet, ChangeSetId, Doubt, Kind,
    git::Head,
    platform::{self, Time},
    state::Transition,
};

/// What a plan needs to know about a set besides its changes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Context {
    pub head_before: Head,
    pub head_after: Head,
    /// For a revert, the sets that it was asked to take back.
    pub reverts: Vec<ChangeSetId>,
}

impl Context {
    pub fn at(head: Head) -> Context {
        Context { head_before: head.clone(), head_after: head, reverts: Vec::new() }
    }
}

/// Why a set is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// Collects what is observed. `moves`: its command mentions moving files.
    Window { moves: bool },
    /// A pattern for the sets that a background job's changes become.
    Job,
    /// Its changes are about to be written.
    Intent,
}

pub struct Draft<'a> {
    pub owner: &'a str,
    pub label: &'a str,
    pub kind: Kind,
    pub context: Context,
}

pub struct Open {
    pub id: ChangeSetId,
    pub owner: String,
    pub process: String,
    pub role: Role,
    pub since: Time,
}

#[derive(Clone, Debug)]
pub struct Record {
    pub seq: i64,
    pub set: ChangeSetId,
    pub doubt: Option<Doubt>,
    pub transition: Transition,
}

/// Some sets, and their changes in the order in which they happened.
#[derive(Default)]
pub struct History {
    pub contexts: HashMap<ChangeSetId, Context>,
    pub expired: Vec<ChangeSetId>,
    pub records: Vec<Record>,
}

pub fn create(db: &Connection, folder: FolderId, draft: &Draft<'_>) -> Sql<ChangeSetId> {
    let sql = "INSERT INTO sets (folder, owner, label, kind, time, context) VALUES (?, ?, ?, ?, ?, ?)";
    let Draft { owner, label, kind, context } = draft;
    run(db, sql, params![folder, owner, label, Packed(kind), platform::now(), Packed(context)])?;
    Ok(ChangeSetId(db.last_insert_rowid()))
}

/// A new, empty set like `pattern`.
pub fn copy(db: &Connection, pattern: ChangeSetId) -> Sql<ChangeSetId> {
    let sql = "INSERT INTO sets (folder, owner, label, kind, time, context)
               SELECT folder, owner, label, kind, ?, context FROM sets WHERE id = ?";
    run(db, sql, [platform::now(), pattern.0])?;
    Ok(ChangeSetId(db.last_insert_rowid()))
}

pub fn hold_open(db: &Connection, id: ChangeSetId, process: &str, role: Role) -> Sql<()> {
    run(db, "INSERT INTO open VALUES (?, ?, ?)", params![id.0, process, Packed(role)]).map(drop)
}

/// Oldest first.
pub fn open_sets(db: &Connection, folder: FolderId) -> Sql<Vec<Open>> {
    let sql =
        "SELECT id, owner, process, role, time FROM open CROSS JOIN sets USING (id) WHERE folder = ? ORDER BY open.id";
    all(db, sql, [folder], |row| {
        let id = ChangeSetId(row.get(0)?);
        Ok(Open { id, owner: row.get(1)?, process: row.get(2)?, role: unpack(row, 3)?, since: row.get(4)? })
    })
}

pub fn record(db: &Connection, id: ChangeSetId, transition: &Transition, doubt: Option<Doubt>) -> Sql<()> {
    let sql = "INSERT INTO changes (id, doubt, transition) VALUES (?, ?, ?)";
    run(db, sql, params![id.0, rank(doubt), Packed(transition)]).map(drop)
}

pub fn records(db: &Connection, id: ChangeSetId) -> Sql<Vec<Record>> {
    all(db, "SELECT seq, doubt, transition FROM changes WHERE id = ? ORDER BY seq", [id.0], |row| {
        Ok(Record { seq: row.get(0)?, set: id, doubt: doubt_of(row, 1)?, transition: unpack(row, 2)? })
    })
}

pub fn clear_records(db: &Connection, id: ChangeSetId) -> Sql<()> {
    run(db, "DELETE FROM changes WHERE id = ?", [id.0]).map(drop)
}

pub fn doubt_record(db: &Connection, seq: i64, doubt: Doubt) -> Sql<()> {
    run(db, "UPDATE changes SET doubt = max(doubt, ?) WHERE seq = ?", [rank(Some(doubt)), seq]).map(drop)
}

pub fn set_context(db: &Connection, id: ChangeSetId, context: &Context) -> Sql<()> {
    run(db, "UPDATE sets SET context = ? WHERE id = ?", params![Packed(context), id.0]).map(drop)
}

/// Puts the set in its owner's log. `doubt` falls on all its changes.
pub fn close(db: &Connection, id: ChangeSetId, doubt: Option<Doubt>) -> Sql<ChangeSet> {
    run(db, "UPDATE changes SET doubt = ?2 WHERE id = ?1 AND doubt < ?2", [id.0, rank(doubt)])?;
    run(
        db,
        "UPDATE sets SET doubt = (SELECT coalesce(max(doubt), 0) FROM changes WHERE id = ?1) WHERE id = ?1",
        [id.0],
    )?;
    run(db, "INSERT INTO logs SELECT owner, id FROM sets WHERE id = ?", [id.0])?;
    run(db, "DELETE FROM open WHERE id = ?", [id.0])?;
    db.prepare_cached("SELECT id, label, kind, time, expired, doubt FROM sets WHERE id = ?")?.query_row([id.0], set_of)
}

pub fn discard(db: &Connection, id: ChangeSetId) -> Sql<()> {
    clear_records(db, id)?;
    run(db, "DELETE FROM open WHERE id = ?", [id.0])?;
    run(db, "DELETE FROM sets WHERE id = ?", [id.0]).map(drop)
}

pub fn of_owner(db: &Connection, owner: &str) -> Sql<Vec<ChangeSet>> {
    let sql =
        "SELECT id, label, kind, time, expired, doubt FROM logs JOIN sets USING (id) WHERE logs.owner = ? ORDER BY id";
    all(db, sql, [owner], set_of)
}

pub fn history(db: &Connection, sets: &[ChangeSetId]) -> Sql<History> {
    let mut sets = sets.to_vec();
    sets.sort();
    sets.dedup();
    let mut history = History::default();
    for id in sets {
        let sql = "SELECT context FROM sets WHERE id = ? AND NOT expired";
        match all(db, sql, [id.0], |row| unpack(row, 0))?.pop() {
            Some(context) => _ = history.contexts.insert(id, context),
            None => history.expired.push(id),
        }
        history.records.extend(records(db, id)?);
    }
    history.records.sort_by_key(|record| record.seq);
    Ok(history)
}

/// The owner and path of each change after `seq` that is not in this owner's log.
pub fn others_since(db: &Connection, folder: FolderId, owner: &str, seq: i64) -> Sql<Vec<(String, String)>> {
    let sql = "SELECT owner, transition FROM changes CROSS JOIN sets USING (id)
               WHERE seq > ?3 AND folder = ?1 AND owner != ?2 AND id NOT IN (SELECT id FROM logs WHERE owner = ?2)";
    all(db, sql, params![folder, owner, seq], |row| Ok((row.get(0)?, unpack::<Transition>(row, 1)?.path)))
}

/// The other owners whose logs hold `id` too.
pub fn sharers(db: &Connection, id: ChangeSetId, owner: &str) -> Sql<Vec<String>> {
    all(db, "SELECT owner FROM logs WHERE id = ? AND owner != ? ORDER BY owner", params![id.0, owner], |row| row.get(0))
}

pub fn inherit(db: &Connection, from: &str, to: &str) -> Sql<()> {
    run(db, "INSERT OR IGNORE INTO logs SELECT ?2, id FROM logs WHERE owner = ?1", [from, to])?;
    let sql = "INSERT OR IGNORE INTO readers SELECT ?2, folder, joined, told FROM readers WHERE owner = ?1";
    run(db, sql, [from, to]).map(drop)
}

/// A half-applied write stays open, since its files still have to be dealt with.
pub fn forget(db: &Connection, owner: &str) -> Sql<()> {
    let sql = "DELETE FROM open WHERE role != ? AND id IN (SELECT id FROM sets WHERE owner = ?)";
    run(db, sql, params![Packed(Role::Intent), owner])?;
    run(db, "DELETE FROM logs WHERE owner = ?", [owner])?;
    run(db, "DELETE FROM readers WHERE owner = ?", [owner])?;
    let sql = "SELECT id FROM sets WHERE id NOT IN (SELECT id FROM logs UNION SELECT id FROM open)";
    all(db, sql, [], |row| row.get(0))?.into_iter().try_for_each(|id| discard(db, ChangeSetId(id)))
}

fn set_of(row: &Row<'_>) -> Sql<ChangeSet> {
    Ok(ChangeSet {
        id: ChangeSetId(row.get(0)?),
        label: row.get(1)?,
        kind: unpack(row, 2)?,
        time: UNIX_EPOCH + Duration::from_nanos(row.get::<_, Time>(3)? as u64),
        expired: row.get(4)?,
        doubt: doubt_of(row, 5)?,
    })
}

fn rank(doubt: Option<Doubt>) -> i64 {
    doubt.map_or(0, |doubt| doubt as i64 + 1)
}

fn doubt_of(row: &Row<'_>, column: usize) -> Sql<Option<Doubt>> {
    use Doubt::*;
    let stored: i64 = row.get(column)?;
    Ok([LongWindow, HeadMoved, Background, Overlapped, Crash, MovedIn]
        .into_iter()
        .find(|&one| rank(Some(one)) == stored))
}
