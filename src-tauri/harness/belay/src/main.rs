//! The harness's command line. Holds no agent logic.

mod acp;
mod auth;
mod chat;
mod check;
mod crowding;
mod hosts;
mod serve;
mod sessions;
mod stdio;
mod unattended;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use belay_agent::Agent;
use clap::{CommandFactory, Parser, Subcommand};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

const EXAMPLES: &str = "\
Examples:
  belay auth login                          Set up a model
  belay chat                                Work in this folder
  git diff | belay chat                     Answer a piped prompt, and exit
  belay sessions                            List this folder's sessions
  belay help chat                           More about one command";

const COMPLETION_EXAMPLES: &str = "\
Examples:
  bash, in ~/.bashrc:        eval \"$(belay completions bash)\"
  zsh, after compinit:       source <(belay completions zsh)
  fish, in config.fish:      belay completions fish | source
  PowerShell, in $PROFILE:   belay completions powershell | Out-String | Invoke-Expression";

/// A coding agent whose work can always be taken back.
#[derive(Parser)]
#[command(name = "belay", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Work with the agent in this terminal, or have it answer one prompt
    Chat(Box<chat::Options>),
    /// List, search, rename, export or delete sessions
    Sessions(sessions::Options),
    /// Serve the Agent Client Protocol on standard input and output, until the input closes
    Acp {
        /// Set up a model instead. An editor adds this to its command line to authenticate
        #[arg(long)]
        login: bool,
    },
    /// Serve the same protocol over WebSocket, and the same UI to browsers and phones
    Serve(serve::Options),
    /// List, add or remove the hosts that cloud sessions run on
    Hosts {
        #[command(subcommand)]
        action: Option<hosts::command::Action>,
    },
    /// List, add, test or remove connections to models
    Auth {
        #[command(subcommand)]
        action: Option<auth::Action>,
    },
    /// Show a project's .kiro/ setup and what is wrong in it, without running anything
    Check {
        #[arg(default_value = ".")]
        dir: PathBuf,
        #[arg(long)]
        json: bool,
    },
    /// Print a shell's completion script
    #[command(after_help = COMPLETION_EXAMPLES)]
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let command = match Arguments::try_parse() {
        Ok(Arguments { command }) => command,
        // Not clap's 2: scripts written for Kiro expect 1.
        Err(error) => return ExitCode::from(u8::from(error.print().is_err() || error.use_stderr())),
    };
    let outcome = match command {
        Command::Chat(options) => return chat::run(&options),
        Command::Sessions(options) => return sessions::run(&options),
        Command::Acp { login: false } => with_log(serve_stdio),
        Command::Acp { login: true } => auth::run(Some(auth::Action::Login)),
        Command::Serve(options) => with_log(|| serve::run(options)),
        Command::Auth { action } => auth::run(action),
        Command::Hosts { action } => hosts::command::run(action),
        Command::Check { dir, json } => check::run(&dir, json),
        Command::Completions { shell } => print_completions(shell),
    };
    chat::report(outcome.map_err(chat::rpc::Failed::new))
}

/// Only a server logs. The other commands have the user's terminal, and tell them there what they must know.
fn with_log<T>(work: impl FnOnce() -> T) -> T {
    // Belay's own crates only: libraries log message bodies and headers at their finer levels.
    let filter = Targets::new().with_target("belay", Level::INFO).with_default(Level::ERROR);
    // Its errors quote URLs, which may hold secrets. Each is also reported beside its server.
    let filter = filter.with_target("rmcp", tracing::level_filters::LevelFilter::OFF);
    tracing_subscriber::registry()
        .with(tracing_subscriber::fmt::layer().without_time().with_writer(std::io::stderr))
        .with(filter)
        .init();
    work()
}

fn print_completions(shell: clap_complete::Shell) -> Result<(), Box<dyn Error>> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "belay", &mut script);
    Ok(std::io::Write::write_all(&mut std::io::stdout(), &script)?)
}

fn serve_stdio() -> Result<(), Box<dyn Error>> {
    let agent = Arc::new(Agent::open(belay_credentials::create_data_folder()?)?);
    // One thread: its work is tiny between waits, and handing that to another costs more than doing it.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let (transport, output) = stdio::transport();
    let served = runtime.block_on(async {
        let served = acp::serve(agent.clone(), transport).await;
        tokio::time::timeout(acp::FAREWELL, agent.close_all()).await.ok();
        served
    });
    runtime.shutdown_background();
    output.finish();
    Ok(served?)
}
