//! The model in all of Belay's tests: a loopback server that gives scripted replies and records what it was sent.
//!
//! It speaks Messages, Responses, Chat Completions, Ollama's API and `/v1/models`, and shares no code with Belay.
//! Like a real provider, it refuses a history in which a call lacks its result or has arguments that are not JSON.
//!
//! ```
//! use scripted_model::{Reply, ScriptedModel, json};
//!
//! let model = ScriptedModel::start();
//! model.then(Reply::text("Let me look.").call("read_file", json!({"path": "a.txt"}))).then(Reply::text("Done."));
//! // Point the agent at `model.base_url()`, then read `model.last_request().result_for("call_1")`.
//! assert!(model.requests().is_empty());
//! ```

mod encode;
mod gate;
mod reply;
mod request;
mod server;

use std::collections::{HashMap, VecDeque};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

pub use gate::Gate;
pub use reply::Reply;
pub use request::{Api, Request};
pub use serde_json::{Value, json};

/// The one model that `/v1/models` lists. Requests may name any.
pub const MODEL: &str = "scripted-model";
/// Its listed context window.
pub const CONTEXT_WINDOW: u64 = 200_000;

/// How long a test may wait for something before it fails.
const PATIENCE: Duration = Duration::from_secs(60);

/// Stops listening, and closes its connections, when dropped.
pub struct ScriptedModel {
    address: SocketAddr,
    shared: Arc<Shared>,
    listener: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    script: VecDeque<Reply>,
    side_reply: Option<Reply>,
    rule: Option<fn(&Request) -> Reply>,
    routes: HashMap<String, Reply>,
    key: Option<String>,
    requests: Vec<Request>,
    other_requests: Vec<Request>,
    calls: usize,
    accepted: usize,
    open: HashMap<usize, TcpStream>,
    stopped: bool,
}

impl ScriptedModel {
    /// Listens on a free port.
    pub fn start() -> Self {
        Self::start_on(0)
    }

    pub fn start_on(port: u16) -> Self {
        let socket = TcpListener::bind(("127.0.0.1", port)).expect("the loopback port is free");
        let address = socket.local_addr().expect("a listener has an address");
        let shared = Arc::new(Shared::default());
        let serving = shared.clone();
        Self { address, shared, listener: Some(std::thread::spawn(move || server::accept(&socket, &serving))) }
    }

    /// Up to and including `/v1`.
    pub fn base_url(&self) -> String {
        format!("{}/v1", self.origin())
    }

    pub fn origin(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Adds a reply to the script. Once the script has run out, requests get status 400.
    pub fn then(&self, reply: Reply) -> &Self {
        self.shared.state.lock().script.push_back(reply);
        self
    }

    /// Gives this reply, outside the script, to each request that offers no tools: a connection test, a title.
    pub fn answer_side_requests(&self, reply: Reply) -> &Self {
        self.shared.state.lock().side_reply = Some(reply);
        self
    }

    pub fn drop_script(&self) -> &Self {
        self.shared.state.lock().script.clear();
        self
    }

    /// Replaces the script with a rule, for runs too long to script. Its requests are not kept.
    pub fn answer_with(&self, rule: fn(&Request) -> Reply) -> &Self {
        self.shared.state.lock().rule = Some(rule);
        self
    }

    /// Gives this reply, outside the script and to anyone, for a path with or without its query.
    pub fn route(&self, path: &str, reply: Reply) -> &Self {
        self.shared.state.lock().routes.insert(path.to_owned(), reply);
        self
    }

    /// Answers any other key with status 401 and, as real servers do, repeats that key in the message.
    pub fn require_key(&self, key: &str) -> &Self {
        self.shared.state.lock().key = Some(key.to_owned());
        self
    }

    /// The requests for a reply, oldest first, refused ones included.
    pub fn requests(&self) -> Vec<Request> {
        self.shared.state.lock().requests.clone()
    }

    #[track_caller]
    pub fn last_request(&self) -> Request {
        self.shared.state.lock().requests.last().cloned().expect("the model was asked")
    }

    /// Lists, routes and answered side requests.
    pub fn other_requests(&self) -> Vec<Request> {
        self.shared.state.lock().other_requests.clone()
    }

    /// Blocks until there have been `count` requests for a reply, and returns the last of those.
    #[track_caller]
    pub fn wait_for_request(&self, count: usize) -> Request {
        let mut state = self.shared.state.lock();
        self.shared.changed.wait_while_for(&mut state, |state| state.requests.len() < count, PATIENCE);
        state.requests.get(count - 1).cloned().expect("the request comes in time")
    }

    /// Frees the requests so far, of which a benchmark makes thousands.
    pub fn forget_requests(&self) {
        let mut state = self.shared.state.lock();
        (state.requests, state.other_requests) = Default::default();
    }

    /// How many connections have been made.
    pub fn connections(&self) -> usize {
        self.shared.state.lock().accepted
    }
}

impl Drop for ScriptedModel {
    fn drop(&mut self) {
        let mut state = self.shared.state.lock();
        state.stopped = true;
        for connection in state.open.values() {
            let _ = connection.shutdown(Shutdown::Both);
        }
        drop(state);
        // Only a connection wakes the listener.
        if let (Ok(_), Some(listener)) = (TcpStream::connect(self.address), self.listener.take()) {
            let _ = listener.join();
        }
    }
}
