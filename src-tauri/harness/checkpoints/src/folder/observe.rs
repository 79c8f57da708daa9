//! Brings the index up to date, and gives each change to whoever it belongs to in the same transaction.

use std::{collections::BTreeSet, sync::Arc};

use rusqlite::Connection;

use super::{Locked, Shared, attribute};
use crate::{
    ChangeSetId, Result, Status, paths,
    scan::{Halt, Pending, Scan, Tree},
    store::{
        db::Sql,
        index,
        log::{self, Open, Role},
        outside,
    },
};

pub enum Extent {
    /// Everything: what the watcher names, or else a full scan.
    Whole,
    /// These folders and those above them.
    Dirs(BTreeSet<String>),
}

impl Shared {
    /// Observes, and runs `then` in the transaction that records the observation. Returns `None`, without running it,
    /// if coverage has shrunk.
    pub(super) fn observe_then<T>(
        &self,
        locked: &Locked,
        extent: Extent,
        then: impl FnOnce(&Connection) -> Sql<T>,
    ) -> Result<Option<T>> {
        if let Status::Shrunk(_) = self.board.status() {
            return Ok(None);
        }
        let tree = &self.tree;
        let is_whole = matches!(extent, Extent::Whole);
        // Decided first: a process that dies during the scan may have changed what the scan has already passed.
        let orphans: Vec<_> = locked.open.iter().filter(|set| is_whole && self.is_orphan(locked, set)).collect();
        let finish = |mut pending: Pending| {
            let changed = !pending.is_empty();
            let value = tree.db.write(|db| {
                commit(db, tree, &locked.open, &mut pending)?;
                orphans.iter().try_for_each(|set| attribute::close_orphan(db, set))?;
                then(db)
            })?;
            if changed && self.board.status() == Status::Full {
                self.post_full()?;
            }
            Ok(value)
        };
        match self.scan(locked, extent).and_then(finish) {
            Ok(value) => Ok(Some(value)),
            Err(halt) => self.post_halt(halt).map(|()| None),
        }
    }

    pub(super) fn observe(&self, locked: &Locked, extent: Extent) -> Result<()> {
        self.observe_then(locked, extent, |_| Ok(())).map(drop)
    }

    pub(super) fn recover(self: &Arc<Self>, owner: &str) -> Result<()> {
        let Tree { db, id, .. } = &self.tree;
        if !self.is_newcomer(owner) {
            self.refresh();
            db.write(|db| outside::join(db, *id, owner))?;
        }
        if !db.exists() || !db.read(|db| log::open_sets(db, *id))?.iter().any(|set| set.owner == owner) {
            return Ok(());
        }
        // Taking the lock resolves half-applied writes, even where the capture then fails.
        if self.lock()?.open.iter().all(|set| set.owner != owner) {
            return Ok(());
        }
        self.wait_for_capture(&|| false)?;
        let locked = self.lock()?;
        if self.observe_then(&locked, Extent::Whole, |_| Ok(()))?.is_none() {
            let mut orphans = locked.open.iter().filter(|set| self.is_orphan(&locked, set));
            db.write(|db| {
                orphans.try_for_each(|set| attribute::note_shrunk(db, set.id).and(attribute::close_orphan(db, set)))
            })?;
        }
        Ok(())
    }

    /// Nobody is going to close it: its process died, or its closing failed.
    fn is_orphan(&self, locked: &Locked, set: &Open) -> bool {
        match set.process == locked.process {
            true => !self.live.lock().contains(&set.id),
            false => !self.tree.db.locks.is_present(&set.process),
        }
    }

    pub(super) fn set_live(&self, id: ChangeSetId, live: bool) {
        let mut ids = self.live.lock();
        _ = if live { ids.insert(id) } else { ids.remove(&id) };
    }

    /// Commits as it goes if there is much, and returns the rest.
    fn scan(&self, locked: &Locked, extent: Extent) -> Result<Pending, Halt> {
        let tree = &self.tree;
        let windows = locked.open.iter().filter(|set| matches!(set.role, Role::Window { .. }));
        let window_since = windows.map(|set| set.since).max();
        let run = |only: Option<BTreeSet<String>>, watcher| {
            let mut pending = Pending::default();
            if !only.as_ref().is_some_and(BTreeSet::is_empty) {
                Scan { only, watcher, window_since, ..Scan::of(tree) }.run(&mut |batch| {
                    pending.push(tree, batch)?;
                    if pending.is_full() {
                        tree.db.write(|db| commit(db, tree, &locked.open, &mut pending))?;
                    }
                    Ok(())
                })?;
            }
            Ok::<_, Halt>(pending)
        };
        match extent {
            Extent::Dirs(dirs) => {
                let above = dirs.iter().flat_map(|dir| paths::parents(dir)).map(str::to_owned).collect();
                run(Some(&dirs | &above), None)
            }
            Extent::Whole => {
                if tree.tracked.take_change() {
                    self.watcher().lose_track();
                }
                let dirty = self.watcher().take_dirty(&tree.root);
                let was_partial = dirty.is_some();
                let mut pending = run(dirty, Some(self.watcher()))?;
                if !(was_partial && pending.met_hard_link) {
                    return Ok(pending);
                }
                tree.db.write(|db| commit(db, tree, &locked.open, &mut pending))?;
                run(None, Some(self.watcher()))
            }
        }
    }
}

/// Until the first capture is finished, what is found is the starting point and not a change.
pub fn commit(db: &Connection, tree: &Tree, open: &[Open], pending: &mut Pending) -> Sql<()> {
    let seen = pending.commit(db, tree)?;
    if seen.is_empty() || !index::is_ready(db, tree.id)? {
        return Ok(());
    }
    // An owner may have been forgotten since the lock was taken.
    let open = if open.is_empty() { Vec::new() } else { log::open_sets(db, tree.id)? };
    attribute::attribute(db, tree.id, &open, &seen)
}
