//! What kind of thing each indexed path is, and a short memory of how that changed.

use rusqlite::{Connection, params};

use super::{
    db::{Packed, Sql, all, run, unpack, value},
    index::{self, FolderId},
};
use crate::{
    Held, paths,
    state::{Entry, State},
};

/// How many changes are remembered.
const MEMORY: i64 = 20_000;

/// Remembers how one folder's listing is changing.
pub fn record(db: &Connection, folder: FolderId, dir: &str, old: &[Entry], new: &[Entry]) -> Sql<()> {
    let gone = old.iter().filter(|old| Entry::named(new, &old.name).is_none()).map(|old| (old, State::Absent));
    let changed = new.iter().filter(|new| {
        let is_link = matches!(new.state, State::Link { .. });
        Entry::named(old, &new.name)
            .is_none_or(|old| held(old.state) != held(new.state) || (is_link && old.state != new.state))
    });
    gone.chain(changed.map(|new| (new, new.state)))
        .try_for_each(|(entry, state)| push(db, folder, &paths::join(dir, &entry.name), held(state)))
}

/// Makes every earlier generation one that is no longer remembered.
pub fn restart(db: &Connection, folder: FolderId) -> Sql<()> {
    push(db, folder, "", Held::Dir)
}

pub fn generation(db: &Connection) -> Sql<i64> {
    Ok(value(db, "SELECT seq FROM shapes ORDER BY seq DESC LIMIT 1", [])?.unwrap_or(0))
}

/// Oldest first. `None` if not all of it is remembered.
pub fn since(db: &Connection, folder: FolderId, then: i64) -> Sql<Option<Vec<(String, Held)>>> {
    if !(0..MEMORY).contains(&generation(db)?.saturating_sub(then)) {
        return Ok(None);
    }
    let sql = "SELECT path, held FROM shapes WHERE seq > ? AND folder = ? ORDER BY seq";
    let changes: Vec<(String, _)> = all(db, sql, [then, folder], |row| Ok((row.get(0)?, unpack(row, 1)?)))?;
    Ok(changes.iter().all(|(path, _)| !path.is_empty()).then_some(changes))
}

pub fn whole(db: &Connection, folder: FolderId) -> Sql<Vec<(String, Held)>> {
    Ok(index::states(db, folder)?.into_iter().map(|(path, state)| (path, held(state))).collect())
}

fn push(db: &Connection, folder: FolderId, path: &str, held: Held) -> Sql<()> {
    run(db, "INSERT INTO shapes (folder, path, held) VALUES (?, ?, ?)", params![folder, path, Packed(held)])?;
    run(db, "DELETE FROM shapes WHERE seq = ?", [db.last_insert_rowid() - MEMORY]).map(drop)
}

fn held(state: State) -> Held {
    match state {
        State::Absent => Held::Absent,
        State::File { .. } => Held::File,
        State::Link { .. } => Held::Link,
        State::Dir { .. } => Held::Dir,
        State::Unknown(gap) => Held::Uncovered(gap),
    }
}
