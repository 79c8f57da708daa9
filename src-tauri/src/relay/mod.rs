//! The harness's one ACP client. It owns `initialize`, request ids and waiting approvals, so a page that
//! reloads loses nothing. Bodies pass through as raw JSON, in order, and are never logged.

mod from_harness;
mod mailbox;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::PathBuf;

use belay_protocol::ClientExtensions;
use parking_lot::Mutex;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};

use self::mailbox::Mailbox;
pub use self::mailbox::{Detached, Dragged, Health, HostMessage};
use crate::live::LiveSessions;

const PROTOCOL_VERSION: u16 = 1;
/// The page's requests are numbered from one.
const INITIALIZE_ID: u64 = 0;

#[derive(Default)]
pub struct Relay {
    state: Mutex<State>,
    mailbox: Mailbox,
    sessions: watch::Sender<LiveSessions>,
}

#[derive(Default)]
struct State {
    health: Health,
    /// How the last harness died.
    cause: Option<String>,
    /// The input of the harness, while there is one.
    pipe: Option<mpsc::UnboundedSender<String>>,
    /// Its answer to `initialize`.
    initialized: Option<Box<RawValue>>,
    /// What the page sent while no harness was ready.
    unsent: Vec<Value>,
    last_id: u64,
    /// The page's name for each unanswered request.
    tickets: BTreeMap<u64, String>,
    approvals: Vec<Approval>,
}

struct Approval {
    /// Never used twice, whereas each new harness numbers its requests afresh.
    id: String,
    request_id: Value,
    params: Box<RawValue>,
}

/// The page's side.
impl Relay {
    /// Makes `page` the one receiver, and starts it off with the harness's state and the waiting approvals.
    pub fn attach(&self, page: &str) {
        let state = self.state.lock();
        let approvals = state.approvals.iter().map(Approval::message);
        let initialized = state.initialized.iter().map(|answer| HostMessage::Initialized { answer });
        self.mailbox.attach(page, initialized.chain([state.health_message()]).chain(approvals));
    }

    /// Waits for the next batch: a JSON array of messages.
    pub async fn receive(&self, page: &str) -> Result<String, Detached> {
        self.mailbox.receive(page).await
    }

    /// The answer arrives among the messages, under `ticket`.
    pub fn request(&self, ticket: String, method: &str, params: Value) {
        let mut state = self.state.lock();
        if state.health == Health::Failed {
            return self.fail_request(&ticket, state.cause.as_deref().unwrap_or_default());
        }
        let id = state.next_id();
        state.tickets.insert(id, ticket);
        state.send_when_ready(json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }));
    }

    pub fn notify(&self, method: &str, params: Value) {
        let mut state = self.state.lock();
        if state.health != Health::Failed {
            state.send_when_ready(json!({ "jsonrpc": "2.0", "method": method, "params": params }));
        }
    }

    /// Does nothing if the approval was withdrawn meanwhile.
    pub fn answer(&self, approval_id: &str, result: Value) {
        self.settle_approval(|approval| approval.id == approval_id, result);
    }

    pub fn open(&self, paths: &[PathBuf]) {
        if !paths.is_empty() {
            self.post(HostMessage::Open { paths: paths.iter().map(|path| path.to_string_lossy()).collect() });
        }
    }

    pub fn post(&self, message: HostMessage<'_>) {
        self.mailbox.post(message);
    }

    pub fn sessions(&self) -> watch::Receiver<LiveSessions> {
        self.sessions.subscribe()
    }
}

/// The supervisor's side.
impl Relay {
    /// A harness has started. Returns the lines for its input, `initialize` first.
    pub fn connect(&self) -> mpsc::UnboundedReceiver<String> {
        let (pipe, lines) = mpsc::unbounded_channel();
        let mut state = self.state.lock();
        state.pipe = Some(pipe);
        let params = json!({
            "protocolVersion": PROTOCOL_VERSION,
            "clientInfo": { "name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION") },
            "clientCapabilities": { "_meta": { "belay": ClientExtensions { events: true, keys: true } } },
        });
        state.send(&json!({ "jsonrpc": "2.0", "id": INITIALIZE_ID, "method": "initialize", "params": params }));
        lines
    }

    pub fn is_initialized(&self) -> bool {
        self.state.lock().initialized.is_some()
    }

    /// Whether the page has been given something to show: a harness, or the reason why there is none.
    pub fn has_started(&self) -> bool {
        let state = self.state.lock();
        state.initialized.is_some() || state.cause.is_some()
    }

    /// There is no harness now: it died of `cause`, or else the user had it ended. Requests that none has seen wait
    /// for the next, if one is to come.
    pub fn disconnect(&self, health: Health, cause: Option<&str>) {
        let mut state = self.state.lock();
        state.pipe = None;
        state.health = health;
        state.cause = cause.map(str::to_owned);
        self.sessions.send_modify(if cause.is_some() { LiveSessions::interrupt } else { LiveSessions::clear });
        for approval in state.approvals.drain(..) {
            self.post(HostMessage::ApprovalGone { id: &approval.id });
        }
        self.post(state.health_message());
        if state.initialized.take().is_some() || health == Health::Failed {
            state.unsent.clear();
            for ticket in std::mem::take(&mut state.tickets).values() {
                self.fail_request(ticket, cause.unwrap_or("It was restarted."));
            }
        }
    }
}

impl Relay {
    fn fail_request(&self, ticket: &str, cause: &str) {
        self.post(HostMessage::Unanswered { ticket, message: &format!("The agent has stopped. {cause}") });
    }

    fn settle_approval(&self, is_it: impl Fn(&Approval) -> bool, result: Value) {
        let mut state = self.state.lock();
        if let Some(position) = state.approvals.iter().position(is_it) {
            let approval = state.approvals.remove(position);
            state.send(&json!({ "jsonrpc": "2.0", "id": approval.request_id, "result": result }));
            self.post(HostMessage::ApprovalGone { id: &approval.id });
        }
    }
}

impl State {
    fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    fn send_when_ready(&mut self, message: Value) {
        if self.initialized.is_some() { self.send(&message) } else { self.unsent.push(message) }
    }

    fn send(&self, message: &Value) {
        if let Some(pipe) = &self.pipe {
            write(pipe, message);
        }
    }

    fn health_message(&self) -> HostMessage<'_> {
        HostMessage::Harness { state: self.health, cause: self.cause.as_deref() }
    }
}

impl Approval {
    fn message(&self) -> HostMessage<'_> {
        HostMessage::Approval { id: &self.id, params: &self.params }
    }
}

fn write(pipe: &mpsc::UnboundedSender<String>, message: &Value) {
    // A closed pipe means that the harness has ended, which the supervisor reports.
    pipe.send(format!("{message}\n")).ok();
}
