//! A spec's tasks in the log of changes. The writes to a task's box mark its run, and say how that ended.
//!
//! Undoing a task never merges those writes, since the next line's box would conflict: the box is set afresh.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use belay_checkpoints::{ChangeSetId, Store};
use belay_protocol::TaskRun;
use belay_specs::Spellings;
use serde::{Deserialize, Serialize};

use super::log::{Label, Log, Logged, ids};
use super::target::Target;
use crate::{Error, Result, Session, blocking, wording};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TaskLabel {
    pub spec: String,
    pub id: String,
    pub done: bool,
    /// Why the run failed.
    pub problem: Option<String>,
    /// As the run found them, so that a box that is put back has its old bytes.
    #[serde(default, skip_serializing_if = "Spellings::is_empty")]
    pub spellings: Spellings,
}

impl Session {
    /// For a write to the box of the task that is run as `call`.
    pub(crate) fn task_label(&self, call: &str, task: TaskLabel) -> String {
        Label { task: Some(task), ..self.bare_label(Some(call), None) }.to_text()
    }

    /// The files that these writes to boxes changed. One by one, since a box that is put back leaves no trace. Blocks.
    pub(super) fn task_lists(&self, boxes: &[ChangeSetId]) -> Result<HashSet<String>> {
        let mut paths = HashSet::new();
        for set in boxes {
            paths.extend(self.services.store.changes(&[*set])?.into_iter().map(|change| change.path));
        }
        Ok(paths)
    }

    /// Whether tasks.md changed during a command of the task that is run as `call`. Blocks.
    pub(crate) fn run_changed_list(&self, call: &str) -> Result<bool> {
        let (work, boxes) = apart(self.log()?.0.iter().filter(|set| run_of(set) == Some(call)));
        let lists = self.task_lists(&boxes)?;
        Ok(self.services.store.changes(&work)?.iter().any(|change| lists.contains(&change.path)))
    }

    /// Brings the boxes into line with the latest restore.
    pub(super) async fn settle_boxes(self: &Arc<Self>) -> Result<()> {
        let session = self.clone();
        blocking(move || {
            let mut log = session.log()?;
            let now = log.reverted();
            log.0.truncate(log.0.iter().rposition(|set| set.label.restore.is_some()).unwrap_or(0));
            let (before, mut moved) = (log.reverted(), BTreeMap::new());
            for (set, task) in log.boxes().filter(|(set, _)| before.contains(&set.id) != now.contains(&set.id)) {
                let (_, stands) = moved.entry((&task.spec, &task.id)).or_insert((task, false));
                *stands |= task.done && !now.contains(&set.id);
            }
            let label = Label { turn: None, ..session.bare_label(None, None) }.to_text();
            moved.into_values().for_each(|(task, stands)| session.follow_restore(&label, task, stands));
            Ok(())
        })
        .await
    }
}

impl Log {
    /// Undoes the task that was run as `call`, with its earlier attempts.
    pub(super) fn task_target(&self, call: &str) -> Result<Target> {
        let unknown = || Error::invalid(format!("This session has no run of a task {call:?}."));
        let (_, task) = self.boxes().find(|(set, _)| run_of(set) == Some(call)).ok_or_else(unknown)?;
        let reverted = self.reverted();
        let standing = self
            .boxes()
            .filter(|(set, other)| other.spec == task.spec && other.id == task.id && !reverted.contains(&set.id));
        let runs: HashSet<&str> = standing.filter_map(|(set, _)| run_of(set)).chain([call]).collect();
        let (sets, boxes) = apart(self.0.iter().filter(|set| run_of(set).is_some_and(|run| runs.contains(run))));
        Ok(Target { title: format!("Undid task {}", wording::headline(&task.id)), sets, boxes, ..Target::default() })
    }

    /// The calls whose last write to their task's box stands reverted.
    pub(super) fn undone_runs(&self) -> Vec<String> {
        let last: BTreeMap<_, _> = self.boxes().filter_map(|(set, _)| Some((run_of(set)?, set.id))).collect();
        let reverted = self.reverted();
        last.into_iter().filter(|(_, set)| reverted.contains(set)).map(|(call, _)| call.to_owned()).collect()
    }

    /// The tasks whose boxes these change sets wrote.
    pub(super) fn tasks_of(&self, boxes: &[ChangeSetId]) -> Vec<String> {
        let (tasks, mut seen) = (boxes.iter().filter_map(|id| self.get(*id)?.label.task.as_ref()), HashSet::new());
        tasks.filter(|task| seen.insert(&task.id)).map(|task| wording::headline(&task.id)).collect()
    }

    fn boxes(&self) -> impl Iterator<Item = (&Logged, &TaskLabel)> {
        self.0.iter().filter_map(|set| Some((set, set.label.task.as_ref()?)))
    }
}

/// Each write to a box of `spec` in a session: when it came, the task's id, and the run as it then stood. Blocks.
pub fn task_runs(store: &Store, session: &str, spec: &str) -> Result<Vec<(ChangeSetId, String, TaskRun)>> {
    let log = Log::read(store, session)?;
    let reverted = log.reverted();
    let run = |(set, task): (&Logged, &TaskLabel)| {
        let run = TaskRun {
            session_id: session.to_owned(),
            checkpoint_id: set.label.turn?.to_string(),
            tool_call_id: set.label.call.clone()?,
            undone: reverted.contains(&set.id),
            problem: task.problem.clone(),
        };
        Some((set.id, task.id.clone(), run))
    };
    Ok(log.boxes().filter(|(_, task)| task.spec == spec).filter_map(run).collect())
}

/// The change sets that are work, and those that wrote a box.
pub fn apart<'a>(sets: impl Iterator<Item = &'a Logged>) -> (Vec<ChangeSetId>, Vec<ChangeSetId>) {
    let (work, boxes): (Vec<_>, Vec<_>) = sets.partition(|set| set.label.task.is_none());
    (ids(work), ids(boxes))
}

/// A subagent's call is named after the one that started it.
fn run_of(set: &Logged) -> Option<&str> {
    set.label.call.as_deref()?.split('/').next()
}
