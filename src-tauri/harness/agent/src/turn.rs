//! The turn loop: ask the model, pass its calls through the gate, and go on until it has none.

use std::sync::Arc;
use std::time::Duration;

use belay_models::{Model, Progress, Reply, Stop};
use belay_permissions::{Action, Verdict};
use belay_protocol::{Event, FailureCode, Status, StopCause};
use tokio_util::sync::CancellationToken;

use crate::entry::{Entry, Prompt, Tool};
use crate::outbox::Outbox;
use crate::session::Driving;
use crate::{Client, Error, Result, Session, Update, blocking, commands, gate, timeline, tour, wording};

const MOST_REQUESTS: usize = 500;
const MOST_PROMPT_BYTES: usize = 4 << 20;
const MOST_EDITS_NAMED: usize = 20;
/// A sync slows the writes beside it, so it leaves a moment for a prompt that follows at once.
const SYNC_DELAY: Duration = Duration::from_millis(200);

/// A session's one running prompt. It can be cancelled from the moment it exists.
pub struct Turn {
    pub(crate) session: Arc<Session>,
    pub(crate) cancel: CancellationToken,
}

/// `None` is a finished answer.
pub type Ending = Option<StopCause>;

/// A reply that did not come whole.
struct Unfinished {
    text: String,
    /// `None` if the user cancelled.
    error: Option<Error>,
}

impl Session {
    pub fn begin_turn(self: &Arc<Self>) -> Result<Turn> {
        let mut state = self.state();
        if state.turn.is_some() {
            let busy = Error::new(
                FailureCode::Busy,
                "The agent is still working on the last prompt. Wait for it, or stop it.",
            );
            return Err(busy.withdrawing_prompt());
        }
        Ok(Turn { session: self.clone(), cancel: state.turn.insert(CancellationToken::new()).clone() })
    }
}

impl Turn {
    /// `client` is asked for the key, if one is needed.
    pub async fn run(self, prompt: Prompt, client: &dyn Client) -> Result<Ending> {
        let session = self.session.clone();
        let driving = session.drive().await.map_err(Error::withdrawing_prompt)?;
        let ended = match commands::parse(&prompt.text) {
            Some(command) => command.run(&self, &driving).await,
            None => self.converse(&driving, prompt, client).await,
        };
        drop(self);
        session.set_status(if ended.is_ok() { Status::Idle } else { Status::Failed });
        settle(&session);
        ended
    }

    async fn converse(&self, driving: &Driving, prompt: Prompt, client: &dyn Client) -> Result<Ending> {
        let session = &self.session;
        let Some(model) = self.cancel.run_until_cancelled(self.prepare(&prompt, client)).await else {
            return Ok(Some(StopCause::Cancelled));
        };
        let model = model.map_err(Error::withdrawing_prompt)?;
        let former_title = session.state().title.clone();
        let title = former_title.clone().unwrap_or_else(|| wording::headline(&prompt.text));
        self.record_news(driving).await.map_err(Error::withdrawing_prompt)?;
        let checkpoint = session.record(driving, Entry::Prompt(prompt)).map_err(Error::withdrawing_prompt)?;
        session.set_title(Some(title))?;
        session.set_status(Status::Working);

        let (cause, message) = match self.exchange(driving, model.as_ref()).await {
            Ok(None) => return Ok(None),
            Ok(Some(cause)) => (cause, explain(cause)),
            Err(error) if session.state().conversation.head == checkpoint => {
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
        session.stop_turn(driving, cause, message)?;
        Ok(Some(cause))
    }

    /// All that can refuse a prompt before it is saved. The tour has no model.
    async fn prepare(&self, prompt: &Prompt, client: &dyn Client) -> Result<Option<Model>> {
        if prompt.text.trim().is_empty() {
            return Err(Error::invalid("The prompt is empty."));
        }
        if prompt.text.len() + prompt.attached.len() > MOST_PROMPT_BYTES {
            return Err(Error::invalid(
                "The prompt is larger than 4 MB. Save the text in a file, and name that instead.",
            ));
        }
        self.session.folder()?;
        if self.session.tour {
            return Ok(None);
        }
        let (model, window) = self.session.services.connections.model(client).await?;
        self.session.state().window = window;
        Ok(Some(model))
    }

    /// What the model should know before it reads the prompt.
    async fn record_news(&self, driving: &Driving) -> Result<()> {
        let session = &self.session;
        let readable =
            |path: &std::path::Path| session.policy.judge(&Action::Read(path.to_owned())).verdict == Verdict::Allow;
        let known = session.state().conversation.steering.clone();
        let steering = belay_config::agents_md(session.root(), readable).unwrap_or_else(|problem| {
            session.announce_problem(format!("The agent has not read {problem}."));
            known.clone().unwrap_or_default()
        });
        let Some(known) = known else {
            let tools = belay_tools::definitions().into_iter();
            let tools = tools.map(|tool| Tool {
                name: tool.name.to_owned(),
                description: tool.description.to_owned(),
                schema: tool.schema,
            });
            let setup =
                Entry::Setup { instructions: wording::instructions(session.root()), steering, tools: tools.collect() };
            return session.record(driving, setup).map(drop);
        };
        if known != steering {
            session.record(driving, Entry::Steering(steering))?;
        }
        let observer = session.clone();
        match blocking(move || observer.edits_by_others()).await {
            Ok(paths) if paths.is_empty() => {}
            Ok(mut paths) => {
                let more = paths.split_off(paths.len().min(MOST_EDITS_NAMED)).len();
                session.record(driving, Entry::UserEdited { paths, more })?;
            }
            Err(error) => session.announce_problem(format!("Checkpoints could not look at the folder: {error}")),
        }
        Ok(())
    }

    async fn exchange(&self, driving: &Driving, model: Option<&Model>) -> Result<Ending> {
        for request in 0..MOST_REQUESTS {
            let reply = match self.ask_model(model).await {
                Ok(reply) => reply,
                Err(Unfinished { text, error }) => {
                    if !text.is_empty() {
                        self.session.record(
                            driving,
                            Entry::Reply(Reply { text, stop: Stop::Interrupted, ..Reply::default() }),
                        )?;
                    }
                    return error.map_or(Ok(Some(StopCause::Cancelled)), Err);
                }
            };
            let (stop, calls) = (reply.stop, reply.calls.clone());
            if stop == Stop::EndTurn && calls.is_empty() && reply.text.trim().is_empty() {
                self.session.announce_problem("The model ended its turn without an answer.".to_owned());
            }
            self.session.record(driving, Entry::Reply(reply))?;
            self.session.announce_usage();
            if request == 0 {
                self.learn_window(model);
            }
            match stop {
                Stop::Refusal => return Ok(Some(StopCause::Refused)),
                Stop::OutputLimit if calls.is_empty() => return Ok(Some(StopCause::OutputLimit)),
                _ if calls.is_empty() => return Ok(None),
                _ => gate::run_all(self, driving, &calls).await?,
            }
            if self.cancel.is_cancelled() {
                return Ok(Some(StopCause::Cancelled));
            }
        }
        Ok(Some(StopCause::RequestLimit))
    }

    /// A local server knows a model's real window only once it has loaded it, and no prompt should wait for that.
    fn learn_window(&self, model: Option<&Model>) {
        if let Some(model) = model.filter(|_| self.session.state().window.assumed).cloned() {
            let session = self.session.clone();
            tokio::spawn(async move {
                if session.services.connections.learn_window(&model).await {
                    session.announce_model();
                }
            });
        }
    }

    async fn ask_model(&self, model: Option<&Model>) -> std::result::Result<Reply, Unfinished> {
        let (context, entry) = {
            let state = self.session.state();
            (state.conversation.context.clone(), state.conversation.head + 1)
        };
        let (outbox, mut message_id, mut streamed) = (Outbox::default(), timeline::message_id(entry, 0), String::new());
        let on_progress = |progress: Progress<'_>| match progress {
            Progress::Text(text) => {
                streamed.push_str(text);
                outbox.push(Update::Text { message_id: message_id.clone(), text: text.to_owned() });
            }
            Progress::Reasoning(text) => {
                outbox.push(Update::Thought { message_id: message_id.clone(), text: text.to_owned() })
            }
            Progress::CallStarted { .. } => {}
            Progress::Warning(warning) => self.session.announce_problem(warning.to_owned()),
            Progress::Retrying { attempt, wait, reason } => {
                streamed.clear();
                let message_id = std::mem::replace(&mut message_id, timeline::message_id(entry, attempt));
                let (wait_ms, reason) = (wait.as_millis() as u64, reason.to_string());
                outbox.push(Update::Event(Event::Retrying { message_id, attempt, wait_ms, reason }));
            }
        };
        let reply = async {
            match model {
                Some(model) => model.reply(context.request(), on_progress).await,
                None => Ok(tour::reply(&context.messages, on_progress).await),
            }
        };
        match outbox.deliver_during(&self.session, self.cancel.run_until_cancelled(reply)).await {
            Some(Ok(reply)) => Ok(reply),
            failed => {
                Err(Unfinished { text: streamed, error: failed.and_then(|failed| failed.err()).map(Error::from) })
            }
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.session.state().turn = None;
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
        let services = session.services.clone();
        if let Err(error) = blocking(move || services.journal.sync()).await {
            session.announce_problem(error.to_string());
        }
    });
}

fn explain(cause: StopCause) -> String {
    match cause {
        StopCause::OutputLimit => {
            "The answer was cut off: it reached the model's output limit or the end of its window.".to_owned()
        }
        StopCause::RequestLimit => format!("The turn was stopped after {MOST_REQUESTS} requests to the model."),
        StopCause::Refused => "The model declined to go on.".to_owned(),
        _ => "You stopped this turn.".to_owned(),
    }
}
