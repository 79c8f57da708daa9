//! One model on one server: asks it, and asks again while that can help. Only a whole reply is ever returned.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::ask::Ask;
use crate::dialect::Dialect;
use crate::draft::Draft;
use crate::error::Retry;
use crate::exchange::Exchange;
use crate::http::Http;
use crate::{Endpoint, Error, ErrorKind, Limits, Message, Reply, Request, Tariff, shortfall, written};

/// How often one request is reworded for a server that refuses its form.
const MAX_REWORDINGS: u32 = 5;
/// How often a model is told that it wrote a call as text.
const MAX_CORRECTIONS: u32 = 2;

/// Clones are cheap, and share connections and what was learnt about the server: keep one rather than making another.
#[derive(Clone, Debug)]
pub struct Model {
    shared: Arc<Shared>,
    limits: Limits,
    window: Option<u64>,
    tariff: Option<Tariff>,
}

#[derive(Debug)]
struct Shared {
    http: Http,
    id: String,
    dialect: Mutex<Dialect>,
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
    /// The reply stands, but the user should know this about it.
    Warning(&'a str),
}

/// The caller's ear, which numbers the retries.
struct Listener<'a> {
    on: &'a mut (dyn FnMut(Progress<'_>) + Send),
    retries: u32,
}

impl Model {
    /// Does no I/O.
    pub fn new(endpoint: Endpoint, id: impl Into<String>) -> Self {
        let id = id.into().trim().to_owned();
        let api = endpoint.provider().api_for(&id);
        let shared = Shared { http: Http::new(endpoint, api), dialect: Mutex::new(Dialect::of(api, &id)), id };
        Self { shared: Arc::new(shared), limits: Limits::default(), window: None, tariff: None }
    }

    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// The window in tokens, for a server that must be told.
    #[must_use]
    pub fn with_window(self, window: Option<u64>) -> Self {
        Self { window, ..self }
    }

    /// For the cost of a reply whose server states none.
    #[must_use]
    pub fn with_tariff(self, tariff: Option<Tariff>) -> Self {
        Self { tariff, ..self }
    }

    pub fn id(&self) -> &str {
        &self.shared.id
    }

    pub fn endpoint(&self) -> &Endpoint {
        self.shared.http.endpoint()
    }

    /// Streams one reply to `on`, and returns it whole. To cancel, drop the future: that closes the connection.
    pub async fn reply(&self, request: Request<'_>, mut on: impl FnMut(Progress<'_>) + Send) -> Result<Reply, Error> {
        let reply = self.correct(request, &mut Listener { on: &mut on, retries: 0 }).await?;
        if let Some(warning) = shortfall::warning(request, &reply) {
            on(Progress::Warning(&warning));
        }
        Ok(reply)
    }

    /// Tests the address, the key and the model with a tiny request, which is dropped at its first token.
    pub async fn check(&self) -> Result<(), Error> {
        let messages = [Message::user("Say OK.")];
        let request = Request { system: "", tools: &[], messages: &messages, effort: None };
        let once =
            self.clone().with_limits(Limits { retries: 0, first_token: Duration::from_secs(120), ..self.limits });
        let answering = Notify::new();
        tokio::select! {
            result = once.reply(request, |_| answering.notify_one()) => result.map(drop),
            () = answering.notified() => Ok(()),
        }
    }

    /// Asks until the model makes no call that cannot be read. The corrections are no part of the conversation.
    async fn correct(&self, request: Request<'_>, listener: &mut Listener<'_>) -> Result<Reply, Error> {
        let (mut messages, mut spent) = (Cow::Borrowed(request.messages), 0.0);
        let mut corrections = 0;
        loop {
            let mut reply = self.persist(Request { messages: &messages, ..request }, listener).await?;
            reply.cost = reply.cost.or_else(|| Some(self.tariff?.cost(reply.usage?))).map(|cost| cost + spent);
            if !self.shared.http.api().serves_open_models() || !written::is_attempt(&reply, request.tools) {
                return Ok(reply);
            }
            if corrections == MAX_CORRECTIONS {
                (listener.on)(Progress::Warning(written::EXPLANATION));
                return Ok(reply);
            }
            (corrections, spent) = (corrections + 1, reply.cost.unwrap_or(0.0));
            listener.retrying(Duration::ZERO, &Error::new(ErrorKind::BadResponse, written::REASON.to_owned()));
            messages.to_mut().extend([Message::Assistant(reply), Message::user(written::CORRECTION)]);
        }
    }

    async fn persist(&self, request: Request<'_>, listener: &mut Listener<'_>) -> Result<Reply, Error> {
        let Shared { http, id, dialect: known } = &*self.shared;
        let mut dialect = known.lock().clone();
        let images_refused = dialect.refused_images.len();
        let (mut retries, mut rewordings) = (0, 0);
        loop {
            let ask = Ask {
                provider: self.endpoint().provider(),
                model: id,
                request: Request { effort: dialect.effort(request.effort), ..request },
                window: self.window,
                refused_images: &dialect.refused_images,
                restart: dialect.restart,
            };
            let callable = if http.api().serves_open_models() { request.tools } else { &[] };
            let mut draft = Draft::new(self.endpoint(), callable, listener.on);
            let Err(error) = Exchange { http, limits: self.limits }.run(ask, dialect.wire, &mut draft).await else {
                let reply = draft.finish(id, request.messages)?;
                if dialect.refused_images.len() > images_refused {
                    (listener.on)(Progress::Warning(&format!("{id} refused an image, and got a note in its place.")));
                }
                if rewordings > 0 {
                    dialect.restart = false;
                    *known.lock() = dialect;
                }
                return Ok(reply);
            };
            if !draft.has_begun() && rewordings < MAX_REWORDINGS && dialect.reword(&error, request, http, id).await {
                rewordings += 1;
                continue;
            }
            let wait = match error.retry {
                Retry::BackOff if retries < self.limits.retries => self.limits.back_off * (1 << retries.min(4)),
                Retry::After(wait) if retries < self.limits.retries => wait,
                _ => return Err(error),
            };
            retries += 1;
            listener.retrying(wait, &error);
            tokio::time::sleep(wait).await;
        }
    }
}

impl Listener<'_> {
    fn retrying(&mut self, wait: Duration, reason: &Error) {
        self.retries += 1;
        tracing::warn!(self.retries, ?wait, %reason, "retrying a model request");
        (self.on)(Progress::Retrying { attempt: self.retries, wait, reason });
    }
}
