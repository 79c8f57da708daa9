//! The few paths of a project that a sandbox must treat specially, kept up to date from the index's changes.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::{Path, PathBuf};

use belay_checkpoints::{Folder, Gap, Held, Listing, Status};
use belay_permissions::{Exposure, Snapshot};

use super::platform::has_other_names;
use super::uncovered::Uncovered;
use super::{git, regenerated};

pub struct Survey {
    root: PathBuf,
    /// The index's generation and the rules' fingerprint that `marks` is true for.
    seen: Option<(u64, u64)>,
    marks: BTreeMap<PathBuf, Mark>,
    uncovered: Uncovered,
    /// The uncovered paths that a build can make again.
    regenerated: BTreeSet<PathBuf>,
    /// The large ignored files that sandboxed commands have left.
    made: BTreeSet<PathBuf>,
}

/// What is known of a path that is not plainly open.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    pub held: Held,
    /// What the rules say.
    pub exposure: Exposure,
}

impl Survey {
    pub fn new(root: PathBuf) -> Self {
        let (marks, uncovered, regenerated, made) = Default::default();
        Self { root, seen: None, marks, uncovered, regenerated, made }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn marks(&self) -> impl Iterator<Item = (&PathBuf, &Mark)> {
        self.marks.iter().chain(self.uncovered.marks())
    }

    pub fn gaps(&self) -> impl Iterator<Item = (&Path, Gap)> {
        self.marks.iter().filter_map(|(path, mark)| match mark.held {
            Held::Uncovered(gap) if gap != Gap::Git => Some((path.as_path(), gap)),
            _ => None,
        })
    }

    /// Takes a large ignored file for a sandboxed command's work, unless it lies in a gap from `before` the command.
    pub fn credit_command(&mut self, before: &BTreeSet<PathBuf>) {
        let is_new = |path: &Path| path.ancestors().all(|place| !before.contains(place));
        let made = self.gaps().filter(|&(path, gap)| gap == Gap::LargeIgnoredFile && is_new(path));
        self.made.extend(made.map(|(path, _)| path.to_owned()).collect::<Vec<_>>());
    }

    /// Fails, and keeps what it knew, unless checkpoints cover the project.
    pub fn update(&mut self, folder: &Folder, rules: &Snapshot) -> Result<(), String> {
        let fingerprint = rules.fingerprint();
        let since = self.seen.filter(|&(_, seen)| seen == fingerprint).map(|(generation, _)| generation);
        let mut generation = self.apply(listing(folder, since)?, rules, since.is_none());
        // A new ignore file speaks for paths that have not changed.
        if since.is_some() && rules.fingerprint() != fingerprint {
            generation = self.apply(listing(folder, None)?, rules, true);
        }
        self.regenerated = regenerated::among(folder, &self.root, self.gaps(), &self.made);
        let ignored = self.marks.iter().filter(|(_, mark)| mark.is_ignored_folder());
        self.uncovered.update(ignored.map(|(path, _)| path.as_path()), &self.regenerated, rules);
        self.seen = Some((generation, rules.fingerprint()));
        Ok(())
    }

    /// Every path that must be hidden or read-only. Past `most`, a folder stands for the uncovered paths in it.
    pub fn restrictions(&self, most: usize) -> Result<Vec<(PathBuf, Exposure)>, String> {
        let (mut restrictions, mut crowds) = (Vec::new(), BTreeMap::<&Path, usize>::new());
        for (path, mark) in self.marks() {
            if mark.exposure != Exposure::Open && has_other_names(path) {
                let name = path.strip_prefix(&self.root).unwrap_or(path).display();
                return Err(format!(
                    "{name} has a hard link, through which the sandbox cannot protect it. Make it a copy."
                ));
            }
            let by_coverage = match mark.held {
                // Its owner could make it readable, and nobody knows what secrets it holds.
                Held::Uncovered(Gap::Unreadable | Gap::Special | Gap::DataFolder) => Exposure::Hidden,
                Held::Uncovered(Gap::Git) => Exposure::ReadOnly,
                Held::Uncovered(_) if !self.regenerated.contains(path) => Exposure::ReadOnly,
                _ => Exposure::Open,
            };
            if by_coverage == Exposure::ReadOnly
                && let Some(folder) = path.parent().filter(|&folder| folder != self.root)
            {
                *crowds.entry(folder).or_default() += 1;
            }
            restrictions.push((path.clone(), mark.exposure.max(by_coverage)));
            restrictions.extend(git::trusted_by(path).into_iter().map(|path| (path, Exposure::ReadOnly)));
        }
        restrictions.retain(|(path, exposure)| *exposure != Exposure::Open && path.starts_with(&self.root));
        let mut crowds: Vec<_> = crowds.into_iter().filter(|&(_, count)| count > 1).collect();
        crowds.sort_by_key(|&(_, count)| count);
        while restrictions.len() > most
            && let Some((folder, _)) = crowds.pop()
        {
            restrictions.retain(|(path, exposure)| *exposure == Exposure::Hidden || !path.starts_with(folder));
            restrictions.push((folder.to_owned(), Exposure::ReadOnly));
        }
        Ok(restrictions)
    }

    fn apply(&mut self, listing: Listing, rules: &Snapshot, rules_are_new: bool) -> u64 {
        // A command must not uncover a secret by having git ignore its folder.
        let stays = |path: &Path, mark: &Mark| {
            mark.exposure == Exposure::Hidden
                && path.symlink_metadata().is_ok_and(|found| rules.exposure(path, found.is_dir()) == Exposure::Hidden)
        };
        if listing.whole {
            self.marks.retain(|path, mark| stays(path, mark));
        }
        if rules_are_new {
            self.uncovered = Uncovered::default();
        }
        for (path, held) in listing.paths {
            if held == Held::Absent {
                let from = self.marks.range::<Path, _>((Bound::Included(path.as_path()), Bound::Unbounded));
                let below = from.take_while(|(below, _)| below.starts_with(&path));
                let gone: Vec<_> =
                    below.filter(|(path, mark)| !stays(path, mark)).map(|(path, _)| path.clone()).collect();
                for path in gone {
                    self.marks.remove(&path);
                }
            } else if let Some(mark) = Mark::of(&path, held, rules, || self.around(&path)) {
                self.marks.insert(path, mark);
            } else {
                self.marks.remove(&path);
            }
        }
        listing.generation
    }

    /// What the rules say of the folders above `path`.
    fn around(&self, path: &Path) -> Exposure {
        let marks = path.ancestors().skip(1).filter_map(|folder| self.marks.get(folder));
        marks.map(|mark| mark.exposure).max().unwrap_or(Exposure::Open)
    }
}

impl Mark {
    /// `None` for a path that needs no more than the folders `around` it get.
    pub fn of(path: &Path, held: Held, rules: &Snapshot, around: impl FnOnce() -> Exposure) -> Option<Self> {
        let is_uncovered = matches!(held, Held::Uncovered(_));
        let exposure = rules.exposure(path, held == Held::Dir || is_uncovered && path.is_dir());
        let matters = match exposure {
            Exposure::Open => is_uncovered || git::is_sign(path),
            _ => match around() {
                Exposure::Hidden => false,
                // A protected link leads to something that needs protecting too.
                around => exposure > around || held == Held::Link || is_uncovered,
            },
        };
        matters.then_some(Self { held, exposure })
    }

    pub fn is_ignored_folder(&self) -> bool {
        self.held == Held::Uncovered(Gap::IgnoredFolder) && self.exposure != Exposure::Hidden
    }
}

fn listing(folder: &Folder, since: Option<u64>) -> Result<Listing, String> {
    let lacking = |cause: &dyn std::fmt::Display| format!("Checkpoints could not take a command back: {cause}.");
    let listing = folder.listing(since).map_err(|error| lacking(&error))?;
    let is_shrunk = matches!(listing.paths[..], [(_, Held::Uncovered(Gap::Shrunk))]);
    match folder.coverage().status {
        Status::Full if !is_shrunk => Ok(listing),
        Status::Full | Status::Capturing => Err(lacking(&"the project is still being captured")),
        Status::Shrunk(limit) => Err(lacking(&limit)),
        Status::Failed { path, cause } => Err(lacking(&format!("{path}: {cause}"))),
    }
}
