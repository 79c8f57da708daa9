//! Carries out a restore: the files first, then the conversation. After a crash between the two, it does the second.

use std::collections::HashSet;
use std::sync::Arc;

use belay_checkpoints::{self as checkpoints, Choices};
use belay_protocol::{RestoreMarker, RestorePlan, RestoreRequest};

use super::log::Intent;
use super::{Preview, choice_to_apply, stale};
use crate::entry::{Entry, Restore};
use crate::session::Driving;
use crate::{Error, Result, Session, blocking};

impl Session {
    pub(crate) async fn apply_restore(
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
    let planned: HashSet<&String> = plan.files.iter().map(|file| &file.path).collect();
    match choices.keys().find(|path| !planned.contains(path)) {
        Some(path) => Err(Error::invalid(format!("There is a choice for {path:?}, which this plan does not touch."))),
        None => Ok(()),
    }
}
