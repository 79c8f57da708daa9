//! Restore, Undo, Redo and Rewind: each picks change sets to revert and a place for the conversation.
//!
//! The conversation moves only once the files are in place, and nothing that it drops is deleted.

mod changes;
mod coverage;
mod hunks;
mod log;
mod preview;
mod target;
mod tasks;

use std::sync::Arc;

use belay_checkpoints::{self as checkpoints, Action, ChangeSetId, Choices};
use belay_protocol::{
    Checkpoint, Choice, FailureCode, FileDiff, NewSession, PlannedFileRef, RestoreMarker, RestorePlan, RestoreRequest,
    Scope, Status,
};

pub use self::changes::changed_file;
pub use self::coverage::{coverage, no_coverage, uncovered};
use self::log::{Intent, Label, ids};
pub use self::preview::Preview;
pub use self::tasks::{TaskLabel, task_runs};
use crate::entry::{Entry, Restore};
use crate::session::Driving;
use crate::{Error, Result, Session, blocking, wording};

const MOST_CONFLICTS_NAMED: usize = 100;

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
        let restored = self.restore_while(&self.drive().await?, request).await?;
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

    pub(crate) async fn restore_while(
        self: &Arc<Self>,
        driving: &Driving,
        request: RestoreRequest,
    ) -> Result<RestorePlan> {
        let session = self.clone();
        let (mut shown, intent, applied) = blocking(move || {
            let preview = session.plan(&request)?;
            let choices = choices(&preview, &request)?;
            let label = session.intend(&preview, &choices)?;
            let folder = session.folder()?;
            let applied = session.approved(|| folder.apply(&preview.plan, &choices, session.id(), &label.to_text()));
            Result::Ok((preview.shown, label.restore.expect("a restore's label holds its intent"), applied))
        })
        .await?;
        self.state().preview = None;
        match applied {
            Ok(_) => {
                shown.restore_id = Some(intent.entry.marker.restore_id.clone());
                self.conclude(driving, intent).await?;
                self.announce_changes();
                Ok(shown)
            }
            Err(error @ checkpoints::Error::Halfway { .. }) => {
                let marker = RestoreMarker {
                    title: "A restore stopped halfway".to_owned(),
                    dropped: Vec::new(),
                    ..intent.entry.marker
                };
                let news = "A restore of files stopped halfway. Read any file again before you rely on it.".to_owned();
                self.record(
                    driving,
                    Entry::Restore(Box::new(Restore { marker, news, former_head: None, redoes: None })),
                )?;
                self.announce_changes();
                Err(error.into())
            }
            Err(error) => Err(error.into()),
        }
    }

    /// A crash may have come between a restore's files and its entry.
    pub(crate) async fn record_finished_restore(self: &Arc<Self>, driving: &Driving) -> Result<()> {
        let session = self.clone();
        let log = match blocking(move || session.log()).await {
            Ok(log) => log,
            Err(error) => {
                // The conversation is still worth reading, and a restore would fail with the same cause.
                self.announce_problem(error.message);
                return Ok(());
            }
        };
        let head = self.state().conversation.head;
        match log.0.into_iter().rev().filter(|set| set.label.position == head).find_map(|set| set.label.restore) {
            Some(intent) => self.conclude(driving, intent).await,
            None => Ok(()),
        }
    }

    /// All that follows a restore's files.
    async fn conclude(self: &Arc<Self>, driving: &Driving, intent: Intent) -> Result<()> {
        self.settle_boxes().await?;
        self.record_after(driving, intent.parent, Entry::Restore(Box::new(intent.entry)))
    }

    fn intend(&self, preview: &Preview, choices: &Choices) -> Result<Label> {
        let (target, head) = (&preview.target, self.state().conversation.head);
        let (mut changed, mut kept, mut conflicts, mut mixed) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for file in &preview.plan.files {
            let choice = choices.get(&file.path).copied().unwrap_or(file.suggested);
            let list = match (choice, file.action) {
                (_, Action::Conflict(checkpoints::Conflict::Blocked))
                | (checkpoints::Choice::Keep, Action::Conflict(_)) => &mut conflicts,
                (checkpoints::Choice::Keep, _) => &mut kept,
                (_, Action::Merge | Action::Conflict(_)) => &mut mixed,
                _ => &mut changed,
            };
            list.push(file.path.clone());
        }
        // A conversation that goes back with its files already expects them as they will be.
        let unknown_to_model = if target.destination.is_some() || target.part.is_some() { &[] } else { &changed[..] };
        let did = if target.redoes.is_none() { "took back your changes to" } else { "reversed a restore of" };
        let news = [
            target.part.as_ref().filter(|_| changed.len() + mixed.len() > 0).map(|part| part.news.clone()),
            wording::about_files(
                &format!("The user {did} these files, so do not rely on what you saw in them"),
                unknown_to_model,
            ),
            wording::about_files(
                "A restore changed these files but kept other edits in them, so read them again",
                &mixed,
            ),
            wording::about_files("A restore left these files as they were, because of a conflict", &conflicts),
            wording::about_files("The user kept these files out of a restore, so they still hold those changes", &kept),
            self.news_of_files_left(&target.left_behind)?,
        ];
        conflicts.truncate(MOST_CONFLICTS_NAMED);
        let marker = RestoreMarker {
            restore_id: (head + 1).to_string(),
            at: 0,
            title: target.title.clone(),
            files: changed.len() + mixed.len(),
            dropped: preview.dropped.iter().map(|turn| wording::headline(&turn.prompt)).collect(),
            conflicts,
            checkpoint_id: target.checkpoint.map(|(id, _)| id.to_string()),
            revisit_scope: if matches!(target.checkpoint, Some((_, Scope::Turn))) { Scope::Turn } else { Scope::Files },
        };
        let news = news.into_iter().flatten().collect::<Vec<_>>().join("\n");
        let intent = Intent {
            parent: target.destination.unwrap_or(head),
            entry: Restore {
                marker,
                news,
                former_head: target.destination.map(|_| head),
                redoes: target.redoes.clone(),
            },
            reverted: if target.path.is_none() { [&target.sets[..], &target.boxes].concat() } else { Vec::new() },
        };
        Ok(Label { position: head, restore: Some(intent), ..Label::default() })
    }

    fn news_of_files_left(&self, sets: &[ChangeSetId]) -> Result<Option<String>> {
        let paths: Vec<String> = self.services.store.changes(sets)?.into_iter().map(|change| change.path).collect();
        Ok(wording::about_files("These files are not as this conversation left them, so read them again", &paths))
    }
}

fn choices(preview: &Preview, request: &RestoreRequest) -> Result<Choices> {
    let mut choices = match &request.plan_id {
        // The preview may suggest otherwise than the store did.
        Some(id) if *id == preview.shown.plan_id => {
            preview.plan.files.iter().map(|file| (file.path.clone(), file.suggested)).collect()
        }
        Some(_) => return Err(stale()),
        None => preview.plan.keep_doubtful(),
    };
    choices.extend(request.choices.iter().flatten().map(|(path, choice)| (path.clone(), choice_to_apply(*choice))));
    check_choices(&preview.plan, &choices).map(|()| choices)
}

/// A mistyped "keep" would otherwise change the very file that it was meant to protect.
pub fn check_choices(plan: &checkpoints::Plan, choices: &Choices) -> Result<()> {
    let planned: std::collections::HashSet<&String> = plan.files.iter().map(|file| &file.path).collect();
    match choices.keys().find(|path| !planned.contains(path)) {
        Some(path) => Err(Error::invalid(format!("There is a choice for {path:?}, which this plan does not touch."))),
        None => Ok(()),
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
