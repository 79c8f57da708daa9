//! Restore, Undo, Redo and Rewind: each picks change sets to revert and a place for the conversation.
//!
//! The conversation moves only once the files are in place, and nothing that it drops is deleted.

mod apply;
mod changes;
mod coverage;
mod hunks;
mod intent;
mod log;
mod preview;
mod storage;
mod target;
mod tasks;

use std::sync::Arc;

use belay_checkpoints as checkpoints;
use belay_protocol::{
    Checkpoint, Choice, FailureCode, FileDiff, NewSession, PlannedFileRef, RestorePlan, RestoreRequest, Status,
};

pub use self::apply::check_choices;
pub use self::changes::changed_file;
pub use self::coverage::{coverage, no_coverage, uncovered};
use self::log::ids;
pub use self::preview::Preview;
pub use self::tasks::{TaskLabel, task_runs};
use crate::entry::Entry;
use crate::{Error, Result, Session, blocking, wording};

impl Session {
    pub fn checkpoints(&self) -> Result<Vec<Checkpoint>> {
        self.catch_up()?;
        let state = self.state();
        Ok(state
            .conversation
            .turns
            .iter()
            .map(|turn| Checkpoint { id: turn.checkpoint.to_string(), prompt: turn.prompt.clone() })
            .collect())
    }

    pub async fn preview(self: &Arc<Self>, request: RestoreRequest) -> Result<RestorePlan> {
        if !self.is_busy() {
            self.drive().await?;
        }
        let session = self.clone();
        let preview = Arc::new(blocking(move || session.plan_afresh(&request)).await?);
        self.state().preview = Some(preview.clone());
        Ok(preview.shown.clone())
    }

    pub async fn preview_diff(self: &Arc<Self>, wanted: PlannedFileRef) -> Result<FileDiff> {
        let preview =
            self.state().preview.clone().filter(|preview| preview.shown.plan_id == wanted.plan_id).ok_or_else(stale)?;
        let session = self.clone();
        blocking(move || session.planned_diff(&preview, &wanted.path, wanted.choice)).await
    }

    /// A running turn is cancelled first.
    pub async fn restore(self: &Arc<Self>, request: RestoreRequest) -> Result<RestorePlan> {
        if self.is_busy() {
            let (session, request) = (self.clone(), request.clone());
            blocking(move || session.target(&request, &session.log()?)).await?;
            self.cancel();
        }
        let restored = self.apply_restore(&self.drive().await?, request).await?;
        if self.status() == Status::Failed {
            self.set_status(Status::Idle);
        }
        Ok(restored)
    }

    /// Starts a session that branches just before a checkpoint. Files stay as they are.
    pub async fn rewind(self: &Arc<Self>, checkpoint: String) -> Result<NewSession> {
        let session = self.clone();
        blocking(move || {
            let (journal, origin, id) = (&session.services.journal, session.id(), crate::new_id());
            let (checkpoint, parent, prompt) = session.checkpoint(&checkpoint)?;
            let news = session.news_of_files_left(&ids(session.log()?.since(checkpoint)))?.unwrap_or_default();
            session.services.store.inherit(origin, &id)?;
            journal.branch(origin, checkpoint, &id, &wording::headline(&prompt.text))?;
            // Numbered past all of the origin's entries, so that the inherited change sets come before it.
            journal.append(&id, journal.head(origin)? + 2, parent, Entry::Branched { news })?;
            Ok(NewSession { session_id: id, cwd: session.root().display().to_string(), prompt: prompt.text })
        })
        .await
    }
}

fn choice_to_apply(choice: Choice) -> checkpoints::Choice {
    match choice {
        Choice::Keep => checkpoints::Choice::Keep,
        Choice::Revert => checkpoints::Choice::Revert,
        Choice::Partial => checkpoints::Choice::Partial,
    }
}

pub fn stale() -> Error {
    Error::new(
        FailureCode::StalePlan,
        "Something has changed since the preview, so nothing was written. Preview it again.",
    )
}
