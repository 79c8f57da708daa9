//! Serves the Agent Client Protocol to one client. The only place that knows ACP's types.

mod approval;
mod editor;
mod extensions;
mod mcp;
mod peer;
mod prompt;
mod relay;
mod sessions;
mod updates;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use agent_client_protocol as acp;
use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::{ConnectionTo, Dispatch, Responder, schema};
use belay_agent::{Agent, Client, Session};
use belay_protocol::{Failure, FailureCode};
use futures::FutureExt;
use futures::future::BoxFuture;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use self::peer::Peer;
use self::relay::Relay;
use crate::serve::Sharing;

/// How long the end of the process waits for turns to stop, and for the client to read.
pub const FAREWELL: Duration = Duration::from_secs(2);
/// Of one client, that have not been answered yet.
const MOST_REQUESTS: usize = 1024;

/// How a client came in.
#[derive(Clone)]
pub enum Standing {
    /// It started this process, and may share it.
    Owner(Arc<Sharing>),
    /// With the token of `belay serve`.
    Remote,
    /// On a device that this owner has paired.
    Guest(Arc<dyn Client>),
}

pub async fn serve(agent: Arc<Agent>, transport: impl acp::ConnectTo<acp::Agent> + 'static) -> acp::Result<()> {
    serve_as(agent, Standing::Owner(Arc::default()), transport).await
}

pub async fn serve_as(
    agent: Arc<Agent>,
    standing: Standing,
    transport: impl acp::ConnectTo<acp::Agent> + 'static,
) -> acp::Result<()> {
    let (peer, places) = (OnceLock::new(), Arc::new(Semaphore::new(MOST_REQUESTS)));
    let relay = Arc::<Relay>::default();
    let on_message = async move |message: Dispatch, connection: ConnectionTo<acp::Client>| {
        let peer: &Arc<Peer> = peer.get_or_init(|| Arc::new(Peer::new(connection, &standing)));
        let link = Link { agent: agent.clone(), peer: peer.clone(), standing: standing.clone(), relay: relay.clone() };
        match message {
            Dispatch::Request(request, responder) => {
                let (method, params) = request.into_parts();
                let place = places.clone().try_acquire_owned().map_err(|_| too_many_requests());
                let work = place
                    .and_then(|place| Ok(link.request(&method, params, &responder)?.inspect(|_| drop(place)).boxed()));
                respond(work, responder);
            }
            Dispatch::Notification(notification) if notification.method() == "session/cancel" => {
                link.cancel(notification.params())
            }
            message => return Ok(acp::Handled::No { message, retry: false }),
        }
        Ok(acp::Handled::Yes)
    };
    acp::Agent
        .v1()
        .name("belay")
        .on_receive_dispatch(on_message, acp::on_receive_dispatch!())
        .connect_to(transport)
        .await
}

/// One client and the agent.
#[derive(Clone)]
struct Link {
    agent: Arc<Agent>,
    peer: Arc<Peer>,
    standing: Standing,
    relay: Arc<Relay>,
}

/// The part of a request that may wait. What must keep the order of messages has been done when it is returned.
type Work = BoxFuture<'static, Result<Value>>;
type Result<T> = std::result::Result<T, Refusal>;

/// An error on its way to the client.
struct Refusal(acp::Error);

impl Link {
    fn request(self, method: &str, params: Value, responder: &Responder) -> Result<Work> {
        Ok(match method {
            _ if relay::concerns_host(&params) => self.forward(method, params)?,
            "initialize" => {
                self.relay.introduce(&params["clientCapabilities"]);
                work(std::future::ready(Ok(self.initialize(parse(params)?))))
            }
            "session/new" => work(self.new_session(parse(params)?)),
            "session/load" => work(self.load(parse(params)?)),
            "session/resume" => work(self.resume(parse(params)?)),
            "session/list" => work(self.list(parse(params)?)),
            "session/close" => work(self.close(parse(params)?)),
            "session/delete" => work(self.delete(parse(params)?)),
            "session/set_config_option" => work(self.set_option(parse(params)?)),
            "session/prompt" => work(self.prompt(parse(params)?, responder.cancellation())?),
            _ => self.extension(method, params)?,
        })
    }

    fn initialize(&self, request: schema::InitializeRequest) -> schema::InitializeResponse {
        self.peer.introduce(&request.client_capabilities, matches!(self.standing, Standing::Owner(_)));
        let login = schema::AuthMethodTerminal::new("login", "Set up a model").args(vec!["--login".to_owned()]);
        let sessions = schema::SessionCapabilities::new()
            .list(schema::SessionListCapabilities::new())
            .delete(schema::SessionDeleteCapabilities::new())
            .resume(schema::SessionResumeCapabilities::new())
            .close(schema::SessionCloseCapabilities::new());
        let capabilities = schema::AgentCapabilities::new()
            .load_session(true)
            .prompt_capabilities(schema::PromptCapabilities::new().embedded_context(true).image(true))
            .mcp_capabilities(schema::McpCapabilities::new().http(true))
            .session_capabilities(sessions)
            .meta(meta(json!({"version": 1, "methods": self.method_names()})));
        schema::InitializeResponse::new(ProtocolVersion::V1)
            .agent_capabilities(capabilities)
            .auth_methods(Vec::from_iter(self.peer.logs_in().then_some(schema::AuthMethod::Terminal(login))))
            .agent_info(schema::Implementation::new("belay", env!("CARGO_PKG_VERSION")).title("Belay".to_owned()))
    }

    fn cancel(&self, params: &Value) {
        if relay::concerns_host(params) {
            drop(self.forward("session/cancel", params.clone()));
        } else if let Some(session) = params["sessionId"].as_str().and_then(|id| self.agent.session(id).ok()) {
            session.cancel();
        }
    }

    /// A client that acts on a session hears from it afterwards.
    fn session(&self, id: &str) -> Result<Arc<Session>> {
        let session = self.agent.session(id)?;
        self.follow(&session);
        Ok(session)
    }

    fn follow(&self, session: &Session) {
        session.inform(self.peer.clone());
        if let Standing::Guest(owner) = &self.standing {
            // The app must know of all work that quitting it would stop.
            session.inform(owner.clone());
        }
    }
}

/// In a task of its own, so that a turn neither holds up the connection nor ends with it.
fn respond(work: Result<Work>, responder: Responder) {
    tokio::spawn(async move {
        let result = async { work?.await }.await;
        responder.respond_with_result(result.map_err(|Refusal(error)| error)).ok();
    });
}

fn too_many_requests() -> Refusal {
    let message = format!("{MOST_REQUESTS} requests of this client are unanswered, which is the limit.");
    belay_agent::Error::new(FailureCode::Busy, message).withdrawing_prompt().into()
}

fn work<T: Serialize>(answer: impl Future<Output = Result<T>> + Send + 'static) -> Work {
    answer
        .map(|answer| serde_json::to_value(answer?).map_err(|error| Refusal(acp::Error::into_internal_error(error))))
        .boxed()
}

fn parse<T: DeserializeOwned>(params: Value) -> Result<T> {
    let params = if params.is_null() { json!({}) } else { params };
    Ok(serde_json::from_value(params)
        .map_err(|error| belay_agent::Error::invalid(format!("Invalid parameters: {error}.")))?)
}

/// A `_meta` object with `value` under Belay's name.
fn meta(value: impl Serialize) -> schema::Meta {
    schema::Meta::from_iter([("belay".to_owned(), json!(value))])
}

fn from_meta<T: DeserializeOwned + Default>(meta: Option<&schema::Meta>) -> T {
    meta.and_then(|meta| T::deserialize(meta.get("belay")?).ok()).unwrap_or_default()
}

impl Refusal {
    /// With this code, a client offers the user the methods of authentication.
    fn asking_to_log_in(error: belay_agent::Error) -> Self {
        let Self(refusal) = error.into();
        Self(acp::Error::new(-32000, refusal.message).data(refusal.data))
    }
}

impl From<belay_agent::Error> for Refusal {
    fn from(error: belay_agent::Error) -> Self {
        let code = match error.code {
            FailureCode::Invalid | FailureCode::Folder => -32602,
            FailureCode::UnknownSession => -32002,
            _ => -32603,
        };
        let whole = error.message.contains('\n').then(|| error.message.clone());
        let failure = Failure { code: error.code, prompt_withdrawn: error.prompt_withdrawn, whole };
        Self(acp::Error::new(code, error.message.replace(['\r', '\n'], " ")).data(json!(failure)))
    }
}
