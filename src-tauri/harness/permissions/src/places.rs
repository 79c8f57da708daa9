//! The folders that rules speak of, and the spellings of a path.

use std::io::{self, ErrorKind::NotFound};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use belay_config::{slashed, without_dots};
use sha2::{Digest, Sha256};
use soft_canonicalize::soft_canonicalize;

use crate::secrets;

/// Where a session's rules come from. Every path is absolute, and none need exist.
#[derive(Clone, Debug)]
pub struct Places {
    pub project: PathBuf,
    /// If `project` is a worktree that was made for a session, the project that it was made from.
    pub origin: Option<PathBuf>,
    /// Belay's own data, which is closed to tools.
    pub data: PathBuf,
    /// Where a host keeps its credentials, which are closed to tools too.
    pub credentials: Vec<PathBuf>,
    pub home: Option<PathBuf>,
    /// `~/.kiro`, or what replaces it.
    pub kiro_home: Option<PathBuf>,
    /// The administrator's `managed-settings.json`.
    pub managed: Option<PathBuf>,
}

impl Places {
    /// Takes the other places from the environment and the platform.
    pub fn new(project: &Path, data: &Path) -> Self {
        let home = std::env::home_dir();
        // As in Kiro, it may be neither the home folder nor one above it.
        let chosen = std::env::var_os("KIRO_HOME").map(PathBuf::from);
        let chosen =
            chosen.filter(|path| path.is_absolute() && !home.as_ref().is_some_and(|home| home.starts_with(path)));
        let managed = match std::env::consts::OS {
            "windows" => r"C:\ProgramData\Kiro",
            "macos" => "/Library/Application Support/Kiro",
            _ => "/etc/kiro",
        };
        Self {
            project: project.into(),
            origin: None,
            data: data.into(),
            credentials: Vec::new(),
            kiro_home: chosen.or_else(|| Some(home.as_ref()?.join(".kiro"))),
            home,
            managed: Some(Path::new(managed).join("managed-settings.json")),
        }
    }

    /// The folder to which the user's rules and trust belong.
    pub fn owner(&self) -> &Path {
        self.origin.as_ref().unwrap_or(&self.project)
    }

    /// Where Kiro keeps the user's rules for this project.
    pub fn workspace_folder(&self) -> Option<PathBuf> {
        Layout::new(self).workspace_folder()
    }
}

/// Where `path` leads once links and `..` are followed; its tail need not exist yet.
///
/// Tools act on this very path, so what was judged is what is touched.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let resolved = soft_canonicalize(&path)?;
        // The library stops at a link into a folder that is missing, but a command could make that folder first.
        let links = resolved.ancestors().take(if path.exists() { 0 } else { usize::MAX });
        let Some(link) = links.filter(|above| above.is_symlink()).last() else { return Ok(resolved) };
        path = link.with_file_name("").join(link.read_link()?).join(resolved.strip_prefix(link).unwrap_or(link));
    }
    Err(io::Error::other("it passes through too many links"))
}

/// The places, looked up on disk.
#[derive(Debug)]
pub(crate) struct Layout {
    pub(crate) project: Folder,
    pub(crate) origin: Option<Folder>,
    pub(crate) data: Folder,
    pub(crate) credentials: Vec<PathBuf>,
    pub(crate) home: Option<Folder>,
    pub(crate) kiro: Option<Folder>,
}

impl Layout {
    pub(crate) fn new(places: &Places) -> Self {
        Self {
            project: Folder::new(&places.project),
            origin: places.origin.as_deref().map(Folder::new),
            data: Folder::new(&places.data),
            credentials: places.credentials.clone(),
            home: places.home.as_deref().map(Folder::new),
            kiro: places.kiro_home.as_deref().map(Folder::new),
        }
    }

    /// Reads a path as people type it: absolute, from `~`, or from the project.
    pub(crate) fn absolute(&self, typed: &str) -> PathBuf {
        match (Path::new(typed).strip_prefix("~"), &self.home) {
            (Ok(rest), Some(home)) => home.resolved.join(rest),
            _ => self.project.resolved.join(typed),
        }
    }

    /// As [`resolve`], at the cost of one `stat` for what is missing from a known folder, as most protected paths are.
    pub(crate) fn resolve(&self, plain: &Path) -> io::Result<PathBuf> {
        let is_missing = |path: PathBuf| path.symlink_metadata().is_err_and(|error| error.kind() == NotFound);
        let unmade = [Some(&self.project), self.kiro.as_ref()].into_iter().flatten().find_map(|folder| {
            let rest = plain.strip_prefix(&folder.written).or_else(|_| plain.strip_prefix(&folder.resolved)).ok()?;
            is_missing(folder.resolved.join(rest.iter().next()?)).then(|| folder.resolved.join(rest))
        });
        unmade.map_or_else(|| resolve(plain), Ok)
    }

    pub(crate) fn holds(&self, resolved: &Path) -> bool {
        resolved.starts_with(&self.project.resolved)
    }

    /// Relative if in the project, and with `/`.
    pub(crate) fn shown(&self, path: &Path) -> String {
        match self.project.relative(path).map(slashed) {
            Some(relative) if relative.is_empty() => ".".into(),
            relative => relative.unwrap_or_else(|| slashed(path)),
        }
    }

    pub(crate) fn is_secret(&self, path: &Path) -> bool {
        let in_home = self.home.as_ref().and_then(|home| home.relative(path));
        secrets::is_secret(path)
            || in_home.is_some_and(secrets::is_secret_in_home)
            || crate::git_credentials::are_in(path)
    }

    pub(crate) fn workspace_folder(&self) -> Option<PathBuf> {
        let digest = Sha256::digest(slashed(&self.origin.as_ref().unwrap_or(&self.project).resolved));
        let hash: String = digest[..8].iter().map(|byte| format!("{byte:02x}")).collect();
        Some(self.kiro.as_ref()?.written.join("workspace-roots").join(hash))
    }
}

/// A folder under both of its names.
#[derive(Debug)]
pub(crate) struct Folder {
    pub(crate) written: PathBuf,
    pub(crate) resolved: PathBuf,
}

impl Folder {
    fn new(path: &Path) -> Self {
        let written = without_dots(path);
        Self { resolved: resolve(path).unwrap_or_else(|_| written.clone()), written }
    }

    pub(crate) fn relative<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        below(path, &self.resolved).or_else(|| below(path, &self.written))
    }
}

/// The part of `path` below `folder`, in any letter case: many file systems ignore it.
pub(crate) fn below<'p>(path: &'p Path, folder: &Path) -> Option<&'p Path> {
    // A search asks this several times for each file, and text is much quicker to compare than components.
    let as_text = path.to_str().zip(folder.to_str().filter(|folder| !folder.is_empty()));
    let rest = as_text.and_then(|(path, folder)| path.strip_prefix(folder)?.strip_prefix(MAIN_SEPARATOR));
    if let Some(rest) =
        rest.filter(|rest| rest.starts_with(char::is_alphanumeric) && rest.ends_with(char::is_alphanumeric))
    {
        return Some(Path::new(rest));
    }
    let mut rest = path.components();
    folder
        .components()
        .all(|wanted| rest.next().is_some_and(|part| part.as_os_str().eq_ignore_ascii_case(wanted)))
        .then_some(rest.as_path())
}
