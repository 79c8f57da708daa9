//! Looks into a git repository without running git: what its configuration would start, and what it tracks.
//!
//! A folder can bring a repository of its own, from an archive or as a bare one inside a clone.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use crate::resolve;

const MOST_SUBMODULE_DEPTH: usize = 4;
const INDEX_BYTES: u64 = 256 << 20;
const CONFIG_BYTES: u64 = 1 << 20;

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
        let is_placeholder =
            |path: &str| [".gitkeep", ".keep", ".gitignore"].iter().any(|name| Path::new(path).ends_with(name));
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
        let linked = || Some(folder.join(small_text(&marker)?.strip_prefix("gitdir:")?.trim()));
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
            Ok(_) => linked(),
            Err(_) if looks_bare() => None,
            Err(_) => return None,
        };
        Some(Self { root: folder.into(), git_folder })
    }

    /// Also true when that cannot be told.
    pub(super) fn could_run_a_program(&self) -> bool {
        self.is_inert(0).is_none()
    }

    fn is_inert(&self, depth: usize) -> Option<()> {
        let own = self.git_folder.as_ref().filter(|_| depth <= MOST_SUBMODULE_DEPTH)?;
        let common = self.common_folder()?;
        let mut hook_folders = vec![common.join("hooks")];
        for path in [common.join("config"), own.join("config.worktree")].iter().filter(|path| path.exists()) {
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
        let path = self.git_folder.as_ref()?.join("index");
        let Ok(found) = path.metadata() else { return Some(Vec::new()) };
        let index = (found.is_file() && found.len() <= INDEX_BYTES).then(|| fs::read(path).ok())??;
        let is_sha256 =
            small_text(&self.common_folder()?.join("config")).is_some_and(|config| config.contains("= sha256"));
        let number = |at: usize| Some(u32::from_be_bytes(index.get(at..at + 4)?.try_into().ok()?));
        let version = number(4).filter(|version| index.starts_with(b"DIRC") && (2..=4).contains(version))?;
        let (mut at, mut name, mut entries) = (12, Vec::new(), Vec::new());
        // Names that build on each other can add up to the square of the file's size.
        let mut room = INDEX_BYTES;
        for _ in 0..number(8)? {
            let flags = at + 40 + if is_sha256 { 32 } else { 20 };
            let mut start = flags + if index.get(flags)? & 0x40 == 0 { 2 } else { 4 };
            let mut dropped = name.len();
            if version == 4 {
                // How much of the name before is not shared, in git's own form of varint.
                let length = index.get(start..)?.iter().take(4).position(|byte| byte & 0x80 == 0)? + 1;
                dropped =
                    index[start..start + length].iter().fold(0, |sum, byte| (sum << 7 | usize::from(byte & 0x7f)) + 1)
                        - 1;
                start += length;
            }
            let end = start + index.get(start..)?.iter().position(|byte| *byte == 0)?;
            name.truncate(name.len().checked_sub(dropped)?);
            name.extend(&index[start..end]);
            room = room.checked_sub(name.len() as u64)?;
            let (text, is_submodule) = (String::from_utf8_lossy(&name), number(at + 24)? >> 12 == 0o16);
            if wanted(&text, is_submodule) {
                let modified = (number(at + 8)?, number(at + 12)?);
                entries.push(Tracked { path: self.root.join(&*text), modified, size: number(at + 36)? });
            }
            at = if version == 4 { end + 1 } else { at + (end - at + 8) / 8 * 8 };
        }
        // A split index keeps most of its entries in another file.
        let extensions = index.get(at..)?;
        (!extensions.starts_with(b"link") && !extensions.starts_with(b"IEOT")
            || !extensions.windows(4).any(|word| word == b"link"))
        .then_some(entries)
    }

    fn common_folder(&self) -> Option<PathBuf> {
        let own = self.git_folder.as_ref()?;
        Some(small_text(&own.join("commondir")).map_or(own.clone(), |common| own.join(common.trim())))
    }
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

fn small_text(path: &Path) -> Option<String> {
    path.metadata().ok().filter(|found| found.is_file() && found.len() <= CONFIG_BYTES)?;
    Some(String::from_utf8_lossy(&fs::read(path).ok()?).into_owned())
}
