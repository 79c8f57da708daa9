//! Live sessions, the turn loop and the gate. Knows no transport, file format or wire format.

mod client;
mod cloud;
mod commands;
mod commit;
mod compaction;
mod confinement;
mod connection;
mod conversation;
mod diff;
mod draft;
mod entry;
mod equipment;
mod error;
mod gate;
mod library;
mod mcp;
mod memory;
mod meter;
mod outbox;
mod permissions;
mod restore;
mod session;
mod setup;
mod spec;
mod timeline;
mod tour;
mod turn;
mod wording;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_checkpoints::Store;
use belay_journal::Journal;
use belay_process::Environment;
use belay_protocol::{NewSession, Settings};
use parking_lot::Mutex;

pub use client::*;
pub use connection::{Choices, Connections, ModelOption};
pub use diff::unified;
pub use draft::{Attached, Draft};
pub use entry::{Step, StepStatus};
pub use error::{Error, Result};
pub use gate::selects_tool;
pub use library::{LibraryWatch, SessionPage, fenced};
pub use session::{Session, SessionOption};
pub use setup::{SlashCommand, check_setup, trust_in_words};
pub use turn::{Ending, Turn};

/// All of one harness's sessions.
pub struct Agent {
    services: Arc<Services>,
    open: Mutex<HashMap<String, Arc<Session>>>,
}

/// What sessions share.
struct Services {
    data_folder: PathBuf,
    journal: Journal,
    store: Store,
    connections: Connections,
    environment: Environment,
    hosting: cloud::Hosting,
    mcp: Arc<belay_mcp::Servers>,
}

impl Agent {
    /// `data_folder` must exist.
    pub fn open(data_folder: PathBuf) -> Result<Self> {
        memory::limit_heaps();
        let environment = Environment::new(belay_models::KEY_VARIABLES.iter().copied());
        let services = Services {
            journal: Journal::open(&data_folder)?,
            store: Store::open(&data_folder.join("checkpoints"), &data_folder),
            connections: Connections::new(data_folder.clone()),
            mcp: Arc::new(belay_mcp::Servers::new(&data_folder, environment.clone())),
            environment,
            hosting: cloud::Hosting::default(),
            data_folder,
        };
        Ok(Self { services: Arc::new(services), open: Mutex::default() })
    }

    pub fn new_session(&self, folder: &Path) -> Result<Arc<Session>> {
        self.session(&self.services.journal.create(&new_id(), &self.recognise(folder)?, false)?.id)
    }

    pub fn start_tour(&self) -> Result<NewSession> {
        let folder = self.project_folder(&tour::make_project()?)?;
        let record = self.services.journal.create(&new_id(), &folder, true)?;
        Ok(NewSession { session_id: record.id, cwd: folder, prompt: tour::PROMPT.to_owned() })
    }

    /// The session as it is live in this process, opening it if need be.
    pub fn session(&self, id: &str) -> Result<Arc<Session>> {
        let mut open = self.open.lock();
        if let Some(session) = open.get(id).filter(|session| session.is_busy() || session.root().is_dir()) {
            return Ok(session.clone());
        }
        // One whose folder is gone is read again, in case the project has been found under a new name.
        let record = self.saved(id)?;
        if open.get(id).is_none_or(|session| session.root() != Path::new(&record.folder)) {
            open.insert(id.to_owned(), Session::open(self.services.clone(), record)?.with_saved_queue());
        }
        Ok(open[id].clone())
    }

    /// Ends its turn and its background commands, and frees what it holds. It stays saved.
    pub async fn close(&self, id: &str) {
        let session = self.open.lock().remove(id);
        if let Some(session) = session {
            session.close().await;
        }
    }

    pub async fn close_all(&self) {
        self.services.hosting.stop();
        let ids: Vec<String> = self.open.lock().keys().cloned().collect();
        futures::future::join_all(ids.iter().map(|id| self.close(id))).await;
    }

    /// Deleting a session that does not exist succeeds.
    pub async fn delete(&self, id: &str) -> Result<()> {
        self.close(id).await;
        let (services, id) = (self.services.clone(), id.to_owned());
        blocking(move || {
            if let Some(record) = services.journal.session(&id)? {
                let lock = session::lock(&services.journal, &id)?;
                services.store.forget(&id)?;
                services.forget_queue(&id)?;
                services.journal.delete(&id)?;
                lock.remove();
                services.release_clone(&record.project)?;
            }
            Ok(())
        })
        .await
    }

    pub fn connections(&self) -> &Connections {
        &self.services.connections
    }

    /// Changes the saved connections, and tells the open sessions.
    pub fn change_connections(&self, change: impl FnOnce(&Connections) -> Result<()>) -> Result<Settings> {
        change(self.connections())?;
        self.open.lock().values().for_each(|session| session.announce_options());
        Ok(self.connections().settings())
    }
}

fn new_id() -> String {
    uuid::Uuid::new_v4().to_string()
}

/// Runs disk work away from the thread that serves every session.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}
