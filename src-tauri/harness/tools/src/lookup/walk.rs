//! Visits a folder's files in parallel, as git would see them. Never follows a link or enters `.git`.

use std::path::Path;
use std::sync::Arc;

use belay_permissions::{Seen, resolve, slashed};
use ignore::gitignore::Gitignore;
use ignore::{DirEntry, WalkBuilder, WalkState};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::Filter;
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
    pub(super) entry: &'a DirEntry,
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
        self.start.metadata()?;
        if let Some(problem) = self.start.resolved.ancestors().find_map(unreadable_rules) {
            return fail(format!("Nothing was searched: {problem}."));
        }
        let (mut builder, ignored_above) = self.rules();
        let (ignored_above, start) = (&ignored_above, &slashed(&self.start.resolved));
        let unread = &Arc::new(Unread::default());
        let skipped = unread.clone();
        builder.filter_entry(move |entry| {
            let problem = is_folder(entry).then(|| unreadable_rules(entry.path())).flatten();
            problem.map(|problem| skipped.add(problem)).is_none()
        });
        builder.build_parallel().run(|| {
            let mut visitor = visitor();
            Box::new(move |entry| {
                let problem = match entry {
                    _ if self.cancel.is_cancelled() => return WalkState::Quit,
                    Ok(entry) if self.skips(&entry, ignored_above) => return WalkState::Skip,
                    Ok(entry) if is_folder(&entry) => None,
                    Ok(entry) => {
                        // The walker only ever appends to the start.
                        let whole = slashed(entry.path());
                        let below_start = whole.strip_prefix(start).unwrap_or(&whole).trim_start_matches('/');
                        let shown = &self.shown(below_start);
                        visitor(&Found { entry: &entry, shown, below_start })
                            .err()
                            .map(|error| format!("{shown}: {error}"))
                    }
                    // A bad line in an ignore file is no reason to doubt the answer.
                    Err(error) => error.is_io().then(|| error.to_string()),
                };
                if let Some(problem) = problem {
                    unread.add(problem);
                }
                WalkState::Continue
            })
        });
        match &*unread.0.lock() {
            _ if self.cancel.is_cancelled() => fail("The search was cancelled."),
            (0, _) => Ok(String::new()),
            (count, example) => Ok(format!("\n[{count} could not be searched, such as {example}]")),
        }
    }

    /// In a repository git's own rules apply. Otherwise the project's `.gitignore` files do, and none above it.
    fn rules(&self) -> (WalkBuilder, Vec<Gitignore>) {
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
        let in_repository = repository.is_some_and(|repository| !disowns_project(repository));
        let mut builder = WalkBuilder::new(start);
        builder.hidden(false).ignore(false).current_dir(&root).require_git(in_repository).parents(in_repository);
        let above = start.ancestors().skip(1).take_while(|folder| !in_repository && folder.starts_with(&root));
        (builder, above.map(rules_of).collect())
    }

    /// The start itself is what the gate judged, and is searched whatever it is.
    fn skips(&self, entry: &DirEntry, ignored_above: &[Gitignore]) -> bool {
        let mut verdicts = ignored_above.iter().map(|rules| rules.matched(entry.path(), is_folder(entry)));
        entry.depth() > 0
            && (entry.file_name() == ".git"
                || !(self.filter)(
                    entry.path(),
                    Seen { start: &self.start.resolved, is_dir: is_folder(entry), listed: false },
                )
                || verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore()))
    }

    fn shown(&self, below_start: &str) -> String {
        match (self.start.shown.as_str(), below_start) {
            (".", path) | (path, "") => path.into(),
            (start, rest) => [start.trim_end_matches('/'), rest].join("/"),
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
