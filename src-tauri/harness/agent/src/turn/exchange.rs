//! The turn loop: ask the model, pass its calls through the gate, and go on until it has none.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use belay_config::kiro::Trigger;
use serde_json::json;

use belay_models::{ErrorKind, Reply, Stop, ToolCall};
use belay_protocol::StopCause;

use super::request::{self, Unfinished};
use crate::compaction::Compactor;
use crate::connection::Picked;
use crate::entry::Entry;
use crate::gate::{self, About, Effect};
use crate::session::Driving;
use crate::{Result, Turn, wording};

const MOST_REQUESTS: usize = 500;
const MOST_ROUNDS: u32 = 5;
/// Of one call, with nothing changed in between.
const MOST_FAILURES: u32 = 4;

/// Why the turn ended early, and the same in the user's words.
pub type Stopped = (StopCause, String);

pub struct Exchange<'a> {
    turn: &'a Turn,
    driving: &'a Driving,
    /// The tour has none.
    pub model: Option<Picked>,
    /// The model has said something since the prompt.
    pub answered: bool,
    /// The user's choice that `model` was picked for.
    choice: String,
    compactor: Compactor,
    /// That `Stop` hooks have asked for.
    rounds: u32,
    /// The files that the last reply worked on.
    worked_on: Vec<PathBuf>,
    failures: HashMap<(String, String), u32>,
    succeeded: HashSet<(String, String)>,
}

impl<'a> Exchange<'a> {
    pub fn new(turn: &'a Turn, driving: &'a Driving, model: Option<Picked>) -> Self {
        let choice = turn.choice().0;
        Self {
            turn,
            driving,
            model,
            answered: false,
            choice,
            compactor: Compactor::default(),
            rounds: 0,
            worked_on: Vec::new(),
            failures: HashMap::new(),
            succeeded: HashSet::new(),
        }
    }

    pub async fn run(&mut self) -> Result<Option<Stopped>> {
        let session = &self.turn.session;
        for _ in 0..MOST_REQUESTS {
            if let Some(stopped) = self.prepare().await? {
                return Ok(Some(stopped));
            }
            let Some(reply) = self.ask().await? else { return Ok(Some(cancelled())) };
            let (stop, calls) = (reply.stop, reply.calls.clone());
            if stop == Stop::EndTurn && calls.is_empty() && reply.text.trim().is_empty() {
                session.announce_problem("The model ended its turn without an answer.".to_owned());
            }
            let answer = if calls.is_empty() { reply.text.clone() } else { String::new() };
            self.record_reply(reply)?;
            let stopped = match stop {
                Stop::Refusal => {
                    let message = "The model declined to go on. This turn will be left out of what it is sent next.";
                    Some((StopCause::Refused, message.to_owned()))
                }
                Stop::OutputLimit if calls.is_empty() => {
                    let message =
                        "The answer was cut off: it reached the model's output limit or the end of its window.";
                    Some((StopCause::OutputLimit, message.to_owned()))
                }
                _ if calls.is_empty() && !self.goes_on(answer).await? => {
                    return Ok(self.turn.cancel.is_cancelled().then(cancelled));
                }
                _ => self.run_calls(&calls).await?,
            };
            if stopped.is_some() {
                return Ok(stopped);
            }
        }
        Ok(Some((
            StopCause::RequestLimit,
            format!("The turn was stopped after {MOST_REQUESTS} requests to the model."),
        )))
    }

    /// After an answer: whether the user or a `Stop` hook has more for the agent.
    async fn goes_on(&mut self, answer: String) -> Result<bool> {
        let (turn, session) = (self.turn, &self.turn.session);
        if turn.delegate.is_some() || turn.take_steering(self.driving).await? {
            return Ok(turn.delegate.is_none());
        }
        let said =
            turn.fire(self.driving, Trigger::Stop, About::Nothing, || json!({"assistant_response": answer})).await?;
        if said.context.is_empty() || turn.cancel.is_cancelled() {
            return Ok(false);
        } else if self.rounds == MOST_ROUNDS {
            session.announce_problem(format!(
                "A Stop hook still asks for more after {MOST_ROUNDS} further rounds, so the turn ends here."
            ));
            return Ok(false);
        }
        self.rounds += 1;
        turn.record(self.driving, Entry::Resumed(said.context.join("\n")))?;
        Ok(true)
    }

    /// The boundary before a request, where whatever the user did meanwhile comes in.
    async fn prepare(&mut self) -> Result<Option<Stopped>> {
        let turn = self.turn;
        if self.answered {
            if turn.take_steering(self.driving).await? {
                self.failures.clear();
            }
            turn.record_mode(self.driving)?;
        }
        turn.record_steering_for(self.driving, std::mem::take(&mut self.worked_on)).await?;
        let choice = turn.choice().0;
        if choice != self.choice {
            (self.model, self.choice) = (turn.pick_model().await?, choice);
        }
        let Some(model) = &self.model else { return Ok(None) };
        let room = self.compactor.make_room(turn, self.driving, model).await?;
        if room.compacted {
            turn.record_instructions(self.driving, false).await?;
            // No cache is left to lose, so Auto may choose again.
            self.model = turn.pick_model().await?;
        }
        Ok(if turn.cancel.is_cancelled() {
            Some(cancelled())
        } else {
            room.stuck.map(|message| (StopCause::Looping, message))
        })
    }

    /// `None` if the user cancelled. An overflow is met with one compaction, and a provider that is down with another.
    async fn ask(&mut self) -> Result<Option<Reply>> {
        let (turn, session) = (self.turn, &self.turn.session);
        let (mut may_compact, mut tried) = (true, Vec::new());
        loop {
            self.record_model()?;
            if !self.answered {
                // The meter moves at once, and says so if the instructions alone fill the window.
                session.announce_usage();
            }
            let Unfinished { text, error } = match request::ask(turn, self.model.as_ref()).await {
                Ok(reply) => return Ok(Some(reply)),
                Err(unfinished) => unfinished,
            };
            if !text.is_empty() {
                self.record_reply(Reply { text, stop: Stop::Interrupted, ..Reply::default() })?;
                return error.map_or(Ok(None), |error| Err(error.into()));
            }
            let (Some(error), Some(model)) = (error, &self.model) else { return Ok(None) };
            if error.kind() == ErrorKind::Overflow && std::mem::take(&mut may_compact) {
                if self.compactor.after_overflow(turn, self.driving, model).await? {
                    turn.record_instructions(self.driving, false).await?;
                    continue;
                }
            } else if error.kind() == ErrorKind::Rejected && self.sets_tool_aside(&error) {
                turn.record_instructions(self.driving, true).await?;
                continue;
            } else {
                tried.push(model.id.clone());
                let next = session.services.connections.next(&self.choice, model, &error, turn.client.as_ref()).await;
                if let Some(next) = next.filter(|next| !tried.contains(&next.id)) {
                    *turn.window() = next.window;
                    self.model = Some(next);
                    continue;
                }
            }
            return if turn.cancel.is_cancelled() { Ok(None) } else { Err(error.into()) };
        }
    }

    async fn run_calls(&mut self, calls: &[ToolCall]) -> Result<Option<Stopped>> {
        self.compactor.note(calls);
        let effects = gate::run_all(self.turn, self.driving, calls).await?;
        if self.turn.cancel.is_cancelled() {
            return Ok(Some(cancelled()));
        }
        for (call, effect) in calls.iter().zip(effects) {
            match effect {
                Effect::Looked(path) => self.worked_on.extend(path),
                Effect::Acted(path) => {
                    // A command that is merely run again is no new attempt.
                    if self.succeeded.insert((call.name.clone(), call.arguments.clone())) || path.is_some() {
                        self.failures.clear();
                    }
                    self.worked_on.extend(path);
                }
                Effect::Failed => *self.failures.entry((call.name.clone(), call.arguments.clone())).or_default() += 1,
            }
        }
        Ok(self.failures.iter().find(|(_, times)| **times >= MOST_FAILURES).map(|((name, arguments), times)| {
            let call = wording::headline(&format!("{name} {arguments}"));
            (StopCause::Looping, format!("The agent was stopped, because the same call failed {times} times: {call}"))
        }))
    }

    /// Whether the provider refused the request over one MCP tool, which is now left out.
    fn sets_tool_aside(&self, refusal: &belay_models::Error) -> bool {
        let context = self.turn.conversation().context.clone();
        self.turn.session.mcp.set_aside(&refusal.to_string(), &context.tool_names())
    }

    fn record_model(&self) -> Result<()> {
        let Some(Picked { id, label, why, .. }) = &self.model else { return Ok(()) };
        if self.turn.conversation().model.as_ref() == Some(id) {
            return Ok(());
        }
        self.turn.record(self.driving, Entry::Model { id: id.clone(), label: label.clone(), why: why.clone() })
    }

    fn record_reply(&mut self, reply: Reply) -> Result<()> {
        let session = &self.turn.session;
        session.add_spend(&reply)?;
        self.turn.record(self.driving, Entry::Reply(reply))?;
        session.announce_usage();
        // A local server knows a model's real window only once it has loaded it, and no prompt should wait for that.
        if let Some(model) = self.model.clone().filter(|_| !self.answered) {
            let session = session.clone();
            tokio::spawn(async move {
                if session.services.connections.learn(&model).await {
                    session.announce_options();
                }
            });
        }
        if !self.answered && self.turn.delegate.is_none() && self.turn.choice().0 == self.choice {
            session.keep_default_model()?;
            self.choice = self.turn.choice().0;
        }
        self.answered = true;
        Ok(())
    }
}

fn cancelled() -> Stopped {
    (StopCause::Cancelled, "You stopped this turn.".to_owned())
}
