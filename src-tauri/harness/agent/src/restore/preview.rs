//! A plan in the user's words. Writes nothing, but has an editor save the unsaved text of the plan's files.

use std::collections::HashSet;
use std::sync::Arc;

use belay_checkpoints::{self as checkpoints, Action, Kind, Plan};
use belay_protocol::{Choice, Doubt, FileAction, FileDiff, PlannedFile, RestorePlan, RestoreRequest};

use super::coverage::uncovered;
use super::log::{Log, ids};
use super::target::Target;
use crate::conversation::{Conversation, TurnSummary};
use crate::wording::count;
use crate::{Error, Result, Session, diff};

pub struct Preview {
    pub shown: RestorePlan,
    pub(super) plan: Plan,
    pub(super) target: Target,
    /// The turns that would leave the conversation.
    pub(super) dropped: Vec<TurnSummary>,
    /// Paths that the session changed later, in work that stays.
    touched_later: HashSet<String>,
}

impl Session {
    /// Looks first at what background jobs have done. Blocks.
    pub(super) fn plan_afresh(self: &Arc<Self>, request: &RestoreRequest) -> Result<Preview> {
        if !self.jobs.history().is_empty() {
            self.folder()?.refresh();
        }
        self.plan(request)
    }

    /// Blocks.
    pub(super) fn plan(self: &Arc<Self>, request: &RestoreRequest) -> Result<Preview> {
        let log = self.log()?;
        let target = self.target(request, &log)?;
        let folder = self.folder()?;
        let against_disk = || match (&target.path, &target.part) {
            (Some(path), Some(part)) => folder.plan_part(self.id(), &target.sets, path, part.rest.clone()),
            (path, _) => folder.plan(self.id(), &target.sets, path.as_ref().map(std::slice::from_ref)),
        };
        let mut plan = against_disk()?;
        if self.save_buffers(plan.files.iter().map(|file| &file.path))? {
            plan = against_disk()?;
        }
        // What changed in tasks.md while a task's command ran, however briefly, may well be the user's edit.
        let lists = self.task_lists(&target.boxes)?;
        for list in plan.files.iter_mut().filter(|file| lists.contains(&file.path) && file.action != Action::Recreate) {
            list.doubt = list.doubt.or(list.sets.last().map(|set| (checkpoints::Doubt::LongWindow, *set)));
            list.suggested = checkpoints::Choice::Keep;
        }
        let taken: HashSet<_> = target.sets.iter().collect();
        let later = log
            .0
            .iter()
            .filter(|set| target.sets.first().is_some_and(|first| set.id > *first) && !taken.contains(&set.id));
        let touched_later = self.services.store.changes(&ids(later))?.into_iter().map(|change| change.path).collect();

        let (now, branched_at) = {
            let state = self.state();
            (state.conversation.turns.clone(), state.conversation.branched_at)
        };
        let (dropped, turns_returned) = match target.destination {
            None => (Vec::new(), 0),
            Some(destination) => {
                let then: Conversation = self.services.journal.path(self.id(), destination)?.into_iter().collect();
                let shared =
                    now.iter().zip(&then.turns).take_while(|(now, then)| now.checkpoint == then.checkpoint).count();
                (now[shared..].to_vec(), then.turns.len() - shared)
            }
        };
        let inherited =
            |id| log.get(id).zip(branched_at).is_some_and(|(set, branched_at)| set.label.position < branched_at);
        let reaches_origin = plan.files.iter().any(|file| file.sets.iter().copied().any(inherited));
        let shown = RestorePlan {
            plan_id: format!("{}.{}", plan.id, now.last().map_or(0, |turn| turn.checkpoint)),
            files: plan.files.iter().map(|file| planned_file(file, &log, &touched_later)).collect(),
            uncovered: uncovered(&plan.uncovered),
            turns_dropped: dropped.len(),
            messages_dropped: dropped.iter().map(|turn| turn.messages).sum(),
            turns_returned,
            tasks: log.tasks_of(&target.boxes),
            notes: notes(&plan, reaches_origin, request.restore_id.is_some(), self.jobs.any_alive()),
            prompt: target.prompt.clone(),
            restore_id: None,
        };
        Ok(Preview { shown, plan, target, dropped, touched_later })
    }

    /// Blocks.
    pub(super) fn planned_diff(self: &Arc<Self>, preview: &Preview, path: &str, choice: Choice) -> Result<FileDiff> {
        let unknown = || Error::invalid(format!("{path} is not in this preview."));
        let file = preview.plan.files.iter().find(|file| file.path == path).ok_or_else(unknown)?;
        let sides = self.folder()?.sides(&preview.plan, path, super::choice_to_apply(choice))?;
        let mut checkpoint = None;
        if file.edited_since && !preview.touched_later.contains(path) && preview.target.part.is_none() {
            let change = self.services.store.changes(&file.sets)?.into_iter().find(|change| change.path == path);
            checkpoint = change
                .and_then(|change| change.before)
                .map(|content| self.services.store.reader().read(content))
                .transpose()?;
        }
        let checkpoint = checkpoint.filter(|_| choice == Choice::Revert);
        Ok(diff::diff_marking_kept(path, sides.now.as_deref(), sides.after.as_deref(), checkpoint.as_deref()))
    }
}

fn planned_file(file: &checkpoints::PlannedFile, log: &Log, touched_later: &HashSet<String>) -> PlannedFile {
    let last = file.sets.last().and_then(|id| log.get(*id));
    let verb = match file.action {
        Action::Delete => "Created",
        Action::Recreate => "Deleted",
        _ if last.is_some_and(|set| set.kind == Kind::Edit) => "Edited",
        _ => "Changed",
    };
    let author = match last {
        Some(set) if set.kind == Kind::Revert => "a restore",
        Some(set) => set.label.command.as_deref().unwrap_or("the agent"),
        None => "the agent",
    };
    let since = if touched_later.contains(&file.path) { "a later turn" } else { "you" };
    let (action, story) = match file.action {
        Action::Conflict(conflict) => (FileAction::Conflict, format!("{verb} by {author}; {conflict}")),
        Action::Merge => (FileAction::Merge, format!("{verb} by {author}, then by {since}")),
        Action::Revert => (FileAction::Revert, format!("{verb} by {author}")),
        Action::Recreate => (FileAction::Recreate, format!("{verb} by {author}")),
        Action::Delete => (FileAction::Delete, format!("{verb} by {author}")),
    };
    let doubt = file.doubt.map(|(doubt, set)| Doubt {
        group: format!("{}.{doubt:?}", set.0),
        command: log.get(set).and_then(|set| set.label.command.clone()).unwrap_or_else(|| "A command".to_owned()),
        why: why(doubt).to_owned(),
    });
    let suggested = if file.suggested == checkpoints::Choice::Revert { Choice::Revert } else { Choice::Keep };
    PlannedFile {
        path: file.path.clone(),
        action,
        doubtful: doubt.is_some(),
        suggested,
        story,
        doubt,
        partial: file.has_partial,
    }
}

fn why(doubt: checkpoints::Doubt) -> &'static str {
    match doubt {
        checkpoints::Doubt::LongWindow => "These changed while it ran. If you saved one of them meanwhile, keep it.",
        checkpoints::Doubt::HeadMoved => "Git's HEAD moved while it ran, and HEAD is not moved back.",
        checkpoints::Doubt::Background => "These changed while it ran in the background, so they may be your edits.",
        checkpoints::Doubt::Overlapped => {
            "Another session ran a command at the same time, and may have made these changes."
        }
        checkpoints::Doubt::Crash => "Belay ended while it ran, so these may be edits that you made afterwards.",
        checkpoints::Doubt::MovedIn => "These came from a place that no checkpoint covers, and may be the only copies.",
        checkpoints::Doubt::Unseen => {
            "An earlier command made these where no checkpoint reached, so they may not have existed before."
        }
    }
}

fn notes(plan: &Plan, reaches_origin: bool, is_redo: bool, has_jobs: bool) -> Vec<String> {
    let facts = &plan.notes;
    let notes = [
        facts.branch_switched.as_ref().map(|(then, now)| format!("The git branch was {then} and is now {now}.")),
        (facts.head_moved && facts.branch_switched.is_none())
            .then(|| "Commits were made or checked out since. They stay: only working files change.".to_owned()),
        (!facts.expired.is_empty()).then(|| {
            format!(
                "{} expired from the checkpoint store, and cannot be taken back.",
                count(facts.expired.len(), "change")
            )
        }),
        (!facts.later_owners.is_empty()).then(|| "Another session has worked on some of these files since.".to_owned()),
        (!facts.brings_back.is_empty() && !is_redo)
            .then(|| "This brings back changes that were undone after the checkpoint.".to_owned()),
        reaches_origin.then(|| "This takes back work that the session it was rewound from builds on.".to_owned()),
        has_jobs.then(|| "A command is still running in the background, and may change files again.".to_owned()),
    ];
    notes.into_iter().flatten().collect()
}
