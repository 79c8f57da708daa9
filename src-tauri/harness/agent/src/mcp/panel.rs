//! The user's view of the servers, and their controls: as methods, and as `/mcp` for clients with no panel.

use std::sync::Arc;

use belay_config::kiro::{CustomAgent, Scope, ServerEdit};
use belay_mcp::{Server, State};
use belay_protocol::{McpOffer, McpServerList, McpState, McpStatus, McpTarget, McpTool, NewMcpServer};
use serde_json::json;

use super::offer::{self, Source};
use super::{Mcp, Slot, UNSANDBOXED};
use crate::wording::{count, headline};
use crate::{Error, Result, Session, blocking};

impl Session {
    pub fn mcp_servers(&self) -> McpServerList {
        let (window, equipment) = {
            let state = self.state();
            (state.window.tokens, state.equipment.clone())
        };
        McpServerList { servers: self.mcp.statuses(window, equipment.narrowest()) }
    }

    pub async fn add_mcp_server(self: &Arc<Self>, new: NewMcpServer) -> Result<McpServerList> {
        let mut entry = match new.target {
            McpTarget::Command { command, args, env } => json!({"command": command, "args": args, "env": env}),
            McpTarget::Url { url, headers } => json!({"url": url, "headers": headers}),
        };
        entry
            .as_object_mut()
            .expect("it is written as one")
            .retain(|_, value| *value != json!({}) && *value != json!([]));
        let scope = if new.global { Scope::Global } else { Scope::Project };
        self.edit_mcp_servers(scope, ServerEdit::Add { name: new.name, entry }).await
    }

    pub async fn switch_mcp_server(self: &Arc<Self>, name: String, on: bool) -> Result<McpServerList> {
        let origin = self.mcp.named(&name)?.entry.origin.clone();
        if !origin.path.ends_with("settings/mcp.json") {
            return Err(Error::invalid(format!(
                "{name} comes with an agent, a Power or the client, and goes with it."
            )));
        }
        self.edit_mcp_servers(origin.scope, ServerEdit::SetDisabled { name, disabled: !on }).await
    }

    pub fn restart_mcp_server(&self, name: &str) -> Result<McpServerList> {
        self.mcp.running(name)?.restart();
        Ok(self.mcp_servers())
    }

    /// Returns the address for the user's browser.
    pub async fn sign_in_to_mcp_server(&self, name: &str) -> Result<String> {
        self.mcp.running(name)?.sign_in().await.map_err(Error::invalid)
    }

    pub async fn sign_out_of_mcp_server(&self, name: &str) -> Result<McpServerList> {
        self.mcp.running(name)?.sign_out().await.map_err(Error::invalid)?;
        Ok(self.mcp_servers())
    }

    /// The answer to `/mcp` and its `words`, in Markdown.
    pub(crate) async fn mcp_command(&self, words: &[&str]) -> Result<String> {
        let (verb, name) = words.split_first().map_or(("", String::new()), |(verb, name)| (verb, name.join(" ")));
        let servers = match verb {
            "" => self.mcp_servers(),
            "auth" => {
                return Ok(format!("Open this address to sign in: <{}>", self.sign_in_to_mcp_server(&name).await?));
            }
            "logout" => self.sign_out_of_mcp_server(&name).await?,
            "restart" => self.restart_mcp_server(&name)?,
            _ => return Err(Error::invalid("Usage: `/mcp [auth|logout|restart NAME]`")),
        };
        let lines = servers.servers.iter().map(in_words).reduce(|lines, line| lines + "\n" + &line);
        Ok(lines.unwrap_or_else(|| "No MCP server is in force. `.kiro/settings/mcp.json` names them.".to_owned()))
    }

    async fn edit_mcp_servers(self: &Arc<Self>, scope: Scope, edit: ServerEdit) -> Result<McpServerList> {
        let session = self.clone();
        blocking(move || session.setup.edit_servers(scope, &edit, &session.policy)).await?;
        self.refresh_setup().await;
        Ok(self.mcp_servers())
    }
}

impl Mcp {
    fn statuses(&self, window_tokens: u64, agent: Option<&CustomAgent>) -> Vec<McpStatus> {
        let sources = self.sources();
        let listed = self.listed(&sources, window_tokens, agent);
        let status = |slot: &Arc<Slot>| {
            let (entry, path) = (&slot.entry, &slot.entry.origin.path);
            let idle = McpStatus {
                name: entry.name.clone(),
                path: path.is_absolute().then(|| path.display().to_string()),
                target: entry.line(),
                state: if entry.disabled { McpState::Off } else { McpState::Failed },
                error: (!entry.disabled).then(|| UNSANDBOXED.to_owned()),
                log: String::new(),
                signed_in: false,
                tools: Vec::new(),
                prompts: Vec::new(),
                tokens: 0,
            };
            match sources.iter().find(|source| source.name() == entry.name) {
                Some(source) => self.status(source, &listed, idle),
                None => idle,
            }
        };
        self.slots().iter().map(status).collect()
    }

    fn status(&self, source: &Source, listed: &[(&str, &belay_mcp::Tool)], idle: McpStatus) -> McpStatus {
        let listed: Vec<_> = source.all_tools().filter(|(id, _)| listed.iter().any(|(other, _)| other == id)).collect();
        let tool = |(id, tool): (&str, &belay_mcp::Tool)| {
            let problem = tool.problem.clone().or_else(|| self.inner.lock().refused.get(id).cloned());
            let offer = match problem {
                _ if source.slot.entry.hides(&tool.name) => McpOffer::Disabled,
                Some(_) => McpOffer::SetAside,
                None if listed.iter().any(|(other, _)| *other == id) => McpOffer::Listed,
                None => McpOffer::OnDemand,
            };
            McpTool { name: tool.name.clone(), description: tool.description.clone(), offer, problem }
        };
        let (state, failure) = match &source.status.state {
            State::Starting => (McpState::Starting, None),
            State::Ready => (McpState::Ready, None),
            State::NeedsSignIn => (McpState::NeedsSignIn, None),
            State::Failed(cause) => (McpState::Failed, Some(cause.clone())),
        };
        McpStatus {
            state,
            error: failure.or_else(|| source.status.warning.clone()),
            log: source.server.log(),
            signed_in: source.status.signed_in,
            tools: source.all_tools().map(tool).collect(),
            prompts: source.prompts().map(|(name, _)| name).collect(),
            tokens: offer::tokens(&listed),
            ..idle
        }
    }

    /// A slash command's words arrive in lower case.
    fn named(&self, name: &str) -> Result<Arc<Slot>> {
        let slots = self.slots();
        let exact = slots.iter().find(|slot| slot.entry.name == name);
        let found = exact.or_else(|| slots.iter().find(|slot| slot.entry.name.to_lowercase() == name));
        found.cloned().ok_or_else(|| Error::invalid(format!("No MCP server {name:?} is in force.")))
    }

    fn running(&self, name: &str) -> Result<Arc<Server>> {
        self.named(name)?.server.clone().ok_or_else(|| Error::invalid(format!("The MCP server {name} is off.")))
    }
}

fn in_words(server: &McpStatus) -> String {
    let state = match server.state {
        McpState::Off => "off".to_owned(),
        McpState::Starting => "starting".to_owned(),
        McpState::Ready => format!("ready, with {}", count(server.tools.len(), "tool")),
        McpState::NeedsSignIn => format!("needs `/mcp auth {}`", server.name),
        McpState::Failed => "failed".to_owned(),
    };
    let last_words =
        server.log.lines().rfind(|line| !line.trim().is_empty()).filter(|_| server.state == McpState::Failed);
    let set_aside =
        server.tools.iter().filter_map(|tool| Some(format!("{} is set aside: {}", tool.name, tool.problem.as_ref()?)));
    let details = server.error.clone().into_iter().chain(last_words.map(headline)).chain(set_aside);
    // As code, since a server chose these words.
    details.fold(format!("- {}: {state}", server.name), |text, detail| {
        format!("{text}\n  - `{}`", detail.replace(['`', '\n'], " "))
    })
}
