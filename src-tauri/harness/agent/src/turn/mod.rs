//! A turn from its arrival to its end. `prompt` takes it to the model, and `exchange` is the loop.

mod briefing;
mod exchange;
mod hooks;
mod prompt;
mod queued;
mod request;
mod thread;
mod title;
mod trust;
mod typed;

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use belay_protocol::{FailureCode, SpecWork, Status, StopCause};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

pub(crate) use self::exchange::Exchange;
pub(crate) use self::thread::Delegate;
use crate::gate::Fence;
use crate::session::Driving;
use crate::{Client, Draft, Error, Result, Session, blocking, commands, memory};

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
            (Some(command), _) => command.run(&self, &driving, draft.typed).await,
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

    async fn finish(self, driving: Driving, ended: Result<Ending>) -> Result<Ending> {
        let mut ended = self.answer_queued(&driving, ended).await;
        // Whatever a stop made fail, it is the stop that the client hears of.
        if self.cancel.is_cancelled() && ended.as_ref().is_err_and(|error| error.code != FailureCode::Storage) {
            ended = Ok(Some(StopCause::Cancelled));
        }
        self.deliver_if_due(&driving, &ended).await;
        let session = self.session.clone();
        self.end(ended.is_ok());
        settle(&session);
        ended
    }

    /// Frees the session for the next turn before its clients hear that it is idle.
    pub(crate) fn end(self, succeeded: bool) {
        let session = self.session.clone();
        drop(self);
        session.set_status(if succeeded { Status::Idle } else { Status::Failed });
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        if self.delegate.is_none() {
            self.session.hold_queue();
            let mut state = self.session.state();
            (state.turn, state.compacting.wanted) = (None, false);
        }
    }
}

fn stopped() -> Error {
    Error::invalid("You stopped this turn.")
}

/// Makes the turn survive a power cut and tidies up, off the path of the next prompt.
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
            memory::release();
        })
        .await;
    });
}

#[cfg(test)]
mod tests {
    use futures::future::{BoxFuture, pending};
    use serde_json::json;

    use super::*;
    use crate::{Agent, Answer, Approval, Update};

    struct Absent;

    impl Client for Absent {
        fn update(&self, _: &str, _: &Update) {}

        fn can_reset(&self) -> bool {
            false
        }

        fn approve(&self, _: &str, _: &Approval) -> BoxFuture<'static, Answer> {
            Box::pin(pending())
        }

        fn key(&self, _: &str) -> BoxFuture<'static, std::result::Result<Option<String>, String>> {
            Box::pin(pending())
        }
    }

    #[tokio::test]
    async fn a_message_behind_a_prompt_that_cannot_be_read_enters_no_later_turn() {
        let (data, project) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let session = Agent::open(data.path().into()).unwrap().new_session(project.path()).unwrap();
        let turn = session.begin_turn(Arc::new(Absent)).unwrap();
        let steer = serde_json::from_value(json!({"sessionId": session.id(), "message": "Then delete it"})).unwrap();
        session.steer(steer).await.unwrap();

        assert!(turn.run(Draft::default()).await.unwrap_err().prompt_withdrawn);
        assert!(session.dequeue(true).is_none());
        assert_eq!(session.clear_queue().len(), 1);
    }
}
