//! One live session, from its opening to its closing. It belongs to the harness, not to a client.

mod abandoned;
mod asking;
mod audience;
mod choices;
mod driving;
pub mod editor;
mod history;
mod jobs;
mod queue;
mod recovery;
mod state;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use belay_checkpoints::Folder;
use belay_journal::SessionRecord;
use belay_permissions::{Places, Policy};
use belay_process::Jobs;
use belay_protocol::{Event, FailureCode, Status};
use belay_tools::Finder;
use parking_lot::{Mutex, MutexGuard};

use self::choices::Choices;
pub use self::choices::SessionOption;
pub(crate) use self::choices::spend_of;
pub(crate) use self::driving::{Driving, lock};
pub(crate) use self::state::State;
use crate::cloud::Cloud;
use crate::confinement::Confinement;
use crate::mcp::Mcp;
use crate::setup::Setup;
use crate::{Error, Result, Services, Update};

pub struct Session {
    pub(crate) id: String,
    root: PathBuf,
    pub(crate) tour: bool,
    pub(crate) cloud: Option<Cloud>,
    pub(crate) services: Arc<Services>,
    pub(crate) policy: Policy,
    pub(crate) kiro_home: Option<PathBuf>,
    pub(crate) confinement: Confinement,
    /// The listing for `@` mentions, and when it was last used.
    pub(crate) finder: Mutex<Option<(std::time::Instant, Finder)>>,
    pub(crate) setup: Arc<Setup>,
    pub(crate) jobs: Jobs,
    pub(crate) mcp: Mcp,
    folder: OnceLock<Folder>,
    /// Never held across an await.
    state: Mutex<State>,
    driver: Arc<tokio::sync::Mutex<()>>,
    /// Subagents work in parallel, but take turns to change files, so that each change has one author.
    pub(crate) acting: Arc<tokio::sync::Mutex<()>>,
    /// And to ask.
    asking: asking::Asking,
}

impl Session {
    pub(crate) fn open(services: Arc<Services>, record: SessionRecord) -> Result<Arc<Self>> {
        let (choices, spend): (Choices, _) = services.journal.choices_and_spend(&record.id)?;
        let root = PathBuf::from(record.folder);
        let origin = record.worktree.map(|_| record.project.into());
        let cloud = Cloud::at(&root, &services);
        let credentials = services.credentials(cloud.as_ref());
        let places = Places { origin, credentials, ..Places::new(&root, &services.data_folder) };
        let policy = Policy::open(places.clone());
        policy.set_session_restrictions(choices.restrictions.clone());
        let state = State { choices, spend, title: record.title, ..State::default() };
        let (environment, servers) = match &cloud {
            Some(cloud) => cloud.launchers(&services),
            None => (services.environment.clone(), services.mcp.clone()),
        };
        Ok(Arc::new(Self {
            cloud,
            id: record.id,
            tour: record.tour,
            kiro_home: places.kiro_home.clone(),
            setup: Arc::new(Setup::new(places)),
            policy,
            confinement: Confinement::new(&root, &services.data_folder),
            finder: Mutex::default(),
            jobs: Jobs::new(environment),
            mcp: Mcp::new(servers, &root),
            root,
            services,
            folder: OnceLock::new(),
            state: Mutex::new(state),
            driver: Arc::default(),
            acting: Arc::default(),
            asking: Default::default(),
        }))
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn is_tour(&self) -> bool {
        self.tour
    }

    pub fn status(&self) -> Status {
        self.state().status
    }

    pub fn cancel(&self) {
        if let Some(turn) = &self.state().turn {
            turn.cancel();
        }
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.state().turn.is_some()
    }

    pub(crate) async fn close(self: &Arc<Self>) {
        self.cancel();
        drop(self.driver.lock().await);
        self.say_farewell().await;
        let _idle = self.driver.lock().await;
        let stopped = futures::future::join_all(self.jobs.list().iter().map(|job| self.stop_job(job.id))).await;
        stopped.into_iter().filter_map(Result::err).for_each(|error| self.announce_problem(error.message));
        self.patrol().await;
        self.mcp.close();
        let mut state = self.state();
        state.send(&self.id, &Update::Event(Event::Closed));
        state.clients.clear();
    }

    /// Runs the `SessionEnd` hooks of a session that was used in this run.
    async fn say_farewell(self: &Arc<Self>) {
        let client = {
            let state = self.state();
            state.clients.first().cloned().filter(|_| state.prompted)
        };
        if let Some(turn) = client.and_then(|client| self.begin_turn(client).ok())
            && let Err(error) = turn.run_end_hooks().await
        {
            self.announce_problem(error.message);
        }
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    /// The working folder's checkpoints. The first call starts the first capture.
    pub(crate) fn folder(self: &Arc<Self>) -> Result<Folder> {
        if !self.root.is_dir() {
            let message = format!(
                "The folder {} is gone. If it was renamed or moved, open it at its new place.",
                self.root.display()
            );
            return Err(Error::new(FailureCode::Folder, message));
        }
        if let Some(folder) = self.folder.get() {
            return Ok(folder.clone());
        }
        let folder = self.services.store.folder(&self.root)?;
        if self.folder.set(folder.clone()).is_ok() {
            self.follow_coverage(&folder);
        }
        Ok(folder)
    }
}
