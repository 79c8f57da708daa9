//! Makes clones, takes up their work after a restart, and removes them with their last session.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use belay_cloud::Repository;
use belay_process::Sandbox;
use belay_protocol::{CloudStage, CloudStart, CloudState, FailureCode, NewSession};
use parking_lot::Mutex;

use super::record::Record;
use super::{Cloud, FOLDER, HOME, RECORD, folder_around};
use crate::{Agent, Client, Error, Result, Services, blocking, new_id, wording};

/// Past this, the work itself may be what ends the host.
const MOST_RESTARTS: u32 = 3;
const MOST_SETUP_BYTES: usize = 64 << 10;
const MOST_PROMPT_BYTES: usize = 1 << 20;
/// No process is still cloning into a folder that has had no record for this long.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Default)]
pub(crate) struct Hosting {
    /// Set once this harness serves: the files with its own secrets.
    secrets: Mutex<Option<Vec<PathBuf>>>,
    stopping: AtomicBool,
}

impl Hosting {
    pub(super) fn secrets(&self) -> Vec<PathBuf> {
        self.secrets.lock().iter().flatten().cloned().chain(belay_cloud::token_file()).collect()
    }

    /// Work that is cancelled from now on counts as unfinished.
    pub fn stop(&self) {
        self.stopping.store(true, Ordering::Relaxed);
    }

    pub fn is_stopping(&self) -> bool {
        self.stopping.load(Ordering::Relaxed)
    }
}

impl Agent {
    /// Goes on with what the last run left unfinished. Call it before any client can connect.
    ///
    /// No command will see `secrets`. `keys` is asked for the model's key.
    pub fn become_host(&self, secrets: Vec<PathBuf>, keys: Arc<dyn Client>) {
        *self.services.hosting.secrets.lock() = Some(secrets);
        for folder in std::fs::read_dir(self.services.data_folder.join(FOLDER)).into_iter().flatten().flatten() {
            if let Err(error) = self.take_up(&folder.path(), keys.clone()) {
                tracing::warn!("a cloud session cannot go on: {error}");
            }
        }
    }

    pub fn is_host(&self) -> bool {
        self.services.hosting.secrets.lock().is_some()
    }

    pub(crate) fn is_clone(&self, folder: &Path) -> bool {
        folder_around(folder, &self.services.data_folder).is_some()
    }

    /// Returns once the clone is there. If that fails, nothing is left of it.
    pub async fn start_cloud(&self, start: CloudStart, keys: Arc<dyn Client>) -> Result<NewSession> {
        let repository = Repository::parse(&start.url).map_err(Error::invalid)?;
        check_setup(&start.setup)?;
        if start.prompt.len() > MOST_PROMPT_BYTES {
            return Err(Error::invalid("A cloud session's first prompt can be 1 MB at most."));
        }
        let (id, all) = (new_id(), self.services.data_folder.join(FOLDER));
        let unusable = |cause| Error::new(FailureCode::Storage, format!("Cannot write in {}: {cause}", all.display()));
        std::fs::create_dir_all(all.join(&id).join(repository.name())).map_err(unusable)?;
        let folder = dunce::canonicalize(all.join(&id)).map_err(unusable)?;
        let root = folder.join(repository.name());
        let cwd = root.to_string_lossy().into_owned();
        let made = async {
            self.services.make_clone(&root, &repository, &start, &id).await?;
            Ok(self.services.journal.create(&id, &cwd, false)?)
        };
        if let Err(error) = made.await {
            blocking(move || remove(&folder)).await?;
            return Err(error);
        }
        let session = self.session(&id)?;
        self.keep(&id)?;
        session.choose("mode", "autopilot")?;
        session.carry_on(CloudStage::Setup, keys)?;
        Ok(NewSession { session_id: id, cwd, prompt: String::new() })
    }

    fn take_up(&self, folder: &Path, keys: Arc<dyn Client>) -> Result<()> {
        if !folder.join(RECORD).exists() {
            let age = folder.metadata().and_then(|found| found.modified()).ok().and_then(|time| time.elapsed().ok());
            return if age > Some(ABANDONED_AFTER) { remove(folder) } else { Ok(()) };
        }
        let Some((id, stage)) = Record::read(&folder.join(RECORD))?.unfinished else { return Ok(()) };
        let session = self.session(&id)?;
        // Another process may be at it.
        drop(crate::session::lock(&self.services.journal, &id)?);
        if session.cloud()?.change(|record| record.restarts += 1)?.restarts <= MOST_RESTARTS {
            return session.carry_on(stage, keys);
        }
        session.cloud()?.end(Some(format!("The host went down {} times during this work.", MOST_RESTARTS + 1)))
    }
}

impl Services {
    async fn make_clone(&self, root: &Path, repository: &Repository, start: &CloudStart, id: &str) -> Result<()> {
        if !cfg!(target_os = "linux") {
            return Err(Error::invalid("Only a Linux computer can host cloud sessions."));
        }
        let project = root.to_owned();
        let refuse = |why| Error::invalid(format!("This host cannot keep commands from its credentials. {why}"));
        blocking(move || Sandbox::availability(&project)).await.map_err(refuse)?;
        let cloud = Cloud::at(root, self).ok_or_else(|| Error::invalid("The folder for clones has moved."))?;
        let unusable = |cause| Error::new(FailureCode::Storage, format!("Cannot write in {}: {cause}", root.display()));
        std::fs::create_dir(&cloud.workspace.own).map_err(unusable)?;
        let (base, branch) = (Some(start.base.trim()).filter(|base| !base.is_empty()), branch_name(&start.prompt, id));
        let base = cloud.workspace.fill(repository, base, &branch).await.map_err(Error::invalid)?;
        std::fs::create_dir(root.join(HOME)).map_err(unusable)?;
        let state = CloudState {
            url: repository.as_str().to_owned(),
            base: base.branch,
            branch,
            setup: start.setup.clone(),
            hold: start.hold,
            waiting: Some(start.prompt.clone()).filter(|prompt| !prompt.trim().is_empty()),
            pushed: None,
            problem: None,
        };
        Record { state, base_commit: base.commit, prepared: 0, left_out: None, unfinished: None, restarts: 0 }
            .write(&cloud.record)
    }

    /// Removes the clone at `root`, if that is one and no session is left in it. Blocks.
    pub(crate) fn release_clone(&self, root: &str) -> Result<()> {
        match folder_around(Path::new(root), &self.data_folder) {
            Some(folder) if self.journal.sessions(Some(root), None)?.sessions.is_empty() => remove(folder),
            _ => Ok(()),
        }
    }
}

pub(super) fn check_setup(command: &str) -> Result<()> {
    if command.len() > MOST_SETUP_BYTES || command.contains('\0') {
        return Err(Error::invalid("A set-up command must be text of 64 kB at most."));
    }
    Ok(())
}

fn branch_name(prompt: &str, id: &str) -> String {
    const MOST_WORDS: usize = 5;
    let headline = wording::headline(prompt).to_ascii_lowercase();
    let words = headline.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    format!("belay/{}", words.take(MOST_WORDS).chain([&id[..6]]).collect::<Vec<_>>().join("-"))
}

fn remove(folder: &Path) -> Result<()> {
    open_up(folder);
    std::fs::remove_dir_all(folder)
        .map_err(|cause| Error::new(FailureCode::Storage, format!("Cannot remove {}: {cause}", folder.display())))
}

/// Go, for one, leaves its cache read-only.
fn open_up(folder: &Path) {
    let mut folders = vec![folder.to_owned()];
    while let Some(folder) = folders.pop() {
        #[cfg(unix)]
        drop(std::fs::set_permissions(&folder, std::os::unix::fs::PermissionsExt::from_mode(0o700)));
        let inside = std::fs::read_dir(folder).into_iter().flatten().flatten();
        folders
            .extend(inside.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path()));
    }
}
