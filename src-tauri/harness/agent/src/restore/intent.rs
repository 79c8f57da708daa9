//! The entry that a restore will append: its row in the timeline, and what the model is told.

use belay_checkpoints::{self as checkpoints, Action, ChangeSetId, Choices};
use belay_protocol::{RestoreMarker, Scope};

use super::Preview;
use super::log::{Intent, Label};
use crate::entry::Restore;
use crate::{Result, Session, wording};

const MOST_CONFLICTS_NAMED: usize = 100;

impl Session {
    /// The label of the restore's own change set, which carries the entry.
    pub(super) fn intend(&self, preview: &Preview, choices: &Choices) -> Result<Label> {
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

    pub(super) fn news_of_files_left(&self, sets: &[ChangeSetId]) -> Result<Option<String>> {
        let paths: Vec<String> = self.services.store.changes(sets)?.into_iter().map(|change| change.path).collect();
        Ok(wording::about_files("These files are not as this conversation left them, so read them again", &paths))
    }
}
