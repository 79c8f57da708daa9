//! A prompt from its arrival to its answer, and the queued prompts that follow it.

mod exchange;
mod request;
mod thread;
mod title;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use belay_permissions::{Action, Mode, Verdict};
use belay_protocol::{FailureCode, Status, StopCause};
use tokio_util::sync::CancellationToken;

pub(crate) use self::exchange::Exchange;
pub(crate) use self::thread::Delegate;
use crate::connection::{Picked, Purpose};
use crate::entry::{Entry, Prompt};
use crate::session::Driving;
use crate::{Client, Draft, Error, Result, Session, blocking, commands, gate, wording};

const MOST_EDITS_NAMED: usize = 20;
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
        Ok(Turn {
            session: self.clone(),
            cancel: state.turn.insert(CancellationToken::new()).clone(),
            client,
            delegate: None,
        })
    }
}

impl Turn {
    /// Answers `draft`, then the prompts that were queued meanwhile.
    pub async fn run(self, draft: Draft) -> Result<Ending> {
        let session = self.session.clone();
        let driving = session.drive().await.map_err(Error::withdrawing_prompt)?;
        let mut ended = match commands::parse(&draft.text) {
            Some(command) => command.run(&self, &driving).await,
            None => self.converse(&driving, session.read_draft(draft).await.map_err(Error::withdrawing_prompt)?).await,
        };
        while let Ok(None) = ended
            && let Some(queued) = session.dequeue(true)
        {
            ended = self.converse(&driving, queued.prompt.clone()).await.map_err(|error| {
                if error.prompt_withdrawn {
                    session.requeue(queued);
                }
                // The prompt that the client sent is safe in the conversation.
                Error { prompt_withdrawn: false, ..error }
            });
        }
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
        let picked = self.session.services.connections.pick(&choice, purpose, self.client.as_ref()).await?;
        *self.window() = picked.window;
        Ok(Some(picked))
    }

    async fn converse(&self, driving: &Driving, prompt: Prompt) -> Result<Ending> {
        let session = &self.session;
        session.folder().map_err(Error::withdrawing_prompt)?;
        let Some(model) = self.cancel.run_until_cancelled(self.pick_model()).await else {
            return Ok(Some(StopCause::Cancelled));
        };
        let mut exchange = Exchange::new(self, driving, model.map_err(Error::withdrawing_prompt)?);
        let former_title = session.state().title.clone();
        let title = former_title.clone().unwrap_or_else(|| prompt.headline());
        let untitled = (former_title.is_none() && title != prompt.text.trim()).then(|| prompt.text.clone());
        self.record_news(driving).await.map_err(Error::withdrawing_prompt)?;
        let checkpoint = session.record(driving, Entry::Prompt(prompt)).map_err(Error::withdrawing_prompt)?;
        session.set_title(Some(title))?;
        session.set_status(Status::Working);

        let stop = match exchange.run().await {
            Ok(stop) => stop,
            Err(error) if !exchange.answered => {
                session.services.journal.withdraw(session.id(), checkpoint)?;
                session.set_title(former_title)?;
                session.catch_up()?;
                return Err(error.withdrawing_prompt());
            }
            Err(error) => {
                session.stop_turn(driving, StopCause::Failed, error.message.clone())?;
                return Err(error);
            }
        };
        if let Some((prompt, model)) = untitled.zip(exchange.model).filter(|_| exchange.answered) {
            tokio::spawn(title::improve(session.clone(), self.client.clone(), model.id, prompt));
        }
        let Some((cause, message)) = stop else { return Ok(None) };
        session.stop_turn(driving, cause, message)?;
        Ok(Some(cause))
    }

    /// What the model should know before it reads the prompt.
    async fn record_news(&self, driving: &Driving) -> Result<()> {
        let session = &self.session;
        let readable = |path: &Path| {
            session.policy.decide(&[Action::Read(path.to_owned())], &Mode::Supervised).verdict == Verdict::Allow
        };
        let known = session.state().conversation.steering.clone();
        let steering = belay_config::agents_md(session.root(), readable).unwrap_or_else(|problem| {
            session.announce_problem(format!("The agent has not read {problem}."));
            known.clone().unwrap_or_default()
        });
        match known {
            None => {
                let instructions = wording::instructions(session.root());
                session.record(driving, Entry::Setup { instructions, steering, tools: gate::tools() })?;
            }
            Some(known) => {
                if known != steering {
                    session.record(driving, Entry::Steering(steering))?;
                }
                self.record_edits_by_others(driving).await?;
            }
        }
        self.record_mode(driving)
    }

    async fn record_edits_by_others(&self, driving: &Driving) -> Result<()> {
        let observer = self.session.clone();
        match blocking(move || observer.edits_by_others()).await {
            Ok(paths) if paths.is_empty() => {}
            Ok(mut paths) => {
                let more = paths.split_off(paths.len().min(MOST_EDITS_NAMED)).len();
                self.session.record(driving, Entry::UserEdited { paths, more })?;
            }
            Err(error) => self.session.announce_problem(format!("Checkpoints could not look at the folder: {error}")),
        }
        Ok(())
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        if self.delegate.is_none() {
            let mut state = self.session.state();
            (state.turn, state.compaction_wanted) = (None, false);
        }
    }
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
