//! Looks at one folder: what each name holds now, and how that differs from its listing.

use std::{fs, io, mem, path::Path};

use super::{Batch, Halt, Scan, Seen, Sink, Walk, allowance, pending::DirUpdate, rules::Rules};
use crate::{
    Gap,
    api::At,
    paths,
    platform::{self, Node, Stat, Time},
    state::{Entry, Origin, State, Transition},
    store::{contents::Packer, index},
};

const LARGE_FILE: u64 = 1 << 20;
/// Folders nested deeper are left out, which bounds every recursion over the index.
const MAX_DEPTH: usize = 128;

pub struct Job {
    dir: String,
    outer_rules: Rules,
    prior: Prior,
    /// Everything below is to be listed too.
    deep: bool,
}

/// What the folder held before.
#[derive(Clone, Copy, PartialEq)]
enum Prior {
    Listed,
    /// It is new.
    Nothing,
    /// It was not covered, so what is in it now has not been "created".
    Unknown,
}

/// The folder being visited.
struct Place<'a> {
    dir: &'a str,
    path: &'a Path,
    rules: Rules,
    /// A larger git-ignored file is not covered here.
    largest_ignored: u64,
    /// Just before it was listed.
    time: Time,
}

pub struct Visitor<'a, 's> {
    walk: &'a Walk<'a>,
    sink: &'a mut Sink<'s>,
    packer: Packer,
    batch: Batch,
    weight: usize,
}

impl Job {
    pub fn root(scan: &Scan<'_>) -> Job {
        let outer_rules = Rules::above(scan.tree);
        Job { dir: String::new(), outer_rules, prior: Prior::Listed, deep: scan.only.is_none() }
    }
}

impl<'a, 's> Visitor<'a, 's> {
    pub fn new(walk: &'a Walk<'a>, sink: &'a mut Sink<'s>) -> Self {
        Visitor { walk, sink, packer: Packer::default(), batch: Batch::default(), weight: 0 }
    }

    /// Returns the folders to visit next.
    pub fn visit(&mut self, job: &Job) -> Result<Vec<Job>, Halt> {
        let Scan { tree, only, watcher, survey, window_since, .. } = &self.walk.scan;
        let (dir, path) = (job.dir.as_str(), &paths::path_of(&tree.root, &job.dir));
        let routes = self.walk.routes.get(dir);
        if !job.deep && !only.as_ref().is_some_and(|only| only.contains(dir)) {
            let rules = job.outer_rules.pass(tree, dir);
            let onward = |dir: &String| Job { dir: dir.clone(), outer_rules: rules.clone(), ..*job };
            return Ok(routes.into_iter().flatten().map(onward).collect());
        }

        watcher.inspect(|watcher| watcher.watch(dir, path));
        let time = platform::now();
        let listed = match platform::list(path) {
            // It went while the scan ran. The next look at its parent records that.
            Err(error) if platform::is_gone(&error) && !dir.is_empty() => return Ok(Vec::new()),
            Err(error) if platform::is_gone(&error) && window_since.is_some() => Vec::new(),
            listed => listed.at(path)?,
        };
        let mut found: Vec<_> = listed.into_iter().map(|(name, stat)| (paths::encode(name), stat)).collect();
        found.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        // A folder that changes while it is listed can give a name twice.
        found.dedup_by(|a, b| a.0 == b.0);
        self.walk.spend(found.len() as u64, 0)?;
        let has = |name: &str| found.binary_search_by(|(found, _)| found.as_str().cmp(name)).is_ok();
        let rules = job.outer_rules.enter(tree, dir, path, has);
        let is_ignored = |name: &str| rules.ignore(tree, &paths::join(dir, name), false);
        let largest_ignored = allowance::largest_covered(&found, &tree.limits, is_ignored);
        let place = Place { dir, path, rules, largest_ignored, time };
        let known = match job.prior {
            Prior::Listed => tree.db.read(|db| index::listing(db, tree.id, dir))?,
            Prior::Nothing => Some(Vec::new()),
            Prior::Unknown => None,
        };

        let mut update = DirUpdate { dir: job.dir.clone(), ..DirUpdate::default() };
        update.entries.reserve_exact(found.len());
        let mut children = Vec::new();
        for (name, stat) in found {
            // Usually nothing has come or gone, so it is in the same place.
            let old = known.as_deref().and_then(|known| {
                known.get(update.entries.len()).filter(|old| old.name == name).or_else(|| Entry::named(known, &name))
            });
            let Some(entry) = self.examine(&place, name, &stat, old)? else { continue };
            if entry.state.is_dir() {
                let dir = paths::join(dir, &entry.name);
                let prior = match old.map(|old| old.state) {
                    Some(State::Dir { .. }) => Prior::Listed,
                    Some(State::Unknown(_)) => Prior::Unknown,
                    _ if known.is_none() => Prior::Unknown,
                    _ => Prior::Nothing,
                };
                update.new_dirs.extend((prior == Prior::Nothing).then(|| dir.clone()));
                let deep =
                    job.deep || prior != Prior::Listed || watcher.is_some_and(|watcher| !watcher.is_watching(&dir));
                if deep || routes.is_some_and(|routes| routes.contains(&dir)) {
                    children.push(Job { dir, outer_rules: place.rules.clone(), prior, deep });
                }
            }
            if known.is_some() && !survey {
                self.note(&place, old, Some(&entry), stat.ok(), &mut update)?;
            } else if entry.state.gap().is_none() && is_born_since(&stat, *window_since) {
                let unseen = Entry { state: State::Unknown(Gap::Unseen), ..entry.clone() };
                self.note(&place, Some(&unseen), Some(&entry), stat.ok(), &mut update)?;
            }
            update.entries.push(entry);
        }

        if known.as_ref() == Some(&update.entries) {
            return Ok(children);
        }
        if *survey {
            self.batch.stale.insert(update.dir);
            return Ok(children);
        }
        for old in known.iter().flatten() {
            if Entry::named(&update.entries, &old.name).is_none() {
                self.note(&place, Some(old), None, None, &mut update)?;
            }
        }
        self.weight += update.weight();
        self.batch.dirs.push(update);
        if self.weight >= 1000 {
            self.flush()?;
        }
        Ok(children)
    }

    pub fn flush(&mut self) -> Result<(), Halt> {
        self.batch.packs = self.packer.take(&self.walk.scan.tree.db)?;
        self.weight = 0;
        (self.sink)(mem::take(&mut self.batch))
    }

    /// What a name holds now, reading the file only if its stamp does not vouch for `old`. `None` if it is gone.
    fn examine(
        &mut self,
        place: &Place<'_>,
        name: String,
        stat: &io::Result<Stat>,
        old: Option<&Entry>,
    ) -> Result<Option<Entry>, Halt> {
        let Scan { tree, survey, .. } = self.walk.scan;
        let unknown = |name, gap| Ok(Some(Entry { name, state: State::Unknown(gap), stamp: None, inode: 0 }));
        let stat = match stat {
            Err(error) if platform::is_gone(error) => return Ok(None),
            Err(_) => return unknown(name, Gap::Unreadable),
            Ok(stat) => stat,
        };
        let path = || place.path.join(paths::decode(&name));
        let is_ignored = |is_dir| place.rules.ignore(tree, &paths::join(place.dir, &name), is_dir);
        let gap = match stat.node {
            _ if name.eq_ignore_ascii_case(".git") => Some(Gap::Git),
            Node::Special => Some(Gap::Special),
            Node::Dir if path() == tree.closed => Some(Gap::DataFolder),
            Node::Dir if place.dir.matches('/').count() + 1 >= MAX_DEPTH => Some(Gap::TooLarge),
            Node::Dir if is_ignored(true) => Some(Gap::IgnoredFolder),
            Node::File if stat.size > place.largest_ignored && is_ignored(false) => Some(Gap::LargeIgnoredFile),
            Node::File if stat.size > tree.limits.file_bytes => Some(Gap::TooLarge),
            _ => None,
        };
        if let Some(gap) = gap {
            return unknown(name, gap);
        }

        let (mut stamp, inode, mode) = (Some(stat.stamp()), stat.inode, stat.mode);
        let vouched = old.filter(|old| old.stamp == stamp).map(|old| old.state);
        if stat.node == Node::File && (survey || vouched.is_none()) {
            self.walk.spend(0, stat.size)?;
        }
        let state = match (vouched, stat.node) {
            (Some(state), _) => Ok(state),
            (None, Node::Dir) => fs::read_dir(path()).map(|_| State::Dir { mode }),
            // With a stamp, this differs from any stored entry.
            (None, _) if survey => Ok(State::Unknown(Gap::Unreadable)),
            (None, _) => {
                // Another write in the same tick of the clock would leave the same stamp.
                stamp = stamp.filter(|_| platform::is_surely_before(stat.changed, place.time));
                let _one_at_a_time = (stat.size > LARGE_FILE).then(|| self.walk.large_file.lock());
                match platform::read(&path(), stat, tree.limits.file_bytes) {
                    Err(error) => Err(error),
                    Ok(bytes) => {
                        let content = self.packer.add(&tree.db, bytes)?;
                        if self.packer.is_full() {
                            self.flush()?;
                        }
                        Ok(stat.leaf_state(content))
                    }
                }
            }
        };
        match state {
            Ok(state) => Ok(Some(Entry { name, state, stamp, inode })),
            Err(error) if platform::is_gone(&error) => Ok(None),
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => unknown(name, Gap::TooLarge),
            Err(_) => unknown(name, Gap::Unreadable),
        }
    }

    /// Records the change to one name, and to all that it held if it is no longer a covered folder.
    fn note(
        &mut self,
        place: &Place<'_>,
        old: Option<&Entry>,
        new: Option<&Entry>,
        stat: Option<Stat>,
        update: &mut DirUpdate,
    ) -> Result<(), Halt> {
        let [before, after] = [old, new].map(|entry| entry.map_or(State::Absent, |entry| entry.state));
        let Some(named) = new.or(old).filter(|_| before != after) else { return Ok(()) };
        let path = paths::join(place.dir, &named.name);
        if before.is_dir() && !after.is_dir() {
            let still_a_folder = stat.is_some_and(|stat| stat.node == Node::Dir);
            self.take_last_look(&path, still_a_folder, update)?;
        }
        let new_inode = old.map(|old| old.inode) != new.map(|new| new.inode);
        let left_inode = old.filter(|_| new_inode).map_or(0, |old| old.inode);
        let git_ignored = place.rules.ignore(self.walk.scan.tree, &path, false);
        let transition = Transition { path, before, after, left_inode, origin: Origin::Written };
        update.seen.push(Seen { transition, stat, new_inode, git_ignored });
        Ok(())
    }

    /// One command can change files and then make their folder ignored, so those known are compared a last time.
    fn take_last_look(&mut self, dir: &str, still_there: bool, update: &mut DirUpdate) -> Result<(), Halt> {
        let tree = self.walk.scan.tree;
        let path = &paths::path_of(&tree.root, dir);
        let place = Place { dir, path, rules: Rules::default(), largest_ignored: u64::MAX, time: platform::now() };
        update.dropped_dirs.push(dir.to_owned());
        for old in tree.db.read(|db| index::listing(db, tree.id, dir))?.iter().flatten() {
            let stat = match still_there {
                true => platform::stat(&path.join(paths::decode(&old.name))),
                false => Err(io::ErrorKind::NotFound.into()),
            };
            // With no earlier content to compare, reading it would only count against the limits.
            if old.state.gap().is_some() && stat.is_ok() {
                continue;
            }
            let new = self.examine(&place, old.name.clone(), &stat, Some(old))?;
            if old.state.is_dir() && new.as_ref().is_some_and(|new| new.state.is_dir()) {
                self.take_last_look(&paths::join(dir, &old.name), true, update)?;
            }
            self.note(&place, Some(old), new.as_ref(), stat.ok(), update)?;
        }
        Ok(())
    }
}

/// False where the file system keeps no time of birth.
fn is_born_since(stat: &io::Result<Stat>, since: Option<Time>) -> bool {
    let born = stat.as_ref().ok().and_then(|stat| stat.born);
    born.zip(since).is_some_and(|(born, since)| !platform::is_surely_before(born, since))
}
