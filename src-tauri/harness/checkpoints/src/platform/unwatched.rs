//! For systems whose file events come late or out of order: nothing is watched, so every observation scans.

use std::{collections::BTreeSet, path::Path};

pub struct Watcher;

impl Watcher {
    pub fn new(_enabled: bool) -> Watcher {
        Watcher
    }

    pub fn watch(&self, _dir: &str, _path: &Path) {}

    pub fn is_watching(&self, _dir: &str) -> bool {
        false
    }

    pub fn ran_out(&self) -> bool {
        false
    }

    pub fn is_quiet(&self, _root: &Path) -> bool {
        false
    }

    pub fn take_dirty(&self, _root: &Path) -> Option<BTreeSet<String>> {
        None
    }

    pub fn lose_track(&self) {}

    pub fn stop(&self) {}
}
