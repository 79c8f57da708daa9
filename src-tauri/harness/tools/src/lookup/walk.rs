//! Visits a folder's files in parallel, as git would see them: those that it tracks, and the others unless ignored.
//! Never follows a link or enters `.git`.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use belay_permissions::{Seen, resolve, slashed};
use ignore::gitignore::Gitignore;
use ignore::{DirEntry, WalkBuilder, WalkState};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::Filter;
use super::tracked::Met;
use crate::target::Target;
use crate::{Result, fail};

const MOST_RULES_BYTES: u64 = 4 << 20;

pub(super) struct Walk<'a> {
    pub(super) start: &'a Target,
    pub(super) root: &'a Path,
    pub(super) filter: &'a Filter<'a>,
    pub(super) cancel: &'a CancellationToken,
}

/// Something other than a folder.
pub(super) struct Found<'a> {
    pub(super) path: &'a Path,
    /// Neither a link nor a pipe or device.
    pub(super) is_file: bool,
    /// The path to give the model.
    pub(super) shown: &'a str,
    pub(super) below_start: &'a str,
}

impl Walk<'_> {
    /// Gives each thread a visitor of its own. Returns a note on what could not be read, or an empty one.
    pub(super) fn visit<V>(&self, visitor: impl Fn() -> V) -> Result<String>
    where
        V: FnMut(&Found) -> std::io::Result<()> + Send,
    {
        let starts_in_folder = self.start.metadata()?.is_dir();
        if let Some(problem) = self.start.resolved.ancestors().find_map(unreadable_rules) {
            return fail(format!("Nothing was searched: {problem}."));
        }
        let ((mut builder, ignored_above, repository), met) = (self.rules(), Met::default());
        repository.into_iter().filter(|_| starts_in_folder).for_each(|top| met.repository(top));
        let (ignored_above, start) = (&ignored_above, &slashed(&self.start.resolved));
        let unread = &Arc::new(Unread::default());
        let skipped = unread.clone();
        builder.filter_entry(move |entry| {
            let problem = is_folder(entry).then(|| unreadable_rules(entry.path())).flatten();
            problem.map(|problem| skipped.add(problem)).is_none()
        });
        let show = &|visitor: &mut V, path: &Path, whole: &str, is_file| {
            // Every path is the start with something appended.
            let below_start = whole.strip_prefix(start).unwrap_or(whole).trim_start_matches('/');
            let shown = &self.shown(below_start);
            if let Err(error) = visitor(&Found { path, is_file, shown, below_start }) {
                unread.add(format!("{shown}: {error}"));
            }
        };
        builder.build_parallel().run(|| {
            let (mut visitor, mut tally, met) = (visitor(), met.tally(), &met);
            Box::new(move |entry| {
                match entry {
                    _ if self.cancel.is_cancelled() => return WalkState::Quit,
                    Ok(entry) if entry.depth() > 0 && entry.file_name() == ".git" => {
                        entry.path().parent().into_iter().for_each(|top| met.repository(top));
                        return WalkState::Skip;
                    }
                    Ok(entry) if self.skips(&entry, ignored_above) => return WalkState::Skip,
                    Ok(entry) if is_folder(&entry) => {}
                    Ok(entry) => {
                        let whole = slashed(entry.path());
                        tally.file(&whole);
                        show(&mut visitor, entry.path(), &whole, entry.file_type().is_some_and(|kind| kind.is_file()));
                    }
                    Err(error) if error.is_io() => unread.add(error.to_string()),
                    // A bad line in an ignore file is no reason to doubt the answer.
                    Err(_) => {}
                }
                WalkState::Continue
            })
        });
        let (missed, mut folders, mut visitor) = (met.missed(&self.start.resolved), HashMap::new(), visitor());
        for path in missed.iter().take_while(|_| !self.cancel.is_cancelled()) {
            if self.reaches(path, &mut folders) {
                show(&mut visitor, path, &slashed(path), true);
            }
        }
        match &*unread.0.lock() {
            _ if self.cancel.is_cancelled() => fail("The search was cancelled."),
            (0, _) => Ok(String::new()),
            (count, example) => Ok(format!("\n[{count} could not be searched, such as {example}]")),
        }
    }

    /// In a repository git's own rules apply. Otherwise the project's `.gitignore` files do, and none above it.
    /// The last is the top of that repository.
    fn rules(&self) -> (WalkBuilder, Vec<Gitignore>, Option<&Path>) {
        let start = &self.start.resolved;
        let root = resolve(self.root).unwrap_or_else(|_| self.root.into());
        let rules_of = |folder: &Path| Gitignore::new(folder.join(".gitignore")).0;
        // A repository of dotfiles in the home folder ignores everything, and is not the project's.
        let disowns_project = |repository: &Path| {
            root != repository
                && root.starts_with(repository)
                && rules_of(repository).matched_path_or_any_parents(&root, true).is_ignore()
        };
        let repository = start.ancestors().find(|folder| folder.join(".git").exists());
        let repository = repository.filter(|repository| !disowns_project(repository));
        let in_repository = repository.is_some();
        let mut builder = WalkBuilder::new(start);
        builder.hidden(false).ignore(false).current_dir(&root).require_git(in_repository).parents(in_repository);
        let above = start.ancestors().skip(1).take_while(|folder| !in_repository && folder.starts_with(&root));
        (builder, above.map(rules_of).collect(), repository)
    }

    /// The start itself is what the gate judged, and is searched whatever it is.
    fn skips(&self, entry: &DirEntry, ignored_above: &[Gitignore]) -> bool {
        let mut verdicts = ignored_above.iter().map(|rules| rules.matched(entry.path(), is_folder(entry)));
        entry.depth() > 0
            && (!self.allows(entry.path(), is_folder(entry))
                || verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore()))
    }

    /// Whether the walk would have met a file at `path` had git ignored nothing. `folders` remembers their verdicts.
    fn reaches<'p>(&self, path: &'p Path, folders: &mut HashMap<&'p Path, bool>) -> bool {
        let start = &self.start.resolved;
        let is_open = |path: &Path, is_dir| {
            !path.ends_with(".git")
                && self.allows(path, is_dir)
                && path.symlink_metadata().is_ok_and(|found| if is_dir { found.is_dir() } else { found.is_file() })
        };
        let mut between = path.ancestors().skip(1).take_while(|folder| folder != start);
        path.starts_with(start)
            && between.all(|folder| *folders.entry(folder).or_insert_with(|| is_open(folder, true)))
            && is_open(path, false)
            // Rules out `..`, and another spelling of a file that was met.
            && resolve(path).is_ok_and(|resolved| resolved == path)
    }

    fn allows(&self, path: &Path, is_dir: bool) -> bool {
        (self.filter)(path, Seen { start: &self.start.resolved, is_dir, listed: false })
    }

    fn shown<'s>(&'s self, below_start: &'s str) -> Cow<'s, str> {
        match (self.start.shown.as_str(), below_start) {
            (".", path) | (path, "") => path.into(),
            (start, rest) => [start.trim_end_matches('/'), rest].join("/").into(),
        }
    }
}

/// How many paths could not be searched, and one of them with its cause.
#[derive(Default)]
struct Unread(Mutex<(usize, String)>);

impl Unread {
    fn add(&self, problem: String) {
        let mut unread = self.0.lock();
        *unread = (unread.0 + 1, problem);
    }
}

/// The walker opens any `.gitignore`, and a cloned one can be a link to `/dev/zero` or to the harness's own input.
fn unreadable_rules(folder: &Path) -> Option<String> {
    let rules = folder.join(".gitignore");
    let problem = match rules.metadata().ok()? {
        found if !found.is_file() && !found.is_dir() => "a pipe or device",
        found if found.is_file() && found.len() > MOST_RULES_BYTES => "larger than 4 MB",
        _ => return None,
    };
    Some(format!("{} is {problem}", rules.display()))
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}
