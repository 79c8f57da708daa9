//! Which paths git tracks, or has tracked since the folder was opened. None of them counts as ignored.
//!
//! A name is never forgotten, since a path that has left the index is still one that `git reset --hard` overwrites.
//! A repository's index is read when a scan first enters it, and again only once git has replaced it.

use std::{
    collections::{HashMap, HashSet},
    hash::{DefaultHasher, Hasher},
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering::SeqCst},
};

use parking_lot::Mutex;

use crate::{git, platform};

#[derive(Default)]
pub struct Tracked {
    /// By the top of each working tree.
    repositories: Mutex<HashMap<PathBuf, Repository>>,
    changed: AtomicBool,
}

struct Repository {
    index: Index,
    asked: HashSet<u64>,
}

struct Index {
    file: PathBuf,
    stamp: Option<[u8; 8]>,
    /// Hashes of each file's and folder's name, sorted. Two that collide only cover more.
    names: Vec<u64>,
}

impl Tracked {
    /// Reads the index before any pattern matches, since one command can both ignore a path and stop tracking it.
    pub fn follow(&self, top: &Path) {
        let new = || Repository { index: Index::read(top), asked: HashSet::new() };
        self.repositories.lock().entry(top.to_owned()).or_insert_with(new);
    }

    /// Whether the followed repository at `top` has tracked `path`, or a file below it that is no placeholder.
    pub fn has(&self, top: &Path, path: &Path) -> bool {
        let parts: Vec<_> = path.strip_prefix(top).into_iter().flatten().map(|part| part.to_string_lossy()).collect();
        let name = hash(&parts.join("/"));
        self.repositories.lock().get_mut(top).is_some_and(|repository| {
            repository.asked.insert(name);
            repository.index.has(name)
        })
    }

    /// Costs a `stat` for each repository whose index is as it was.
    pub fn refresh(&self) {
        for (top, Repository { index, asked }) in self.repositories.lock().iter_mut() {
            if stamp(&index.file) != index.stamp {
                let old = std::mem::replace(index, Index::read(top));
                self.changed.fetch_or(asked.iter().any(|&name| !old.has(name) && index.has(name)), SeqCst);
                index.add(&old.names);
            }
        }
    }

    /// Whether an answer has stopped being true since the last call. No event in the working tree tells of that.
    pub fn take_change(&self) -> bool {
        self.refresh();
        self.changed.swap(false, SeqCst)
    }
}

impl Index {
    fn read(top: &Path) -> Index {
        let folder = git::git_dir(top).unwrap_or_else(|| top.join(".git"));
        let file = folder.join("index");
        // First, so that an index that is replaced meanwhile is read again.
        let stamp = stamp(&file);
        let (mut names, mut previous) = (Vec::new(), String::new());
        // Of an index in an unknown form, what could be read still counts.
        _ = belay_gitdir::read_index(&folder, |belay_gitdir::Entry { name, .. }| {
            if !belay_gitdir::is_placeholder(name) {
                let ends = name.rmatch_indices('/').map(|(end, _)| end);
                names
                    .extend(ends.take_while(|&end| !previous.starts_with(&name[..=end])).map(|end| hash(&name[..end])));
                names.push(hash(name));
                name.clone_into(&mut previous);
            }
        });
        names.sort_unstable();
        names.shrink_to_fit();
        Index { file, stamp, names }
    }

    fn add(&mut self, names: &[u64]) {
        self.names.extend(names);
        // The stable sort merges two sorted runs in one pass.
        self.names.sort();
        self.names.dedup();
        self.names.shrink_to_fit();
    }

    fn has(&self, name: u64) -> bool {
        self.names.binary_search(&name).is_ok()
    }
}

fn stamp(file: &Path) -> Option<[u8; 8]> {
    platform::stat(file).ok().map(|stat| stat.stamp())
}

fn hash(name: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(name.as_bytes());
    hasher.finish()
}
