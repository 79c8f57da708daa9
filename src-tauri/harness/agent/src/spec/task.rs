//! One task: a subagent with a fresh context, between its hooks. Its box is ticked only if it succeeds.

use belay_config::kiro::{HookAction, Trigger};
use belay_protocol::{CallMeta, Halt, SpecStep};
use belay_specs::{Document, Mark, Spellings, Task, Tasks};
use serde_json::json;

use super::files::Files;
use super::live::Claim;
use super::verdict::verdict;
use crate::entry::{CallResult, Entry};
use crate::equipment::Role;
use crate::gate::{self, About, Fence};
use crate::restore::TaskLabel;
use crate::session::Driving;
use crate::{CallKind, CallState, CallView, Result, Turn, blocking, wording};

const MOST_DOCUMENT_BYTES: usize = 80_000;
const MOST_PROBLEM_BYTES: usize = 600;

/// The report, or why the task failed.
pub type Outcome = std::result::Result<String, String>;

struct Assignment {
    task: Task,
    spellings: Spellings,
    /// Of `tasks.md`.
    path: std::path::PathBuf,
    brief: String,
}

impl Turn {
    /// `None` if the user has ticked or deleted the task since its wave began.
    pub(super) async fn run_task(&self, driving: &Driving, claim: &Claim, id: &str) -> Result<Option<Outcome>> {
        let (wanted, room) = (id.to_owned(), (self.most_result_bytes() / 2).min(MOST_DOCUMENT_BYTES));
        let assigned = self.session.with_spec(&claim.name, move |files| assign(files, &wanted, room)).await;
        claim.change(|live| live.queued.retain(|queued| queued != id));
        let Assignment { task, spellings, path, brief } = match assigned {
            Ok(Some(assignment)) => assignment,
            Ok(None) => return Ok(None),
            Err(error) => return Ok(Some(Err(error.message))),
        };
        let mut view = view_of(&claim.name, &task);
        claim.change(|live| live.running.extend([task.id.clone()]));
        self.record(
            driving,
            Entry::Aside(Box::new(CallResult {
                text: String::new(),
                view: view.clone(),
                saw: None,
                images: Vec::new(),
            })),
        )?;

        let label = TaskLabel { spec: claim.name.clone(), id: task.id.clone(), done: false, problem: None, spellings };
        let child = gate::delegate(self, view.id.clone(), Role::General);
        let mut waiting = 0;
        let mut outcome = match self.mark(&view.id, label.clone(), |_| Some(Mark::InProgress)).await {
            Ok(tasks) => {
                waiting = count_waiting(&tasks);
                *child.fence.lock() = Some(Fence::around_tasks(&path));
                let lasting: Vec<_> = self.conversation().given.iter().map(|given| given.text.clone()).collect();
                let fields = json!({"spec_name": path, "task_name": task.id});
                child.carry_out(driving, brief, lasting, fields).await.unwrap_or_else(|error| Err(error.message))
            }
            Err(error) => Err(error.message),
        };

        let (done, stopped) = (outcome.is_ok(), outcome.is_err() && self.cancel.is_cancelled());
        let problem =
            outcome.as_ref().err().filter(|_| !stopped).map(|why| wording::shortened(why, MOST_PROBLEM_BYTES));
        // What the user has put in the box meanwhile stays, unless the failed task's own command may have put it there.
        let meddled = problem.is_some() && self.changed_list(&view.id).await;
        let ending = move |now| {
            if done { Some(Mark::Completed) } else { (now == Mark::InProgress || meddled).then_some(task.mark) }
        };
        match self.mark(&view.id, TaskLabel { done, problem, ..label.clone() }, ending).await {
            Ok(tasks) => {
                claim.report(tasks.progress());
                if done && tasks.find_started(&label.id).is_none() && !tasks.list.is_empty() {
                    let message = format!("Task {} is done, but tasks.md no longer has it in those words.", label.id);
                    self.session.announce_problem(message);
                }
                if count_waiting(&tasks) < waiting && self.changed_list(&view.id).await {
                    self.session.announce_problem(format!(
                        "While a command of task {} ran, other tasks were ticked or removed in tasks.md. If you did \
                         not do that, undo the task and take back that file too.",
                        wording::headline(&label.id)
                    ));
                }
            }
            Err(error) => outcome = outcome.and(Err(format!("Its work is done, but its box is not ticked. {error}"))),
        }
        claim.change(|live| live.running.retain(|running| *running != label.id));

        view.state = if outcome.is_ok() { CallState::Done } else { CallState::Failed };
        view.meta.halted = stopped.then_some(Halt::Interrupted);
        let (Ok(text) | Err(text)) = outcome.clone();
        self.record(driving, Entry::Aside(Box::new(CallResult { text, view, saw: None, images: Vec::new() })))?;
        Ok(Some(outcome))
    }

    async fn changed_list(&self, call: &str) -> bool {
        let (session, call) = (self.session.clone(), call.to_owned());
        blocking(move || session.run_changed_list(&call)).await.unwrap_or_default()
    }

    /// As the task's own agent.
    async fn carry_out(
        &self,
        driving: &Driving,
        brief: String,
        mut news: Vec<String>,
        mut fields: serde_json::Value,
    ) -> Result<Outcome> {
        let before = self.fire(driving, Trigger::PreTaskExec, About::Nothing, || fields.clone()).await?;
        if let Some(reason) = before.blocked {
            return Ok(Err(reason));
        }
        news.extend(before.context);
        let outcome = self.round(driving, wording::with_news(&news, &brief)).await;

        fields["task_success"] = outcome.is_ok().into();
        let after = self.fire(driving, Trigger::PostTaskExec, About::Nothing, || fields).await?;
        let hooks = self.hooks_for(Trigger::PostTaskExec, About::Nothing);
        match outcome {
            Ok(report) if hooks.iter().any(|hook| matches!(hook.action, HookAction::Agent(_))) => {
                let more =
                    self.round(driving, wording::with_news(&after.context, "Do this, then report as before.")).await;
                Ok(more.map(|more| format!("{report}\n\n{more}")))
            }
            outcome => Ok(outcome),
        }
    }

    async fn round(&self, driving: &Driving, prompt: String) -> Outcome {
        if self.cancel.is_cancelled() {
            return Err("You stopped it.".to_owned());
        }
        match gate::work(self, driving, prompt).await {
            Ok(None) => verdict(&self.conversation().context.messages),
            Ok(Some((_, why))) => Err(why),
            Err(error) => Err(error.message),
        }
    }

    /// Changes the task's box by what it holds now, taking turns with the wave's other changes.
    async fn mark(
        &self,
        call: &str,
        task: TaskLabel,
        mark: impl Fn(Mark) -> Option<Mark> + Send + 'static,
    ) -> Result<Tasks> {
        let _alone = self.session.acting.lock().await;
        let (session, label) = (self.session.clone(), self.session.task_label(call, task.clone()));
        let tasks = blocking(move || {
            session.mark_box(&task, &label, |tasks| {
                let index = tasks.find_started(&task.id)?;
                Some((index, mark(tasks.list[index].mark)?))
            })?;
            session.project().spec(&task.spec)?.tasks()
        })
        .await;
        self.session.announce_changes();
        tasks
    }
}

/// The tasks that are neither begun nor done.
fn count_waiting(tasks: &Tasks) -> usize {
    let waits = |&(index, task): &(usize, &Task)| task.leaf && task.mark != Mark::InProgress && !tasks.is_done(index);
    tasks.list.iter().enumerate().filter(waits).count()
}

/// The documents come first and the task last, so that one task's prompt is cached for the next.
fn assign(files: &Files<'_>, id: &str, room: usize) -> Result<Option<Assignment>> {
    let tasks = files.tasks()?;
    let Some((index, path)) = tasks.find(id).filter(|&task| !tasks.is_done(task)).zip(files.path(Document::Tasks))
    else {
        return Ok(None);
    };
    let mut brief =
        format!("This is the spec in .kiro/specs/{}. Where a part is left out, read the file.\n", files.name);
    for document in Document::ALL {
        let room = if document == Document::Tasks { room / 4 } else { room };
        if let Some(text) = files.text(document)? {
            brief += &format!("\n<{0}>\n{1}\n</{0}>\n", document.file(), wording::shortened(text.trim(), room));
        }
    }
    let task = tasks.list[index].clone();
    for group in tasks.above(index).map(|group| &tasks.list[group]) {
        brief += &format!("\nYour task is part of {}\n{}", group.id, wording::shortened(&group.details, room / 4));
    }
    // A group is never run itself, so a step that only it lists would be ticked with nobody having done it.
    let led = task.parent.filter(|group| group + 1 == index).map(|group| &tasks.list[group]);
    if led.is_some_and(|group| !group.leaf && !group.details.is_empty()) {
        brief += "\nYours is its group's first task. Also do those of the group's own steps that none of its tasks covers.\n";
    }
    let own = wording::shortened(&format!("{}\n{}", task.id, task.details), room);
    brief += &format!("\n<task>\n{}\n</task>\n\n{}", own.trim_end(), include_str!("briefs/task.md"));
    Ok(Some(Assignment { task, spellings: tasks.spellings(index), path: path.to_owned(), brief }))
}

fn view_of(spec: &str, task: &Task) -> CallView {
    let meta = CallMeta {
        tool: "spec_task".to_owned(),
        subject: task.id.clone(),
        spec: Some(SpecStep { name: spec.to_owned(), task: Some(task.id.clone()) }),
        ..CallMeta::default()
    };
    let title = format!("Task {}", wording::headline(&task.id));
    CallView { state: CallState::Running, ..CallView::new(title, CallKind::Other, meta) }
}
