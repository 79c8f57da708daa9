//! Brings a worktree's work into its project, and takes it out again. Only files change, never git's own state.

use std::path::Path;
use std::sync::Arc;

use belay_checkpoints::{self as checkpoints, Action, Conflict, Folder, Merge, Uncovered};
use belay_journal::{SessionRecord, Worktree};
use belay_protocol::{
    Choice, FileAction, FileDiff, MergeRequest, PlannedFile, PlannedFileRef, RestorePlan, WorktreeStatus,
};

use super::copy::built_among;
use super::git::{self, Files};
use super::strays;
use crate::restore::{check_choices, stale, uncovered};
use crate::wording::{about_files, count};
use crate::{Agent, Error, Result, blocking, diff};

const MOST_PATHS_NAMED: usize = 100;

impl Agent {
    pub async fn worktree_status(self: &Arc<Self>, id: String) -> Result<WorktreeStatus> {
        let (agent, record) = (self.clone(), self.saved(&id)?);
        let listed = self.files_around(&record, false).await?;
        blocking(move || {
            let (worktree, project) = (worktree_of(&record)?, agent.project_of(&record)?);
            let (mut unmerged, mut gaps) = (Vec::new(), Vec::new());
            if Path::new(&worktree.folder).exists() {
                let Merge { plan, stranded, .. } = agent.plan_merge(&record, &project, &listed, false)?;
                unmerged.extend(plan.files.into_iter().map(|file| file.path).chain(stranded));
                gaps = plan.uncovered;
            }
            agent.add_strays(&mut unmerged, &record, &listed, &gaps)?;
            Ok(WorktreeStatus {
                unmerged_count: unmerged.len(),
                unmerged: unmerged.into_iter().take(MOST_PATHS_NAMED).collect(),
                uncovered: uncovered(&gaps),
                shared: agent.shares_worktree(&record)?,
                can_undo: project.plan_unmerge(&worktree.branch)?.is_some_and(|undo| !undo.plan.files.is_empty()),
            })
        })
        .await
    }

    /// Taking a merge out again needs none.
    async fn files_around(&self, record: &SessionRecord, undo: bool) -> Result<Files> {
        if undo { Ok(Files::default()) } else { git::files(&self.services.environment, worktree_of(record)?).await }
    }

    /// Fails if deleting the session would lose work, or if that cannot be told.
    pub(super) async fn check_merged(self: &Arc<Self>, record: &SessionRecord) -> Result<()> {
        let WorktreeStatus { unmerged, unmerged_count, .. } = self.worktree_status(record.id.clone()).await?;
        let loss = format!(
            "Its worktree, {}, has changes to {} that the project lacks",
            record.folder,
            count(unmerged_count, "file")
        );
        about_files(&loss, &unmerged).map_or(Ok(()), |loss| Err(Error::invalid(loss)))
    }

    pub async fn preview_merge(self: &Arc<Self>, request: MergeRequest) -> Result<RestorePlan> {
        let (agent, record, undo) = (self.clone(), self.saved(&request.session_id)?, request.undo.unwrap_or_default());
        let listed = self.files_around(&record, undo).await?;
        blocking(move || {
            let mut merge = agent.plan_merge(&record, &agent.project_of(&record)?, &listed, undo)?;
            agent.add_strays(&mut merge.stranded, &record, &listed, &merge.plan.uncovered)?;
            let shown = shown(&merge, &record, undo);
            agent.session(&record.id)?.state().merge = Some(Arc::new(merge));
            Ok(shown)
        })
        .await
    }

    pub async fn merge_diff(self: &Arc<Self>, wanted: PlannedFileRef) -> Result<FileDiff> {
        let merge = self.session(&wanted.session_id)?.state().merge.clone();
        let merge = merge.filter(|merge| merge.plan.id == wanted.plan_id).ok_or_else(stale)?;
        let agent = self.clone();
        blocking(move || {
            let project = agent.project_of(&agent.saved(&wanted.session_id)?)?;
            let sides = project.sides(&merge.plan, &wanted.path, taken(wanted.choice))?;
            Ok(diff::diff(&wanted.path, sides.now.as_deref(), sides.after.as_deref()))
        })
        .await
    }

    pub async fn apply_merge(self: &Arc<Self>, request: MergeRequest) -> Result<RestorePlan> {
        let (agent, record, undo) = (self.clone(), self.saved(&request.session_id)?, request.undo.unwrap_or_default());
        let listed = self.files_around(&record, undo).await?;
        blocking(move || {
            let project = agent.project_of(&record)?;
            let merge = agent.plan_merge(&record, &project, &listed, undo)?;
            if request.plan_id.as_ref().is_some_and(|id| *id != merge.plan.id) {
                return Err(stale());
            }
            let choices: checkpoints::Choices =
                request.choices.iter().flatten().map(|(path, choice)| (path.clone(), taken(*choice))).collect();
            check_choices(&merge.plan, &choices)?;
            project.apply_merge(&merge, &choices, "{}")?;
            agent.session(&record.id)?.state().merge = None;
            Ok(shown(&merge, &record, undo))
        })
        .await
    }

    fn plan_merge(&self, record: &SessionRecord, project: &Folder, listed: &Files, undo: bool) -> Result<Merge> {
        let Worktree { top, folder, branch, .. } = worktree_of(record)?;
        if undo {
            let nothing = || Error::invalid("Nothing of this worktree has been brought back.");
            return project.plan_unmerge(branch)?.ok_or_else(nothing);
        }
        // Checkpoints capture one that only the global excludes name, and the top of one that ignores itself.
        let built = built_among(Path::new(top), &listed.ignored).into_iter().map(|path| Path::new(top).join(path));
        let built: Vec<_> = built
            .filter_map(|path| Some(path.strip_prefix(folder).ok()?.to_owned()))
            .filter(|path| path != Path::new(""))
            .collect();
        Ok(project.plan_merge(&self.services.store.folder(Path::new(folder))?, branch, &built)?)
    }

    fn add_strays(
        &self,
        found: &mut Vec<String>,
        record: &SessionRecord,
        listed: &Files,
        gaps: &[Uncovered],
    ) -> Result<()> {
        let edited = self.services.edited_by(&self.sessions_in_worktree(record)?)?;
        strays::add_strays(found, worktree_of(record)?, Path::new(&record.project), listed, gaps, &edited);
        Ok(())
    }

    fn project_of(&self, record: &SessionRecord) -> Result<Folder> {
        Ok(self.services.store.folder(Path::new(&self.project_folder(Path::new(&record.project))?))?)
    }
}

fn worktree_of(record: &SessionRecord) -> Result<&Worktree> {
    record.worktree.as_ref().ok_or_else(|| Error::invalid("This session has no worktree."))
}

/// A merge is one step, so no part of it can be taken alone.
fn taken(choice: Choice) -> checkpoints::Choice {
    if choice == Choice::Revert { checkpoints::Choice::Revert } else { checkpoints::Choice::Keep }
}

fn shown(merge: &Merge, record: &SessionRecord, undo: bool) -> RestorePlan {
    let notes = [
        about_files(
            &format!("These cannot be brought back, so copy them yourself from {}", record.folder),
            &merge.stranded,
        ),
        (!merge.plan.notes.expired.is_empty())
            .then(|| "What it replaced has expired from the checkpoint store.".to_owned()),
    ];
    RestorePlan {
        plan_id: merge.plan.id.clone(),
        files: merge.plan.files.iter().map(|file| planned_file(file, undo)).collect(),
        uncovered: uncovered(&merge.plan.uncovered),
        notes: notes.into_iter().flatten().collect(),
        turns_dropped: 0,
        messages_dropped: 0,
        turns_returned: 0,
        prompt: None,
        tasks: Vec::new(),
        restore_id: None,
    }
}

fn planned_file(file: &checkpoints::PlannedFile, undo: bool) -> PlannedFile {
    let (action, forth, back) = match file.action {
        Action::Revert => (FileAction::Revert, "Changed in the worktree", "Changed by the worktree's work".to_owned()),
        Action::Recreate => {
            (FileAction::Recreate, "Created in the worktree", "Deleted by the worktree's work".to_owned())
        }
        Action::Delete => (FileAction::Delete, "Deleted in the worktree", "Created by the worktree's work".to_owned()),
        Action::Merge => (FileAction::Merge, "Changed in both, in different lines", "Edited since".to_owned()),
        Action::Conflict(conflict) => (FileAction::Conflict, clash(conflict), format!("Brought back; {conflict}")),
    };
    PlannedFile {
        path: file.path.clone(),
        action,
        doubtful: false,
        suggested: if file.suggested == checkpoints::Choice::Revert { Choice::Revert } else { Choice::Keep },
        story: if undo { back } else { forth.to_owned() },
        doubt: None,
        partial: false,
    }
}

fn clash(conflict: Conflict) -> &'static str {
    match conflict {
        Conflict::Overlap | Conflict::BranchSwitched => "The same lines were changed in the worktree and the project",
        Conflict::Binary => "Changed in both, and cannot be merged as text",
        Conflict::Edited => "Deleted in the worktree, but edited in the project",
        Conflict::Deleted => "Changed in the worktree, but deleted in the project",
        Conflict::Recreated => "Created in both, with different contents",
        Conflict::KindChanged => "No longer the same kind of file in both",
        Conflict::Move => "Moved in the worktree, and the other half of the move conflicts",
        Conflict::Blocked => "Something in the project that cannot be replaced is in the way",
    }
}
