//! A project's specs on disk. Reads only what the agent could read unasked. All of it blocks.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_permissions::Policy;
use belay_specs::{CONFIG, Document, Tasks, Workflow};

use crate::{Error, Result, Session, blocking};

const MOST_BYTES: u64 = 4_000_000;

#[derive(Clone, Copy)]
pub struct Project<'a> {
    pub root: &'a Path,
    pub policy: &'a Policy,
}

/// One spec's folder, as it was when it was opened.
pub struct Files<'a> {
    project: Project<'a>,
    pub name: String,
    pub folder: PathBuf,
    entries: Vec<PathBuf>,
}

impl Session {
    pub(super) fn project(&self) -> Project<'_> {
        Project { root: self.root(), policy: &self.policy }
    }

    /// Reads a spec away from the sessions' thread.
    pub(super) async fn with_spec<T: Send + 'static>(
        self: &Arc<Self>,
        name: &str,
        read: impl FnOnce(&Files<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (session, name) = (self.clone(), name.to_owned());
        blocking(move || read(&session.project().spec(&name)?)).await
    }
}

impl<'a> Project<'a> {
    pub(super) fn home(self) -> PathBuf {
        self.root.join(".kiro").join("specs")
    }

    /// Sorted.
    pub(super) fn names(self) -> Vec<String> {
        let folders = entries(&self.home()).into_iter().filter(|path| path.is_dir() && self.policy.reads_unasked(path));
        let names = folders.filter_map(|path| path.file_name()?.to_str().map(str::to_owned));
        names.filter(|name| belay_specs::is_name(name)).collect()
    }

    /// Where a spec is, or would be.
    pub(super) fn folder(self, name: &str) -> Result<PathBuf> {
        if belay_specs::is_name(name) {
            return Ok(self.home().join(name));
        }
        Err(Error::invalid(format!("{name:?} cannot be a spec's name, which is that of one folder in .kiro/specs.")))
    }

    pub(super) fn spec(self, name: &str) -> Result<Files<'a>> {
        let folder = self.folder(name)?;
        if !folder.is_dir() {
            return Err(Error::invalid(format!("There is no spec {name:?} in .kiro/specs.")));
        }
        Ok(Files { project: self, name: name.to_owned(), entries: entries(&folder), folder })
    }
}

impl Files<'_> {
    /// In any letter case, though the usual one wins.
    pub fn path(&self, document: Document) -> Option<&Path> {
        self.find(document.file())
    }

    pub fn workflow(&self) -> Workflow {
        let config = self.find(CONFIG).and_then(|path| self.read(path).ok()).unwrap_or_default();
        Workflow::read(&belay_tools::display_text(&config), self.path(Document::Bugfix).is_some())
    }

    pub fn has_config(&self) -> bool {
        self.find(CONFIG).is_some()
    }

    /// `requirements.md`, or `bugfix.md` in its place.
    pub fn criteria(&self) -> Document {
        if self.path(Document::Bugfix).is_some() { Document::Bugfix } else { Document::Requirements }
    }

    /// `None` if it is not written yet.
    pub fn bytes(&self, document: Document) -> Result<Option<Vec<u8>>> {
        self.path(document).map(|path| self.read(path)).transpose()
    }

    pub fn text(&self, document: Document) -> Result<Option<String>> {
        Ok(self.bytes(document)?.as_deref().map(belay_tools::display_text))
    }

    /// None, if there is no `tasks.md`.
    pub fn tasks(&self) -> Result<Tasks> {
        let bytes = self.bytes(Document::Tasks)?.unwrap_or_default();
        Ok(Tasks::parse(&self.decoded(&bytes)?.body))
    }

    pub fn decoded<'b>(&self, tasks: &'b [u8]) -> Result<belay_tools::Document<'b>> {
        belay_tools::Document::new(tasks).ok_or_else(|| self.refuse(&self.folder.join("tasks.md"), "is not text"))
    }

    fn find(&self, file: &str) -> Option<&Path> {
        let named = |path: &&PathBuf| path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(file));
        self.entries.iter().rfind(named).map(PathBuf::as_path)
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>> {
        if !self.project.policy.reads_unasked(path) {
            return Err(self.refuse(path, "is ignored, or a rule or a link puts it out of reach"));
        }
        let unreadable = |cause| self.refuse(path, &format!("cannot be read: {cause}"));
        match fs::metadata(path).map_err(unreadable)? {
            found if !found.is_file() => Err(self.refuse(path, "is not a file")),
            found if found.len() > MOST_BYTES => Err(self.refuse(path, "is over 4 MB. Split the spec")),
            _ => fs::read(path).map_err(unreadable),
        }
    }

    fn refuse(&self, path: &Path, problem: &str) -> Error {
        Error::invalid(format!("{} {problem}.", path.strip_prefix(self.project.root).unwrap_or(path).display()))
    }
}

/// Sorted. A folder that cannot be listed is empty.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
