//! A cloud session's course: trust, set-up, the prompt, delivery. It can be entered again at any stage.

use std::sync::Arc;
use std::time::{Duration, Instant};

use belay_process::{Command, Ending as Exit};
use belay_protocol::{CallMeta, CloudStage, Event, FailureCode, Halt, Status};

use super::host::check_setup;
use super::record::Record;
use crate::entry::{CallResult, Entry};
use crate::outbox::Outbox;
use crate::session::Driving;
use crate::{CallKind, CallState, CallView, Client, Draft, Ending, Error, Result, Session, Turn, Update, wording};

const SETUP_LIMIT: Duration = Duration::from_secs(60 * 60);
const GO_ON: &str = "The host restarted while you were working. Check the state of the files, and finish the task.";

impl Session {
    /// Runs `command` in place of the last set-up command, then the prompt that waits for it.
    pub fn set_up(self: &Arc<Self>, command: String, keys: Arc<dyn Client>) -> Result<()> {
        check_setup(&command)?;
        if self.is_busy() {
            return Err(Error::new(FailureCode::Busy, "The session is still working. Wait for it, or stop it."));
        }
        self.cloud()?.change(|record| record.state.setup = command)?;
        self.carry_on(CloudStage::Setup, keys)
    }

    /// The session is at work from the moment that this returns.
    pub(super) fn carry_on(self: &Arc<Self>, stage: CloudStage, keys: Arc<dyn Client>) -> Result<()> {
        let (turn, session) = (self.begin_turn(keys)?, self.clone());
        self.cloud()?.begin(self.id(), stage)?;
        self.set_status(Status::Working);
        tokio::spawn(async move {
            let outcome = match turn.prepare(stage).await {
                Ok(Some(text)) => turn.run(Draft { text, ..Draft::default() }).await.map(drop),
                other => {
                    let outcome = other.map(drop);
                    turn.leave_off(&outcome);
                    outcome
                }
            };
            if let Err(error) = outcome {
                tracing::warn!(session = session.id(), "cloud work has stopped ({:?})", error.code);
            }
        });
        Ok(())
    }

    pub(crate) fn is_host_stopping(&self) -> bool {
        self.is_cloud() && self.services.hosting.is_stopping()
    }

    /// Unless it is the host's stop that ended the work, which then stays unfinished.
    pub(super) fn note_end(&self, problem: Option<&Error>) {
        let problem = problem.map(|error| error.message.clone());
        if !self.is_host_stopping()
            && let Err(error) = self.cloud().and_then(|cloud| cloud.end(problem))
        {
            self.announce_problem(error.message);
        }
    }
}

impl Turn {
    /// Call it before each prompt for the agent.
    pub(crate) fn note_cloud_turn(&self) -> Result<()> {
        self.session.cloud.iter().try_for_each(|cloud| cloud.begin(self.session.id(), CloudStage::Turn).map(drop))
    }

    /// Delivers a cloud session's work, if this turn has answered a prompt.
    pub(crate) async fn deliver_if_due(&self, driving: &Driving, ended: &Result<Ending>) {
        let Some(cloud) = &self.session.cloud else { return };
        let begun = self.conversation().prompts() > 0;
        let delivered = async {
            let Record { state, unfinished, .. } =
                cloud.change(|record| drop(record.state.waiting.take_if(|_| begun)))?;
            let prompted = matches!(unfinished, Some((_, CloudStage::Turn)));
            match ended {
                // Nobody may be there to be offered the prompt again.
                Err(error) if error.prompt_withdrawn => Err(error.clone()),
                Ok(None) if prompted && !state.hold => self.deliver(driving, false).await.map(drop),
                _ => Ok(()),
            }
        };
        self.session.note_end(delivered.await.as_ref().err());
    }

    pub(super) fn leave_off(self, outcome: &Result<()>) {
        self.session.note_end(outcome.as_ref().err());
        self.end(outcome.is_ok());
    }

    /// Does all of `stage` that is no prompt. Returns the prompt that is to follow.
    async fn prepare(&self, stage: CloudStage) -> Result<Option<String>> {
        let (session, driving) = (&self.session, self.session.drive().await?);
        let state = session.cloud_state()?;
        let unprompted = self.conversation().prompts() == 0;
        match stage {
            CloudStage::Delivery => return self.deliver(&driving, true).await.map(|_| None),
            CloudStage::Turn if !unprompted => return Ok(Some(GO_ON.to_owned())),
            CloudStage::Turn => {}
            CloudStage::Setup => {
                let title = session.state().title.clone();
                session.set_title(title.or(state.waiting.as_deref().map(wording::headline)))?;
                // First, while whoever started the session is still there.
                session.take_up_setup().await;
                self.settle_trust(false).await?;
                if !state.setup.trim().is_empty() {
                    // A later set-up must not pass the work that came before it off as its own.
                    let is_unworked = session.cloud()?.ignored_work().await.is_ok_and(|work| work.is_empty());
                    let outcome = self.run_setup(&driving, &state.setup).await;
                    if is_unworked {
                        session.cloud()?.change(|record| record.prepared = belay_journal::now() + 1)?;
                    }
                    outcome?;
                }
            }
        }
        let waiting = state.waiting.filter(|_| unprompted);
        if waiting.as_deref().map(wording::headline) == session.state().title {
            // So that the prompt gets a title as any first one does.
            session.state().title = None;
        }
        Ok(waiting)
    }

    async fn run_setup(&self, driving: &Driving, line: &str) -> Result<()> {
        let (session, outbox, start) = (&self.session, Outbox::default(), Instant::now());
        let meta = CallMeta { tool: "setup".into(), subject: line.into(), ..CallMeta::default() };
        let mut view = self.show_step("Set up the project".into(), CallKind::Execute, meta);
        let on_output = |text: &str| {
            outbox.push(Update::Event(Event::Output { tool_call_id: view.id.clone(), text: text.to_owned() }))
        };
        let command =
            Command { line, folder: session.root(), time_limit: SETUP_LIMIT, keep_running: false, sandbox: None };
        let (output, ending) =
            match outbox.deliver_during(self, session.jobs.run(command, on_output, &self.cancel)).await {
                Ok(outcome) => (outcome.output, outcome.ending),
                Err(error) => (error.to_string(), Exit::Exited(1)),
            };
        let (halted, problem) = match ending {
            Exit::Exited(0) | Exit::Running => (None, None),
            Exit::Exited(code) => (None, Some(format!("failed with exit code {code}"))),
            Exit::Signalled(signal) => (None, Some(format!("was ended by signal {signal}"))),
            Exit::TimedOut => (Some(Halt::TimedOut), Some("took over an hour, which is the limit".into())),
            Exit::Cancelled => (Some(Halt::Interrupted), Some("was stopped".into())),
        };
        (view.meta.exit_code, view.meta.halted) = (ending.exit_code(), halted);
        view.meta.duration_ms = Some(start.elapsed().as_millis() as u64);
        self.record_step(driving, view, problem.is_none(), output)?;
        problem.map_or(Ok(()), |problem| Err(Error::invalid(format!("The set-up command {problem}."))))
    }

    /// A row of the timeline for something that the host does, and the model is not told of.
    pub(super) fn show_step(&self, title: String, kind: CallKind, meta: CallMeta) -> CallView {
        let view = CallView { state: CallState::Running, ..CallView::new(title, kind, meta) };
        self.show(Update::Call { view: Box::new(view.clone()), first: true });
        view
    }

    pub(super) fn record_step(&self, driving: &Driving, view: CallView, done: bool, text: String) -> Result<()> {
        let view = CallView { state: if done { CallState::Done } else { CallState::Failed }, ..view };
        self.record(driving, Entry::Aside(Box::new(CallResult { text, view, saw: None, images: Vec::new() })))
    }
}
