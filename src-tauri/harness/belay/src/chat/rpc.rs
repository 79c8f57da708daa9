//! JSON-RPC from the client's side, with one message in each string.

use std::collections::HashMap;
use std::sync::Arc;

use belay_protocol::{Failure, Method};
use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender};
use futures::channel::oneshot;
use futures::future::BoxFuture;
use futures::{FutureExt, StreamExt};
use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::mpsc;

pub type Result<T> = std::result::Result<T, Failed>;
/// The request has been sent, whether or not this is awaited.
pub type Pending<T> = BoxFuture<'static, Result<T>>;

pub struct Rpc {
    outgoing: UnboundedSender<String>,
    requests: Arc<Mutex<Requests>>,
}

#[derive(Default)]
struct Requests {
    last_id: u64,
    waiting: HashMap<u64, oneshot::Sender<Result<Value>>>,
    closed: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Message {
    pub id: Value,
    pub method: String,
    pub params: Value,
    result: Value,
    error: Option<Value>,
}

#[derive(Debug)]
pub struct Failed {
    pub message: String,
    /// The harness's own account, if it is the harness that refused.
    pub failure: Option<Failure>,
    pub exit: Exit,
}

#[derive(Clone, Copy, Debug)]
pub enum Exit {
    General = 1,
    NoMcpServer = 3,
    NoAgent = 4,
    Interrupted = 130,
}

impl Rpc {
    /// Also returns the harness's requests and notifications. Each is queued before any later answer resolves.
    pub fn open(
        outgoing: UnboundedSender<String>,
        mut incoming: UnboundedReceiver<String>,
    ) -> (Self, mpsc::UnboundedReceiver<Message>) {
        let (requests, (heard, messages)) = (Arc::new(Mutex::new(Requests::default())), mpsc::unbounded_channel());
        let rpc = Self { outgoing, requests: requests.clone() };
        tokio::spawn(async move {
            while let Some(line) = incoming.next().await {
                let Ok(message) = serde_json::from_str::<Message>(&line) else { continue };
                if !message.method.is_empty() {
                    heard.send(message).ok();
                } else if let Some(asker) = message.id.as_u64().and_then(|id| requests.lock().waiting.remove(&id)) {
                    asker.send(message.error.map_or(Ok(message.result), |error| Err(Failed::refused(&error)))).ok();
                }
            }
            *requests.lock() = Requests { closed: true, ..Requests::default() };
        });
        (rpc, messages)
    }

    pub fn request<T: DeserializeOwned>(&self, method: &str, params: Value) -> Pending<T> {
        let ((asker, answer), mut requests) = (oneshot::channel(), self.requests.lock());
        if !requests.closed {
            let id = requests.last_id + 1;
            requests.last_id = id;
            requests.waiting.insert(id, asker);
            self.send(json!({"id": id, "method": method, "params": params}));
        }
        let read =
            |answer| serde_json::from_value(answer).map_err(|cause| format!("The harness's answer is odd: {cause}"));
        async move { read(answer.await.map_err(|_| Failed::lost())??).map_err(Failed::new) }.boxed()
    }

    /// One of Belay's extension methods.
    pub fn call<M: Method>(&self, params: M::Params) -> Pending<M::Result> {
        self.request(M::NAME, json!(params))
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    pub fn answer(&self, id: &Value, result: Value) {
        self.send(json!({"id": id, "result": result}));
    }

    /// To a question, this approves nothing and settles nothing.
    pub fn pass_over(&self, id: &Value) {
        self.send(json!({"id": id, "error": {"code": -32601, "message": "This client cannot answer that."}}));
    }

    /// A lost connection is noticed on its incoming side.
    fn send(&self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.outgoing.unbounded_send(message.to_string()).ok();
    }
}

impl Failed {
    pub fn new(message: impl ToString) -> Self {
        Self::with(Exit::General, message)
    }

    pub fn with(exit: Exit, message: impl ToString) -> Self {
        Self { message: message.to_string(), failure: None, exit }
    }

    pub fn lost() -> Self {
        Self::new("The connection to the harness was lost.")
    }

    fn refused(error: &Value) -> Self {
        let message = error["message"].as_str().unwrap_or("The harness refused, and gave no reason.");
        Self { failure: Failure::deserialize(&error["data"]).ok(), ..Self::new(message) }
    }
}

impl From<std::io::Error> for Failed {
    fn from(error: std::io::Error) -> Self {
        Self::new(error)
    }
}
