//! One model on one server: asks it, and asks again while that can help. Only a whole reply is ever returned.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

use crate::draft::{Decoder, Draft, Phase};
use crate::error::Retry;
use crate::events::Events;
use crate::http::Http;
use crate::provider::Api;
use crate::{Endpoint, Error, ErrorKind, Message, Reply, Request, chat, messages};

/// Clones are cheap, and share connections and what was learnt about the server: keep one rather than making another.
#[derive(Clone, Debug)]
pub struct Model {
    shared: Arc<Shared>,
    limits: Limits,
}

#[derive(Debug)]
struct Shared {
    http: Http,
    id: String,
    dialect: Mutex<Dialect>,
}

/// The API, and the variant of it that this server and model take.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Dialect {
    Messages(messages::Dialect),
    Chat(chat::Dialect),
}

/// News of a reply that is on its way. Pieces that arrive together are joined.
#[derive(Clone, Copy, Debug)]
pub enum Progress<'a> {
    Text(&'a str),
    Reasoning(&'a str),
    /// The model has begun to write a tool call.
    CallStarted {
        name: &'a str,
    },
    /// All progress so far is void. Retry number `attempt`, counted from 1, starts after `wait`.
    Retrying {
        attempt: u32,
        wait: Duration,
        reason: &'a Error,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// From sending the request to the first token. A local model may read a prompt for minutes.
    pub first_token: Duration,
    /// Between events after that. Some servers are silent while the model writes a whole tool call.
    pub silence: Duration,
    pub retries: u32,
    /// The wait before the first retry, doubled for each further one, unless the server names a wait.
    pub back_off: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            first_token: Duration::from_secs(600),
            silence: Duration::from_secs(300),
            retries: 4,
            back_off: Duration::from_millis(500),
        }
    }
}

/// How long usage may trail a finish reason, on a server that may never say that it is done.
const TRAILER_WAIT: Duration = Duration::from_secs(2);
/// How often one request is reworded for a server that refuses its form.
const MAX_REWORDINGS: u32 = 3;

impl Model {
    /// Does no I/O.
    pub fn new(endpoint: Endpoint, id: impl Into<String>) -> Self {
        let id = id.into().trim().to_owned();
        let dialect = match endpoint.provider().api() {
            Api::Messages => Dialect::Messages(messages::Dialect::of(&id)),
            Api::Chat => Dialect::Chat(chat::Dialect::default()),
        };
        let shared = Shared { http: Http::new(endpoint), id, dialect: Mutex::new(dialect) };
        Self { shared: Arc::new(shared), limits: Limits::default() }
    }

    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    pub fn id(&self) -> &str {
        &self.shared.id
    }

    pub fn endpoint(&self) -> &Endpoint {
        self.shared.http.endpoint()
    }

    /// Streams one reply to `on`, and returns it whole. To cancel, drop the future: that closes the connection.
    pub async fn reply(&self, request: Request<'_>, mut on: impl FnMut(Progress<'_>) + Send) -> Result<Reply, Error> {
        self.persist(request, &mut on).await
    }

    /// Tests the address, the key and the model with a tiny request, which is dropped at its first token.
    pub async fn check(&self) -> Result<(), Error> {
        let messages = [Message::User("Say OK.".to_owned())];
        let request = Request { system: "", tools: &[], messages: &messages };
        let once =
            self.clone().with_limits(Limits { retries: 0, first_token: Duration::from_secs(120), ..self.limits });
        let answering = Notify::new();
        tokio::select! {
            result = once.reply(request, |_| answering.notify_one()) => result.map(drop),
            () = answering.notified() => Ok(()),
        }
    }

    async fn persist(&self, request: Request<'_>, on: &mut (dyn FnMut(Progress<'_>) + Send)) -> Result<Reply, Error> {
        let mut dialect = *self.shared.dialect.lock();
        let (mut retries, mut rewordings) = (0, 0);
        loop {
            let mut draft = Draft::new(self.endpoint(), on);
            let error = match self.attempt(request, dialect, &mut draft).await {
                Ok(()) => {
                    *self.shared.dialect.lock() = dialect.lasting();
                    return Ok(draft.finish(self.id(), request.messages));
                }
                Err(error) => error,
            };
            let refused = matches!(error.kind(), ErrorKind::Rejected | ErrorKind::Server) && !draft.has_begun();
            if refused && rewordings < MAX_REWORDINGS {
                let reworded = self.reword(dialect, &error.complaint).await;
                if reworded != dialect {
                    (dialect, rewordings) = (reworded, rewordings + 1);
                    continue;
                }
            }
            let wait = match error.retry {
                Retry::BackOff if retries < self.limits.retries => self.limits.back_off * (1 << retries.min(4)),
                Retry::After(wait) if retries < self.limits.retries => wait,
                _ => return Err(error),
            };
            retries += 1;
            tracing::warn!(retries, ?wait, %error, "retrying a model request");
            on(Progress::Retrying { attempt: retries, wait, reason: &error });
            tokio::time::sleep(wait).await;
        }
    }

    async fn reword(&self, dialect: Dialect, complaint: &str) -> Dialect {
        match dialect {
            Dialect::Messages(old) => Dialect::Messages(old.after(complaint, &self.shared.http, self.id()).await),
            Dialect::Chat(old) => Dialect::Chat(old.after(complaint)),
        }
    }

    async fn attempt(&self, request: Request<'_>, dialect: Dialect, draft: &mut Draft<'_>) -> Result<(), Error> {
        match dialect {
            Dialect::Messages(dialect) => {
                let body = messages::encode(self.id(), request, dialect);
                self.exchange("messages", body, messages::Stream::new(dialect), draft).await
            }
            Dialect::Chat(dialect) => {
                let body = chat::encode(self.id(), request, dialect);
                self.exchange("chat/completions", body, chat::Stream::default(), draft).await
            }
        }
    }

    async fn exchange(
        &self,
        path: &str,
        body: Bytes,
        mut decoder: impl Decoder,
        draft: &mut Draft<'_>,
    ) -> Result<(), Error> {
        let mut deadline = Instant::now() + self.limits.first_token;
        let sent = timeout_at(deadline, self.shared.http.post(path, body)).await;
        let mut events = Events::new(self.endpoint().clone(), sent.map_err(|_| self.timed_out(false))??);
        while decoder.phase() != Phase::Closed {
            let next = timeout_at(deadline, events.next()).await;
            let batch = match next.unwrap_or_else(|_| Err(self.timed_out(draft.has_begun()))) {
                Ok(batch) => batch,
                Err(_) if decoder.phase() == Phase::Finished => break,
                Err(error) => return Err(error),
            };
            for data in batch {
                if decoder.phase() != Phase::Closed {
                    decoder.take(&data, draft)?;
                }
            }
            draft.show();
            if decoder.phase() == Phase::Finished {
                deadline = Instant::now() + TRAILER_WAIT.min(self.limits.silence);
            } else if draft.has_begun() {
                deadline = Instant::now() + self.limits.silence;
            }
        }
        events.drain().await;
        decoder.finish(draft);
        Ok(())
    }

    fn timed_out(&self, begun: bool) -> Error {
        // A prompt that took too long to read would take as long again.
        let (what, limit, retry) = match begun {
            true => ("fell silent in mid-answer for", self.limits.silence, Retry::BackOff),
            false => ("sent no first token in", self.limits.first_token, Retry::Never),
        };
        let advice = "Check that the server is not stuck, or choose a faster model.";
        Error::at(self.endpoint(), ErrorKind::Timeout, &format!("{what} {limit:?}"), "", advice).retrying(retry)
    }
}

impl Dialect {
    /// Without what held for one conversation only.
    fn lasting(self) -> Self {
        match self {
            Self::Messages(dialect) => Self::Messages(messages::Dialect { restart: false, ..dialect }),
            Self::Chat(_) => self,
        }
    }
}
