//! Carries one client's messages about `ID@HOST` to that host and back, so that every surface has remote sessions.
//!
//! A host can show its own sessions and ask about them. It gets no key, file, terminal or MCP server from here.

mod line;

use std::collections::HashMap;
use std::sync::Arc;

use belay_agent::Error;
use belay_protocol::{CloudStart, FailureCode, HostSessions, NewSession, RemoteHost, split_relayed};
use futures::FutureExt;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use self::line::Order;
use super::{Link, Result, Work, parse};
use crate::hosts;

/// A line ends when this is dropped.
#[derive(Default)]
pub(super) struct Relay {
    lines: Mutex<HashMap<String, (RemoteHost, mpsc::UnboundedSender<Order>)>>,
    /// What the client said that it understands.
    capabilities: Mutex<Value>,
}

impl Relay {
    pub fn introduce(&self, capabilities: &Value) {
        let events = capabilities["_meta"]["belay"]["events"] == true;
        *self.capabilities.lock() = json!({
            "session": capabilities["session"],
            "elicitation": capabilities["elicitation"],
            "_meta": {"belay": {"events": events}},
        });
    }

    pub fn hang_up(&self, host: &RemoteHost) {
        self.lines.lock().retain(|_, (known, _)| known.address != host.address);
    }
}

pub(super) fn concerns_host(params: &Value) -> bool {
    params["sessionId"].as_str().and_then(split_relayed).is_some()
}

impl Link {
    /// For a message that [`concerns_host`]. It is on its way, in order, when this returns.
    pub(super) fn forward(&self, method: &str, mut params: Value) -> Result<Work> {
        let relayed = params["sessionId"].as_str().unwrap_or_default().to_owned();
        let (id, host) = split_relayed(&relayed).unwrap_or_default();
        params["sessionId"] = id.into();
        // They belong to this computer, and their settings may hold secrets.
        if let Some(servers) = params.get_mut("mcpServers") {
            *servers = json!([]);
        }
        if let Some(folder) = params.get_mut("cwd") {
            *folder = "/".into();
        }
        self.ask_host(host, method, params)
    }

    pub(super) async fn start_on(&self, host: &str, start: CloudStart) -> Result<NewSession> {
        parse(self.ask_host(host, "_belay/cloud/start", json!(CloudStart { host: None, ..start }))?.await?)
    }

    pub(super) async fn sessions_on(&self, host: &str) -> Result<HostSessions> {
        let (name, page) = (hosts::find(host)?.name, self.ask_host(host, "session/list", json!({}))?.await?);
        let summary = |info: &Value| {
            let mut summary = info["_meta"]["belay"].clone();
            qualify(&mut summary, &name);
            parse(summary)
        };
        Ok(HostSessions {
            sessions: page["sessions"].as_array().into_iter().flatten().map(summary).collect::<Result<_>>()?,
        })
    }

    fn ask_host(&self, host: &str, method: &str, params: Value) -> Result<Work> {
        let (host, (reply, answer)) = (hosts::find(host)?, oneshot::channel());
        let lost =
            Error::new(FailureCode::Host, format!("The connection to {} was lost. Work there goes on.", host.name));
        let mut lines = self.relay.lines.lock();
        if lines.get(&host.name).is_none_or(|(known, _)| *known != host) {
            let (orders, taken) = mpsc::unbounded_channel();
            tokio::spawn(line::run(
                host.clone(),
                Arc::clone(&self.peer),
                self.relay.capabilities.lock().clone(),
                taken,
            ));
            lines.insert(host.name.clone(), (host.clone(), orders));
        }
        lines[&host.name].1.send(Order { method: method.to_owned(), params, reply }).ok();
        Ok(answer.map(|answer| answer.unwrap_or_else(|_| Err(lost.into()))).boxed())
    }
}

/// Turns the ids that a host knows its sessions by into those that the client does.
fn qualify(message: &mut Value, host: &str) {
    let is_summary = message.get("project").is_some() && message.get("origin").is_some();
    for key in if is_summary { &["id", "origin"][..] } else { &["sessionId"] } {
        if let Some(Value::String(id)) = message.get_mut(key) {
            *id = format!("{id}@{host}");
        }
    }
}
