//! Looks into a git repository without running git: what its configuration would start, and what it tracks.
//!
//! A folder can bring a repository of its own, from an archive or as a bare one inside a clone.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use belay_gitdir::{Entry, common_folder, is_placeholder, linked_folder, read_index, small_text};

use crate::{git_credentials, resolve};

const MOST_SUBMODULE_DEPTH: usize = 4;

/// Sections in which a query could find a program to start, or more configuration.
const RUNNING_SECTIONS: &[&str] = &["filter", "hook", "include", "includeif", "pager"];

/// The same for keys. A partial clone fetches on demand, through whatever transport is configured.
const RUNNING_KEYS: &[&str] = &[
    "alternaterefscommand",
    "command",
    "driver",
    "external",
    "fsmonitor",
    "partialclone",
    "program",
    "promisor",
    "showsignature",
    "textconv",
    "worktree",
    "submodule",
    "orderfile",
    "ignorerevsfile",
];

#[derive(Clone)]
pub(crate) struct Repository {
    pub(crate) root: PathBuf,
    /// `None` for one that is bare, or cannot be read.
    git_folder: Option<PathBuf>,
}

/// A file in the index.
pub(crate) struct Tracked {
    pub(crate) path: PathBuf,
    modified: (u32, u32),
    size: u32,
}

/// Whether git may track a file in `folder`, other than one that only keeps the folder there.
pub fn tracks_below(folder: &Path) -> bool {
    Repository::around(folder).is_some_and(|repository| {
        let Ok(name) = folder.strip_prefix(&repository.root) else { return false };
        repository
            .tracked(|path, _| Path::new(path).starts_with(name) && !is_placeholder(path))
            .is_none_or(|found| !found.is_empty())
    })
}

impl Repository {
    pub(super) fn around(folder: &Path) -> Option<Self> {
        resolve(folder).ok()?.ancestors().find_map(Self::at)
    }

    pub(crate) fn at(folder: &Path) -> Option<Self> {
        let marker = folder.join(".git");
        let looks_bare =
            || folder.join("HEAD").exists() && (folder.join("objects").exists() || folder.join("commondir").exists());
        let git_folder = match marker.metadata() {
            // Git passes over a `.git` that is no repository.
            Ok(found) if found.is_dir() => Some(marker).filter(|marker| {
                marker.join("HEAD").exists()
                    && marker.join("objects").exists()
                    && marker.join("refs").exists()
                    && !looks_bare()
            }),
            Ok(_) => linked_folder(folder),
            Err(_) if looks_bare() => None,
            Err(_) => return None,
        };
        Some(Self { root: folder.into(), git_folder })
    }

    /// Those of its configuration files that hold a credential.
    pub(super) fn secret_configs(&self) -> impl Iterator<Item = PathBuf> {
        self.git_folder.iter().flat_map(|own| configs(own)).filter(|path| git_credentials::are_in(path))
    }

    /// Also true when that cannot be told.
    pub(super) fn could_run_a_program(&self) -> bool {
        self.is_inert(0).is_none()
    }

    fn is_inert(&self, depth: usize) -> Option<()> {
        let own = self.git_folder.as_ref().filter(|_| depth <= MOST_SUBMODULE_DEPTH)?;
        let mut hook_folders = vec![common_folder(own).join("hooks")];
        for path in configs(own).iter().filter(|path| path.exists()) {
            let mut section = String::new();
            for mut line in small_text(path)?.trim_start_matches('\u{feff}').lines().map(str::trim) {
                while let Some(header) = line.strip_prefix('[') {
                    section = header.split(|char: char| !char.is_ascii_alphanumeric()).next()?.to_lowercase();
                    // A quoted name can hold a `]`, so a header that is more than that is not followed.
                    line = header
                        .split_once(']')
                        .filter(|(name, _)| name.matches('"').count() % 2 == 0 && !name.contains('\\'))?
                        .1
                        .trim();
                }
                let (key, value) = line.split_once('=').unwrap_or((line, ""));
                let (key, value) = (key.trim().to_lowercase(), value.trim());
                let is_lfs = matches!(value, "git-lfs clean -- %f" | "git-lfs smudge -- %f" | "git-lfs filter-process");
                let is_own_tree = || key == "worktree" && resolve(&own.join(value)).is_ok_and(|tree| tree == self.root);
                let is_harmless = line.is_empty()
                    || line.starts_with(['#', ';'])
                    || is_lfs
                    || value == "false"
                    || key == "required"
                    || key == "fsmonitor" && value == "true"
                    || is_own_tree();
                let runs = RUNNING_SECTIONS.contains(&&*section) || RUNNING_KEYS.contains(&&*key);
                if line.ends_with('\\')
                    || runs && !is_harmless
                    || key == "hookspath" && value.contains(['"', '\\', '#', ';', '~'])
                {
                    return None;
                }
                hook_folders.extend((key == "hookspath").then(|| self.root.join(value)));
            }
        }
        // `git status` runs this hook when it refreshes the index.
        if hook_folders.iter().any(|folder| folder.join("post-index-change").exists()) {
            return None;
        }
        let submodules = self.tracked(|_, is_submodule| is_submodule)?;
        submodules
            .iter()
            .filter_map(|submodule| Self::at(&submodule.path))
            .try_for_each(|inner| inner.is_inert(depth + 1))
    }

    /// The entries of the index that are `wanted`, given their name and whether they are submodules.
    ///
    /// `None` if the index is in a form that is not known here.
    pub(crate) fn tracked(&self, wanted: impl Fn(&str, bool) -> bool) -> Option<Vec<Tracked>> {
        let mut entries = Vec::new();
        read_index(self.git_folder.as_ref()?, |Entry { name, is_submodule, modified, size }| {
            if wanted(name, is_submodule) {
                entries.push(Tracked { path: self.root.join(name), modified, size });
            }
        })?;
        Some(entries)
    }
}

fn configs(git_folder: &Path) -> [PathBuf; 2] {
    [common_folder(git_folder).join("config"), git_folder.join("config.worktree")]
}

impl Tracked {
    /// Whether git would have to compare it with the index.
    pub(crate) fn may_have_changed(&self) -> bool {
        let is_unchanged = || {
            let found = self.path.symlink_metadata().ok()?;
            let modified = found.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
            Some(
                (modified.as_secs() as u32, modified.subsec_nanos()) == self.modified
                    && found.len() as u32 == self.size,
            )
        };
        is_unchanged() != Some(true)
    }
}
