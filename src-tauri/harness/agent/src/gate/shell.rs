//! Commands. None that can write runs until the folder's state is saved, and what it changed is recorded however it ends.

use std::sync::Arc;
use std::time::Instant;

use belay_checkpoints::{Change, Window};
use belay_models::ToolCall;
use belay_permissions::{Decision, Verdict};
use belay_process::{Ending, Sandbox};
use belay_protocol::{Event, Halt, Mode};
use belay_tools::{Call, Shell};
use tokio_util::sync::CancellationToken;

use super::approval::Refusal;
use super::{Passage, halted};
use crate::confinement::Confinement;
use crate::entry::CallResult;
use crate::outbox::Outbox;
use crate::{CallState, Error, Result, Session, Update, blocking, restore};

const MOST_CHANGES_SHOWN: usize = 100;

/// One run of a command.
struct Attempt {
    result: CallResult,
    /// How the sandbox seems to have been in its way.
    obstacle: Option<String>,
}

pub async fn run(passage: &mut Passage<'_>, written: &ToolCall, mut shell: Shell) -> Result<CallResult> {
    passage.view.meta.folder = shell.folder().map(str::to_owned);
    let (original, on_autopilot) =
        (shell.command().to_owned(), passage.turn.session.state().choices.mode == Mode::Autopilot);
    let leaving =
        (shell.outside_sandbox() && on_autopilot).then(|| "The agent asks to run this outside the sandbox.".to_owned());
    let decision = match permit(passage, written, &mut shell, leaving).await {
        Ok(decision) => decision,
        Err(refusal) => return Ok(*refusal),
    };
    let Attempt { mut result, obstacle } = attempt(passage, &shell, &decision).await?;

    let may_leave = !passage.turn.cancel.is_cancelled()
        && passage.turn.session.policy.sandbox_settings().is_ok_and(|settings| !settings.required);
    if let Some(obstacle) = obstacle.filter(|_| may_leave) {
        passage.view.output = Some(result.text.clone());
        let reason = format!("It failed in the sandbox: {obstacle}. Outside, it has your rights.");
        match permit(passage, written, &mut shell, Some(reason)).await {
            Ok(decision) => {
                passage.view.output = None;
                result = attempt(passage, &shell, &decision).await?.result;
                result.text.insert_str(0, "[It failed in the sandbox, so the user ran it again outside.]\n");
            }
            Err(refusal) => {
                let note =
                    refusal.view.meta.note.as_ref().map(|note| format!(" Their note: {note}")).unwrap_or_default();
                result.text.push_str(&format!("\n[The user did not let it run outside the sandbox.{note}]"));
                result.view.meta.note = refusal.view.meta.note;
            }
        }
    }
    if shell.command() != original {
        result.text.insert_str(0, &format!("[The user changed the command to: {}]\n", shell.command()));
    }
    Ok(result)
}

/// Puts the user's own line in `shell` if they edit it. `leaving` says why it would run outside the sandbox.
async fn permit(
    passage: &mut Passage<'_>,
    written: &ToolCall,
    shell: &mut Shell,
    leaving: Option<String>,
) -> std::result::Result<Decision, Refusal> {
    let call = Call::Shell(shell.clone());
    let decision = passage.judge(&call, leaving.is_some()).await?;
    let Some(line) = passage.approve(&call, &decision, leaving).await? else { return Ok(decision) };

    let mut arguments: serde_json::Map<_, _> = serde_json::from_str(&written.arguments).unwrap_or_default();
    arguments.insert("command".to_owned(), line.into());
    let edited =
        Call::parse(&written.name, &serde_json::Value::from(arguments).to_string(), passage.turn.session.root());
    let edited = edited.map_err(|problem| {
        Box::new(passage.fail(format!("The user edited the command, and it cannot run: {problem}")))
    })?;
    (passage.view.title, passage.view.meta.subject) = (edited.title(), edited.subject().to_owned());
    // The user wrote it, so only a denial can stop it.
    let decision = passage.judge(&edited, true).await?;
    if let Call::Shell(edited) = edited {
        *shell = edited;
    }
    Ok(Decision { verdict: Verdict::Allow, ..decision })
}

async fn attempt(passage: &mut Passage<'_>, shell: &Shell, decision: &Decision) -> Result<Attempt> {
    let session = &passage.turn.session;
    let work = execute(passage, shell, decision);
    if decision.sandboxed { work.await } else { session.approved(work).await }
}

async fn execute(passage: &mut Passage<'_>, shell: &Shell, decision: &Decision) -> Result<Attempt> {
    let (session, cancel, sandboxed) = (&passage.turn.session, &passage.turn.cancel, decision.sandboxed);
    let ended = |result| Ok(Attempt { result, obstacle: None });
    passage.view.meta.sandboxed = sandboxed;
    passage.start()?;
    let label = session.label(Some(&passage.view.id), Some(shell.command()));
    let (mut window, mut sandbox) = (None, None);
    if sandboxed || !decision.read_only {
        let (opener, label, command, waiting) =
            (session.clone(), label.clone(), shell.command().to_owned(), cancel.clone());
        match blocking(move || open(&opener, &label, &command, sandboxed, &waiting)).await {
            Err(_) if cancel.is_cancelled() => return ended(halted(passage.view.clone(), Halt::NotStarted, None)),
            Ok((opened, confined)) => (window, sandbox) = (Some(opened), confined),
            Err(error) => {
                session.announce_problem(error.message.clone());
                return ended(passage.fail(error));
            }
        }
    }

    let (outbox, start, id) = (Outbox::default(), Instant::now(), &passage.view.id);
    let on_output =
        |text: &str| outbox.push(Update::Event(Event::Output { tool_call_id: id.clone(), text: text.to_owned() }));
    let ran = outbox.deliver_during(session, shell.run(&session.jobs, sandbox.as_ref(), on_output, cancel)).await;
    let meta = &mut passage.view.meta;
    meta.duration_ms = Some(start.elapsed().as_millis() as u64);

    let mut blocked = Vec::new();
    if let Some(window) = window {
        let (closer, left_running, closing) =
            (session.clone(), ran.as_ref().is_ok_and(|output| output.left_running), label);
        let changes;
        (changes, blocked) = blocking(move || {
            let changes = close(&closer, window, left_running.then_some(&closing));
            (changes, if sandboxed { closer.inspect(&closing, Confinement::review) } else { Vec::new() })
        })
        .await;
        match changes {
            Ok(changes) if changes.is_empty() => {}
            Ok(changes) => {
                meta.changed_count = changes.len();
                meta.changed = changes
                    .into_iter()
                    .take(MOST_CHANGES_SHOWN)
                    .map(|change| restore::changed_file(change, true))
                    .collect();
                session.announce_changes();
            }
            Err(error) => session.announce_problem(format!("What this command changed could not be recorded: {error}")),
        }
        session.watch_sandboxed_jobs();
    }
    let output = match ran {
        Ok(output) => output,
        Err(problem) => return ended(passage.fail(problem)),
    };
    meta.exit_code = output.ending.exit_code();
    meta.halted = match output.ending {
        Ending::TimedOut => Some(Halt::TimedOut),
        Ending::Cancelled => Some(Halt::Interrupted),
        _ => None,
    };
    let succeeded = matches!(output.ending, Ending::Exited(0) | Ending::Running) && blocked.is_empty();
    let obstacle = output.obstacle.map(|obstacle| obstacle.to_string());
    let text = blocked.iter().fold(output.text, |text, sentence| format!("{text}\n[{sentence}]"));
    Ok(Attempt { result: passage.finish(if succeeded { CallState::Done } else { CallState::Failed }, text), obstacle })
}

fn open(
    session: &Arc<Session>,
    label: &str,
    command: &str,
    sandboxed: bool,
    cancel: &CancellationToken,
) -> Result<(Window, Option<Sandbox>)> {
    let not_run = |why: &str, cause: String| Error::invalid(format!("The command did not run, because {why}: {cause}"));
    let folder = session.folder()?;
    let window = folder.open_window(session.id(), label, command, &|| cancel.is_cancelled());
    let window = window.map_err(|cause| not_run("the files could not be saved first", cause.to_string()))?;
    let sandbox = sandboxed.then(|| session.confinement.sandbox(&folder, &session.policy)).transpose();
    Ok((window, sandbox.map_err(|cause| not_run("its sandbox could not be made", cause))?))
}

/// `background` is the label for what a job that the command left running changes from now on.
fn close(session: &Arc<Session>, window: Window, background: Option<&String>) -> Result<Vec<Change>> {
    if let Some(label) = background {
        session.folder()?.set_background_job(session.id(), Some(label))?;
    }
    let Some(set) = window.close()? else { return Ok(Vec::new()) };
    Ok(session.services.store.changes(&[set.id])?)
}
