//! Whether a command that walks a tree would get to a path that is barred. If none is in reach, nothing asks.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use ignore::WalkBuilder;

use super::path::{Located, softened};
use super::{Judge, quoted};
use crate::Capability::{FsRead, FsWrite};
use crate::programs::{Access, Repository, Selection};
use crate::shell::Word;
use crate::snapshot::Bar;
use crate::{Capability, Mode, Part, Verdict};

pub(super) const MOST_VISITED: usize = 200_000;

/// With more secret files in reach than this, none is offered as a rule.
const MOST_NAMED: usize = 8;
const MOST_RULES_BYTES: u64 = 4 << 20;

impl Judge<'_> {
    pub(super) fn reach(&mut self, word: &Word, start: &Located, access: &Access) {
        let (capability, found) = match access {
            Access::Tracked { repository, changed_only } => {
                // To git in the sandbox, a hidden file has changed, and a diff would print all that it held.
                let may_be_hidden = matches!(self.mode, Mode::Autopilot { sandbox: Ok(()) });
                (FsRead, self.tracked(repository, &start.resolved, *changed_only && !may_be_hidden))
            }
            Access::WriteTree(selection) => (FsWrite, self.walk(start, selection, FsWrite, false)),
            Access::ListTree(selection) => (FsRead, self.walk(start, selection, FsRead, false)),
            Access::ReadTree(selection) => (FsRead, self.walk(start, selection, FsRead, true)),
            Access::Name | Access::Read | Access::Write | Access::Mention => return,
        };
        let confinable = match access {
            // The sandbox hides files, but not what git has stored of them.
            Access::Tracked { .. } => false,
            // Outside the project it hides only fixed paths. A copy of a hidden file would be empty.
            Access::ReadTree(selection) => !selection.copies && self.snapshot.rules.layout.holds(&start.resolved),
            _ => true,
        };
        let span = Some(word.span.clone());
        let start_shown = self.snapshot.rules.layout.shown(&start.written);
        let Some(found) = found else {
            let reason = format!("Belay cannot check all that this would reach in {}.", quoted(&start_shown));
            return self.find(Part { span, ..Part::new(Verdict::Ask, capability, &start_shown, reason) }, confinable);
        };
        let is_complete = found.len() <= MOST_NAMED;
        for path in found {
            let Some(part) = Located::new(&path).ok().and_then(|path| self.barred(&path, capability)) else { continue };
            let reason = format!("This would reach a guarded path. {}", part.reason);
            let offers = if is_complete { part.offers.clone() } else { Vec::new() };
            self.find(Part { span: span.clone(), reason, offers, ..softened(part) }, confinable);
        }
    }

    /// The barred paths below `start`, or `None` if there is too much to look through.
    fn walk(
        &mut self,
        start: &Located,
        selection: &Selection,
        capability: Capability,
        shows_content: bool,
    ) -> Option<Vec<PathBuf>> {
        let snapshot = self.snapshot;
        let only = names(&selection.only).filter(|only| !only.is_empty());
        // What it puts there may be a protected path that does not exist yet.
        let fixed = snapshot.rules.fixed_restricted(FsWrite).filter(|_| capability == FsWrite && only.is_none());
        if let Some(protected) = fixed.into_iter().find(|path| path.starts_with(&start.resolved)) {
            return Some(vec![protected.clone()]);
        }
        if !start.is_dir {
            return Some(Vec::new());
        }
        let left_out = |own: &[String]| {
            // To `grep`, braces are plain characters.
            let all = selection.left_out.iter().chain(own).filter(|glob| !glob.contains('{'));
            names(&all.cloned().collect::<Vec<_>>()).unwrap_or_default()
        };
        let (folders, files) = (left_out(&selection.folders_left_out), left_out(&selection.files_left_out));
        let is_dir = |entry: &ignore::DirEntry| entry.file_type().is_some_and(|kind| kind.is_dir());
        let skips = selection.skips_git_ignored;
        let mut walk = WalkBuilder::new(&start.resolved);
        walk.standard_filters(skips)
            .hidden(selection.skips_hidden)
            .follow_links(selection.follows_links)
            .max_depth(selection.depth);
        if skips {
            walk.add_custom_ignore_filename(".rgignore");
        }
        // Reading an ignore file that is a pipe would never end, and a vast one would fill the memory.
        let has_odd_rules = move |folder: &Path| {
            skips
                && [".gitignore", ".ignore", ".rgignore"].iter().any(|name| {
                    folder.join(name).metadata().is_ok_and(|found| !found.is_file() || found.len() > MOST_RULES_BYTES)
                })
        };
        if start.resolved.ancestors().any(has_odd_rules) {
            return None;
        }
        let was_cut = std::sync::Arc::new(std::sync::OnceLock::new());
        let cut = was_cut.clone();
        walk.filter_entry(move |entry| {
            let is_odd = is_dir(entry) && has_odd_rules(entry.path()) && *cut.get_or_init(|| true);
            !is_odd && !if is_dir(entry) { &folders } else { &files }.is_match(entry.file_name())
        });
        let mut found = Vec::new();
        for entry in walk.build().flatten().skip(1) {
            self.budget = self.budget.checked_sub(1)?;
            let is_link = entry.file_type().is_some_and(|kind| kind.is_symlink());
            let is_passed_over = only.as_ref().is_some_and(|only| !only.is_match(entry.file_name()));
            if is_passed_over || shows_content && (is_dir(&entry) || is_link) {
                continue;
            }
            let resolved = selection.follows_links.then(|| crate::resolve(entry.path()).ok()).flatten();
            let bars = [entry.path()]
                .into_iter()
                .chain(resolved.as_deref())
                .filter_map(|path| snapshot.bar(path, is_dir(&entry), capability));
            let Some(bar) = bars.max_by_key(Bar::strictness).filter(|bar| shows_content || !matches!(bar, Bar::Secret))
            else {
                continue;
            };
            found.push(entry.into_path());
            if found.len() > MOST_NAMED || !matches!(bar, Bar::Secret) {
                break;
            }
        }
        was_cut.get().is_none().then_some(found)
    }

    fn tracked(&mut self, repository: &Repository, start: &Path, changed_only: bool) -> Option<Vec<PathBuf>> {
        let is_barred = |name: &str, is_submodule: bool| {
            let path = repository.root.join(name);
            path.starts_with(start) && self.snapshot.bar(&path, is_submodule, FsRead).is_some()
        };
        let barred = repository.tracked(is_barred)?.into_iter().filter(|file| !changed_only || file.may_have_changed());
        Some(barred.map(|file| file.path).take(MOST_NAMED + 1).collect())
    }
}

/// Matches file names. `None` if a glob is about more than a name, or is not understood.
fn names(globs: &[String]) -> Option<GlobSet> {
    let mut set = GlobSetBuilder::new();
    for glob in globs {
        let glob = Some(glob).filter(|glob| !glob.contains(['/', '[', '\\', '?']))?;
        set.add(GlobBuilder::new(glob).build().ok()?);
    }
    set.build().ok()
}
