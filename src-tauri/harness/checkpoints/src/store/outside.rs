//! The paths that changed outside every window, and which of them each owner has been told about.

use std::collections::HashSet;

use rusqlite::{Connection, params};

use super::{
    db::{Sql, all, run, value},
    index::FolderId,
};

/// A `quiet` change counts as the user's when a revert is planned, but is not news.
pub fn record(db: &Connection, folder: FolderId, path: &str, quiet: bool) -> Sql<()> {
    let sql = "INSERT OR REPLACE INTO outside (folder, path, quiet) VALUES (?, ?, ?)";
    run(db, sql, params![folder, path, quiet]).map(drop)
}

/// Starts following the folder from now, unless the owner already does.
pub fn join(db: &Connection, folder: FolderId, owner: &str) -> Sql<()> {
    let sql =
        "INSERT OR IGNORE INTO readers SELECT ?, ?, seq, seq FROM (SELECT coalesce(max(seq), 0) AS seq FROM outside)";
    run(db, sql, params![owner, folder]).map(drop)
}

/// What the owner has not been told, each with its number. `None` before `join`.
pub fn news(db: &Connection, folder: FolderId, owner: &str) -> Sql<Option<Vec<(i64, String)>>> {
    let told: Option<i64> =
        value(db, "SELECT told FROM readers WHERE owner = ? AND folder = ?", params![owner, folder])?;
    let sql = "SELECT seq, path FROM outside WHERE seq > ? AND +folder = ? AND NOT quiet ORDER BY seq";
    told.map(|told| all(db, sql, [told, folder], |row| row.try_into())).transpose()
}

pub fn mark_told(db: &Connection, folder: FolderId, owner: &str, seq: i64) -> Sql<()> {
    run(db, "UPDATE readers SET told = ? WHERE owner = ? AND folder = ?", params![seq, owner, folder]).map(drop)
}

pub fn since_joining(db: &Connection, folder: FolderId, owner: &str) -> Sql<HashSet<String>> {
    let sql = "SELECT path FROM outside WHERE +folder = ?1
               AND seq > (SELECT joined FROM readers WHERE owner = ?2 AND folder = ?1)";
    Ok(all(db, sql, params![folder, owner], |row| row.get(0))?.into_iter().collect())
}

/// Drops what happened before any remaining owner joined.
pub fn prune(db: &Connection) -> Sql<()> {
    let sql = "DELETE FROM outside
               WHERE seq <= coalesce((SELECT min(joined) FROM readers WHERE folder = outside.folder), seq)";
    run(db, sql, []).map(drop)
}
