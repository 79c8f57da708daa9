//! The handle to one server: what is known of it, and what can be asked of it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_config::kiro::{McpServer, OAuth, Transport};
use belay_process::{Environment, Tail};
use futures::FutureExt;
use parking_lot::Mutex;
use tokio::sync::{Notify, watch};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::connection::{self, Connection};
use crate::oauth::Account;
use crate::variables::Variables;
use crate::{Catalogue, Exchange, Failure, Request, cache, clipped, http, supervisor};

const MOST_MESSAGE_BYTES: usize = 2000;

/// Every error is one line, fit to show, and holds no variable's value.
pub struct Server {
    shared: Arc<Shared>,
    signing_in: Mutex<Option<JoinHandle<()>>>,
}

#[derive(Clone)]
pub struct Status {
    pub state: State,
    /// From this connection or the last. None if it has never connected.
    pub catalogue: Option<Arc<Catalogue>>,
    pub signed_in: bool,
    /// What went wrong with the last sign-in.
    pub warning: Option<String>,
    pub(crate) connection: Option<Arc<Connection>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    Starting,
    Ready,
    NeedsSignIn,
    Failed(String),
}

/// What the handle and the supervisor both hold.
pub(crate) struct Shared {
    pub entry: McpServer,
    pub variables: Variables,
    pub cache: PathBuf,
    pub status: watch::Sender<Status>,
    /// Changes when the server is to start again.
    pub restarts: watch::Sender<()>,
    /// Somebody is waiting for it to start.
    pub awaited: Notify,
    /// The handle has been dropped, or there is no supervisor.
    pub closed: CancellationToken,
    folder: PathBuf,
    log: Mutex<Tail>,
    /// The last `WWW-Authenticate` header, which says where to sign in and for what.
    challenge: Mutex<Option<String>>,
}

impl Server {
    pub(crate) fn start(entry: McpServer, root: &Path, folder: &Path, environment: Environment) -> Self {
        let cache = cache::path(folder, &entry);
        let catalogue = cache::read(&cache).map(Arc::new);
        let status = Status { state: State::Starting, catalogue, signed_in: false, warning: None, connection: None };
        let shared = Arc::new(Shared {
            entry,
            variables: Variables::new(environment, root.to_owned()),
            cache,
            status: watch::Sender::new(status),
            restarts: watch::Sender::new(()),
            awaited: Notify::new(),
            closed: CancellationToken::new(),
            folder: folder.to_owned(),
            log: Mutex::default(),
            challenge: Mutex::default(),
        });
        if let Err(cause) = supervisor::spawn(shared.clone()) {
            shared.abandon(&cause);
        }
        Self { shared, signing_in: Mutex::default() }
    }

    pub(crate) fn serves(&self, entry: &McpServer, root: &Path) -> bool {
        let own = &self.shared.entry;
        own.name == entry.name
            && own.same_launch(entry)
            && own.request_timeout == entry.request_timeout
            && self.shared.variables.root == root
    }

    pub fn status(&self) -> Status {
        self.shared.status.borrow().clone()
    }

    pub fn changes(&self) -> watch::Receiver<Status> {
        self.shared.status.subscribe()
    }

    /// The end of its standard error.
    pub fn log(&self) -> String {
        self.shared.variables.conceal(&self.shared.log.lock().text())
    }

    pub fn restart(&self) {
        self.shared.restart();
    }

    /// Waits until it is no longer starting.
    pub async fn settled(&self) -> Status {
        self.shared.awaited.notify_one();
        let mut changes = self.changes();
        let settled = changes.wait_for(|status| status.state != State::Starting).await;
        settled.expect("this handle keeps the sender").clone()
    }

    /// As [`Self::settled`], but a server that has failed first gets another try.
    pub async fn ready(&self) -> Result<Arc<Catalogue>, String> {
        let Status { state, connection, .. } = self.status();
        if matches!(state, State::Failed(_) | State::NeedsSignIn)
            || connection.is_some_and(|open| open.is_transport_closed())
        {
            self.restart();
        }
        match self.settled().await {
            Status { state: State::Ready, catalogue: Some(catalogue), .. } => Ok(catalogue),
            Status { state, .. } => Err(state.problem()),
        }
    }

    /// Nothing is sent until the exchange is stepped, and a request is never sent again after a failure.
    pub fn request(&self, request: Request) -> Result<Exchange, String> {
        let Status { state, connection, .. } = self.status();
        let connection = connection.ok_or_else(|| state.problem())?;
        let (shared, listener) = (self.shared.clone(), connection.service().clone());
        let work = async move {
            connection::send(&connection, request).await.map_err(|failure| {
                let unauthorized = matches!(failure, Failure::Unauthorized(_));
                let state = shared.state_after(failure);
                if unauthorized {
                    shared.status.send_modify(|status| {
                        if status.state == State::Ready {
                            status.state = state.clone();
                        }
                    });
                }
                state.problem()
            })
        };
        Ok(listener.exchange(work.boxed(), self.shared.entry.request_timeout))
    }

    /// Returns the address for the user's browser. When the browser comes back, the server restarts.
    pub async fn sign_in(&self) -> Result<String, String> {
        self.stop_signing_in().await;
        let shared = self.shared.clone();
        let (account, oauth) = shared.oauth().await?;
        let challenge = shared.challenge.lock().clone();
        let begun = account.begin(oauth, &shared.variables, challenge.as_deref()).await;
        let (url, finish) = begun.map_err(|cause| shared.presentable(&cause))?;
        *self.signing_in.lock() = Some(tokio::spawn(async move {
            let outcome = finish.await;
            let signed_in = outcome.is_ok();
            let warning = outcome.unwrap_or_else(Some).map(|warning| shared.presentable(&warning));
            shared.status.send_modify(|status| status.warning = warning);
            if signed_in {
                shared.restart();
            }
        }));
        Ok(url)
    }

    pub async fn sign_out(&self) -> Result<(), String> {
        self.stop_signing_in().await;
        self.shared.oauth().await?.0.forget().await?;
        self.shared.status.send_modify(|status| (status.signed_in, status.warning) = (false, None));
        self.restart();
        Ok(())
    }

    /// Returns once its port is free again.
    async fn stop_signing_in(&self) {
        let waiting = self.signing_in.lock().take();
        if let Some(waiting) = waiting {
            waiting.abort();
            _ = waiting.await;
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.shared.closed.cancel();
        self.signing_in.get_mut().iter().for_each(JoinHandle::abort);
    }
}

impl Status {
    pub(crate) fn disconnect(&mut self) {
        if let Some(connection) = self.connection.take() {
            connection.cancellation_token().cancel();
        }
    }
}

impl State {
    fn problem(self) -> String {
        match self {
            Self::Failed(cause) => cause,
            Self::NeedsSignIn => "The user must sign in to it, in Project setup or with /mcp auth.".to_owned(),
            Self::Starting | Self::Ready => "It is restarting.".to_owned(),
        }
    }
}

impl Shared {
    pub fn account(&self, url: &Url) -> Account {
        Account::new(url, &self.folder)
    }

    pub fn new_log(&self) -> Tail {
        let log = Tail::default();
        *self.log.lock() = log.clone();
        log
    }

    /// For good, since there is no supervisor.
    pub fn abandon(&self, cause: &std::io::Error) {
        self.closed.cancel();
        self.status.send_modify(|status| status.state = State::Failed(format!("It cannot be started: {cause}.")));
    }

    pub fn state_after(&self, failure: Failure) -> State {
        match (failure, &self.entry.transport) {
            (Failure::Other(cause), _) => State::Failed(self.presentable(&cause)),
            (_, Transport::Http { headers, .. })
                if headers.keys().any(|name| name.eq_ignore_ascii_case("authorization")) =>
            {
                State::Failed("It refused the entry's Authorization header.".to_owned())
            }
            (Failure::Unauthorized(challenge), _) => {
                let mut last = self.challenge.lock();
                *last = challenge.or(last.take());
                State::NeedsSignIn
            }
        }
    }

    fn restart(&self) {
        if !self.closed.is_cancelled() {
            self.status.send_modify(|status| {
                status.state = State::Starting;
                status.disconnect();
                self.restarts.send_replace(());
            });
        }
    }

    async fn oauth(&self) -> Result<(Account, &OAuth), String> {
        let Transport::Http { url, oauth, .. } = &self.entry.transport else {
            return Err("A local server has no sign-in.".to_owned());
        };
        Ok((self.account(&http::address(&self.variables, url).await?), oauth))
    }

    fn presentable(&self, message: &str) -> String {
        clipped(&self.variables.conceal(message), MOST_MESSAGE_BYTES).split_whitespace().collect::<Vec<_>>().join(" ")
    }
}
