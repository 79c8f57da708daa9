//! One session's MCP servers. Nothing here waits for a server, unless a call needs that very server.

mod call;
mod dispatcher;
mod offer;
mod panel;
mod prompts;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, Weak};

use belay_config::kiro::{McpServer, Origin, Scope, Transport};
use belay_mcp::{Server, Servers, State};
use belay_permissions::Policy;
use belay_protocol::{Event, McpTarget};
use parking_lot::Mutex;
use tokio::task::JoinHandle;

pub use self::call::{McpCall, Use};
pub use self::dispatcher::DISPATCHER;
pub use self::offer::tags;
use crate::{Session, Update};

const UNSANDBOXED: &str = "sandbox.json asks for mcpSandboxing, and Belay cannot run a server in its sandbox.";

pub struct Mcp {
    servers: Arc<Servers>,
    root: PathBuf,
    /// Hears of every change.
    session: OnceLock<Weak<Session>>,
    inner: Mutex<Inner>,
}

#[derive(Default)]
struct Inner {
    configured: Vec<McpServer>,
    /// By the client. They take the place of configured ones of the same name.
    passed: Vec<McpServer>,
    slots: Vec<Arc<Slot>>,
    /// The ids of the tools that the model's provider has refused, with its words.
    refused: HashMap<String, String>,
}

/// An entry in force.
struct Slot {
    entry: McpServer,
    /// None if it is switched off, or may not start.
    server: Option<Arc<Server>>,
    reporter: Option<JoinHandle<()>>,
}

impl Session {
    /// Makes `entries` the servers in force, and restarts only those that changed. Returns at once.
    pub(crate) fn configure_mcp(self: &Arc<Self>, entries: Vec<McpServer>) {
        self.mcp.session.get_or_init(|| Arc::downgrade(self));
        self.mcp.configure(entries, &self.policy);
    }

    /// The servers that the client brings, in place of those that it brought before.
    pub fn pass_mcp_servers(self: &Arc<Self>, servers: Vec<(String, McpTarget)>) {
        let entry = |(name, target)| {
            let transport = match target {
                McpTarget::Command { command, args, env } => Transport::Stdio { command, args, env, cwd: None },
                McpTarget::Url { url, headers } => {
                    Transport::Http { url, headers, oauth: Default::default(), sse: false }
                }
            };
            McpServer::new(name, Origin { path: PathBuf::new(), line: None, scope: Scope::Global }, transport)
        };
        let configured = {
            let mut inner = self.mcp.inner.lock();
            inner.passed = servers.into_iter().map(entry).collect();
            inner.configured.clone()
        };
        self.configure_mcp(configured);
    }
}

impl Mcp {
    pub fn new(servers: Arc<Servers>, root: &Path) -> Self {
        Self { servers, root: root.to_owned(), session: OnceLock::new(), inner: Mutex::default() }
    }

    pub fn configure(&self, entries: Vec<McpServer>, policy: &Policy) {
        let mut inner = self.inner.lock();
        inner.configured = entries;
        let mut wanted: Vec<&McpServer> = inner.configured.iter().chain(&inner.passed).rev().collect();
        wanted.sort_by_key(|entry| &entry.name);
        wanted.dedup_by_key(|entry| &entry.name);
        let no_local =
            !wanted.is_empty() && policy.sandbox_settings().is_ok_and(|sandbox| sandbox.required && sandbox.mcp);
        let slot = |entry: &McpServer| {
            let runs = !(entry.disabled || no_local && matches!(entry.transport, Transport::Stdio { .. }));
            let same = inner.slots.iter().find(|slot| slot.entry == *entry && slot.server.is_some() == runs);
            same.cloned().unwrap_or_else(|| Arc::new(self.slot(entry, runs)))
        };
        let slots: Vec<_> = wanted.into_iter().map(slot).collect();
        let changed = !slots.iter().map(Arc::as_ptr).eq(inner.slots.iter().map(Arc::as_ptr));
        inner.slots = slots;
        drop(inner);
        if let Some(session) = self.session.get().filter(|_| changed).cloned() {
            // Later, since the client of a new session does not know its id yet.
            tokio::spawn(async move { report(&session, None, true) });
        }
    }

    /// Whether any server is switched on.
    pub fn is_active(&self) -> bool {
        self.inner.lock().slots.iter().any(|slot| slot.server.is_some())
    }

    /// Ends the servers that no other session uses.
    pub fn close(&self) {
        *self.inner.lock() = Inner::default();
    }

    fn slot(&self, entry: &McpServer, runs: bool) -> Slot {
        let server = runs.then(|| self.servers.get(entry, &self.root));
        let reporter = server.as_ref().zip(self.session.get().cloned()).map(|(server, session)| {
            let (mut changes, name) = (server.changes(), entry.name.clone());
            let mut last = changes.borrow().clone();
            tokio::spawn(async move {
                while changes.changed().await.is_ok() {
                    let status = changes.borrow_and_update().clone();
                    let problem = problem(&name, &status.state).filter(|_| status.state != last.state);
                    let [before, now] =
                        [&last, &status].map(|status| status.catalogue.as_ref().map_or(&[][..], |all| &all.prompts));
                    report(&session, problem, before != now);
                    last = status;
                }
            })
        });
        Slot { entry: entry.clone(), server, reporter }
    }

    fn slots(&self) -> Vec<Arc<Slot>> {
        self.inner.lock().slots.clone()
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.reporter.iter().for_each(JoinHandle::abort);
    }
}

fn problem(name: &str, state: &State) -> Option<String> {
    match state {
        State::Failed(cause) => Some(format!("The MCP server {name} is not available. {cause}")),
        State::NeedsSignIn => Some(format!("The MCP server {name} needs the user to sign in: /mcp auth {name}")),
        State::Starting | State::Ready => None,
    }
}

fn report(session: &Weak<Session>, problem: Option<String>, commands_changed: bool) {
    if let Some(session) = session.upgrade() {
        session.announce(&Update::Event(Event::McpMoved { problem }));
        if commands_changed {
            session.announce_commands();
        }
    }
}
