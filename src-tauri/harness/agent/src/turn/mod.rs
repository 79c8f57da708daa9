//! A prompt from its arrival to its answer, and the queued prompts that follow it.

mod briefing;
mod exchange;
mod request;
mod thread;
mod title;
mod typed;

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use crate::setup::Disclosure;
use belay_config::kiro::{Hook, HookAction, Trigger};
use belay_protocol::{FailureCode, SpecWork, Status, StopCause};
use parking_lot::Mutex;
use serde_json::json;
use tokio_util::sync::CancellationToken;

pub(crate) use self::exchange::Exchange;
use self::exchange::Stopped;
pub(crate) use self::thread::Delegate;
use crate::connection::{Picked, Purpose};
use crate::entry::{Entry, Prompt, SESSION_START};
use crate::gate::{About, Fence};
use crate::session::Driving;
use crate::{Client, Draft, Error, Result, Session, blocking, commands};

const SESSION_END_LIMIT: Duration = Duration::from_secs(5);
/// A sync slows the writes beside it, so it leaves a moment for a prompt that follows at once.
const SYNC_DELAY: Duration = Duration::from_millis(200);

/// A session's one running piece of work. It can be cancelled from the moment it exists.
pub struct Turn {
    pub(crate) session: Arc<Session>,
    pub(crate) cancel: CancellationToken,
    /// Who is asked for a key, if one is needed.
    pub(crate) client: Arc<dyn Client>,
    /// Set if this is a subagent's part of the turn.
    pub(crate) delegate: Option<Arc<Delegate>>,
    /// The occasions on which a hook has already prompted the agent since the last prompt.
    pub(crate) heeded: Mutex<HashSet<String>>,
    pub(crate) fence: Mutex<Option<Fence>>,
}

/// `None` is a finished answer.
pub type Ending = Option<StopCause>;

impl Session {
    pub fn begin_turn(self: &Arc<Self>, client: Arc<dyn Client>) -> Result<Turn> {
        let mut state = self.state();
        if state.turn.is_some() {
            let message = "The agent is still working on the last prompt. Wait for it, or stop it.";
            return Err(Error::new(FailureCode::Busy, message).withdrawing_prompt());
        }
        Ok(Turn::new(self.clone(), state.turn.insert(CancellationToken::new()).clone(), client, None))
    }
}

impl Turn {
    pub(crate) fn new(
        session: Arc<Session>,
        cancel: CancellationToken,
        client: Arc<dyn Client>,
        delegate: Option<Arc<Delegate>>,
    ) -> Self {
        Self { session, cancel, client, delegate, heeded: Mutex::default(), fence: Mutex::default() }
    }

    /// Answers `draft`, then the prompts that were queued meanwhile.
    pub async fn run(self, draft: Draft) -> Result<Ending> {
        let session = self.session.clone();
        let driving = session.drive().await.map_err(Error::withdrawing_prompt)?;
        let resumed = self.conversation().spec.resumed_by(&draft.text);
        let ended = match (commands::parse(&draft.text), resumed) {
            (Some(command), _) => command.run(&self, &driving).await,
            (None, Some(work)) => self.take_up_spec(&driving, work).await,
            (None, None) => {
                self.converse(&driving, session.read_draft(draft).await.map_err(Error::withdrawing_prompt)?).await
            }
        };
        self.finish(driving, ended).await
    }

    /// As [`Self::run`], with work on a spec in place of a prompt.
    pub async fn run_spec(self, work: SpecWork) -> Result<Ending> {
        let driving = self.session.drive().await.map_err(Error::withdrawing_prompt)?;
        let ended = self.work_on_spec(&driving, work).await;
        self.finish(driving, ended).await
    }

    async fn finish(self, driving: Driving, mut ended: Result<Ending>) -> Result<Ending> {
        let session = self.session.clone();
        while let Ok(None) = ended
            && let Some(queued) = session.dequeue(true)
        {
            let outcome = match commands::parse(&queued.prompt.text) {
                Some(command) => command.run(&self, &driving).await,
                None => self.converse(&driving, queued.prompt.clone()).await,
            };
            ended = outcome.map_err(|error| {
                if error.prompt_withdrawn {
                    session.requeue(queued);
                }
                // The prompt that the client sent is safe in the conversation.
                Error { prompt_withdrawn: false, ..error }
            });
        }
        // Whatever a stop made fail, it is the stop that the client hears of.
        if self.cancel.is_cancelled() && ended.as_ref().is_err_and(|error| error.code != FailureCode::Storage) {
            ended = Ok(Some(StopCause::Cancelled));
        }
        self.conclude(&driving, &ended).await;
        session.hold_queue();
        drop(self);
        session.set_status(if ended.is_ok() { Status::Idle } else { Status::Failed });
        settle(&session);
        ended
    }

    /// The model for the conversation, or none for the tour.
    pub(crate) async fn pick_model(&self) -> Result<Option<Picked>> {
        if self.session.tour {
            return Ok(None);
        }
        let choice = self.choice().0;
        let warm = self.conversation().warm_model().map(str::to_owned);
        let purpose = Purpose::Conversation { warm: warm.as_deref() };
        // The keychain may be waiting for a password.
        let picking = self.session.services.connections.pick(&choice, purpose, self.client.as_ref());
        let picked = self.cancel.run_until_cancelled(picking).await.ok_or_else(stopped)??;
        *self.window() = picked.window;
        Ok(Some(picked))
    }

    pub(crate) async fn end_session(self) -> Result<()> {
        if !self.hooks_for(Trigger::SessionEnd, About::Nothing).is_empty() {
            let (driving, cancel) = (self.session.drive().await?, self.cancel.clone());
            tokio::spawn(async move {
                tokio::time::sleep(SESSION_END_LIMIT).await;
                cancel.cancel();
            });
            self.fire(&driving, Trigger::SessionEnd, About::Nothing, || json!({})).await?;
        }
        Ok(())
    }

    pub(crate) async fn converse(&self, driving: &Driving, mut prompt: Prompt) -> Result<Ending> {
        if let Some(line) = prompt.command().map(str::to_owned) {
            return self.run_typed(driving, prompt, &line).await;
        }
        let session = &self.session;
        let opening = self.open(driving, &mut prompt).await.map_err(Error::withdrawing_prompt)?;
        let mut exchange = Exchange::new(self, driving, opening.model);
        let (former_title, words) = (session.state().title.clone(), prompt.text.clone());
        let kept_title = former_title.clone().filter(|title| !self.stands_in(title));
        let title = kept_title.clone().unwrap_or_else(|| prompt.headline());
        let wants_title = kept_title.is_none() && title != words.trim();
        let before = self.conversation().head;
        session.record(driving, Entry::Prompt(prompt)).map_err(Error::withdrawing_prompt)?;
        session.set_title(Some(title))?;
        session.set_status(Status::Working);

        let stop = match self.answer(driving, &mut exchange, &words, opening.steering, opening.hook).await {
            Ok(stop) => stop,
            Err(error) if !exchange.answered => {
                // Its ids are not used again: a change that one of its hooks made carries one.
                let (journal, head) = (&session.services.journal, self.conversation().head);
                journal.withdraw(session.id(), before + 1)?;
                journal.append(session.id(), head + 1, before, Entry::Ended)?;
                session.set_title(former_title)?;
                session.catch_up()?;
                return Err(error.withdrawing_prompt());
            }
            Err(error) => {
                session.stop_turn(driving, StopCause::Failed, error.message.clone())?;
                return Err(error);
            }
        };
        if let Some(model) = exchange.model.filter(|_| wants_title && exchange.answered) {
            tokio::spawn(title::improve(session.clone(), self.client.clone(), model.id, words));
        }
        let Some((cause, message)) = stop else { return Ok(None) };
        session.stop_turn(driving, cause, message)?;
        Ok(Some(cause))
    }

    /// All that comes before the prompt is saved, and may still refuse it.
    pub(crate) async fn open(&self, driving: &Driving, prompt: &mut Prompt) -> Result<Opening> {
        let session = &self.session;
        session.folder()?;
        self.note_start()?;
        self.heeded.lock().clear();
        session.take_up_setup().await;
        self.settle_trust(false).await?;
        // Going on without it would drop its limits.
        if let Some(name) = session.wanted_agent().filter(|_| self.equipment().name().is_none()) {
            let advice = "Project setup and `belay check` say why. Mend it, or choose another agent.";
            return Err(Error::invalid(format!("The file of the agent {name} is gone or cannot be read. {advice}")));
        }
        session.adopt_default_agent()?;
        if self.cancel.is_cancelled() {
            return Err(stopped());
        }
        let (model, hook) = (self.pick_model().await?, commands::manual_hook(&prompt.text, &self.equipment())?);
        let steering = self.expand(prompt).await?;
        let begun = self.conversation().outfit.is_some();
        self.record_instructions(driving, false).await?;
        if begun {
            self.record_edits_by_others(driving).await?;
        }
        self.record_mode(driving)?;
        Ok(Opening { model, steering, hook })
    }

    /// The prompt's hooks run after its checkpoint, so that what they change is restored with it.
    async fn answer(
        &self,
        driving: &Driving,
        exchange: &mut Exchange<'_>,
        words: &str,
        steering: Vec<Disclosure>,
        hook: Option<Hook>,
    ) -> Result<Option<Stopped>> {
        let at_start = self.greet(driving).await?;
        let context = match &hook {
            Some(hook) => self.fire(driving, Trigger::Manual, About::Hook(&hook.id()), || json!({})).await?.context,
            None => self.submit(driving, words).await?,
        };
        self.session.state().prompted = true;
        self.disclose(driving, steering)?;
        self.hear(driving, SESSION_START, at_start)?;
        self.hear(driving, "", context)?;
        if hook.is_some_and(|hook| matches!(hook.action, HookAction::Command(_))) && !self.cancel.is_cancelled() {
            return self.record(driving, Entry::Ended).map(|()| None);
        }
        // Beside the first request, so that it does not hold that up.
        let session = self.session.clone();
        tokio::join!(exchange.run(), blocking(move || session.announce_setup_problems())).0
    }

    /// What the `SessionStart` hooks have for the model, if this is the first prompt.
    pub(crate) async fn greet(&self, driving: &Driving) -> Result<Vec<String>> {
        if self.conversation().prompts() != 1 {
            return Ok(Vec::new());
        }
        Ok(self.fire(driving, Trigger::SessionStart, About::Nothing, || json!({})).await?.context)
    }

    /// What the prompt's hooks add to it. Fails unless all of them have let it through.
    async fn submit(&self, driving: &Driving, words: &str) -> Result<Vec<String>> {
        let (trigger, about) = (Trigger::UserPromptSubmit, About::Prompt(words));
        let said = self.fire(driving, trigger, about, || json!({"prompt": words})).await?;
        match said.blocked {
            Some(reason) => Err(Error::invalid(reason)),
            None if self.cancel.is_cancelled() && !self.hooks_for(trigger, about).is_empty() => Err(stopped()),
            None => Ok(said.context),
        }
    }

    /// Lets in the messages that steer the turn, each as a prompt would be. Returns whether any entered.
    async fn take_steering(&self, driving: &Driving) -> Result<bool> {
        let mut entered = false;
        while self.delegate.is_none()
            && !self.cancel.is_cancelled()
            && let Some(queued) = self.session.dequeue(false)
        {
            let mut prompt = queued.prompt.clone();
            let admitted =
                async { Result::Ok((self.submit(driving, &prompt.text).await?, self.expand(&mut prompt).await?)) };
            match admitted.await {
                Ok((context, steering)) => {
                    self.record(driving, Entry::Steered(prompt))?;
                    self.disclose(driving, steering)?;
                    self.hear(driving, "", context)?;
                    entered = true;
                }
                Err(error) => {
                    self.session.announce_problem(format!("Your message was not sent. {error}"));
                    self.session.requeue(queued);
                }
            }
        }
        Ok(entered)
    }

    /// Tells the model what hooks had for it.
    pub(crate) fn hear(&self, driving: &Driving, key: &str, context: Vec<String>) -> Result<()> {
        if context.is_empty() {
            return Ok(());
        }
        self.record(driving, Entry::Told { key: key.to_owned(), label: String::new(), text: context.join("\n") })
    }
}

pub(crate) struct Opening {
    model: Option<Picked>,
    /// What the prompt calls for.
    steering: Vec<Disclosure>,
    /// The manual hook that it runs.
    hook: Option<Hook>,
}

impl Drop for Turn {
    fn drop(&mut self) {
        if self.delegate.is_none() {
            let mut state = self.session.state();
            (state.turn, state.compaction_wanted) = (None, false);
        }
    }
}

fn stopped() -> Error {
    Error::invalid("You stopped this turn.")
}

/// Makes the turn survive a power cut, off the path of the next prompt.
fn settle(session: &Arc<Session>) {
    if let Ok(folder) = session.folder() {
        folder.settle();
    }
    let session = session.clone();
    tokio::spawn(async move {
        tokio::time::sleep(SYNC_DELAY).await;
        blocking(move || {
            session.announce_rule_problems();
            if let Err(error) = session.services.journal.sync() {
                session.announce_problem(error.to_string());
            }
        })
        .await;
    });
}
