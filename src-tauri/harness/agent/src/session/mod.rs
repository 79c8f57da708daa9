//! One live session: its state, and the right to drive it. It belongs to the harness, not to a client.

mod abandoned;
mod asking;
mod audience;
mod choices;
pub mod editor;
mod history;
mod jobs;
mod queue;
mod recovery;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use belay_checkpoints::Folder;
use belay_config::{CompactionSettings, Problem};
use belay_journal::{EntryId, Journal, SessionLock, SessionRecord};
use belay_permissions::{Places, Policy};
use belay_process::Jobs;
use belay_protocol::{Event, FailureCode, Spend, Status};
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::OwnedMutexGuard;
use tokio_util::sync::CancellationToken;

use self::choices::Choices;
pub use self::choices::SessionOption;
pub(crate) use self::choices::spend_of;
use self::queue::Queued;
use crate::cloud::Cloud;
use crate::confinement::Confinement;
use crate::connection::Window;
use crate::conversation::Conversation;
use crate::entry::Entry;
use crate::equipment::Equipment;
use crate::mcp::Mcp;
use crate::restore::Preview;
use crate::setup::Setup;
use crate::{Client, Error, Result, Services, Update, timeline};
use belay_tools::Finder;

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

pub(crate) struct State {
    pub conversation: Conversation,
    pub title: Option<String>,
    pub choices: Choices,
    pub equipment: Arc<Equipment>,
    /// The servers of the Powers and subagents in use.
    pub activated: Vec<belay_config::kiro::McpServer>,
    pub window: Window,
    /// As last read, with what was wrong in them.
    pub compaction: (CompactionSettings, Vec<Problem>),
    /// The user has asked for a compaction before the running turn's next request.
    pub compaction_wanted: bool,
    /// As clients last heard of them.
    pub rule_problems: Vec<String>,
    /// A prompt has been answered since the session was opened.
    pub prompted: bool,
    /// The setup has changed since its problems were last looked at.
    pub setup_unchecked: bool,
    /// And since it was last taken up.
    pub setup_changed: bool,
    spend: Spend,
    queue: Vec<Queued>,
    watching_jobs: bool,
    /// Set from the arrival of a prompt until its answer.
    pub turn: Option<CancellationToken>,
    /// The latest preview, from which its diffs are drawn.
    pub preview: Option<Arc<Preview>>,
    /// The same for bringing back its worktree's work.
    pub merge: Option<Arc<belay_checkpoints::Merge>>,
    status: Status,
    /// Nothing has been read from the journal since it was last checked for the marks of a crash.
    mended: bool,
    clients: Vec<Arc<dyn Client>>,
    /// What clients have been shown that is not in the journal yet.
    unsaved: Vec<Update>,
}

/// Proves that nothing else, in any process, is adding to this session.
pub(crate) struct Driving {
    _everywhere: SessionLock,
    _here: OwnedMutexGuard<()>,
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
        let state = State {
            prompted: false,
            setup_unchecked: false,
            setup_changed: false,
            equipment: Arc::default(),
            activated: Vec::new(),
            choices,
            spend,
            compaction: Default::default(),
            compaction_wanted: false,
            rule_problems: Vec::new(),
            queue: Vec::new(),
            watching_jobs: false,
            conversation: Conversation::default(),
            title: record.title,
            window: Window::of(None),
            turn: None,
            preview: None,
            merge: None,
            status: Status::Idle,
            mended: true,
            clients: Vec::new(),
            unsaved: Vec::new(),
        };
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
            && let Err(error) = turn.end_session().await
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

    /// Waits for the right to add entries, then catches up with other processes and mends what a crash left.
    pub(crate) async fn drive(self: &Arc<Self>) -> Result<Driving> {
        let here = self.driver.clone().lock_owned().await;
        let driving = Driving { _everywhere: lock(&self.services.journal, &self.id)?, _here: here };
        self.catch_up()?;
        self.follow_choices()?;
        let sound = {
            let state = self.state();
            state.mended && !state.conversation.turn_open
        };
        if !sound {
            self.recover(&driving).await?;
            self.state().mended = true;
        }
        Ok(driving)
    }

    /// Saves an entry after the head, then shows it.
    pub(crate) fn record(&self, _: &Driving, mut entry: Entry) -> Result<EntryId> {
        let mut state = self.state();
        if let Entry::Prompt(prompt) = &mut entry {
            prompt.number = state.conversation.turns.len() + 1;
        }
        let head = state.conversation.head;
        let saved = self.services.journal.append(&self.id, head + 1, head, entry)?;
        match &saved.body {
            Entry::Result(result) | Entry::Aside(result) => state.forget_unsaved_call(&result.view.id),
            Entry::Started | Entry::Plan(_) => {}
            _ => state.unsaved.clear(),
        }
        timeline::updates(&saved, false).iter().for_each(|update| state.send(&self.id, update));
        state.conversation.push(saved);
        Ok(head + 1)
    }

    /// Saves an entry after `parent`, which moves the conversation there unless it is the head.
    pub(crate) fn record_after(&self, driving: &Driving, parent: EntryId, entry: Entry) -> Result<()> {
        let head = self.state().conversation.head;
        if parent == head {
            return self.record(driving, entry).map(drop);
        }
        self.services.journal.append(&self.id, head + 1, parent, entry)?;
        self.catch_up()
    }

    /// Follows the journal's head, if it has moved other than by [`Self::record`].
    pub(crate) fn catch_up(&self) -> Result<()> {
        let mut state = self.state();
        let head = self.services.journal.head(&self.id)?;
        if head == state.conversation.head {
            return Ok(());
        }
        // The first reading moves nothing: there is no history yet that a client could have been shown.
        let watching = if state.conversation.head == 0 { Vec::new() } else { state.clients.clone() };
        state.conversation = self.services.journal.path(&self.id, head)?.into_iter().collect();

        state.unsaved.clear();
        state.mended = false;
        watching.iter().try_for_each(|client| self.replay(&state, client.as_ref(), client.can_reset()))
    }
}

pub(crate) fn lock(journal: &Journal, session: &str) -> Result<SessionLock> {
    let busy = || {
        Error::new(FailureCode::Busy, "This session is working in another Belay process. Try again when it is idle.")
    };
    journal.lock(session)?.ok_or_else(busy)
}
