//! The harness's command line. Holds no agent logic.

mod acp;
mod auth;
mod check;
mod serve;
mod stdio;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use belay_agent::Agent;
use clap::{Parser, Subcommand};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// A coding agent whose work can always be taken back.
#[derive(Parser)]
#[command(name = "belay", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the Agent Client Protocol on standard input and output, until the input closes
    Acp,
    /// Serve the same protocol over WebSocket, and the same UI to browsers and phones
    Serve(serve::Options),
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
}

fn main() -> ExitCode {
    let Arguments { command } = Arguments::parse();
    // Belay's own crates only: libraries log message bodies and headers at their finer levels.
    let filter = Targets::new().with_target("belay", Level::INFO).with_default(Level::ERROR);
    // Its errors quote URLs, which may hold secrets. Each is also reported beside its server.
    let filter = filter.with_target("rmcp", tracing::level_filters::LevelFilter::OFF);
    tracing_subscriber::registry()
        .with(tracing_subscriber::fmt::layer().without_time().with_writer(std::io::stderr))
        .with(filter)
        .init();
    let outcome = match command {
        Command::Acp => serve_stdio(),
        Command::Serve(options) => serve::run(options),
        Command::Auth { action } => auth::run(action),
        Command::Check { dir, json } => check::run(&dir, json),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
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
