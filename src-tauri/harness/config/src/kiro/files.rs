//! Every look at the disk: bounded, stamped so that a change can be noticed, and never past a link unasked.

use std::collections::HashSet;
use std::fs::Metadata;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::node::{Fault, Node};
use super::{Origin, Problem, Scope};

const MOST_ENTRIES: usize = 10_000;
const MOST_BYTES: usize = 32 << 20;
const MOST_LEVELS: usize = 16;
const MOST_PROBLEMS: usize = 1_000;
/// A second write within one tick of the file system's clock can leave the same stamp.
const FINE_TICK: Duration = Duration::from_millis(20);
/// Where times are whole seconds.
const COARSE_TICK: Duration = Duration::from_secs(2);

/// Says whether the agent could read a file or folder without asking.
pub type Readable<'a> = &'a dyn Fn(&Found) -> bool;

/// A file or folder that exists.
#[derive(Clone, Debug)]
pub struct Found {
    pub path: PathBuf,
    /// Where its links lead.
    pub real: PathBuf,
    pub is_dir: bool,
    /// The scope of the setup that named it.
    pub scope: Scope,
}

pub(super) struct Files<'a> {
    readable: Readable<'a>,
    problems: Vec<Problem>,
    stamps: Stamps,
    content: DefaultHasher,
    bytes: usize,
}

#[derive(Debug, Default)]
pub(super) struct Stamps {
    paths: Vec<(PathBuf, Option<Stamp>)>,
    too_young: bool,
    /// What was asked of [`Readable`], and its answers.
    pub(super) verdicts: Vec<(Found, bool)>,
    /// A hash of all that was read.
    pub(super) content: u64,
}

#[derive(Debug, PartialEq)]
struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
    created: Option<SystemTime>,
    permissions: std::fs::Permissions,
}

impl<'a> Files<'a> {
    pub(super) fn new(readable: Readable<'a>) -> Self {
        Self { readable, problems: Vec::new(), stamps: Stamps::default(), content: DefaultHasher::new(), bytes: 0 }
    }

    pub(super) fn finish(mut self) -> (Vec<Problem>, Stamps) {
        self.problems.sort();
        self.problems.dedup();
        (self.problems, Stamps { content: self.content.finish(), ..self.stamps })
    }

    pub(super) fn report(&mut self, file: &Path, line: Option<u32>, cause: impl ToString) {
        if self.problems.len() < MOST_PROBLEMS {
            self.problems.push(Problem::new(file, line, cause));
        }
    }

    /// The value, or nothing once its fault has been reported.
    pub(super) fn keep<T>(&mut self, file: &Found, result: Result<T, Fault>) -> Option<T> {
        result.map_err(|fault| self.report(&file.path, fault.line, fault.cause)).ok()
    }

    /// `None` if nothing is there, or after reporting why it cannot be reached.
    pub(super) fn find(&mut self, path: &Path, scope: Scope) -> Option<Found> {
        let found = self.stamp(path).and_then(|stat| {
            Ok(Found { path: path.into(), real: dunce::canonicalize(path)?, is_dir: stat.is_dir(), scope })
        });
        match found {
            Ok(found) => return Some(found),
            Err(error) if !matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                self.report(path, None, format!("it cannot be opened: {error}"));
            }
            Err(_) if path.is_symlink() => self.report(path, None, "it links to nothing"),
            Err(_) => {}
        }
        None
    }

    pub(super) fn child(&mut self, folder: &Found, name: &str) -> Option<Found> {
        let path = folder.path.join(name);
        match path.symlink_metadata() {
            Ok(stat) if !stat.is_symlink() => {
                self.note(&path, Some(&stat));
                Some(Found { path, real: folder.real.join(name), is_dir: stat.is_dir(), scope: folder.scope })
            }
            _ => self.find(&path, folder.scope),
        }
    }

    /// A folder's entries by name, without hidden ones.
    pub(super) fn list(&mut self, folder: &Found) -> Vec<Found> {
        if !self.may_follow(folder) {
            return Vec::new();
        }
        let entries = folder.real.read_dir().map(|entries| entries.flatten().take(MOST_ENTRIES + 1));
        let mut names: Vec<String> = match entries {
            Ok(entries) => entries.filter_map(|entry| entry.file_name().into_string().ok()).collect(),
            Err(error) => {
                self.report(&folder.path, None, format!("it cannot be listed: {error}"));
                return Vec::new();
            }
        };
        if names.len() + self.stamps.paths.len() > MOST_ENTRIES {
            self.report(&folder.path, None, "it is not read: with it, the setup has more than 10,000 files");
            return Vec::new();
        }
        names.sort();
        names.iter().filter(|name| !name.starts_with('.')).filter_map(|name| self.child(folder, name)).collect()
    }

    /// The files in a folder and below it, in order. `enter` chooses the folders.
    pub(super) fn walk(&mut self, folder: Found, mut enter: impl FnMut(&mut Self, &Found) -> bool) -> Vec<Found> {
        let (mut files, mut seen, mut waiting) = (Vec::new(), HashSet::new(), vec![(folder, 0)]);
        while let Some((entry, level)) = waiting.pop() {
            if !entry.is_dir {
                files.push(entry);
            } else if !seen.insert(entry.real.clone()) {
                self.report(&entry.path, None, "it links to a folder that has been read already");
            } else if level > MOST_LEVELS {
                self.report(&entry.path, None, "it is more than 16 folders deep");
            } else if enter(self, &entry) {
                waiting.extend(self.list(&entry).into_iter().rev().map(|entry| (entry, level + 1)));
            }
        }
        files
    }

    /// The files in the folder `name` and below it.
    pub(super) fn below(&mut self, folder: &Found, name: &str) -> Vec<Found> {
        self.child(folder, name).map(|folder| self.walk(folder, |_, _| true)).unwrap_or_default()
    }

    /// Text that is meant for the model.
    pub(super) fn prose(&mut self, file: &Found) -> Option<String> {
        self.may_read(file).then(|| self.read(file)).flatten()
    }

    /// Settings. Ignoring them for the agent must not switch off a hook that guards it, so only links are judged.
    pub(super) fn settings(&mut self, file: &Found) -> Option<String> {
        self.may_follow(file).then(|| self.read(file)).flatten()
    }

    pub(super) fn json(&mut self, file: &Found) -> Option<Node> {
        let text = self.settings(file)?;
        let document = self.keep(file, Node::json(&text))?;
        if let Some(fault) = document.repeated_key() {
            self.report(&file.path, fault.line, fault.cause);
        }
        Some(document)
    }

    pub(super) fn json_in(&mut self, folder: &Found, name: &str) -> Option<(Found, Node)> {
        let file = self.child(folder, name)?;
        self.json(&file).map(|document| (file, document))
    }

    /// Text that is only ever hashed. A program too large to be a script has none.
    pub(super) fn script(&mut self, path: &Path) -> Option<String> {
        self.stamp(path).ok()?;
        crate::read_text(path).ok()?.inspect(|text| text.hash(&mut self.content))
    }

    fn may_read(&mut self, found: &Found) -> bool {
        let may = (self.readable)(found);
        self.stamps.verdicts.push((found.clone(), may));
        if !may {
            let subject = if found.path == found.real { "it is" } else { "it links to" };
            self.report(&found.path, None, format!("{subject} something that the agent may not read unasked"));
        }
        may
    }

    fn may_follow(&mut self, found: &Found) -> bool {
        // The user's own links, into a folder of dotfiles say, need no leave.
        found.path == found.real || found.scope == Scope::Global || self.may_read(found)
    }

    fn read(&mut self, file: &Found) -> Option<String> {
        let text = match crate::read_text(&file.real) {
            _ if self.bytes > MOST_BYTES => Err("it is not read: the setup is larger than 32 MB".to_owned()),
            Ok(Some(text)) if text.contains('\0') => Err("it is not text; save it as UTF-8".to_owned()),
            Ok(text) => Ok(text?),
            Err(problem) => Err(problem.cause),
        };
        let text = text.map_err(|cause| self.report(&file.path, None, cause)).ok()?;
        self.bytes += text.len();
        (&file.path, &text).hash(&mut self.content);
        Some(if text.contains('\r') { text.replace('\r', "\n") } else { text })
    }

    fn stamp(&mut self, path: &Path) -> io::Result<Metadata> {
        let stat = path.metadata();
        self.note(path, stat.as_ref().ok());
        stat
    }

    fn note(&mut self, path: &Path, stat: Option<&Metadata>) {
        let stamp = stat.map(Stamp::of);
        let is_young = |time: SystemTime| {
            let is_whole = time.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|since| since.subsec_nanos() == 0);
            time.elapsed().is_ok_and(|age| age < if is_whole { COARSE_TICK } else { FINE_TICK })
        };
        self.stamps.too_young |= stamp.as_ref().and_then(|stamp| stamp.modified).is_some_and(is_young);
        self.stamps.paths.push((path.into(), stamp));
    }
}

impl Stamps {
    pub(super) fn are_stale(&self) -> bool {
        self.too_young
            || self.paths.is_empty()
            || self.paths.iter().any(|(path, stamp)| path.metadata().ok().as_ref().map(Stamp::of) != *stamp)
    }
}

impl Stamp {
    fn of(stat: &Metadata) -> Self {
        let (modified, created) = (stat.modified().ok(), stat.created().ok());
        Self { length: stat.len(), modified, created, permissions: stat.permissions() }
    }
}

impl Found {
    pub(super) fn name(&self) -> &str {
        self.path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    pub(super) fn stem(&self) -> &str {
        self.path.file_stem().and_then(|name| name.to_str()).unwrap_or_default()
    }

    /// In any letter case.
    pub(super) fn has_extension(&self, extension: &str) -> bool {
        self.path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
    }

    pub(super) fn origin(&self, line: Option<u32>) -> Origin {
        Origin { path: self.path.clone(), line, scope: self.scope }
    }
}
