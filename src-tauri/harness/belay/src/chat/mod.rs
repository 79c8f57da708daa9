//! `belay chat`: an ACP client for a terminal, with a person at it or without. Holds no agent logic.

mod cloud;
mod consent;
pub mod draw;
pub mod harness;
mod headless;
mod interactive;
mod news;
mod opening;
mod options;
mod platform;
pub mod rpc;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use self::harness::Harness;
pub use self::options::Options;
use self::options::OutputFormat;
use self::rpc::{Failed, Result};

pub fn run(options: &Options) -> ExitCode {
    report(chat(options))
}

fn chat(options: &Options) -> Result<()> {
    let has_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
    let is_dumb = std::env::var_os("TERM").is_some_and(|kind| kind == "dumb");
    let attended = has_terminal && !is_dumb && !options.no_interactive && options.output_format == OutputFormat::Text;
    if options.cloud.repo.is_some() {
        return cloud::run(options, attended);
    } else if !attended {
        let prompt = headless::prompt(options)?;
        let events = options.output_format == OutputFormat::Text;
        return with_harness(events, async |harness| headless::run(harness, options, prompt).await);
    }
    if options.runs_here() && crate::auth::is_needed() {
        crate::auth::run(Some(crate::auth::Action::Login)).map_err(Failed::new)?;
    }
    with_harness(true, async |harness| interactive::run(harness, options).await)
}

/// Runs `work` on one thread with the harness, which is ended afterwards however that went.
pub fn with_harness(events: bool, work: impl AsyncFnOnce(&mut Harness) -> Result<()>) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async {
        let mut harness = Harness::start(events).await?;
        let outcome = work(&mut harness).await;
        harness.close().await;
        outcome
    });
    runtime.shutdown_background();
    outcome
}

pub fn report(outcome: Result<()>) -> ExitCode {
    let Err(failed) = outcome else { return ExitCode::SUCCESS };
    io::Write::write_all(&mut io::stderr(), format!("{}\n", draw::harmless(&failed.message)).as_bytes()).ok();
    ExitCode::from(failed.exit as u8)
}
