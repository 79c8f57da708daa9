//! The connected client, as the agent's sessions see it. It is sent only what it said it understands.

use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::*;
use agent_client_protocol::{self as acp, UntypedMessage};
use belay_agent::{Answer, Approval, Client, Update};
use belay_protocol::{
    AnswerMeta, ApprovalMeta, ClientExtensions, Event, GetKey, KeyAnswer, KeyRequest, Method, SESSION_EVENT,
    SessionEvent,
};
use futures::FutureExt;
use futures::future::BoxFuture;
use parking_lot::Mutex;

use super::{from_meta, meta, updates};

const ALLOW: &str = "allow";
const DENY: &str = "deny";

pub struct Peer {
    connection: ConnectionTo<acp::Client>,
    abilities: Mutex<Abilities>,
}

#[derive(Clone, Copy, Default)]
struct Abilities {
    extensions: ClientExtensions,
    notices: bool,
}

impl Peer {
    pub fn new(connection: ConnectionTo<acp::Client>) -> Self {
        Self { connection, abilities: Mutex::default() }
    }

    pub fn introduce(&self, capabilities: &ClientCapabilities) {
        let notices = capabilities.session.as_ref().is_some_and(|session| session.notices.is_some());
        *self.abilities.lock() = Abilities { extensions: from_meta(capabilities.meta.as_ref()), notices };
    }

    /// A send fails only when the client has gone, which the session outlives.
    pub fn send(&self, session: &str, update: SessionUpdate) {
        self.connection.send_notification(SessionNotification::new(session.to_owned(), update)).ok();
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

    fn takes_events(&self) -> bool {
        self.abilities.lock().extensions.events
    }
}

impl Client for Peer {
    fn update(&self, session: &str, update: &Update) {
        match (update, self.takes_events()) {
            (Update::Event(event), true) => {
                let message = UntypedMessage::new(
                    SESSION_EVENT,
                    SessionEvent { session_id: session.to_owned(), event: event.clone() },
                );
                message.and_then(|message| self.connection.send_notification(message)).ok();
            }
            (Update::Event(Event::Problem { message }), false) => self.notice(session, message),
            (Update::Event(Event::Retrying { wait_ms, reason, .. }), false) => {
                self.notice(session, &format!("{reason} The answer starts again in {} s.", wait_ms.div_ceil(1000)));
            }
            (update, extended) => {
                updates::to_acp(update, extended).into_iter().for_each(|update| self.send(session, update))
            }
        }
    }

    fn can_reset(&self) -> bool {
        self.takes_events()
    }

    fn approve(&self, session: &str, approval: &Approval) -> BoxFuture<'static, Answer> {
        let options = vec![
            PermissionOption::new(ALLOW, "Allow once", PermissionOptionKind::AllowOnce),
            PermissionOption::new(DENY, "Deny", PermissionOptionKind::RejectOnce),
        ];
        let request = RequestPermissionRequest::new(
            session.to_owned(),
            updates::call_update(&approval.view, self.takes_events()),
            options,
        )
        .meta(meta(ApprovalMeta { reason: approval.reason.clone() }));
        let answer = self.connection.send_request(request).block_task().map(|response| match response {
            Ok(RequestPermissionResponse { outcome: RequestPermissionOutcome::Selected(chosen), .. })
                if &*chosen.option_id.0 == ALLOW =>
            {
                Answer::Allow
            }
            Ok(RequestPermissionResponse { outcome: RequestPermissionOutcome::Cancelled, .. }) => Answer::Cancelled,
            Ok(response) => Answer::Deny {
                note: from_meta::<AnswerMeta>(response.meta.as_ref()).note.filter(|note| !note.trim().is_empty()),
            },
            Err(error) if acp::is_incoming_transport_closed(&error) => Answer::Cancelled,
            Err(_) => Answer::Deny { note: None },
        });
        answer.boxed()
    }

    fn key(&self, account: &str) -> BoxFuture<'static, Result<Option<String>, String>> {
        let (account, connection) = (account.to_owned(), self.connection.clone());
        if !self.abilities.lock().extensions.keys {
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
