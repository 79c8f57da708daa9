//! Routes each line that the harness writes, parsing no deeper than the route needs.

use std::borrow::Cow;

use belay_protocol::{GetKey, KeyAnswer, KeyRequest, Method};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Approval, Health, HostMessage, INITIALIZE_ID, Relay, write};
use crate::live::Report;

const EXTENSIONS_VERSION: u64 = 1;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;

#[derive(Deserialize)]
struct Envelope<'a> {
    id: Option<Value>,
    #[serde(borrow)]
    method: Option<Cow<'a, str>>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    #[serde(borrow)]
    error: Option<&'a RawValue>,
}

impl Relay {
    /// Fails, with the cause, only if this harness is of no use.
    pub fn take_line(&self, line: &[u8]) -> Result<(), String> {
        let Ok(Envelope { id, method, params, result, error }) = serde_json::from_slice(line) else {
            tracing::warn!("the harness wrote {} bytes that are no JSON-RPC message", line.len());
            return Ok(());
        };
        let params = params.unwrap_or(RawValue::NULL);
        match (method, id) {
            (Some(method), Some(id)) => self.take_request(id, &method, params),
            (Some(method), None) => self.take_notification(&method, params),
            (None, Some(id)) if id == INITIALIZE_ID => return self.take_initialized(result, error),
            (None, id) => {
                let ticket = id.and_then(|id| self.state.lock().tickets.remove(&id.as_u64()?));
                match ticket {
                    Some(ticket) => self.post(HostMessage::Answer { ticket: &ticket, result, error }),
                    None => tracing::warn!("the harness answered a request that nobody made"),
                }
            }
        }
        Ok(())
    }

    fn take_initialized(&self, answer: Option<&RawValue>, error: Option<&RawValue>) -> Result<(), String> {
        let answer = answer.ok_or_else(|| format!("It refused to start: {}", error.unwrap_or(RawValue::NULL)))?;
        check_extensions(answer)?;
        let mut state = self.state.lock();
        state.initialized = Some(answer.to_owned());
        self.post(HostMessage::Initialized { answer });
        if std::mem::replace(&mut state.health, Health::Running) != Health::Running {
            self.post(state.health_message());
        }
        for message in std::mem::take(&mut state.unsent) {
            state.send(&message);
        }
        Ok(())
    }

    fn take_request(&self, request_id: Value, method: &str, params: &RawValue) {
        let mut state = self.state.lock();
        let refusal = |code: i32, message: &str| json!({ "jsonrpc": "2.0", "id": request_id, "error": { "code": code, "message": message } });
        match method {
            "session/request_permission" => {
                let approval = Approval { id: state.next_id().to_string(), request_id, params: params.to_owned() };
                self.post(approval.message());
                state.approvals.push(approval);
            }
            GetKey::NAME => match (serde_json::from_str::<KeyRequest>(params.get()), state.pipe.clone()) {
                // The answer goes to the harness that asked, never to its successor.
                (Ok(request), Some(pipe)) => drop(tokio::spawn(async move {
                    let answer = read_key(&request.account).await;
                    write(&pipe, &json!({ "jsonrpc": "2.0", "id": request_id, "result": answer }));
                })),
                _ => state.send(&refusal(INVALID_PARAMS, "A key request needs an account")),
            },
            _ => state.send(&refusal(METHOD_NOT_FOUND, "Method not found")),
        }
    }

    fn take_notification(&self, method: &str, params: &RawValue) {
        if method == "$/cancel_request" {
            if let Ok(params) = serde_json::from_str::<Value>(params.get()) {
                let cancelled = json!({ "outcome": { "outcome": "cancelled" } });
                self.settle_approval(|approval| approval.request_id == params["requestId"], cancelled);
            }
            return;
        }
        if let Some(report) = Report::read(method, params) {
            self.sessions.send_if_modified(|sessions| sessions.follow(report));
        }
        self.post(HostMessage::Notification { method, params });
    }
}

/// A harness may lack any one extension method, but not the extensions as a whole.
fn check_extensions(answer: &RawValue) -> Result<(), String> {
    let answer: Value = serde_json::from_str(answer.get()).unwrap_or_default();
    match &answer["agentCapabilities"]["_meta"]["belay"]["version"] {
        version if *version == EXTENSIONS_VERSION => Ok(()),
        Value::Null => Err("It is an agent without Belay's extensions.".to_owned()),
        version => Err(format!(
            "It speaks version {version} of Belay's extensions, and this app version {EXTENSIONS_VERSION}."
        )),
    }
}

async fn read_key(account: &str) -> KeyAnswer {
    match belay_credentials::get(account).await {
        Ok(key) => KeyAnswer { key, problem: None },
        Err(problem) => KeyAnswer { key: None, problem: Some(problem.to_string()) },
    }
}
