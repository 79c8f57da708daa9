//! The MCP client: keeps servers running in the background, and says what each offers.
//!
//! It decides nothing: whether a server may start and whether a call may run is the caller's to judge.

mod cache;
mod catalogue;
mod connection;
mod content;
mod crowding;
mod exchange;
mod form;
mod http;
mod launch;
mod oauth;
mod schema;
mod server;
mod supervisor;
mod variables;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use belay_config::kiro::McpServer;
use belay_process::Environment;
use parking_lot::Mutex;

pub use catalogue::{Catalogue, Prompt, PromptArgument, Tool};
pub use connection::Request;
pub use content::Output;
pub use exchange::{Exchange, Question, Step};
pub use server::{Server, State, Status};

/// All of one harness's servers. Sessions in one folder share those whose entries start the same thing.
pub struct Servers {
    folder: PathBuf,
    environment: Environment,
    running: Mutex<Vec<Weak<Server>>>,
}

impl Servers {
    /// Does no I/O.
    pub fn new(data_folder: &Path, environment: Environment) -> Self {
        Self { folder: data_folder.join("mcp"), environment, running: Mutex::default() }
    }

    /// Returns at once. The server runs until its last handle is dropped. One that has failed gets another try.
    pub fn get(&self, entry: &McpServer, root: &Path) -> Arc<Server> {
        let mut running = self.running.lock();
        running.retain(|server| server.strong_count() > 0);
        if let Some(server) = running.iter().filter_map(Weak::upgrade).find(|server| server.serves(entry, root)) {
            if matches!(server.status().state, State::Failed(_)) {
                server.restart();
            }
            return server;
        }
        let server = Arc::new(Server::start(entry.clone(), root, &self.folder, self.environment.clone()));
        running.push(Arc::downgrade(&server));
        server
    }
}

/// Why a connection or a request came to nothing.
#[derive(Debug)]
enum Failure {
    /// With the server's `WWW-Authenticate` header, if it sent one.
    Unauthorized(Option<String>),
    /// One line for the user.
    Other(String),
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::Other(message)
    }
}

/// An error with its innermost cause, which is often the only part that says what to fix.
fn explain(error: &(dyn Error + 'static)) -> String {
    let outer = error.to_string();
    let inner = std::iter::successors(error.source(), |&cause| cause.source()).last().map(ToString::to_string);
    match inner.filter(|inner| !outer.contains(inner)) {
        Some(inner) => format!("{outer}: {inner}"),
        None => outer,
    }
}

fn clipped(text: &str, most_bytes: usize) -> String {
    let start = &text[..text.floor_char_boundary(most_bytes)];
    if start.len() < text.len() { format!("{start}…") } else { text.to_owned() }
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await.map_err(tokio::task::JoinError::try_into_panic) {
        Ok(done) => done,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and is about to drop the caller.
        Err(Err(_)) => std::future::pending().await,
    }
}
