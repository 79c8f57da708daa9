//! Catches what a mount cannot forbid: creating a protected path, and replacing a protected link. Deletes nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use belay_checkpoints::Held;
use belay_permissions::{Exposure, Snapshot, resolve};
use belay_process::Sandbox;

use super::git;
use super::platform::{open_to_owner, relink};
use super::survey::Survey;

/// Protected paths that exist, each with its target if it is a link.
type Present = BTreeMap<PathBuf, Option<PathBuf>>;

/// The protected paths from before anything ran in the sandbox.
pub struct Baseline {
    present: Present,
    /// As they were: a rule that is added later does not make a trespass of what was always there.
    rules: Snapshot,
    pub sandbox: Sandbox,
    ignored_folders: Vec<PathBuf>,
    taken: SystemTime,
}

impl Baseline {
    pub fn new(survey: &Survey, rules: Snapshot, sandbox: &Sandbox) -> Self {
        let ignored = survey.marks().filter(|(_, mark)| mark.is_ignored_folder());
        let ignored_folders = ignored.map(|(path, _)| path.clone()).collect();
        let present = present(survey, &rules);
        Self { present, rules, sandbox: sandbox.clone(), ignored_folders, taken: SystemTime::now() }
    }

    /// Links come alone: once they are put right, what they led to is ordinary again.
    pub fn trespasses(&self, survey: &Survey) -> Vec<PathBuf> {
        let now = present(survey, &self.rules);
        let replaced = self.present.iter().filter(|(path, link)| link.is_some() && fs::read_link(path).ok() != **link);
        let new = now.keys().filter(|path| !self.present.contains_key(*path));
        let suspects = replaced.map(|(path, _)| path).chain(new).filter(|path| !self.is_innocent(path));
        let (links, others): (Vec<_>, Vec<_>) =
            suspects.cloned().partition(|path| path.is_symlink() || self.present.contains_key(path));
        if links.is_empty() { others } else { links }
    }

    /// Returns a sentence on what was done.
    pub fn set_right(&self, path: &Path, aside: &Path, has_jobs: bool) -> String {
        let name = |path: &Path| path.strip_prefix(&self.sandbox.project).unwrap_or(path).display().to_string();
        let link = self.present.get(path).and_then(Option::as_deref);
        let done =
            set_aside(path, aside).and_then(|aside| link.map_or(Ok(()), |link| relink(link, path)).map(|()| aside));
        let first = if has_jobs { "stop the background jobs and " } else { "" };
        match done {
            Ok(Some(aside)) => format!(
                "{} is protected, and appeared while the sandbox was in use, so it was moved to {}. \
                 If it is wanted, the user can {first}move it back.",
                name(path),
                name(&aside)
            ),
            Ok(None) => format!("{} is protected, so it was put back as it was.", name(path)),
            Err(error) => format!(
                "{} is protected, and changed while the sandbox was in use. It could not be set aside ({error}): \
                 look at it before running anything in this project.",
                name(path)
            ),
        }
    }

    /// It lies where the sandbox cannot write, or was only out of the index's sight before.
    fn is_innocent(&self, path: &Path) -> bool {
        let was_mounted = |folder: &PathBuf| {
            let is_listed =
                self.present.get(folder).is_some_and(Option::is_none) || self.ignored_folders.contains(folder);
            folder != path && path.starts_with(folder) && is_listed
        };
        let is_old = || path.symlink_metadata().and_then(|found| found.created()).is_ok_and(|born| born < self.taken);
        self.sandbox.read_only.iter().any(was_mounted)
            || self.ignored_folders.iter().any(|folder| path.starts_with(folder)) && is_old()
    }
}

fn present(survey: &Survey, rules: &Snapshot) -> Present {
    let root = survey.root();
    let marked = survey.marks().filter(|(path, mark)| {
        let was_protected = || rules.exposure(path, mark.held == Held::Dir) != Exposure::Open;
        match mark.exposure {
            _ if git::makes_repository(path) => true,
            Exposure::ReadOnly => was_protected(),
            // An ignore file can hide itself, and renaming a hidden link would uncover its target.
            Exposure::Hidden => path.ends_with(".kiroignore") || mark.held == Held::Link && was_protected(),
            Exposure::Open => false,
        }
    });
    let mut present = Present::new();
    for path in marked.map(|(path, _)| path.clone()).chain(rules.protected()).filter(|path| path.starts_with(root)) {
        let above = path.ancestors().take_while(|&folder| folder != root);
        let links = above.filter_map(|link| Some((real_name(link)?, Some(fs::read_link(link).ok()?))));
        present.extend(links);
        present.extend(fs::canonicalize(&path).map(|target| (target, None)));
    }
    present.retain(|path, _| path.starts_with(root) && path != root);
    present
}

/// With the links above it resolved, so that nothing outside the project is ever renamed.
fn real_name(path: &Path) -> Option<PathBuf> {
    Some(resolve(path.parent()?).ok()?.join(path.file_name()?))
}

/// Moves `path` into `folder`, and says where it is now. `None` if nothing is there.
fn set_aside(path: &Path, folder: &Path) -> io::Result<Option<PathBuf>> {
    let (Some(parent), Some(name), Ok(found)) = (path.parent(), path.file_name(), path.symlink_metadata()) else {
        return Ok(None);
    };
    // A command can close the folders behind itself.
    _ = open_to_owner(parent);
    _ = found.is_dir().then(|| open_to_owner(path));
    fs::create_dir_all(folder)?;
    let place = tempfile::Builder::new().prefix("").tempdir_in(folder)?;
    let mut aside = place.path().join(name);
    if fs::rename(path, &aside).is_ok() {
        _ = place.keep();
    } else {
        // On another disk it stays where it is, under a name that no program looks for.
        let unique = place.path().file_name().unwrap_or_default();
        aside = path.with_added_extension(unique).with_added_extension("blocked");
        fs::rename(path, &aside)?;
    }
    Ok(Some(aside))
}
