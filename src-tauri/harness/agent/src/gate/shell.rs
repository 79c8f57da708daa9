//! Commands. None runs until the folder's state is saved, and what it changed is recorded however it ends.

use std::sync::Arc;
use std::time::Instant;

use belay_checkpoints::{Change, Window};
use belay_permissions::Decision;
use belay_process::Ending;
use belay_protocol::{Event, Halt};
use belay_tools::Shell;

use super::{Passage, halted};
use crate::entry::CallResult;
use crate::outbox::Outbox;
use crate::{CallState, Result, Session, Update, blocking, restore};

const MOST_CHANGES_SHOWN: usize = 100;

pub async fn run(passage: &mut Passage<'_>, shell: Shell, decision: Decision) -> Result<CallResult> {
    passage.view.meta.folder = shell.folder().map(str::to_owned);
    if let Some(refusal) = passage.refusal(decision).await {
        return Ok(refusal);
    }
    passage.start()?;
    let (session, cancel) = (&passage.turn.session, &passage.turn.cancel);
    let label = session.label(Some(&passage.view.id), Some(shell.command()));
    let opening = {
        let (session, label, command, cancel) =
            (session.clone(), label.clone(), shell.command().to_owned(), cancel.clone());
        blocking(move || {
            Result::Ok(session.folder()?.open_window(session.id(), &label, &command, &|| cancel.is_cancelled())?)
        })
    };
    let window = match opening.await {
        _ if cancel.is_cancelled() => return Ok(halted(passage.view.clone(), Halt::NotStarted, None)),
        Ok(window) => window,
        Err(error) => {
            let problem = format!("The command did not run, because the files could not be saved first: {error}");
            session.announce_problem(problem.clone());
            return Ok(passage.fail(problem));
        }
    };

    let (outbox, start) = (Outbox::default(), Instant::now());
    let on_output = |text: &str| {
        outbox.push(Update::Event(Event::Output { tool_call_id: passage.view.id.clone(), text: text.to_owned() }))
    };
    let ran = outbox.deliver_during(session, shell.run(&session.jobs, None, on_output, cancel)).await;
    let meta = &mut passage.view.meta;
    meta.duration_ms = Some(start.elapsed().as_millis() as u64);

    let (closer, left_running) = (session.clone(), ran.as_ref().is_ok_and(|output| output.left_running));
    match blocking(move || close(&closer, window, left_running.then_some(&label))).await {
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
    let output = match ran {
        Ok(output) => output,
        Err(problem) => return Ok(passage.fail(problem)),
    };
    meta.exit_code = output.ending.exit_code();
    meta.halted = match output.ending {
        Ending::TimedOut => Some(Halt::TimedOut),
        Ending::Cancelled => Some(Halt::Interrupted),
        _ => None,
    };
    let succeeded = matches!(output.ending, Ending::Exited(0) | Ending::Running);
    Ok(passage.finish(if succeeded { CallState::Done } else { CallState::Failed }, output.text))
}

/// `background` is the label for what a job that the command left running changes from now on.
fn close(session: &Arc<Session>, window: Window, background: Option<&String>) -> Result<Vec<Change>> {
    if let Some(label) = background {
        session.folder()?.set_background_job(session.id(), Some(label))?;
    }
    let Some(set) = window.close()? else { return Ok(Vec::new()) };
    Ok(session.services.store.changes(&[set.id])?)
}
