//! A project that was renamed or moved takes its sessions, its rules and the user's trust along.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use belay_permissions::Places;
use belay_protocol::FailureCode;

use super::worktree;
use crate::{Agent, Error, Result, blocking, setup};

const MOST_NEIGHBOURS: usize = 5000;

impl Agent {
    /// Where a missing project is now, if it was renamed where it stood.
    pub async fn find_project(self: &Arc<Self>, folder: String) -> Result<Option<String>> {
        let agent = self.clone();
        blocking(move || {
            let neighbours = Path::new(&folder).parent().and_then(|parent| fs::read_dir(parent).ok());
            let neighbours = neighbours.into_iter().flatten().flatten().take(MOST_NEIGHBOURS);
            let folders = neighbours.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
            let found = agent.services.journal.new_place(&folder, folders.map(|entry| entry.path()))?;
            Ok(found.and_then(|found| found.into_os_string().into_string().ok()).filter(|found| *found != folder))
        })
        .await
    }

    /// That of the folder in which the session works. Runs nothing.
    pub fn git_branch(&self, id: &str) -> Result<Option<String>> {
        let name = belay_checkpoints::git_head(Path::new(&self.saved(id)?.folder)).branch;
        Ok((!name.is_empty()).then_some(name))
    }

    /// Returns the real path of `to`.
    pub async fn move_project(&self, from: &str, to: &Path) -> Result<String> {
        let to = self.relocate(from, to)?;
        worktree::reconnect(self.services.clone(), to.clone()).await;
        Ok(to)
    }

    fn relocate(&self, from: &str, to: &Path) -> Result<String> {
        let to = self.project_folder(to)?;
        if from != to && Path::new(from).is_dir() {
            return Err(Error::new(
                FailureCode::Folder,
                format!("{from} is still there, so its sessions stay with it."),
            ));
        }
        if self.services.journal.sessions(Some(from), None)?.sessions.is_empty() {
            return Err(Error::invalid(format!("No session belongs to {from}.")));
        }
        // First, or the sessions could go on for a moment without the rules that restrict them.
        let [old, new] = [from, &to].map(|folder| Places::new(Path::new(folder), &self.services.data_folder));
        let rules = old.workspace_folder().zip(new.workspace_folder());
        let saved = rules.iter().flat_map(|(old, new)| {
            fs::read_dir(old).into_iter().flatten().flatten().map(|file| (file.path(), new.join(file.file_name())))
        });
        for (old, new) in saved.chain([(setup::answers_file(&old), setup::answers_file(&new))]) {
            if old.is_file() && !new.exists() {
                let copied = fs::create_dir_all(new.with_file_name("")).and_then(|()| fs::copy(&old, &new));
                copied.map_err(|cause| Error::new(FailureCode::Storage, format!("{}: {cause}.", new.display())))?;
            }
        }
        self.services.journal.move_project(from, &to)?;
        // Their folders are still there, but they follow the rules of the old place until they are opened anew.
        for record in self.services.journal.in_worktrees(&to)? {
            if self.live(&record.id).is_some_and(|session| !session.is_busy() && !session.jobs.any_alive()) {
                self.open.lock().remove(&record.id);
            }
        }
        Ok(to)
    }

    /// The real path of a folder that is being opened. If it is a known project under a new name, that one follows.
    pub(crate) fn recognise(&self, folder: &Path) -> Result<String> {
        let folder = self.project_folder(folder)?;
        if let Some(former) = self.services.journal.former_place(&folder)? {
            tokio::spawn(worktree::reconnect(self.services.clone(), self.relocate(&former, Path::new(&folder))?));
        }
        Ok(folder)
    }

    /// The real path of a folder that can be a project.
    pub(crate) fn project_folder(&self, path: &Path) -> Result<String> {
        let refuse = |problem: &str| Error::new(FailureCode::Folder, format!("{} {problem}.", path.display()));
        if !path.is_absolute() {
            return Err(refuse("is not an absolute path"));
        }
        let real = dunce::canonicalize(path).map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => refuse("does not exist"),
            _ => refuse(&format!("cannot be opened: {error}")),
        })?;
        if !real.is_dir() {
            return Err(refuse("is a file. Open the folder that holds the project"));
        }
        if dunce::canonicalize(&self.services.data_folder).is_ok_and(|data| real.starts_with(data)) {
            return Err(refuse("is Belay's own data, not a project"));
        }
        real.into_os_string().into_string().map_err(|_| refuse("has a name that is not valid Unicode"))
    }
}
