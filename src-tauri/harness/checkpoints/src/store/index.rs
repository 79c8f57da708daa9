//! Each working folder as it was last observed, one row for each folder in it.
//!
//! It lives in the store and not in memory, so every process sees the same "before" and a kill loses none of it.
//! A folder with no listing is unknown, not empty.

use std::path::Path;

use rusqlite::{Connection, params};

use super::{
    bases::States,
    db::{Packed, Sql, all, run, unpack, value},
    shape,
};
use crate::{
    Content, Gap, Uncovered, paths, platform,
    state::{Entry, State, Transition},
};

pub type FolderId = i64;

const LISTED_GAPS: u32 = 300;

pub fn id_of(root: &Path) -> FolderId {
    i128::from_le_bytes(Content::of(root.as_os_str().as_encoded_bytes()).0) as FolderId
}

/// Notes that the folder is in use. `None` if it is new, or else whether its first capture was finished.
pub fn touch(db: &Connection, folder: FolderId) -> Sql<Option<bool>> {
    let ready = value(db, "SELECT ready FROM folders WHERE id = ?", [folder])?;
    let sql = "INSERT INTO folders VALUES (?1, 0, 0, ?2) ON CONFLICT DO UPDATE SET used = ?2";
    run(db, sql, [folder, platform::now()]).map(|_| ready)
}

pub fn is_ready(db: &Connection, folder: FolderId) -> Sql<bool> {
    Ok(value(db, "SELECT ready FROM folders WHERE id = ?", [folder])?.unwrap_or(false))
}

pub fn set_ready(db: &Connection, folder: FolderId) -> Sql<()> {
    run(db, "UPDATE folders SET ready = 1 WHERE id = ?", [folder])?;
    shape::restart(db, folder)
}

/// Sorted by name.
pub fn listing(db: &Connection, folder: FolderId, dir: &str) -> Sql<Option<Vec<Entry>>> {
    let entries = value(db, "SELECT entries FROM listings WHERE folder = ? AND dir = ?", params![folder, dir])?;
    Ok(entries.map(|Packed(entries)| entries))
}

/// Every path in the folder.
pub fn states(db: &Connection, folder: FolderId) -> Sql<States> {
    let mut found = States::new();
    all(db, "SELECT dir, entries FROM listings WHERE folder = ?", [folder], |row| {
        let (dir, entries): (String, Vec<Entry>) = (row.get(0)?, unpack(row, 1)?);
        found.extend(entries.iter().map(|entry| (paths::join(&dir, &entry.name), entry.state)));
        Ok(())
    })?;
    Ok(found)
}

/// Replaces or removes a listing, and keeps the folder's count and gaps in step.
pub fn put(db: &Connection, folder: FolderId, dir: &str, entries: Option<&[Entry]>) -> Sql<()> {
    let key = params![folder, dir];
    let (old, new) = (listing(db, folder, dir)?.unwrap_or_default(), entries.unwrap_or_default());
    if is_ready(db, folder)? {
        shape::record(db, folder, dir, &old, new)?;
    }
    let [had, has] = [&old, new].map(|entries| entries.iter().filter(|entry| entry.state.is_leaf()).count() as i64);
    if has != had {
        run(db, "UPDATE folders SET files = files + ? WHERE id = ?", [has - had, folder])?;
    }
    run(db, "DELETE FROM gaps WHERE folder = ? AND dir = ?", key)?;
    let Some(entries) = entries else {
        return run(db, "DELETE FROM listings WHERE folder = ? AND dir = ?", key).map(drop);
    };
    for entry in entries {
        if let Some(gap) = entry.state.gap().filter(|&gap| gap != Gap::Git) {
            run(db, "INSERT INTO gaps VALUES (?, ?, ?, ?)", params![folder, dir, entry.name, Packed(gap)])?;
        }
    }
    let sql = "INSERT INTO listings VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET entries = ?3";
    run(db, sql, params![folder, dir, Packed(entries)]).map(drop)
}

/// Records that a folder is new, so that whatever is found in it later counts as created.
pub fn put_new(db: &Connection, folder: FolderId, dir: &str) -> Sql<()> {
    let sql = "INSERT OR IGNORE INTO listings VALUES (?, ?, ?)";
    run(db, sql, params![folder, dir, Packed::<&[Entry]>(&[])]).map(drop)
}

/// Enters changes that Belay made itself, so that no observation takes them for somebody's.
pub fn enter(db: &Connection, folder: FolderId, transitions: &[Transition]) -> Sql<()> {
    let mut inside: Vec<_> = transitions.iter().filter_map(|one| Some((paths::split(&one.path)?, one))).collect();
    // A folder sorts before what it holds.
    inside.sort_by_key(|(place, _)| *place);
    for group in inside.chunk_by(|(a, _), (b, _)| a.0 == b.0) {
        let dir = group[0].0.0;
        let Some(mut entries) = listing(db, folder, dir)? else { continue };
        entries.retain(|entry| group.binary_search_by_key(&entry.name.as_str(), |((_, name), _)| name).is_err());
        for &((_, name), Transition { path, before, after, .. }) in group {
            match (before.is_dir(), after.is_dir()) {
                (false, true) => put_new(db, folder, path)?,
                (true, false) => put(db, folder, path, None)?,
                _ => {}
            }
            if *after != State::Absent {
                entries.push(Entry { name: name.to_owned(), state: *after, stamp: None, inode: 0 });
            }
        }
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        put(db, folder, dir, Some(&entries))?;
    }
    Ok(())
}

/// How many files are captured, the first gaps, and how many gaps there are.
pub fn summary(db: &Connection, folder: FolderId) -> Sql<(u64, Vec<Uncovered>, u64)> {
    let count = |sql: &str| value::<i64>(db, sql, [folder]).map(|count| count.unwrap_or(0) as u64);
    let sql = "SELECT dir, name, reason FROM gaps WHERE folder = ? LIMIT ?";
    let mut gaps = all(db, sql, params![folder, LISTED_GAPS], |row| {
        let (dir, name): (String, String) = (row.get(0)?, row.get(1)?);
        Ok(Uncovered { path: paths::join(&dir, &name), reason: unpack(row, 2)? })
    })?;
    gaps.sort();
    Ok((count("SELECT files FROM folders WHERE id = ?")?, gaps, count("SELECT count(*) FROM gaps WHERE folder = ?")?))
}

pub fn remove(db: &Connection, folder: FolderId) -> Sql<()> {
    run(db, "DELETE FROM listings WHERE folder = ?", [folder])?;
    run(db, "DELETE FROM gaps WHERE folder = ?", [folder])?;
    run(db, "DELETE FROM folders WHERE id = ?", [folder]).map(drop)
}
