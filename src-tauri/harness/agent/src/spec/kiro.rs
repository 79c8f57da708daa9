//! Kiro's `_kiro/spec/*` requests, in terms of Belay's own work on a spec.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_permissions::{Places, Policy};
use belay_protocol::{
    KiroOperation, KiroSpecCall, KiroSpecSession, KiroTask, KiroTasksRef, SpecWork, SpecWorkflow, StopCause,
};
use belay_specs::{Mark, Tasks};

use super::{Project, run, sessions};
use crate::{Agent, Client, Error, Result, Session, blocking};

impl Agent {
    pub fn spec_session(&self, wanted: &KiroSpecSession) -> Result<Arc<Session>> {
        let root = self.workspace(&wanted.workspace_paths)?;
        let reused = wanted.feature_name.as_ref().filter(|_| wanted.strategy.as_deref() == Some("reuse"));
        let known = reused.map(|name| sessions::of(&self.services, &root, name)).transpose()?.unwrap_or_default();
        known.first().map_or_else(|| self.new_session(&root), |id| self.session(id))
    }

    pub async fn task_statuses(&self, wanted: KiroTasksRef) -> Result<Vec<KiroTask>> {
        let root = match wanted.session_id.as_ref().filter(|_| wanted.workspace_paths.is_empty()) {
            Some(id) => self.session(id)?.root().to_owned(),
            None => self.workspace(&wanted.workspace_paths)?,
        };
        let places = Places::new(&root, &self.services.data_folder);
        blocking(move || {
            let project = Project { root: &root, policy: &Policy::open(places) };
            let name = spec_name(project, wanted.feature_name, wanted.tasks_file_path.as_ref())?;
            let tasks = project.spec(&name)?.tasks()?;
            Ok(tree(&tasks, 0..tasks.list.len(), None))
        })
        .await
    }

    fn workspace(&self, paths: &[String]) -> Result<PathBuf> {
        let first = paths.first().ok_or_else(|| Error::invalid("Give the project's folder in workspacePaths."))?;
        self.project_folder(Path::new(first)).map(PathBuf::from)
    }
}

impl Session {
    /// Returns an id for the work as soon as it is known to make sense. What goes wrong after that is announced.
    pub async fn invoke_spec(self: &Arc<Self>, call: KiroSpecCall, client: Arc<dyn Client>) -> Result<String> {
        let work = self.name_new_spec(self.work_for(call)?).await?;
        if let SpecWork::Run { name, tasks, optional } = &work {
            run::check(&self.with_spec(name, run::runnable).await?, name, tasks, *optional)?;
        } else if !matches!(work, SpecWork::Create { .. }) {
            self.with_spec(super::name_of(&work), |_| Ok(())).await?;
        }
        let (session, turn) = (self.clone(), self.begin_turn(client)?);
        tokio::spawn(async move {
            match turn.run_spec(work).await {
                Ok(None | Some(StopCause::Cancelled)) => {}
                Ok(Some(_)) => session.announce_problem("The work on the spec stopped before its end.".to_owned()),
                Err(error) => session.announce_problem(error.message),
            }
        });
        Ok(crate::new_id())
    }

    fn work_for(&self, call: KiroSpecCall) -> Result<SpecWork> {
        let KiroSpecCall { feature_name, user_prompt, tasks_file_path, spec_documents, .. } = call;
        let file = tasks_file_path.as_ref().or(spec_documents.first());
        let name = || spec_name(self.project(), feature_name.clone(), file);
        Ok(match call.operation {
            KiroOperation::CreateSpec => SpecWork::Create {
                description: user_prompt.unwrap_or_default(),
                workflow: SpecWorkflow::RequirementsFirst,
                name: feature_name,
            },
            KiroOperation::GenerateDocument => {
                SpecWork::Write { name: name()?, document: call.document_type, feedback: user_prompt }
            }
            KiroOperation::AnalyzeRequirements => SpecWork::Analyze { name: name()? },
            KiroOperation::ExecuteTask => {
                let task = call.task_id.ok_or_else(|| Error::invalid("Give the taskId to execute."))?;
                SpecWork::Run { name: name()?, tasks: vec![task], optional: false }
            }
            KiroOperation::RunAllTasks => SpecWork::Run { name: name()?, tasks: Vec::new(), optional: false },
        })
    }
}

/// A file says which spec is meant more surely than a name does.
fn spec_name(project: Project<'_>, feature: Option<String>, file: Option<&String>) -> Result<String> {
    let Some(file) = file else {
        return feature.ok_or_else(|| Error::invalid("Give a featureName or a tasksFilePath."));
    };
    let (path, real) = (project.root.join(file), |path: &Path| dunce::canonicalize(path).ok());
    let folder = path.parent().filter(|folder| folder.parent().and_then(real) == real(&project.home()));
    let name = folder.and_then(|folder| folder.file_name()?.to_str()).map(str::to_owned);
    name.ok_or_else(|| Error::invalid(format!("{file} is not in a spec's folder under {}.", project.home().display())))
}

pub fn status(mark: Mark) -> String {
    match mark {
        Mark::NotStarted => "not_started",
        Mark::Queued => "queued",
        Mark::InProgress => "in_progress",
        Mark::Completed => "completed",
    }
    .to_owned()
}

fn tree(tasks: &Tasks, among: std::ops::Range<usize>, parent: Option<usize>) -> Vec<KiroTask> {
    let branch = |index: usize| {
        let task = &tasks.list[index];
        KiroTask {
            task_id: task.id.clone(),
            markdown_status: status(task.mark),
            is_leaf: tasks.family(index).len() == 1,
            is_optional: task.optional,
            sub_tasks: tree(tasks, tasks.family(index), Some(index)),
        }
    };
    among.filter(|&index| tasks.list[index].parent == parent).map(branch).collect()
}
