//! The harness, in this process, that a terminal command talks to, and ACP's session methods.

use std::path::Path;
use std::sync::Arc;

use agent_client_protocol::Lines;
use belay_agent::Agent;
use belay_protocol::{OpenedMeta, SessionSummary};
use futures::channel::mpsc::unbounded;
use futures::{SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::news::{Belay, Setting};
use super::rpc::{Failed, Message, Pending, Result, Rpc};

pub struct Harness {
    pub rpc: Rpc,
    pub messages: mpsc::UnboundedReceiver<Message>,
    agent: Arc<Agent>,
}

/// A session that this client is attached to.
pub struct Opened {
    pub id: String,
    pub folder: String,
    pub settings: Vec<Setting>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    pub config_options: Vec<Setting>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Ended {
    pub stop_reason: String,
}

impl Harness {
    /// Without `events` it is a standard ACP client, and is sent only standard updates.
    pub async fn start(events: bool) -> Result<Self> {
        let folder = belay_credentials::create_data_folder().map_err(Failed::new)?;
        let agent = Arc::new(Agent::open(folder).map_err(Failed::new)?);
        let ((outgoing, requests), (replies, incoming)) = (unbounded(), unbounded());
        let transport = Lines::new(replies.sink_map_err(std::io::Error::other), requests.map(Ok));
        tokio::spawn(crate::acp::serve(agent.clone(), transport));
        let (rpc, messages) = Rpc::open(outgoing, incoming);
        let capabilities =
            json!({"session": {"notices": {}, "compaction": {}}, "_meta": {"belay": {"events": events}}});
        rpc.request::<Value>("initialize", json!({"protocolVersion": 1, "clientCapabilities": capabilities})).await?;
        Ok(Self { rpc, messages, agent })
    }

    pub async fn close(self) {
        tokio::time::timeout(crate::acp::FAREWELL, self.agent.close_all()).await.ok();
    }

    pub async fn new_session(&self, folder: &Path) -> Result<Opened> {
        self.open("session/new", json!({"cwd": folder.to_string_lossy(), "mcpServers": []})).await
    }

    /// A session works in its own folder, wherever it is opened from.
    pub async fn reopen(&self, id: &str, with_history: bool) -> Result<Opened> {
        let method = if with_history { "session/load" } else { "session/resume" };
        let opened = self.open(method, json!({"sessionId": id, "cwd": "/", "mcpServers": []})).await?;
        Ok(Opened { id: id.to_owned(), ..opened })
    }

    async fn open(&self, method: &str, params: Value) -> Result<Opened> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Answer {
            #[serde(default)]
            session_id: String,
            config_options: Vec<Setting>,
            #[serde(rename = "_meta")]
            meta: Belay<OpenedMeta>,
        }
        let Answer { session_id, config_options, meta } = self.rpc.request(method, params).await?;
        Ok(Opened { id: session_id, folder: meta.belay.folder, settings: config_options })
    }

    /// Those that have had a prompt, the latest first.
    pub async fn sessions(&self, folder: Option<&Path>, most: usize) -> Result<Vec<SessionSummary>> {
        #[derive(Deserialize)]
        struct Listed {
            #[serde(rename = "_meta")]
            meta: Belay<SessionSummary>,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Page {
            sessions: Vec<Listed>,
            next_cursor: Option<String>,
        }
        let (folder, mut all, mut cursor) = (folder.map(Path::to_string_lossy), Vec::new(), None);
        loop {
            let page: Page = self.rpc.request("session/list", json!({"cwd": folder, "cursor": cursor})).await?;
            let listed = page.sessions.into_iter().map(|listed| listed.meta.belay);
            all.extend(listed.filter(|session| session.title.is_some() || session.worktree.is_some()));
            cursor = page.next_cursor;
            if cursor.is_none() || all.len() >= most {
                all.truncate(most);
                return Ok(all);
            }
        }
    }

    pub async fn sessions_on(&self, host: &str) -> Result<Vec<SessionSummary>> {
        let host = belay_protocol::HostRef { name: host.to_owned() };
        Ok(self.rpc.call::<belay_protocol::ListHostSessions>(host).await?.sessions)
    }

    /// The one session whose id starts so.
    pub async fn find(&self, start: &str) -> Result<SessionSummary> {
        let start = start.trim().to_lowercase();
        let (start, mut found) = match belay_protocol::split_relayed(&start) {
            Some((start, host)) => (start, self.sessions_on(host).await?),
            None => (&*start, self.sessions(None, usize::MAX).await?),
        };
        found.retain(|session| !start.is_empty() && session.id.starts_with(start));
        match (found.pop(), found.len()) {
            (Some(session), 0) => Ok(session),
            (Some(_), more) => Err(Failed::new(format!("{} ids start with {start}. Give more of it.", more + 1))),
            (None, _) => Err(Failed::new(format!("There is no session {start:?}. See: belay sessions --all"))),
        }
    }

    /// With `remember`, a mode also becomes the project's.
    pub fn choose(&self, session: &str, setting: &str, value: &str, remember: bool) -> Pending<Settings> {
        let meta = json!({"belay": {"sessionOnly": !remember}});
        let params = json!({"sessionId": session, "configId": setting, "value": value, "_meta": meta});
        self.rpc.request("session/set_config_option", params)
    }

    /// What the user typed. `paths` are absolute.
    pub fn prompt(&self, session: &str, text: &str, paths: &[String]) -> Pending<Ended> {
        let link = |path: &String| {
            Some(json!({"type": "resource_link", "name": path, "uri": url::Url::from_file_path(path).ok()?.as_str()}))
        };
        let blocks = [json!({"type": "text", "text": text})].into_iter().chain(paths.iter().filter_map(link));
        self.rpc.request("session/prompt", json!({"sessionId": session, "prompt": blocks.collect::<Vec<_>>()}))
    }

    /// Text that a script may have taken from anywhere. A lone block that starts with `!` would run as a command.
    pub fn scripted_prompt(&self, session: &str, text: &str) -> Pending<Ended> {
        let blocks = [text, ""].map(|text| json!({"type": "text", "text": text}));
        self.rpc.request("session/prompt", json!({"sessionId": session, "prompt": blocks}))
    }

    pub fn cancel(&self, session: &str) {
        self.rpc.notify("session/cancel", json!({"sessionId": session}));
    }
}

impl Opened {
    pub fn named(&self) -> belay_protocol::SessionRef {
        belay_protocol::SessionRef { session_id: self.id.clone() }
    }

    pub fn all_changes(&self) -> belay_protocol::ChangesQuery {
        belay_protocol::ChangesQuery { session_id: self.id.clone(), most: None }
    }

    /// It is on another computer, and goes on without this client.
    pub fn is_remote(&self) -> bool {
        is_remote(&self.id)
    }

    pub fn setting(&self, id: &str) -> Option<&Setting> {
        self.settings.iter().find(|setting| setting.id == id)
    }
}

/// Such as "3 h ago".
pub fn age(session: &SessionSummary) -> String {
    match (jiff::Timestamp::now().as_millisecond() - session.updated_at) / 60_000 {
        ..1 => "just now".to_owned(),
        minutes @ 1..60 => format!("{minutes} min ago"),
        minutes @ 60..2880 => format!("{} h ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}

pub fn is_remote(id: &str) -> bool {
    id.contains('@')
}

/// Enough of an id to find the session by.
pub fn short(id: &str) -> &str {
    if is_remote(id) { id } else { &id[..id.floor_char_boundary(8)] }
}
