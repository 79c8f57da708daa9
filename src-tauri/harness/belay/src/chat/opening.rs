//! Opens the session that the flags describe, or fails before any prompt is sent.

use std::time::{Duration, Instant};

use belay_protocol::{
    AnswerTrust, GetPermissions, GetSetup, ListMcpServers, McpState, TrustAnswer, TrustKind, TrustState,
};
use serde_json::json;

use super::Options;
use super::harness::{Harness, Opened, Settings, is_remote};
use super::rpc::{Exit, Failed, Result};

const MCP_PATIENCE: Duration = Duration::from_secs(30);
const MCP_GLANCE: Duration = Duration::from_millis(25);

pub async fn open(harness: &Harness, options: &Options, with_history: bool) -> Result<Opened> {
    let mut session = start(harness, options, with_history).await?;
    prepare(harness, options, &mut session).await?;
    Ok(session)
}

async fn start(harness: &Harness, options: &Options, with_history: bool) -> Result<Opened> {
    let here =
        || std::env::current_dir().map_err(|cause| Failed::new(format!("This folder cannot be opened: {cause}")));
    let listed = match &options.resume_id {
        Some(id) if is_remote(id) => return harness.reopen(id, with_history).await,
        Some(id) => harness.find(id).await?,
        None if options.resume => {
            let latest = harness.sessions(Some(&here()?), 1).await?.pop();
            latest.ok_or_else(|| Failed::new("This folder has no session to resume. See: belay sessions --all"))?
        }
        None => return harness.new_session(&here()?).await,
    };
    harness.reopen(&listed.id, with_history).await
}

pub async fn prepare(harness: &Harness, options: &Options, session: &mut Opened) -> Result<()> {
    if options.trust_project {
        let trust = harness.rpc.call::<GetSetup>(session.named()).await?.trust;
        if trust.state != TrustState::NotNeeded {
            let answer = TrustAnswer { session_id: session.id.clone(), digest: trust.digest, trusted: true };
            harness.rpc.call::<AnswerTrust>(answer).await?;
        }
    }
    // The agent comes first, because it brings a model and an effort of its own.
    let wanted = [
        ("agent", options.agent.as_deref(), "This project has no custom agent. `belay check` shows what was found."),
        ("model", options.model.as_deref(), "No model is set up. Add one with: belay auth login"),
        ("effort", options.effort.as_deref(), "This model has no levels of effort to choose from."),
        ("mode", options.mode.as_deref(), "This session has no modes."),
    ];
    for (id, wanted, absent) in wanted {
        let Some(wanted) = wanted else { continue };
        let found = session.setting(id).ok_or_else(|| format!("--{id} {wanted}: {absent}"));
        let exit = if id == "agent" { Exit::NoAgent } else { Exit::General };
        let found = found.and_then(|setting| setting.find(wanted)).map_err(|why| Failed::with(exit, why))?;
        session.settings = harness.choose(&session.id, id, &found.value, false).await?.config_options;
    }
    if options.sandbox {
        confine(harness, session).await?;
    }
    if options.require_mcp_startup {
        require_servers(harness, session).await?;
    }
    Ok(())
}

async fn confine(harness: &Harness, session: &mut Opened) -> Result<()> {
    let meta = json!({"belay": {"sessionOnly": true, "confined": true}});
    let mode = json!({"sessionId": session.id, "configId": "mode", "value": "autopilot", "_meta": meta});
    session.settings = harness.rpc.request::<Settings>("session/set_config_option", mode).await?.config_options;
    let obstacle = harness.rpc.call::<GetPermissions>(session.named()).await?.no_sandbox;
    obstacle.map_or(Ok(()), |why| Err(Failed::new(format!("--sandbox: {why}"))))
}

async fn require_servers(harness: &Harness, session: &Opened) -> Result<()> {
    let missing = |message| Err(Failed::with(Exit::NoMcpServer, message));
    let items = harness.rpc.call::<GetSetup>(session.named()).await?.trust.items;
    if let Some(item) = items.iter().find(|item| item.kind == TrustKind::Server && !item.trusted) {
        return missing(format!(
            "The {} waits for your trust. Review it with `belay check`, then pass --trust-project.",
            item.title
        ));
    }
    let start = Instant::now();
    loop {
        let mut servers = harness.rpc.call::<ListMcpServers>(session.named()).await?.servers;
        servers.retain(|server| !matches!(server.state, McpState::Ready | McpState::Off));
        let hopeless =
            servers.iter().find(|server| server.state != McpState::Starting || start.elapsed() > MCP_PATIENCE);
        if let Some(server) = hopeless {
            let why = server.error.as_deref().unwrap_or("It was not ready within 30 seconds.");
            return missing(format!("The MCP server {} did not start. {why}", server.name));
        } else if servers.is_empty() {
            return Ok(());
        }
        tokio::time::sleep(MCP_GLANCE).await;
    }
}
