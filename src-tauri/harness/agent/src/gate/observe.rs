//! The checkpoint window around anything opaque: a command, a hook, an MCP call.
//!
//! Nothing runs until the folder's state is saved, and what it changed is recorded however it ends.

use std::sync::Arc;
use std::time::Instant;

use belay_checkpoints::{Change, Window};
use belay_process::Sandbox;
use belay_protocol::Halt;
use tokio::sync::OwnedMutexGuard;
use tokio_util::sync::CancellationToken;

use super::approval::Refusal;
use super::{Passage, halted};
use crate::confinement::Confinement;
use crate::{Error, Result, Session, blocking, restore};

const MOST_CHANGES_SHOWN: usize = 100;

/// An open window. Hand it to [`Passage::observed`] once the work has ended.
pub struct Observation {
    /// Where the work must run, if it was to be sandboxed.
    pub sandbox: Option<Sandbox>,
    window: Window,
    label: String,
    start: Instant,
    _alone: OwnedMutexGuard<()>,
}

impl Passage<'_> {
    /// `author` is what a preview names as the cause of the changes.
    pub(super) async fn observe(&mut self, author: &str, sandboxed: bool) -> std::result::Result<Observation, Refusal> {
        let (session, cancel) = (&self.turn.session, &self.turn.cancel);
        let alone = session.acting.clone().lock_owned().await;
        let label = session.label(Some(&self.view.id), Some(author));
        self.view.meta.sandboxed = sandboxed;
        let (opener, author, waiting) = (session.clone(), author.to_owned(), cancel.clone());
        match blocking(move || open(&opener, label, &author, sandboxed, &waiting, alone)).await {
            Ok(observation) => Ok(observation),
            Err(_) if cancel.is_cancelled() => Err(Box::new(halted(self.view.clone(), Halt::NotStarted, None))),
            Err(error) => {
                session.announce_problem(error.message.clone());
                Err(Box::new(self.fail(error)))
            }
        }
    }

    /// Puts the time and the changed files on the call. Returns what the model must know of paths that were set aside.
    pub(super) async fn observed(&mut self, observation: Observation, left_running: bool) -> Vec<String> {
        let (session, closer, meta) = (&self.turn.session, self.turn.session.clone(), &mut self.view.meta);
        let Observation { sandbox, window, label, start, _alone } = observation;
        meta.duration_ms = Some(start.elapsed().as_millis() as u64);
        let (changes, set_aside) = blocking(move || {
            let changes = close(&closer, window, left_running.then_some(&label));
            if sandbox.is_some() {
                return (changes, closer.inspect(&label, Confinement::review));
            }
            closer.resume_patrol();
            (changes, Vec::new())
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
            Err(error) => session.announce_problem(format!("What was just changed could not be recorded: {error}")),
        }
        session.watch_sandboxed_jobs();
        set_aside
    }
}

fn open(
    session: &Arc<Session>,
    label: String,
    author: &str,
    sandboxed: bool,
    cancel: &CancellationToken,
    alone: OwnedMutexGuard<()>,
) -> Result<Observation> {
    let not_run = |why: &str, cause: String| Error::invalid(format!("It did not run, because {why}: {cause}"));
    let folder = session.folder()?;
    if !sandboxed {
        session.pause_patrol();
    }
    let window = folder.open_window(session.id(), &label, author, &|| cancel.is_cancelled()).map_err(|cause| {
        session.resume_patrol();
        not_run("the files could not be saved first", cause.to_string())
    })?;
    let sandbox = sandboxed.then(|| session.confinement.sandbox(&folder, &session.policy)).transpose();
    let sandbox = sandbox.map_err(|cause| not_run("its sandbox could not be made", cause))?;
    Ok(Observation { sandbox, window, label, start: Instant::now(), _alone: alone })
}

/// `background` is the label for what a job that was left running changes from now on.
fn close(session: &Arc<Session>, window: Window, background: Option<&String>) -> Result<Vec<Change>> {
    if let Some(label) = background {
        session.folder()?.set_background_job(session.id(), Some(label))?;
    }
    let Some(set) = window.close()? else { return Ok(Vec::new()) };
    Ok(session.services.store.changes(&[set.id])?)
}
