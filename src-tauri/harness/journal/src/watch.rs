//! Lets any process follow the list of sessions without polling: whoever changes it writes to a file that others watch.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use crate::{Error, Journal, Result};

/// Watches until it is dropped.
pub struct Watch {
    _watcher: RecommendedWatcher,
}

impl Journal {
    /// Calls `changed`, from another thread, some time after each change to the list.
    pub fn watch(&self, changed: impl Fn() + Send + 'static) -> Result<Watch> {
        let bell = self.bell();
        let start = || -> notify::Result<RecommendedWatcher> {
            fs::create_dir_all(bell.with_file_name(""))?;
            File::options().create(true).append(true).open(&bell)?;
            let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
                if !event.is_ok_and(|event| event.kind.is_access()) {
                    changed();
                }
            })?;
            watcher.watch(&bell, RecursiveMode::NonRecursive).map(|()| watcher)
        };
        let watcher = start().map_err(|cause| Error::File { path: bell.clone(), cause: std::io::Error::other(cause) });
        Ok(Watch { _watcher: watcher? })
    }

    /// The number of the latest change to the list.
    pub fn last_change(&self) -> Result<i64> {
        Ok(self.database.lock().query_row("SELECT ifnull(max(number), 0) FROM changes", [], |row| row.get(0))?)
    }

    /// The sessions that were made, changed or deleted since change `number`, each with its latest change, in order.
    pub fn changed_since(&self, number: i64) -> Result<Vec<(i64, String)>> {
        let database = self.database.lock();
        let mut select = database.prepare_cached("SELECT number, session FROM changes WHERE number > ? ORDER BY 1")?;
        Ok(select.query_map([number], |row| row.try_into())?.collect::<rusqlite::Result<_>>()?)
    }

    /// If there is no bell, nobody is listening.
    pub(crate) fn ring(&self) {
        _ = File::options().write(true).open(self.bell()).and_then(|mut bell| bell.write_all(b"."));
    }

    fn bell(&self) -> PathBuf {
        self.folder.join("locks").join("list")
    }
}
