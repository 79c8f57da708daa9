//! What a scan found, on its way into the store.

use std::{collections::BTreeSet, mem};

use rusqlite::Connection;

use super::{Halt, Tree};
use crate::{
    Limit,
    platform::Stat,
    state::{Entry, Transition},
    store::{
        contents::{Pack, Unsaved},
        db::Sql,
        index,
    },
};

/// One worker's findings. Its listings refer only to contents in this batch, in its earlier ones, or in the store.
#[derive(Default)]
pub struct Batch {
    pub packs: Vec<Pack>,
    pub dirs: Vec<DirUpdate>,
    /// From a survey: the folders whose listing is out of date.
    pub stale: BTreeSet<String>,
}

/// All that changed in one folder. It is committed as a whole, so a change is neither lost nor counted twice.
#[derive(Default)]
pub struct DirUpdate {
    pub dir: String,
    pub entries: Vec<Entry>,
    pub seen: Vec<Seen>,
    pub new_dirs: Vec<String>,
    /// Folders at any depth below that are gone or no longer covered.
    pub dropped_dirs: Vec<String>,
}

/// An observed change.
pub struct Seen {
    pub transition: Transition,
    pub stat: Option<Stat>,
    /// Another file has taken the name, or the name is new.
    pub new_inode: bool,
    pub git_ignored: bool,
}

impl DirUpdate {
    pub fn weight(&self) -> usize {
        1 + self.entries.len() + 3 * self.seen.len()
    }
}

#[derive(Default)]
pub struct Pending {
    contents: Unsaved,
    dirs: Vec<DirUpdate>,
    weight: usize,
    /// Files listed so far, for progress.
    pub files: u64,
    /// A changed file has other names, whose folders got no event.
    pub met_hard_link: bool,
}

impl Pending {
    pub fn push(&mut self, tree: &Tree, batch: Batch) -> Result<(), Halt> {
        for update in &batch.dirs {
            self.weight += update.weight();
            self.files += update.entries.iter().filter(|entry| entry.state.is_leaf()).count() as u64;
            self.met_hard_link |= update.seen.iter().any(|seen| seen.stat.is_some_and(|stat| stat.hard_linked));
        }
        self.dirs.extend(batch.dirs);
        if self.contents.push(&tree.db, batch.packs)? && tree.db.free_bytes() < tree.limits.free_bytes {
            return Err(Halt::Limit(Limit::FreeSpace));
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.dirs.is_empty()
    }

    /// Time to commit, which bounds the memory of a scan.
    pub fn is_full(&self) -> bool {
        self.weight >= 20_000
    }

    /// Brings the index up to date, and returns the changes for the same transaction to attribute.
    pub fn commit(&mut self, db: &Connection, tree: &Tree) -> Sql<Vec<Seen>> {
        self.contents.commit(db)?;
        self.weight = 0;
        let mut seen = Vec::new();
        for update in mem::take(&mut self.dirs) {
            index::put(db, tree.id, &update.dir, Some(&update.entries))?;
            update.new_dirs.iter().try_for_each(|dir| index::put_new(db, tree.id, dir))?;
            update.dropped_dirs.iter().try_for_each(|dir| index::put(db, tree.id, dir, None))?;
            seen.extend(update.seen);
        }
        Ok(seen)
    }
}
