//! What a fork held when it was made, and what of it has been merged since. Never expires.

use std::collections::BTreeMap;

use rusqlite::{Connection, params};

use super::db::{Packed, Sql, all, run, unpack, value};
use crate::{ChangeSetId, state::State};

/// The state of each path, by its key.
pub type States = BTreeMap<String, State>;

/// Stands for the making of the fork, before any merge.
pub const START: ChangeSetId = ChangeSetId(0);

pub fn put(db: &Connection, fork: &str, merge: ChangeSetId, path: &str, state: State) -> Sql<()> {
    run(db, "REPLACE INTO bases VALUES (?, ?, ?, ?)", params![fork, merge.0, path, Packed(state)]).map(drop)
}

/// What a further merge starts from.
pub fn current(db: &Connection, fork: &str) -> Sql<States> {
    let mut states = States::new();
    all(db, "SELECT path, state FROM bases WHERE fork = ? ORDER BY merge", [fork], |row| {
        states.insert(row.get(0)?, unpack(row, 1)?);
        Ok(())
    })?;
    Ok(states)
}

pub fn last_merge(db: &Connection, fork: &str) -> Sql<Option<ChangeSetId>> {
    let sql = "SELECT merge FROM bases WHERE fork = ? AND merge > ? ORDER BY merge DESC LIMIT 1";
    Ok(value(db, sql, params![fork, START.0])?.map(ChangeSetId))
}

/// Makes the paths of a merge count as unmerged again, but for those that `stay`.
pub fn take_back(db: &Connection, fork: &str, merge: ChangeSetId, stay: impl Fn(&str) -> bool) -> Sql<()> {
    let sql = "SELECT path FROM bases WHERE fork = ? AND merge = ?";
    for path in all(db, sql, params![fork, merge.0], |row| row.get::<_, String>(0))? {
        if !stay(&path) {
            run(db, "DELETE FROM bases WHERE fork = ? AND merge = ? AND path = ?", params![fork, merge.0, path])?;
        }
    }
    Ok(())
}

pub fn forget(db: &Connection, fork: &str) -> Sql<()> {
    run(db, "DELETE FROM bases WHERE fork = ?", [fork]).map(drop)
}
