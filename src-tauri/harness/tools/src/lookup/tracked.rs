//! The files that git tracks and a walk did not meet, since an ignore pattern matches them.
//!
//! Matches no pattern itself. An index is read again only once git has replaced it.

use std::collections::{BTreeMap, HashSet};
use std::hash::BuildHasher;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use belay_gitdir::{Entry, linked_folder, read_index};
use belay_permissions::slashed;
use foldhash::{fast, quality};
use parking_lot::Mutex;

/// Once the kept indexes name more files than this together, they are dropped for the next one.
const MOST_KEPT_FILES: usize = 100_000;

/// By the top of each working tree.
static INDEXES: Mutex<BTreeMap<PathBuf, Arc<Index>>> = Mutex::new(BTreeMap::new());

/// What a walk has come upon.
#[derive(Default)]
pub(super) struct Met {
    /// A list of hashes from each thread.
    files: Mutex<Vec<Vec<u64>>>,
    repositories: Mutex<Vec<PathBuf>>,
}

/// One thread's part of [`Met`], handed in when it is dropped.
pub(super) struct Tally<'a>(&'a Met, Vec<u64>);

struct Index {
    stamp: Option<(SystemTime, u64)>,
    names: String,
    /// In the order of the names: where each is, and the hash of its whole path.
    files: Vec<(Range<usize>, u64)>,
}

impl Met {
    pub(super) fn tally(&self) -> Tally<'_> {
        Tally(self, Vec::new())
    }

    pub(super) fn repository(&self, top: &Path) {
        let mut repositories = self.repositories.lock();
        if !repositories.iter().any(|known| known == top) {
            repositories.push(top.into());
        }
    }

    /// The paths that the repositories track below `start`, less those that were met. An index can name anything.
    pub(super) fn missed(self, start: &Path) -> Vec<PathBuf> {
        let (lists, mut missed) = (self.files.into_inner(), Vec::new());
        let mut met = HashSet::with_capacity_and_hasher(lists.iter().map(Vec::len).sum(), fast::FixedState::default());
        met.extend(lists.into_iter().flatten());
        for top in self.repositories.into_inner() {
            let index = Index::of(&top);
            let folder = start.strip_prefix(&top).map(as_prefix).unwrap_or_default();
            for (name, hash) in index.below(&folder) {
                // A file in conflict is in the index more than once.
                if met.insert(*hash) {
                    missed.push(top.join(&index.names[name.clone()]));
                }
            }
        }
        missed
    }
}

impl Tally<'_> {
    /// `whole` is absolute, with `/`.
    pub(super) fn file(&mut self, whole: &str) {
        self.1.push(hash(whole));
    }
}

impl Drop for Tally<'_> {
    fn drop(&mut self) {
        self.0.files.lock().push(std::mem::take(&mut self.1));
    }
}

impl Index {
    fn of(top: &Path) -> Arc<Self> {
        let folder = linked_folder(top).unwrap_or_else(|| top.join(".git"));
        // First, so that an index that is replaced meanwhile is read again.
        let stamp = folder.join("index").metadata().and_then(|found| Ok((found.modified()?, found.len()))).ok();
        if let Some(index) = INDEXES.lock().get(top).filter(|index| index.stamp == stamp) {
            return index.clone();
        }
        let (mut names, mut files, mut whole) = (String::new(), Vec::new(), as_prefix(top));
        let top_bytes = whole.len();
        // Of an index in an unknown form, what could be read still counts.
        _ = read_index(&folder, |Entry { name, .. }| {
            whole.replace_range(top_bytes.., name);
            files.push((names.len()..names.len() + name.len(), hash(&whole)));
            names.push_str(name);
        });
        let index = Arc::new(Self { stamp, names, files });
        let mut kept = INDEXES.lock();
        if kept.values().map(|index| index.files.len()).sum::<usize>() > MOST_KEPT_FILES {
            kept.clear();
        }
        kept.insert(top.into(), index.clone());
        index
    }

    fn below(&self, folder: &str) -> &[(Range<usize>, u64)] {
        let from = &self.files[self.files.partition_point(|(name, _)| &self.names[name.clone()] < folder)..];
        &from[..from.partition_point(|(name, _)| self.names[name.clone()].starts_with(folder))]
    }
}

/// How the paths in `folder` begin.
fn as_prefix(folder: &Path) -> String {
    let text = slashed(folder);
    if text.is_empty() || text.ends_with('/') { text } else { text + "/" }
}

fn hash(whole: &str) -> u64 {
    quality::FixedState::default().hash_one(whole)
}
