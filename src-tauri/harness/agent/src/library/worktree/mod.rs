//! A session in a git worktree of its own: making it, and removing it once no session uses it.
//!
//! Worktrees are kept beside the data folder, which stays closed to tools. Nothing of the repository's is run.

mod copy;
mod git;
mod merge;
mod strays;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_journal::{SessionRecord, Worktree};
use belay_protocol::{FailureCode, NewSession, NewWorktree, WorktreeOffer};

use self::git::Repository;
pub(crate) use self::strays::{changed_since, lies_in};
use crate::{Agent, Error, Result, Services, blocking, new_id};

impl Agent {
    pub async fn worktree_offer(&self, folder: &Path) -> Result<WorktreeOffer> {
        let project = self.project_folder(folder)?;
        let problem = Repository::around(&self.services.environment, Path::new(&project)).await.err();
        let set_up = self.services.journal.set_up_command(&project)?;
        Ok(WorktreeOffer { problem: problem.map(|error| error.message), set_up })
    }

    pub async fn new_worktree_session(&self, wanted: NewWorktree) -> Result<NewSession> {
        let (project, id) = (self.recognise(Path::new(&wanted.folder))?, new_id());
        let repository = Repository::around(&self.services.environment, Path::new(&project)).await?;
        let top = self.place_for_worktree(&id[..8])?.join(repository.top.file_name().unwrap_or("project".as_ref()));
        let folder: PathBuf = top.join(&repository.inside).components().collect();
        let [top, folder] = [top, folder].map(|path| path.to_string_lossy().into_owned());
        let mut worktree = Worktree { top, folder, branch: format!("belay/{}", &id[..8]), made: 0 };
        let made = async {
            repository.add(&worktree).await?;
            worktree.made = belay_journal::now() + 1;
            let (store, base) = (self.services.store.clone(), worktree.clone());
            let _captured = blocking(move || {
                let folder = store.folder(Path::new(&base.folder))?;
                folder.begin_fork(&base.branch).map(|()| folder)
            })
            .await?;
            self.services.journal.create(&id, &project, false)?;
            self.services.journal.set_worktree(&id, &worktree)?;
            self.session(&id)?.folder().map(drop)
        };
        if let Err(error) = made.await {
            _ = remove(&self.services, &project, &worktree).await;
            return Err(error);
        }
        if let Some(command) = &wanted.set_up {
            self.services.journal.save_set_up_command(&project, command.trim())?;
        }
        let command = self.services.journal.set_up_command(&project)?;
        let prompt = if command.is_empty() { command } else { format!("!{command}") };
        Ok(NewSession { session_id: id, cwd: worktree.folder, prompt })
    }

    /// The worktree goes with its last session. Unless told to discard it, this refuses to lose work there.
    pub async fn delete_with_worktree(self: &Arc<Self>, id: &str, discard_work: bool) -> Result<()> {
        let record = self.services.journal.session(id)?;
        let Some((record, worktree)) = record.as_ref().and_then(|record| Some((record, record.worktree.as_ref()?)))
        else {
            return self.delete(id).await;
        };
        if self.shares_worktree(record)? {
            return self.delete(id).await;
        }
        if !discard_work && Path::new(&worktree.top).exists() {
            self.check_merged(record).await?;
        }
        self.delete(id).await?;
        remove(&self.services, &record.project, worktree).await
    }

    fn shares_worktree(&self, record: &SessionRecord) -> Result<bool> {
        Ok(self.sessions_in_worktree(record)?.iter().any(|other| other.id != record.id))
    }

    fn sessions_in_worktree(&self, record: &SessionRecord) -> Result<Vec<SessionRecord>> {
        let mut sessions = self.services.journal.in_worktrees(&record.project)?;
        sessions.retain(|other| other.worktree == record.worktree);
        Ok(sessions)
    }

    /// A new, private folder, by its real path.
    fn place_for_worktree(&self, name: &str) -> Result<PathBuf> {
        let mut all = self.services.data_folder.components().as_path().as_os_str().to_owned();
        all.push("-worktrees");
        // Many build tools fail below a name with a space, such as macOS's "Application Support".
        let home = std::env::home_dir().filter(|_| all.to_string_lossy().contains(' '));
        let place = home.map_or(PathBuf::from(all), |home| home.join(".belay-worktrees")).join(name);
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&place).and_then(|()| dunce::canonicalize(&place)).map_err(failure_at(&place))
    }
}

/// Lets the worktrees of a project that has moved find their repository again.
pub(crate) async fn reconnect(services: Arc<Services>, project: String) {
    for worktree in services.journal.in_worktrees(&project).into_iter().flatten().filter_map(|record| record.worktree) {
        let repaired =
            async { Repository::around(&services.environment, Path::new(&project)).await?.repair(&worktree).await };
        if let Err(error) = repaired.await {
            tracing::warn!(worktree = worktree.top, "not reconnected: {error}");
        }
    }
}

async fn remove(services: &Arc<Services>, project: &str, worktree: &Worktree) -> Result<()> {
    if let Ok(repository) = Repository::around(&services.environment, Path::new(project)).await {
        repository.remove(worktree).await;
    }
    let (store, top, name) = (services.store.clone(), PathBuf::from(&worktree.top), worktree.branch.clone());
    blocking(move || {
        store.forget(&name)?;
        // Git leaves it if the repository is gone.
        if top.exists() {
            fs::remove_dir_all(&top).map_err(failure_at(&top))?;
        }
        _ = fs::remove_dir(top.with_file_name(""));
        Ok(())
    })
    .await
}

fn failure_at(path: &Path) -> impl Fn(std::io::Error) -> Error {
    move |cause| Error::new(FailureCode::Folder, format!("{}: {cause}.", path.display()))
}
