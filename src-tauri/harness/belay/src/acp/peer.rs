//! The connected client, as the agent's sessions see it. It is sent only what it said it understands.

use std::collections::HashSet;
use std::sync::Arc;

use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::*;
use agent_client_protocol::{self as acp, UntypedMessage};
use belay_agent::editor::Editor;
use belay_agent::{Answer, Approval, Client, Update};
use belay_protocol::{
    ClientExtensions, Event, Form, GetKey, KeyAnswer, KeyRequest, Method, SESSION_EVENT, SessionEvent, StopCause,
};
use futures::FutureExt;
use futures::future::BoxFuture;
use parking_lot::Mutex;

use super::editor::{self, Spellings};
use super::{Standing, approval, from_meta, mcp, updates};

pub struct Peer {
    connection: ConnectionTo<acp::Client>,
    abilities: Mutex<Abilities>,
    /// The sessions in which the next prompt is this client's own.
    prompting: Mutex<HashSet<String>>,
    /// Asked for keys in this client's place.
    owner: Option<Arc<dyn Client>>,
    editor: Mutex<Option<Arc<Editor>>>,
    pub spellings: Spellings,
    /// The task that tells it of changes to the list of sessions.
    pub library_watch: Mutex<tokio::task::JoinSet<()>>,
}

#[derive(Clone, Copy, Default)]
struct Abilities {
    extensions: ClientExtensions,
    pages: bool,
    notices: bool,
    compaction: bool,
    questions: mcp::Questions,
    /// It can run the command that sets up a model.
    logs_in: bool,
}

impl Peer {
    pub fn new(connection: ConnectionTo<acp::Client>, standing: &Standing) -> Self {
        let owner = if let Standing::Guest(owner) = standing { Some(owner.clone()) } else { None };
        Self {
            connection,
            abilities: Mutex::default(),
            prompting: Mutex::default(),
            owner,
            editor: Mutex::default(),
            spellings: Spellings::default(),
            library_watch: Mutex::default(),
        }
    }

    /// Only a client on this computer, which `is_local` says, can lend its files or run Belay's own program.
    pub fn introduce(&self, capabilities: &ClientCapabilities, is_local: bool) {
        *self.editor.lock() = editor::of(capabilities, &self.connection, &self.spellings).filter(|_| is_local);
        let logs_in = is_local && capabilities.auth.terminal;
        let notices = capabilities.session.as_ref().is_some_and(|session| session.notices.is_some());
        let compaction = capabilities.session.as_ref().is_some_and(|session| session.compaction.is_some());
        let (extensions, questions) =
            (from_meta(capabilities.meta.as_ref()), mcp::Questions::of(capabilities.elicitation.as_ref()));
        *self.abilities.lock() = Abilities { extensions, pages: false, notices, compaction, questions, logs_in };
    }

    pub fn logs_in(&self) -> bool {
        self.abilities.lock().logs_in
    }

    /// A send fails only when the client has gone, which the session outlives.
    pub fn send(&self, session: &str, update: SessionUpdate) {
        self.connection.send_notification(SessionNotification::new(session.to_owned(), update)).ok();
    }

    /// Sends one of Belay's own notifications. False if the client has gone.
    pub fn notify(&self, method: &str, params: impl serde::Serialize) -> bool {
        UntypedMessage::new(method, params).and_then(|message| self.connection.send_notification(message)).is_ok()
    }

    /// Puts a question as it is written. Dropping the future withdraws it.
    pub fn ask(&self, method: &str, params: serde_json::Value) -> BoxFuture<'static, Option<serde_json::Value>> {
        match UntypedMessage::new(method, params) {
            Ok(request) => self.unless_gone(self.connection.send_request(request).block_task()),
            Err(_) => std::future::ready(None).boxed(),
        }
    }

    /// Something that the user must read, in the best form that the client takes.
    pub fn notice(&self, session: &str, message: &str) {
        let update = if self.abilities.lock().notices {
            SessionUpdate::Notice(Notice::new(NoticeSeverity::Warning, message))
        } else {
            SessionUpdate::AgentMessageChunk(ContentChunk::new(format!("\n\n> Belay: {message}\n\n").into()))
        };
        self.send(session, update);
    }

    pub fn send_pages(&self) {
        let mut abilities = self.abilities.lock();
        abilities.pages = abilities.extensions.events;
    }

    pub fn takes_events(&self) -> bool {
        self.abilities.lock().extensions.events
    }

    pub fn set_prompting(&self, session: &str, prompting: bool) {
        let mut sessions = self.prompting.lock();
        if prompting {
            sessions.insert(session.to_owned())
        } else {
            sessions.remove(session)
        };
    }

    /// Leaves a question open if the client goes, for another to answer.
    fn unless_gone<T: Send + 'static>(
        &self,
        response: impl Future<Output = acp::Result<T>> + Send + 'static,
    ) -> BoxFuture<'static, Option<T>> {
        let connection = self.connection.clone();
        let response = async move {
            match response.await {
                Err(error) if acp::is_incoming_transport_closed(&error) || connection.is_incoming_closed() => {
                    std::future::pending().await
                }
                response => response.ok(),
            }
        };
        response.boxed()
    }

    fn elicit(&self, session: &str, asked: &Approval, form: &Form) -> BoxFuture<'static, Answer> {
        let request = self.abilities.lock().questions.request(session, asked, form);
        let Some(Ok(request)) = request.map(|request| UntypedMessage::new("elicitation/create", request)) else {
            self.notice(
                session,
                &format!(
                    "{} asked a question that this client cannot show. Unless another can, it is declined.",
                    form.server
                ),
            );
            return std::future::ready(Answer::Unanswered).boxed();
        };
        self.unless_gone(self.connection.send_request(request).block_task())
            .map(|response| mcp::answer(&response.unwrap_or_default()))
            .boxed()
    }
}

impl Client for Peer {
    fn update(&self, session: &str, update: &Update) {
        if self.is_gone() {
            return;
        }
        match (update, self.takes_events()) {
            // A plain client already shows the prompt that it sent.
            (Update::Prompt { replayed: false, meta, .. }, false)
                if !meta.steered && self.prompting.lock().remove(session) => {}
            (Update::Event(Event::Saved { .. }), _) if !self.takes_pages() => {}
            (Update::Event(event), true) => {
                self.notify(SESSION_EVENT, SessionEvent { session_id: session.to_owned(), event: event.clone() });
            }
            (
                Update::Event(Event::Problem { message } | Event::Stopped { cause: StopCause::Looping, message }),
                false,
            ) => self.notice(session, message),
            (Update::Event(Event::TaskMarked(task)), false) => {
                _ = self.notify(belay_protocol::TASK_STATUS_CHANGED, task)
            }
            (Update::Event(Event::McpMoved { problem: Some(problem) }), false) => self.notice(session, problem),
            (Update::Event(Event::RuleProblems { problems }), false) => {
                problems.iter().for_each(|problem| self.notice(session, problem))
            }
            (Update::Event(Event::ModelChosen { model, why: Some(why) }), false) => {
                self.notice(session, &format!("{model} answers. {why}"))
            }
            (Update::Event(Event::Compacted { summary, .. }), false) if self.abilities.lock().compaction => {
                self.send(session, updates::compacted(summary))
            }
            (Update::Event(Event::Compacted { before, after, .. }), false) => {
                self.notice(
                    session,
                    &format!("The older conversation was summarised, from {before} tokens to about {after}."),
                );
            }
            (Update::Event(Event::Retrying { wait_ms, reason, .. }), false) => {
                self.notice(session, &format!("{reason} The answer starts again in {} s.", wait_ms.div_ceil(1000)));
            }
            (update, extended) => {
                updates::to_acp(update, extended).into_iter().for_each(|update| self.send(session, update))
            }
        }
    }

    fn editor(&self) -> Option<Arc<Editor>> {
        self.editor.lock().clone()
    }

    fn can_reset(&self) -> bool {
        self.takes_events()
    }

    fn is_gone(&self) -> bool {
        self.connection.is_incoming_closed()
    }

    fn takes_pages(&self) -> bool {
        self.abilities.lock().pages
    }

    fn approve(&self, session: &str, asked: &Approval) -> BoxFuture<'static, Answer> {
        if let Some(form) = asked.meta.form.as_ref().filter(|_| !self.takes_events()) {
            return self.elicit(session, asked, form);
        }
        let request = approval::request(session, asked, self.takes_events());
        let offered = request.options.clone();
        self.unless_gone(self.connection.send_request(request).block_task())
            .map(move |response| response.map_or(Answer::Unanswered, |response| approval::answer(&offered, response)))
            .boxed()
    }

    fn key(&self, account: &str) -> BoxFuture<'static, Result<Option<String>, String>> {
        if let Some(owner) = &self.owner {
            return owner.key(account);
        }
        let (account, connection) = (account.to_owned(), self.connection.clone());
        if !self.abilities.lock().extensions.keys || self.is_gone() {
            return async move { belay_credentials::get(&account).await.map_err(|error| error.to_string()) }.boxed();
        }
        let ask = async move {
            let answer = connection
                .send_request(UntypedMessage::new(GetKey::NAME, KeyRequest { account })?)
                .block_task()
                .await?;
            // Not serde's own words, which could quote the key.
            serde_json::from_value::<KeyAnswer>(answer).map_err(|_| acp::Error::invalid_params())
        };
        ask.map(|answer| match answer {
            Ok(KeyAnswer { key: None, problem: Some(problem) }) => Err(problem),
            Ok(KeyAnswer { key, .. }) => Ok(key),
            Err(error) => Err(format!("The app did not hand over the key: {}.", error.message)),
        })
        .boxed()
    }
}
