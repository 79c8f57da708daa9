//! File locks, which exclude other threads and other processes alike, and which a dying process lets go of.
//!
//! The order is always: a folder's capture lock, the folder's lock, then the contents lock.

use std::{
    collections::HashSet,
    fs::{self, File, OpenOptions, TryLockError},
    io,
    path::{Path, PathBuf},
    sync::atomic::{AtomicU64, Ordering},
};

use super::index::FolderId;
use crate::{Result, api::At, platform};

/// Shared by whoever stores contents that nothing refers to yet; exclusive for a collection.
pub const CONTENTS: &str = "contents";

pub struct Locks(PathBuf);

pub struct Lock(File);

/// Tells other processes that this one has a folder open.
pub struct Presence {
    pub name: String,
    path: PathBuf,
    _lock: Lock,
}

impl Locks {
    pub fn new(store: &Path) -> Locks {
        Locks(store.join("locks"))
    }

    pub fn exclusive(&self, name: &str) -> Result<Lock> {
        let file = self.open(name)?;
        file.lock().at(&self.0).map(|()| Lock(file))
    }

    pub fn try_exclusive(&self, name: &str) -> Result<Option<Lock>> {
        let file = self.open(name)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Lock(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(cause).at(&self.0),
        }
    }

    pub fn hold_off_collection(&self) -> Result<Lock> {
        let file = self.open(CONTENTS)?;
        file.lock_shared().at(&self.0).map(|()| Lock(file))
    }

    pub fn announce(&self, folder: FolderId) -> Result<Presence> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let count = COUNT.fetch_add(1, Ordering::Relaxed);
        let name = format!("open_{folder}_{}_{}_{count}", std::process::id(), platform::now());
        // A collection would take the file for a leftover until it is locked.
        let _held = self.hold_off_collection()?;
        Ok(Presence { _lock: self.exclusive(&name)?, path: self.0.join(&name), name })
    }

    pub fn is_present(&self, name: &str) -> bool {
        match File::open(self.0.join(name)) {
            Ok(file) => file.try_lock_shared().map(|()| Lock(file)).is_err(),
            Err(error) => !platform::is_gone(&error),
        }
    }

    /// The folders that some process has open. Removes what dead processes left, so it needs the contents lock.
    pub fn open_folders(&self, _collecting: &Lock) -> Result<HashSet<FolderId>> {
        let mut open = HashSet::new();
        for entry in fs::read_dir(&self.0).at(&self.0)? {
            let name = entry.at(&self.0)?.file_name().to_string_lossy().into_owned();
            let folder = name.strip_prefix("open_").and_then(|rest| rest.split('_').next()?.parse().ok());
            match folder {
                Some(folder) if self.is_present(&name) => _ = open.insert(folder),
                Some(_) => _ = fs::remove_file(self.0.join(name)),
                None => {}
            }
        }
        Ok(open)
    }

    fn open(&self, name: &str) -> Result<File> {
        let path = self.0.join(name);
        let open = || OpenOptions::new().read(true).write(true).create(true).truncate(false).open(&path);
        let retry = |_: io::Error| platform::create_private_dir(&self.0).and_then(|()| open());
        open().or_else(retry).at(&path)
    }
}

impl Drop for Lock {
    /// Closing is not enough: a child that is just being spawned holds a copy of the descriptor.
    fn drop(&mut self) {
        _ = self.0.unlock();
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
    }
}
