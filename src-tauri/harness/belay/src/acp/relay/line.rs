//! One client's connection to one host. It connects when needed, and again for as long as a session is open.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use agent_client_protocol as acp;
use belay_agent::{Client, Error, Update};
use belay_protocol::{Event, FailureCode, RemoteHost, SESSION_EVENT};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio::task::{AbortHandle, JoinSet};

use super::qualify;
use crate::acp::peer::Peer;
use crate::acp::{Refusal, Result};
use crate::hosts::{self, Socket};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// All that a host may ask of the client.
const QUESTIONS: [&str; 2] = ["session/request_permission", "elicitation/create"];
const MOST_QUESTIONS: usize = 1000;

pub(super) struct Order {
    pub method: String,
    pub params: Value,
    pub reply: oneshot::Sender<Result<Value>>,
}

struct Line {
    host: RemoteHost,
    peer: Arc<Peer>,
    capabilities: Value,
    /// The sessions that the client has open, by their ids on the host.
    open: BTreeSet<String>,
}

/// What ends with one connection. Dropping it fails the requests and withdraws the questions.
struct Call {
    socket: Socket,
    last_id: u64,
    /// With the session that each would open.
    requests: HashMap<u64, (oneshot::Sender<Result<Value>>, Option<String>)>,
    answers: JoinSet<(Value, Option<Value>)>,
    questions: HashMap<String, AbortHandle>,
}

pub(super) async fn run(
    host: RemoteHost,
    peer: Arc<Peer>,
    capabilities: Value,
    mut orders: mpsc::UnboundedReceiver<Order>,
) {
    let mut line = Line { host, peer, capabilities, open: BTreeSet::new() };
    let mut pause = None;
    loop {
        let first = tokio::select! {
            order = orders.recv() => if order.is_some() { order } else { return },
            () = tokio::time::sleep(pause.unwrap_or_default()), if pause.is_some() && !line.open.is_empty() => None,
        };
        match line.connect().await {
            Ok(socket) => {
                if line.carry(socket, first, &mut orders).await.is_some() {
                    return;
                }
                line.announce(format!(
                    "The connection to {} is lost. Work there goes on; reconnecting…",
                    line.host.name
                ));
                pause = Some(FIRST_PAUSE);
            }
            Err(error) => {
                // Trying a refused token again would only get this computer locked out.
                let may_mend = error.code != FailureCode::HostToken;
                if !may_mend && pause.is_some() {
                    line.announce(error.message.clone());
                }
                pause = may_mend.then(|| (pause.unwrap_or(FIRST_PAUSE) * 2).min(LONGEST_PAUSE));
                for order in first.into_iter().chain(std::iter::from_fn(|| orders.try_recv().ok())) {
                    order.reply.send(Err(error.clone().withdrawing_prompt().into())).ok();
                }
            }
        }
    }
}

impl Line {
    async fn connect(&self) -> belay_agent::Result<Socket> {
        let missing =
            |why| Error::new(FailureCode::HostToken, format!("No token is at hand for {}. {why}", self.host.name));
        let token = match hosts::given_token(&self.host) {
            Some(token) => token,
            None => self
                .peer
                .key(&self.host.account)
                .await
                .map_err(&missing)?
                .ok_or_else(|| missing("Add it again.".into()))?,
        };
        hosts::connect(&self.host, &token).await
    }

    /// `Some` once the client has gone, and `None` if the connection is lost first.
    async fn carry(
        &mut self,
        socket: Socket,
        first: Option<Order>,
        orders: &mut mpsc::UnboundedReceiver<Order>,
    ) -> Option<()> {
        let (requests, answers, questions) = Default::default();
        let mut call = Call { socket, last_id: 0, requests, answers, questions };
        call.request("initialize", json!({"protocolVersion": 1, "clientCapabilities": self.capabilities})).await?;
        // Only a client that can forget its timeline can be sent it again.
        let reopen = if self.peer.can_reset() { "session/load" } else { "session/resume" };
        for id in &self.open {
            call.request(reopen, json!({"sessionId": id, "cwd": "/", "mcpServers": []})).await?;
        }
        if let Some(order) = first {
            self.pass_on(&mut call, order).await?;
        }
        loop {
            tokio::select! {
                order = orders.recv() => match order {
                    Some(order) => self.pass_on(&mut call, order).await?,
                    None => return Some(()),
                },
                message = call.socket.receive() => self.take(&mut call, message?).await?,
                Some(joined) = call.answers.join_next() => {
                    if let Ok((id, answer)) = joined
                        && call.questions.remove(&id.to_string()).is_some()
                    {
                        let refusal = || json!({"id": id, "error": acp::Error::method_not_found()});
                        call.socket.send(answer.map_or_else(refusal, |result| json!({"id": id, "result": result}))).await?;
                    }
                }
            }
        }
    }

    async fn pass_on(&mut self, call: &mut Call, Order { method, params, reply }: Order) -> Option<()> {
        let session = params["sessionId"].as_str().map(str::to_owned);
        match &*method {
            "session/cancel" => return call.socket.send(json!({"method": method, "params": params})).await,
            // A client that is done with a session leaves it at work.
            "session/close" => {
                self.open.remove(&session.unwrap_or_default());
                reply.send(Ok(json!({}))).ok();
            }
            _ => {
                let (id, opens) =
                    (call.request(&method, params).await?, matches!(&*method, "session/load" | "session/resume"));
                call.requests.insert(id, (reply, session.filter(|_| opens)));
            }
        }
        Some(())
    }

    async fn take(&mut self, call: &mut Call, mut message: Value) -> Option<()> {
        let (id, method, mut params) = (message["id"].take(), message["method"].take(), message["params"].take());
        let (session, is_closing) =
            (params["sessionId"].as_str().map(str::to_owned), params["event"]["kind"] == "closed");
        qualify(&mut params, &self.host.name);
        match (method.as_str(), session) {
            (None, _) => self.settle(call, &id, message),
            (Some("$/cancel_request"), _) => {
                call.questions.remove(&params["requestId"].to_string()).inspect(|question| question.abort());
            }
            (Some(method @ ("session/update" | SESSION_EVENT)), Some(session)) if id.is_null() => {
                if is_closing {
                    self.open.remove(&session);
                }
                self.peer.notify(method, params);
            }
            (Some(method), Some(_)) if QUESTIONS.contains(&method) && call.questions.len() < MOST_QUESTIONS => {
                let (key, answer) = (id.to_string(), self.peer.ask(method, params));
                call.questions.insert(key, call.answers.spawn(async move { (id, answer.await) }));
            }
            (Some(_), _) if id.is_null() => {}
            (Some(_), _) => call.socket.send(json!({"id": id, "error": acp::Error::method_not_found()})).await?,
        }
        Some(())
    }

    fn settle(&mut self, call: &mut Call, id: &Value, mut answer: Value) {
        let Some((reply, opened)) = id.as_u64().and_then(|id| call.requests.remove(&id)) else { return };
        let outcome = match answer.get_mut("result") {
            Some(result) => {
                self.open.extend(opened);
                qualify(result, &self.host.name);
                Ok(result.take())
            }
            None => Err(Refusal(
                serde_json::from_value(answer["error"].take()).unwrap_or_else(acp::Error::into_internal_error),
            )),
        };
        reply.send(outcome).ok();
    }

    /// In each open session, until its next replay.
    fn announce(&self, message: String) {
        let update = Update::Event(Event::Problem { message });
        self.open.iter().for_each(|id| self.peer.update(&format!("{id}@{}", self.host.name), &update));
    }
}

impl Call {
    async fn request(&mut self, method: &str, params: Value) -> Option<u64> {
        self.last_id += 1;
        self.socket.send(json!({"id": self.last_id, "method": method, "params": params})).await.map(|()| self.last_id)
    }
}
