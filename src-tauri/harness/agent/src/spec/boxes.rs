//! The one way in which Belay writes to `tasks.md`: a box changes in the file as it is at that moment.

use std::sync::Arc;

use belay_permissions::{Action, Mode, Verdict};
use belay_protocol::{Event, TaskMarked};
use belay_specs::{Document, Mark, Tasks};

use super::{kiro, live};
use crate::restore::TaskLabel;
use crate::{Error, Result, Session, Update};

/// How often the user may save the file between its reading and its writing.
const MOST_ATTEMPTS: usize = 5;

impl Session {
    /// `choose` picks the box and its mark. A change set is logged even if no byte changes. Blocks.
    pub(super) fn mark_box(
        self: &Arc<Self>,
        TaskLabel { spec, spellings, .. }: &TaskLabel,
        label: &str,
        choose: impl Fn(&Tasks) -> Option<(usize, Mark)>,
    ) -> Result<()> {
        for _ in 0..MOST_ATTEMPTS {
            let files = self.project().spec(spec)?;
            let gone = || Error::invalid(format!("The spec {spec} has no tasks.md."));
            let (path, before) = files.path(Document::Tasks).zip(files.bytes(Document::Tasks)?).ok_or_else(gone)?;
            let decision = self.policy.decide(&[Action::Write(path.to_owned())], &Mode::Supervised);
            if decision.verdict == Verdict::Deny {
                return Err(Error::invalid(format!("No box can be ticked. {}", decision.reason)));
            }
            let text = files.decoded(&before)?;
            let tasks = Tasks::parse(&text.body);
            let chosen = choose(&tasks);
            let after = chosen.map(|(task, mark)| text.encode(&tasks.with_mark(&text.body, task, mark, spellings)));
            let (folder, path) = (self.folder()?, dunce::canonicalize(path).map_err(|_| gone())?);
            let after = after.as_ref().unwrap_or(&before);
            match self.approved(|| folder.write(self.id(), label, &path, Some(&before), Some(after))) {
                Err(belay_checkpoints::Error::Changed { .. }) => continue,
                written => written?,
            };
            live::touch();
            if let Some((task, mark)) = chosen {
                self.announce(&Update::Event(Event::TaskMarked(TaskMarked {
                    session_id: self.id().to_owned(),
                    feature_name: spec.to_owned(),
                    task_id: tasks.list[task].id.clone(),
                    markdown_status: kiro::status(mark),
                })));
            }
            return Ok(());
        }
        Err(Error::invalid(format!("Something keeps rewriting the tasks.md of {spec}, so no box was changed.")))
    }

    /// After a restore: clears the box of a task that it took back, or ticks that of one that it brought back. Blocks.
    pub(crate) fn follow_restore(self: &Arc<Self>, label: &str, task: &TaskLabel, stands: bool) {
        let mark = if stands { Mark::Completed } else { Mark::NotStarted };
        let choose = |tasks: &Tasks| {
            tasks.find_run(&task.id).filter(|&index| tasks.list[index].mark != mark).map(|index| (index, mark))
        };
        live::touch();
        // The restore may have put the box right itself, or removed the spec.
        let tasks = self.project().spec(&task.spec).and_then(|files| files.tasks());
        if tasks.is_ok_and(|tasks| choose(&tasks).is_some())
            && let Err(error) = self.mark_box(task, label, choose)
        {
            self.announce_problem(format!("The box of task {} was left as it was. {error}", task.id));
        }
    }
}
