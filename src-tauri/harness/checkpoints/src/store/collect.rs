//! Frees space: first what nothing refers to, then the indexes of closed folders, and last the oldest change sets.

use std::{
    collections::HashMap,
    thread,
    time::{Duration, Instant},
};

use rusqlite::Connection;

use super::{
    contents::{Packer, Reader, Unsaved},
    db::{Db, Sql, all, run, unpack, value},
    index::{self, FolderId},
    locks::{CONTENTS, Lock},
    log, outside,
};
use crate::{
    ChangeSetId, Content, Limits, Result,
    platform::{self, SECOND, Time},
    state::{Entry, State, Transition},
};

const DAY: Time = 24 * 3600 * SECOND;
/// The index of a folder that nobody has opened for this long is dropped. It can always be captured again.
const INDEX_LIFE: Time = 30 * DAY;
/// Only a first capture holds the contents lock for longer. It collects when it ends.
const PATIENCE: Duration = Duration::from_secs(3);

pub fn request(db: &Connection) -> Sql<()> {
    run(db, "UPDATE settings SET garbage = 1", []).map(drop)
}

pub fn cap(db: &Connection) -> Sql<u64> {
    Ok(value::<i64>(db, "SELECT cap FROM settings", [])?.unwrap_or(0) as u64)
}

/// Collects now, or leaves a request if the store stays busy.
pub fn soon(db: &Db, limits: &Limits) -> Result<()> {
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        match db.locks.try_exclusive(CONTENTS)? {
            Some(lock) => return collect(db, limits, &lock),
            None => thread::sleep(Duration::from_millis(2)),
        }
    }
    db.write(request)
}

/// Collects if there is a reason to, and nobody else is using the store.
pub fn if_due(db: &Db, limits: &Limits) -> Result<()> {
    let sql = "SELECT garbage, collected FROM settings";
    let (requested, last): (bool, Time) = db.read(|db| db.query_row(sql, [], |row| row.try_into()))?;
    let age = (platform::now() - last).abs();
    let due = requested || age > DAY || (age > 60 * SECOND && is_too_big(db, limits)?);
    match due.then(|| db.locks.try_exclusive(CONTENTS)).transpose()?.flatten() {
        Some(lock) => collect(db, limits, &lock),
        None => Ok(()),
    }
}

/// Expires every finished set, and makes the next collection drop the indexes of closed folders.
pub fn expire_all(db: &Connection) -> Sql<()> {
    run(db, "UPDATE folders SET used = 0", [])?;
    expirable(db, Time::MAX)?.into_iter().try_for_each(|id| expire(db, id))
}

fn collect(db: &Db, limits: &Limits, lock: &Lock) -> Result<()> {
    let now = platform::now();
    let open = db.locks.open_folders(lock)?;
    // A window that a crash left open still needs its folder's "before".
    let sql = "SELECT id, used FROM folders WHERE id NOT IN (SELECT folder FROM open CROSS JOIN sets USING (id))
               ORDER BY used";
    let mut closed: Vec<(FolderId, Time)> = db.read(|db| all(db, sql, [], |row| row.try_into()))?;
    closed.retain(|(folder, _)| !open.contains(folder));
    let (stale, closed) = closed.split_at(closed.partition_point(|(_, used)| now - used > INDEX_LIFE));
    db.write(|db| stale.iter().try_for_each(|(folder, _)| index::remove(db, *folder)).and(outside::prune(db)))?;
    sweep(db)?;

    prune(db, limits, closed, |db, (folder, _)| index::remove(db, folder))?;
    let sets = db.read(|db| expirable(db, now - limits.keep_recent.as_nanos() as Time))?;
    prune(db, limits, &sets, expire)?;
    db.write(|db| run(db, "UPDATE settings SET garbage = 0, collected = ?", [now]).map(drop))
}

/// Drops `items` from the front, an eighth at a time, until the store is small enough.
fn prune<T: Copy>(db: &Db, limits: &Limits, items: &[T], drop: impl Fn(&Connection, T) -> Sql<()>) -> Result<()> {
    for batch in items.chunks(items.len().div_ceil(8).max(1)) {
        if !is_too_big(db, limits)? {
            break;
        }
        db.write(|db| batch.iter().try_for_each(|&item| drop(db, item)))?;
        sweep(db)?;
    }
    Ok(())
}

fn is_too_big(db: &Db, limits: &Limits) -> Result<bool> {
    let (used, lacking) = (db.bytes_on_disk(), limits.free_bytes.saturating_sub(db.free_bytes()));
    // When something else has filled the disk, giving up all history would not reach the floor either.
    Ok(used > db.read(cap)? || (lacking > 0 && lacking < used))
}

fn expirable(db: &Connection, before: Time) -> Sql<Vec<ChangeSetId>> {
    let sql = "SELECT id FROM sets WHERE NOT expired AND time < ? AND id NOT IN (SELECT id FROM open) ORDER BY id";
    all(db, sql, [before], |row| row.get(0).map(ChangeSetId))
}

fn expire(db: &Connection, id: ChangeSetId) -> Sql<()> {
    log::clear_records(db, id)?;
    run(db, "UPDATE sets SET expired = 1 WHERE id = ?", [id.0]).map(drop)
}

/// Deletes every content that no listing, change or base refers to.
fn sweep(db: &Db) -> Result<()> {
    let (dead, wasteful) = db.read(survey)?;
    db.write(|db| dead.iter().try_for_each(|content| forget_place(db, *content)))?;
    // Packs with nothing left in them come first, since deleting those needs no room.
    let mut wasteful: Vec<_> = wasteful.into_iter().collect();
    wasteful.sort_by_key(|(pack, members)| (!members.is_empty(), *pack));
    let mut reader = Reader::new(db);
    for batch in wasteful.chunks(8) {
        let (mut packer, mut unsaved) = (Packer::for_repacking(), Unsaved::default());
        let members = || batch.iter().flat_map(|(_, members)| members);
        // A damaged pack is left as it is, and must not stop every collection from now on.
        if members().any(|&content| reader.read(content).and_then(|bytes| packer.add(db, bytes)).is_err()) {
            continue;
        }
        unsaved.push(db, packer.take(db)?)?;
        db.write(|db| {
            members().try_for_each(|content| forget_place(db, *content))?;
            batch.iter().try_for_each(|(pack, _)| run(db, "DELETE FROM packs WHERE id = ?", [pack]).map(drop))?;
            unsaved.commit(db)
        })?;
        db.trim()?;
    }
    db.shrink()
}

fn forget_place(db: &Connection, content: Content) -> Sql<()> {
    run(db, "DELETE FROM contents WHERE hash = ?", [content.0]).map(drop)
}

/// The live members of each pack that holds dead bytes too.
type Wasteful = HashMap<i64, Vec<Content>>;

fn survey(db: &Connection) -> Sql<(Vec<Content>, Wasteful)> {
    let mut live = Vec::new();
    all(db, "SELECT entries FROM listings", [], |row| {
        unpack(row, 0).map(|entries: Vec<Entry>| live.extend(entries.iter().filter_map(|entry| entry.state.content())))
    })?;
    all(db, "SELECT transition FROM changes", [], |row| {
        unpack(row, 0).map(|one: Transition| live.extend(one.before.content().into_iter().chain(one.after.content())))
    })?;
    all(db, "SELECT state FROM bases", [], |row| unpack(row, 0).map(|state: State| live.extend(state.content())))?;
    live.sort_unstable();

    let each_content = |visit: &mut dyn FnMut(Content, i64, i64, bool)| {
        all(db, "SELECT hash, pack, size FROM contents", [], |row| {
            let content = Content(row.get(0)?);
            visit(content, row.get(1)?, row.get(2)?, live.binary_search(&content).is_ok());
            Ok(())
        })
    };
    let mut spare: HashMap<i64, i64> =
        all(db, "SELECT id, size FROM packs", [], |row| row.try_into())?.into_iter().collect();
    let mut dead = Vec::new();
    each_content(&mut |content, pack, size, is_live| match is_live {
        true => *spare.entry(pack).or_default() -= size,
        false => dead.push(content),
    })?;
    let mut wasteful: Wasteful =
        spare.into_iter().filter(|(_, spare)| *spare > 0).map(|(id, _)| (id, vec![])).collect();
    each_content(&mut |content, pack, _, is_live| {
        if let Some(members) = wasteful.get_mut(&pack).filter(|_| is_live) {
            members.push(content);
        }
    })?;
    Ok((dead, wasteful))
}
