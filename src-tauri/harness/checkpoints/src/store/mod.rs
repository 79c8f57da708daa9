//! Everything that is kept: contents, the index of each folder, and each owner's log.

pub mod bases;
pub mod collect;
pub mod contents;
pub mod db;
pub mod index;
pub mod locks;
pub mod log;
pub mod outside;
pub mod shape;

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Weak},
};

use parking_lot::Mutex;

use self::{contents::Reader, db::Db};
use crate::{
    Change, ChangeSet, ChangeSetId, Folder, Limits, Result, Usage, Versions, api::At, folder::Handle, revert::history,
};

/// Stored contents and every owner's log. A cheap clone; several processes may share the directory.
#[derive(Clone)]
pub struct Store {
    db: Arc<Db>,
    closed: Arc<Path>,
    limits: Limits,
    folders: Arc<Mutex<HashMap<PathBuf, Weak<Handle>>>>,
}

impl Store {
    /// Touches nothing until first used. `closed` is the whole data folder, which is never captured or written.
    pub fn open(dir: &Path, closed: &Path) -> Store {
        Store::with_limits(dir, closed, Limits::default())
    }

    pub fn with_limits(dir: &Path, closed: &Path, limits: Limits) -> Store {
        Store { db: Arc::new(Db::new(dir)), closed: closed.into(), limits, folders: Arc::default() }
    }

    /// The one `Folder` for `root` in this process. Returns at once, and captures in the background.
    pub fn folder(&self, root: &Path) -> Result<Folder> {
        let root = fs::canonicalize(root).at(root)?;
        let mut folders = self.folders.lock();
        if let Some(handle) = folders.get(&root).and_then(Weak::upgrade) {
            return Ok(Folder(handle));
        }
        let folder = Folder::open(self.db.clone(), &root, &self.closed, self.limits)?;
        folders.retain(|_, handle| handle.strong_count() > 0);
        folders.insert(root, Arc::downgrade(&folder.0));
        Ok(folder)
    }

    /// The owner's change sets, oldest first.
    pub fn log(&self, owner: &str) -> Result<Vec<ChangeSet>> {
        if self.db.exists() { self.db.read(|db| log::of_owner(db, owner)) } else { Ok(Vec::new()) }
    }

    /// The net effect of `sets`, sorted by path. For the paths of one change set, pass just it.
    pub fn changes(&self, sets: &[ChangeSetId]) -> Result<Vec<Change>> {
        if sets.is_empty() { Ok(Vec::new()) } else { history::net_effect(&self.db, sets) }
    }

    /// One path as `sets` left it, and as it would then have been without them. `None` if they did nothing to it.
    pub fn versions(&self, sets: &[ChangeSetId], path: &str) -> Result<Option<Versions>> {
        if sets.is_empty() { Ok(None) } else { history::versions(&self.db, sets, path) }
    }

    /// Reads the sides of a [`Change`]. Keep it for a whole list: neighbours are stored together.
    pub fn reader(&self) -> Reader<'_> {
        Reader::new(&self.db)
    }

    /// Gives `to` the whole log of `from` so far, with the same ids.
    pub fn inherit(&self, from: &str, to: &str) -> Result<()> {
        self.db.write(|db| log::inherit(db, from, to))
    }

    /// Drops the owner's log, and the contents that only it held.
    pub fn forget(&self, owner: &str) -> Result<()> {
        self.db.write(|db| log::forget(db, owner).and(bases::forget(db, owner)).and(collect::request(db)))?;
        self.collect()
    }

    pub fn usage(&self) -> Result<Usage> {
        Ok(Usage { cap: self.db.read(collect::cap)?, used: self.db.bytes_on_disk() })
    }

    /// Saves the cap, and collects down to it.
    pub fn set_cap(&self, bytes: u64) -> Result<()> {
        let cap = i64::try_from(bytes).unwrap_or(i64::MAX);
        self.db.write(|db| db::run(db, "UPDATE settings SET cap = ?", [cap]))?;
        self.collect()
    }

    /// Expires every change set, and frees all but what open folders need.
    pub fn clear(&self) -> Result<()> {
        self.db.write(collect::expire_all)?;
        self.collect()
    }

    /// Frees what nothing refers to, then expires the oldest change sets down to the cap and the free-space floor.
    pub fn collect(&self) -> Result<()> {
        collect::soon(&self.db, &self.limits)
    }
}
