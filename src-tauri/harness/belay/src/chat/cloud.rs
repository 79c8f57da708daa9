//! `belay chat --repo`: starts a session on a host, and attaches to it if someone is at the terminal.

use std::io::{self, Write};

use belay_protocol::{CloudStart, ListHosts, StartCloud};
use clap::Args;
use serde_json::json;

use super::harness::Harness;
use super::options::{Options, OutputFormat};
use super::rpc::{Failed, Result};
use super::{draw, headless, interactive, with_harness};

/// The task begins on the host before this client could apply any of these.
const LOCAL_FLAGS: [&str; 11] = [
    "resume",
    "resume_id",
    "agent",
    "model",
    "effort",
    "mode",
    "sandbox",
    "trust_all_tools",
    "trust_tools",
    "trust_project",
    "require_mcp_startup",
];

#[derive(Args, Clone)]
#[command(next_help_heading = "Cloud sessions")]
pub struct Cloud {
    /// Work in a clone of this git URL, on a host. With no terminal, print the session's id and leave it at work
    #[arg(long, value_name = "URL", conflicts_with_all = LOCAL_FLAGS)]
    pub repo: Option<String>,
    /// One of those that `belay hosts` lists. Needed if there are several
    #[arg(long, value_name = "NAME", requires = "repo")]
    host: Option<String>,
    /// Start from this branch, in place of the default one
    #[arg(long, value_name = "BRANCH", requires = "repo")]
    base: Option<String>,
    /// Run this in the clone first, with network
    #[arg(long, value_name = "COMMAND", requires = "repo")]
    setup: Option<String>,
    /// Push only on /deliver, not after each turn
    #[arg(long, requires = "repo")]
    no_deliver: bool,
}

pub fn run(options: &Options, attended: bool) -> Result<()> {
    let prompt = if attended { options.prompt.clone().unwrap_or_default() } else { headless::prompt(options)? };
    with_harness(true, async |harness| {
        let id = options.cloud.start(harness, prompt).await?;
        if attended {
            let mut attaching = options.clone();
            (attaching.prompt, attaching.resume_id) = (None, Some(id));
            return interactive::run(harness, &attaching).await;
        }
        let shown = draw::harmless(&id);
        writeln!(io::stderr(), "It goes on by itself. To attach: belay chat --resume-id {shown}")?;
        Ok(match options.output_format {
            OutputFormat::Text => writeln!(io::stdout(), "{shown}"),
            OutputFormat::StreamJson => {
                writeln!(
                    io::stdout(),
                    "{}",
                    draw::harmless_json(&json!({"type": "runStarted", "data": {"sessionId": id}}))
                )
            }
        }?)
    })
}

impl Cloud {
    async fn start(&self, harness: &Harness, prompt: String) -> Result<String> {
        let hosts = harness.rpc.call::<ListHosts>(belay_protocol::Empty {}).await?.hosts;
        let host = match (&self.host, &hosts[..]) {
            (Some(name), _) => name.clone(),
            (None, [only]) => only.name.clone(),
            (None, []) => return Err(Failed::new("There is no host. Add one with: belay hosts add ADDRESS")),
            (None, _) => return Err(Failed::new("Choose a host with --host. `belay hosts` lists them.")),
        };
        writeln!(io::stderr(), "Cloning on {}…", draw::harmless(&host))?;
        let [url, base, setup] = [&self.repo, &self.base, &self.setup].map(|flag| flag.clone().unwrap_or_default());
        let start = CloudStart { host: Some(host), url, base, setup, prompt, hold: self.no_deliver };
        Ok(harness.rpc.call::<StartCloud>(start).await?.session_id)
    }
}
