//! Specs as clients see them. Only reads, and only when asked.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use belay_protocol::{
    SetupProblem, Spec, SpecDocument, SpecRequirement, SpecSummary, SpecTask, SpecWatch, TaskBatch, TaskRun, TaskState,
};
use belay_specs::{Document, Mark, Requirement, Tasks};

use super::files::{Files, Project, entries};
use super::{live, sessions};
use crate::{Error, Result, Session, blocking, restore};

pub const NO_TASKS: &str = "tasks.md has no tasks. A task is a line such as `- [ ] 1. Add the cache`.";
const BATCH_TASKS: usize = 10;
const LONGEST_WATCH: Duration = Duration::from_secs(10);
/// Between two looks at one spec's files, and at all of them.
const GAPS: (Duration, Duration) = (Duration::from_millis(100), Duration::from_millis(400));

impl Session {
    pub async fn specs(self: &Arc<Self>) -> Vec<SpecSummary> {
        let session = self.clone();
        blocking(move || each(session.project()).map(|files| summary(&files).0).collect()).await
    }

    pub async fn spec(self: &Arc<Self>, name: &str, known: Option<Vec<String>>) -> Result<Spec> {
        let session = self.clone();
        self.with_spec(name, move |files| {
            let mut spec = whole(files, session.task_runs(&files.name)?);
            known.into_iter().for_each(|known| leave_out(&mut spec, &known.into_iter().collect()));
            Ok(spec)
        })
        .await
    }

    pub async fn spec_document(self: &Arc<Self>, name: &str, file: String) -> Result<String> {
        self.with_spec(name, move |files| {
            let text = Document::named(&file).map(|document| files.text(document)).transpose()?.flatten();
            text.ok_or_else(|| Error::invalid(format!("The spec {} has no {file}.", files.name)))
        })
        .await
    }

    /// Looks at sizes and times, which works on every file system and costs nothing while nobody is watching.
    pub async fn watch_specs(&self, watch: SpecWatch) -> Result<String> {
        let one = watch.name.map(|name| self.project().folder(&name)).transpose()?;
        let (start, gap) = (Instant::now(), if one.is_some() { GAPS.0 } else { GAPS.1 });
        loop {
            let (one, home) = (one.clone(), self.project().home());
            let revision = blocking(move || revision(&one.map_or_else(|| entries(&home), |one| vec![one]))).await;
            if watch.revision.as_ref() != Some(&revision) || start.elapsed() > LONGEST_WATCH {
                return Ok(revision);
            }
            tokio::time::sleep(gap).await;
        }
    }

    /// The latest run of each task, by the id that it had. Blocks.
    fn task_runs(&self, spec: &str) -> Result<Vec<(String, TaskRun)>> {
        let mut runs = Vec::new();
        for session in sessions::of(&self.services, self.root(), spec)? {
            runs.extend(restore::task_runs(&self.services.store, &session, spec)?);
        }
        runs.sort_by_key(|(set, ..)| std::cmp::Reverse(*set));
        let mut seen = HashSet::new();
        Ok(runs.into_iter().filter(|(_, id, _)| seen.insert(id.clone())).map(|(_, id, run)| (id, run)).collect())
    }
}

/// For `belay check`: each spec's folder and summary, with the gaps between its tasks and requirements. Blocks.
pub fn checked(project: Project<'_>) -> Vec<(PathBuf, SpecSummary)> {
    let check = |files: Files<'_>| {
        let (mut summary, tasks) = summary(&files);
        let requirements = requirements(&files, &mut summary);
        let trace = belay_specs::trace(&requirements, &tasks);
        summary.problems.extend(trace.unknown.iter().map(|(task, cited)| {
            let cause = format!("This task cites requirement {cited}, which does not exist.");
            problem(&files, Document::Tasks, Some(tasks.list[*task].line), cause)
        }));
        let uncited: Vec<&str> = trace.uncited.iter().map(|&index| requirements[index].id.as_str()).collect();
        summary.problems.extend(trace.uncited.first().map(|&first| {
            let cause = format!("No task cites these requirements: {}.", uncited.join(", "));
            problem(&files, files.criteria(), Some(requirements[first].line), cause)
        }));
        (files.folder, summary)
    };
    each(project).map(check).collect()
}

/// Such as "4 of 9 tasks done".
pub fn standing(spec: &SpecSummary) -> String {
    match spec.documents.iter().find(|document| document.path.is_none()) {
        _ if spec.total > 0 => format!("{} of {} done", spec.done, crate::wording::count(spec.total, "task")),
        Some(missing) => format!("No {} yet", missing.file),
        None => "No tasks".to_owned(),
    }
}

fn each(project: Project<'_>) -> impl Iterator<Item = Files<'_>> {
    project.names().into_iter().filter_map(move |name| project.spec(&name).ok())
}

fn summary(files: &Files<'_>) -> (SpecSummary, Tasks) {
    let mut problems = Vec::new();
    let mut note = |line, cause| problems.push(problem(files, Document::Tasks, line, cause));
    let tasks = match files.tasks() {
        Ok(tasks) => {
            if tasks.list.is_empty() && files.path(Document::Tasks).is_some() {
                note(None, NO_TASKS.to_owned());
            }
            tasks.problems.iter().for_each(|found| note(Some(found.line), found.cause.clone()));
            tasks
        }
        Err(error) => {
            note(None, error.message);
            Tasks::default()
        }
    };
    let document = |document: Document| SpecDocument {
        file: document.file().to_owned(),
        path: files.path(document).map(|path| path.display().to_string()),
    };
    let (documents, (done, total)) = (files.workflow().documents().map(document).into(), tasks.progress());
    let busy_in = live::of(&files.folder).map(|live| live.session);
    (SpecSummary { name: files.name.clone(), done, total, documents, busy_in, problems }, tasks)
}

fn requirements(files: &Files<'_>, summary: &mut SpecSummary) -> Vec<Requirement> {
    let text = files.text(files.criteria()).unwrap_or_else(|error| {
        summary.problems.push(problem(files, files.criteria(), None, error.message));
        None
    });
    belay_specs::requirements(text.unwrap_or_default().as_bytes())
}

/// `runs` has the latest first.
fn whole(files: &Files<'_>, runs: Vec<(String, TaskRun)>) -> Spec {
    let (mut summary, tasks) = summary(files);
    let (requirements, live) = (requirements(files, &mut summary), live::of(&files.folder).unwrap_or_default());
    let trace = belay_specs::trace(&requirements, &tasks);
    let by_id: HashMap<&str, usize> = tasks.list.iter().map(|task| task.id.as_str()).zip(0..).collect();
    let place = |id: &str| by_id.get(id).copied().or_else(|| tasks.find_run(id));
    let mut runs: HashMap<_, _> = runs.into_iter().rev().filter_map(|(id, run)| Some((place(&id)?, run))).collect();
    let running: HashSet<usize> = live.running.iter().filter_map(|id| place(id)).collect();

    let shown = tasks.list.iter().enumerate().map(|(index, task)| {
        let run = runs.remove(&index);
        let state = match task.mark {
            _ if running.contains(&index) => TaskState::Running,
            _ if tasks.is_done(index) => TaskState::Done,
            _ if live.queued.contains(&task.id) => TaskState::Queued,
            _ if run.as_ref().is_some_and(|run| run.problem.is_some() && !run.undone) => TaskState::Failed,
            Mark::InProgress => TaskState::Unfinished,
            Mark::Queued => TaskState::Queued,
            _ => TaskState::NotStarted,
        };
        SpecTask {
            id: task.id.clone(),
            number: task.number.clone(),
            title: task.title.clone(),
            state,
            optional: task.optional,
            depth: task.depth,
            leaf: task.leaf,
            section: task.section,
            details: task.details.clone(),
            cites: task.cites.clone(),
            unknown: Vec::new(),
            run,
        }
    });
    let mut shown: Vec<SpecTask> = shown.collect();
    trace.unknown.into_iter().for_each(|(task, cited)| shown[task].unknown.push(cited));
    let requirement = |(index, Requirement { id, text, line })| SpecRequirement {
        id,
        line,
        text,
        uncited: trace.uncited.binary_search(&index).is_ok(),
    };
    let requirements = requirements.into_iter().enumerate().map(requirement).collect();
    Spec { summary, tasks: shown, batches: Vec::new(), sections: tasks.sections, requirements }
}

/// A ticked box then costs a client one batch, however long the list is.
fn leave_out(spec: &mut Spec, known: &HashSet<String>) {
    for batch in std::mem::take(&mut spec.tasks).chunks(BATCH_TASKS) {
        let digest = format!("{:x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(batch));
        if !known.contains(&digest) {
            spec.tasks.extend_from_slice(batch);
        }
        spec.batches.push(TaskBatch { digest, count: batch.len() });
    }
}

fn problem(files: &Files<'_>, document: Document, line: Option<usize>, cause: String) -> SetupProblem {
    let path = files.path(document).unwrap_or(&files.folder).display().to_string();
    SetupProblem { path, line: line.and_then(|line| line.try_into().ok()), cause }
}

fn revision(folders: &[PathBuf]) -> String {
    let stamp = |path: &Path| path.metadata().ok().map(|found| (found.len(), found.modified().ok()));
    let mut hasher = DefaultHasher::new();
    live::revision().hash(&mut hasher);
    for folder in folders {
        (folder, folder.is_dir()).hash(&mut hasher);
        entries(folder).iter().for_each(|path| (path, stamp(path)).hash(&mut hasher));
    }
    format!("{:x}", hasher.finish())
}
