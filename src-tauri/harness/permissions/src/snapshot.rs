//! The rules at one moment, asked about many paths. Follows no link: callers pass resolved paths.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::Capability::{FsRead, FsWrite};
use crate::ignore_files::{Cause, IgnoreFiles, Ignores};
use crate::rules::{Entry, RuleSet, Subject};
use crate::{Capability, Effect, Problem, SandboxSettings, resolve, secrets};

/// Costs one `stat` for each folder that it is asked about, and after that none but for a file named as git's `config` is.
pub struct Snapshot {
    pub(crate) rules: Arc<RuleSet>,
    pub(crate) ignores: Ignores,
    confined: bool,
}

/// How a search or a listing has come upon a path.
#[derive(Clone, Copy, Debug)]
pub struct Seen<'a> {
    /// The folder that the call was allowed to search or list.
    pub start: &'a Path,
    pub is_dir: bool,
    /// Only its name would be shown, in a listing.
    pub listed: bool,
}

/// What the rules leave of a path to a sandboxed command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exposure {
    Open,
    ReadOnly,
    Hidden,
}

/// What stands between a call and a path.
pub(crate) enum Bar<'a> {
    Ignored(Cause),
    /// A rule that denies or asks.
    Rule(&'a Entry),
    /// A secret file that no allow rule names.
    Secret,
}

impl Snapshot {
    /// Whether a search may look at the path, or a listing show it.
    pub fn shows(&self, path: &Path, seen: Seen<'_>) -> bool {
        let is_approved = |entry: &Entry| entry.covers_path(&Subject::new(seen.start, &self.rules.layout), false);
        !self.is_blocked()
            && match self.bar(path, seen.is_dir, FsRead) {
                None => true,
                Some(bar) if bar.denies() => false,
                Some(Bar::Rule(_)) if !seen.listed && !self.rules.layout.is_secret(path) => {
                    let subject = Subject::new(path, &self.rules.layout);
                    self.rules.restricting(FsRead).filter(|entry| entry.covers_path(&subject, false)).all(is_approved)
                }
                Some(_) => seen.listed,
            }
    }

    /// What holds for a folder holds for all that is in it.
    pub fn exposure(&self, path: &Path, is_dir: bool) -> Exposure {
        if self.is_blocked() || self.bar(path, is_dir, FsRead).is_some() {
            Exposure::Hidden
        } else if self.restriction(&Subject::new(path, &self.rules.layout), FsWrite).is_some() {
            Exposure::ReadOnly
        } else {
            Exposure::Open
        }
    }

    /// Changes when the rules do, or an ignore file that has been met. One is met when a path in its folder is.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.rules.generation.hash(&mut hasher);
        self.ignores.hash(&mut hasher);
        hasher.finish()
    }

    /// The fixed paths outside the project that are hidden. They may not exist, and the project may lie inside one.
    pub fn hidden_outside(&self) -> Vec<PathBuf> {
        let layout = &self.rules.layout;
        let credentials = layout.home.iter().flat_map(|home| secrets::places_in(&home.resolved));
        let credentials = credentials.filter(|path| self.bar(path, true, FsRead).is_some());
        let credentials = credentials.map(|path| resolve(&path).unwrap_or(path));
        sorted(self.rules.fixed_restricted(FsRead).cloned().chain(credentials).filter(|path| !layout.holds(path)))
    }

    /// What may be read unasked outside the project: by an allow rule, or as the user's own skills, hooks and Powers.
    pub fn readable_outside(&self) -> Vec<PathBuf> {
        let layout = &self.rules.layout;
        let kiro =
            layout.kiro.iter().flat_map(|kiro| ["hooks", "powers", "skills"].map(|name| kiro.written.join(name)));
        sorted(self.rules.fixed_readable().map(Path::to_owned).chain(kiro).filter(|path| !layout.holds(path)))
    }

    /// The fixed paths that may be neither written nor created. They may not exist.
    pub fn protected(&self) -> Vec<PathBuf> {
        // Belay's data is hidden instead, which leaves room for a project inside it.
        sorted(self.rules.fixed_restricted(FsWrite).filter(|path| **path != self.rules.layout.data.resolved).cloned())
    }

    /// The project's folder, resolved.
    pub fn root(&self) -> &Path {
        &self.rules.layout.project.resolved
    }

    /// The project that a session's worktree was made from, resolved.
    pub fn origin(&self) -> Option<&Path> {
        self.rules.layout.origin.as_ref().map(|origin| &*origin.resolved)
    }

    /// The home folder, resolved.
    pub fn home(&self) -> Option<&Path> {
        self.rules.layout.home.as_ref().map(|home| &*home.resolved)
    }

    /// The global `sandbox.json`, tightened by the project's. Read anew each time.
    pub fn sandbox_settings(&self) -> Result<SandboxSettings, Problem> {
        let settings = SandboxSettings::load(self.rules.layout.kiro.as_ref().map(|kiro| &*kiro.written), self.root())?;
        Ok(SandboxSettings { required: settings.required || self.confined, ..settings })
    }

    pub(crate) fn new(rules: Arc<RuleSet>, ignore_files: Arc<IgnoreFiles>, confined: bool) -> Self {
        Self { ignores: Ignores::new(ignore_files, rules.layout.clone()), rules, confined }
    }

    pub(crate) fn problems(&self) -> Vec<Problem> {
        [self.rules.problems.clone(), self.ignores.problems()].concat()
    }

    /// The problem that denies every call, if there is one.
    pub fn blocking(&self) -> Option<Problem> {
        self.rules.problems.iter().find(|problem| problem.blocks).cloned().or_else(|| self.ignores.blocking())
    }

    /// The strictest bar on one spelling of a path. A write can reveal a file, so what bars reading bars it too.
    pub(crate) fn bar(&self, path: &Path, is_dir: bool, capability: Capability) -> Option<Bar<'_>> {
        if let Some(cause) = self.ignores.cause(path, is_dir) {
            return Some(Bar::Ignored(cause));
        }
        let subject = Subject::new(path, &self.rules.layout);
        let writing = (capability == FsWrite).then(|| self.restriction(&subject, FsWrite)).flatten();
        let rule = self.restriction(&subject, FsRead).into_iter().chain(writing).max_by_key(|entry| entry.effect());
        let is_named = || self.permit(&subject, capability, true).is_some_and(|entry| entry.effect() == Effect::Allow);
        rule.map(Bar::Rule).or_else(|| (self.rules.layout.is_secret(path) && !is_named()).then_some(Bar::Secret))
    }

    /// The rule that allows a resolved path, or else one that would evaluate it.
    pub(crate) fn permit(&self, path: &Subject, capability: Capability, secret: bool) -> Option<&Entry> {
        self.rules.permitting(capability).find(|entry| entry.covers_path(path, secret))
    }

    fn restriction(&self, path: &Subject, capability: Capability) -> Option<&Entry> {
        self.rules.restricting(capability).find(|entry| entry.covers_path(path, false))
    }

    fn is_blocked(&self) -> bool {
        self.rules.problems.iter().any(|problem| problem.blocks)
    }
}

impl Bar<'_> {
    pub(crate) fn denies(&self) -> bool {
        self.strictness() == 2
    }

    pub(crate) fn strictness(&self) -> u8 {
        match self {
            Self::Secret => 0,
            Self::Rule(entry) if entry.effect() == Effect::Ask => 1,
            Self::Rule(_) | Self::Ignored(_) => 2,
        }
    }
}

fn sorted(paths: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    paths.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}
