//! The default rules: the project may be read, secrets aside; Belay's data is closed; the rest asks.

use std::path::{Component, Path, PathBuf};

use crate::{Action, Decision, Verdict, resolve, secrets};

/// The rules for one project.
#[derive(Clone, Debug)]
pub struct Policy {
    project: Folder,
    data: Folder,
    home: Option<Folder>,
}

impl Policy {
    /// All three are absolute. `home` locates the credentials that programs keep there.
    pub fn new(project_root: &Path, data_folder: &Path, home: Option<&Path>) -> Self {
        Self { project: Folder::new(project_root), data: Folder::new(data_folder), home: home.map(Folder::new) }
    }

    /// Judges a path both as written and as resolved, which costs a few `stat` calls.
    pub fn judge(&self, action: &Action) -> Decision {
        let (verdict, reason) = match action {
            Action::Read(path) => self.judge_path(path, (Verdict::Allow, "Reading the project is allowed.")),
            Action::Write(path) => self.judge_path(path, (Verdict::Ask, "Changing a file needs your approval.")),
            Action::Shell(_) => (Verdict::Ask, "A command runs with your rights, so it needs your approval.".into()),
        };
        Decision { verdict, reason }
    }

    /// Whether a search may look at this resolved file or folder. Touches no disk.
    pub fn searchable(&self, path: &Path) -> bool {
        !self.is_closed(path) && !self.is_secret(path)
    }

    fn judge_path(&self, path: &Path, ordinary: (Verdict, &str)) -> (Verdict, String) {
        let written = without_dots(path);
        let resolved = match resolve(path) {
            Ok(resolved) => resolved,
            Err(error) => return (Verdict::Deny, format!("Where this path leads cannot be told: {error}.")),
        };
        if self.is_closed(&written) || self.is_closed(&resolved) {
            (Verdict::Deny, "Belay's own data folder is closed to tools.".into())
        } else if self.is_secret(&written) {
            (Verdict::Ask, "Files like this one often hold secrets.".into())
        } else if self.is_secret(&resolved) {
            (Verdict::Ask, format!("This path leads to {resolved:?}, which may hold secrets."))
        } else if resolved.starts_with(&self.project.resolved) {
            (ordinary.0, ordinary.1.into())
        } else if self.project.relative(&written).is_some() {
            (Verdict::Ask, format!("This path leads outside the project, to {resolved:?}."))
        } else {
            (Verdict::Ask, "This path is outside the project.".into())
        }
    }

    /// A project that Belay keeps below its data folder, such as a scratch one, stays open.
    fn is_closed(&self, path: &Path) -> bool {
        let holds_project = || self.data.relative(&self.project.resolved).is_some_and(|rest| rest != Path::new(""));
        self.data.relative(path).is_some() && !(holds_project() && self.project.relative(path).is_some())
    }

    fn is_secret(&self, path: &Path) -> bool {
        let in_home = self.home.as_ref().and_then(|home| home.relative(path));
        secrets::is_secret(path) || in_home.is_some_and(secrets::is_secret_in_home)
    }
}

/// A folder under both of its names.
#[derive(Clone, Debug)]
struct Folder {
    written: PathBuf,
    resolved: PathBuf,
}

impl Folder {
    fn new(path: &Path) -> Self {
        let written = without_dots(path);
        Self { resolved: resolve(path).unwrap_or_else(|_| written.clone()), written }
    }

    fn relative<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        below(path, &self.resolved).or_else(|| below(path, &self.written))
    }
}

/// The part of `path` below `folder`, in any letter case: many file systems ignore it.
pub(crate) fn below<'p>(path: &'p Path, folder: &Path) -> Option<&'p Path> {
    let mut rest = path.components();
    folder
        .components()
        .all(|wanted| rest.next().is_some_and(|part| part.as_os_str().eq_ignore_ascii_case(wanted)))
        .then_some(rest.as_path())
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}
