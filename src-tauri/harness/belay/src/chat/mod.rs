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

/// Resolves when the process is asked to end, or its terminal is closed. It is listening as soon as this returns.
#[cfg(unix)]
fn asked_to_end() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    // Listening would undo `nohup`, which leaves neither output on the terminal.
    let hangup = (io::stdout().is_terminal() || io::stderr().is_terminal()).then(SignalKind::hangup);
    let kinds = [SignalKind::interrupt(), SignalKind::terminate()].into_iter().chain(hangup);
    let mut signals = kinds.map(signal).collect::<io::Result<Vec<_>>>()?;
    Ok(async move {
        futures::future::select_all(signals.iter_mut().map(|signal| Box::pin(signal.recv()))).await;
    })
}

#[cfg(windows)]
fn asked_to_end() -> io::Result<impl Future<Output = ()>> {
    let (mut interrupt, mut close) = (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_close()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = close.recv() => {}
        }
    })
}
