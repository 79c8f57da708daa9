//! Runs tasks wave by wave. Each wave is a checkpoint, and the file is read again before each.

use std::collections::HashSet;

use belay_protocol::{SpecWork, Status, StopCause};
use belay_specs::{Document, Tasks};
use futures::StreamExt;
use parking_lot::Mutex;

use super::live::Claim;
use super::task::Outcome;
use crate::entry::{Entry, Prompt};
use crate::session::Driving;
use crate::{Ending, Error, Result, Turn, wording};

const MOST_PARALLEL: usize = 4;
const MOST_TASKS_NAMED: usize = 8;
const MOST_REPORT_BYTES: usize = 600;

/// Lanes of tasks, by their ids.
type Wave = Vec<Vec<String>>;

impl Turn {
    pub(super) async fn run_tasks(
        &self,
        driving: &Driving,
        claim: &Claim,
        named: &[String],
        optional: bool,
    ) -> Result<Ending> {
        let work = SpecWork::Run { name: claim.name.clone(), tasks: named.to_vec(), optional };
        let mut tasks = self.session.with_spec(&claim.name, runnable).await?;
        check(&tasks, &claim.name, named, optional)?;
        // A box that the user clears meanwhile does not send the run round again.
        let mut tried = HashSet::new();
        loop {
            let wanted = wanted(&tasks, named, optional);
            let waves = tasks.waves(|task| wanted.contains(&task) && !tried.contains(&tasks.list[task].id));
            let ids = |lane: &Vec<usize>| lane.iter().map(|&task| tasks.list[task].id.clone()).collect::<Vec<_>>();
            let Some(wave) = waves.first().map(|wave| wave.iter().map(ids).collect::<Wave>()) else { return Ok(None) };
            claim.change(|live| live.queued = waves.iter().flatten().flat_map(ids).collect());
            claim.report(tasks.progress());
            tried.extend(wave.concat());
            if let Some(cause) = self.run_wave(driving, claim, &work, &wave).await? {
                return Ok(Some(cause));
            }
            tasks = self.session.with_spec(&claim.name, |files| files.tasks()).await?;
        }
    }

    async fn run_wave(&self, driving: &Driving, claim: &Claim, work: &SpecWork, wave: &Wave) -> Result<Ending> {
        let session = &self.session;
        let mut prompt = Prompt { text: words(&claim.name, wave), spec: Some(work.clone()), ..Prompt::default() };
        self.open(driving, &mut prompt).await?;
        session.record(driving, Entry::Prompt(prompt))?;
        let title = session.state().title.clone();
        session.set_title(title)?;
        session.set_status(Status::Working);
        let at_start = self.run_start_hooks(driving).await?;
        session.state().prompted = true;
        self.tell(driving, crate::entry::SESSION_START, at_start)?;

        let outcomes = Mutex::new(Vec::new());
        let lanes: Vec<_> = wave.iter().map(|lane| self.run_lane(driving, claim, lane, &outcomes)).collect();
        let ran: Vec<Result<()>> = futures::stream::iter(lanes).buffer_unordered(MOST_PARALLEL).collect().await;
        ran.into_iter().collect::<Result<()>>()?;

        let outcomes = outcomes.into_inner();
        self.tell(driving, "", outcomes.iter().map(|(id, outcome)| news(id, outcome)).collect())?;
        if self.cancel.is_cancelled() {
            session.stop_turn(driving, StopCause::Cancelled, "You stopped the run.".to_owned())?;
            return Ok(Some(StopCause::Cancelled));
        }
        let failure = outcomes.iter().find_map(|(id, outcome)| outcome.as_ref().err().map(|why| (id, why)));
        match failure {
            Some((id, why)) => Err(Error::invalid(format!(
                "The run stopped at task {}. {}",
                wording::headline(id),
                wording::shortened(why, MOST_REPORT_BYTES)
            ))),
            None => self.record(driving, Entry::Ended).map(|()| None),
        }
    }

    /// After a failure in any lane, no further task begins. Those under way are let finish.
    async fn run_lane(
        &self,
        driving: &Driving,
        claim: &Claim,
        lane: &[String],
        outcomes: &Mutex<Vec<(String, Outcome)>>,
    ) -> Result<()> {
        for id in lane {
            if self.cancel.is_cancelled() || outcomes.lock().iter().any(|(_, outcome)| outcome.is_err()) {
                break;
            }
            let outcome = self.run_task(driving, claim, id).await?;
            outcomes.lock().extend(outcome.map(|outcome| (id.clone(), outcome)));
        }
        Ok(())
    }
}

pub fn runnable(files: &super::files::Files<'_>) -> Result<Tasks> {
    let (tasks, name) = (files.tasks()?, &files.name);
    match files.path(Document::Tasks) {
        None => Err(Error::invalid(format!("The spec {name} has no tasks.md yet."))),
        Some(_) if tasks.list.is_empty() => Err(Error::invalid(format!("{name}: {}", super::view::NO_TASKS))),
        Some(_) => Ok(tasks),
    }
}

/// Fails unless each named task exists and something is left to do.
pub fn check(tasks: &Tasks, spec: &str, named: &[String], optional: bool) -> Result<()> {
    if let Some(unknown) = named.iter().find(|name| tasks.find(name).is_none()) {
        return Err(Error::invalid(format!("The spec {spec} has no task {unknown:?}, or several of that number.")));
    }
    match (wanted(tasks, named, optional).is_empty(), wanted(tasks, named, true).is_empty()) {
        (false, _) => Ok(()),
        (true, false) => Err(Error::invalid("Only optional tasks are left. Name one, or ask for them all.")),
        (true, true) => Err(Error::invalid("That is done already. To run a task again, undo it or clear its box.")),
    }
}

/// An optional task runs if they were asked for, or if what was named is itself optional.
fn wanted(tasks: &Tasks, named: &[String], optional: bool) -> HashSet<usize> {
    let chosen = named.iter().filter_map(|name| tasks.find(name));
    let mut ranges: Vec<_> = chosen.map(|task| (tasks.family(task), tasks.list[task].optional)).collect();
    ranges.extend(named.is_empty().then_some((0..tasks.list.len(), false)));
    let members = ranges
        .into_iter()
        .flat_map(|(range, asked)| range.filter(move |&task| optional || asked || !tasks.list[task].optional));
    members.filter(|&task| tasks.list[task].leaf && !tasks.is_done(task)).collect()
}

/// The wave's checkpoint, in the timeline.
fn words(spec: &str, wave: &Wave) -> String {
    match &wave.concat()[..] {
        [id] => format!("Run task {} ({spec})", wording::headline(id)),
        ids => {
            let named = ids.iter().take(MOST_TASKS_NAMED).map(|id| format!("\n{}", wording::headline(id)));
            let more = if ids.len() > MOST_TASKS_NAMED { "\n…" } else { "" };
            format!("Run {} tasks ({spec}){}{more}", ids.len(), named.collect::<String>())
        }
    }
}

/// For the session's own agent, which took no part.
fn news(id: &str, outcome: &Outcome) -> String {
    let (verdict, words) = outcome.as_ref().map_or_else(|why| ("did not succeed", why), |report| ("is done", report));
    let words = wording::shortened(words, MOST_REPORT_BYTES);
    format!("Belay gave task {} to an agent of its own, and it {verdict}: {words}", wording::headline(id))
}
