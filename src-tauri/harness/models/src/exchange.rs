//! One attempt: sends a request, and reads its events into a draft for as long as the limits allow.

use std::time::Duration;

use belay_json::{MOST_VALUES, has_more_values};
use bytes::Bytes;
use tokio::time::{Instant, timeout_at};

use crate::ask::Ask;
use crate::dialect::Wire;
use crate::draft::{Decoder, Draft, Phase};
use crate::error::Retry;
use crate::events::Events;
use crate::http::Http;
use crate::{Error, ErrorKind, chat, messages, ollama, responses};

/// How long usage may trail a finish reason, on a server that may never say that it is done.
const TRAILER_WAIT: Duration = Duration::from_secs(2);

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

pub(crate) struct Exchange<'a> {
    pub http: &'a Http,
    pub limits: Limits,
}

impl Exchange<'_> {
    pub async fn run(&self, ask: Ask<'_>, wire: Wire, draft: &mut Draft<'_>) -> Result<(), Error> {
        match wire {
            Wire::Messages(dialect) => {
                self.stream(messages::encode(ask, dialect), messages::Stream::new(ask.restart), draft).await
            }
            Wire::Responses(dialect) => {
                self.stream(responses::encode(ask, dialect), responses::Stream::new(ask.restart), draft).await
            }
            Wire::Chat(dialect) => self.stream(chat::encode(ask, dialect), chat::Stream::default(), draft).await,
            Wire::Ollama => self.stream(ollama::encode(ask), ollama::Stream::default(), draft).await,
        }
    }

    async fn stream(&self, body: Bytes, mut decoder: impl Decoder, draft: &mut Draft<'_>) -> Result<(), Error> {
        let (endpoint, api) = (self.http.endpoint(), self.http.api());
        let mut deadline = Instant::now() + self.limits.first_token;
        let sent = timeout_at(deadline, self.http.post(endpoint.route(api), body)).await;
        let mut events = Events::new(endpoint.clone(), api, sent.map_err(|_| self.timed_out(false))??);
        while decoder.phase() != Phase::Closed {
            let next = timeout_at(deadline, events.next()).await;
            let batch = match next.unwrap_or_else(|_| Err(self.timed_out(draft.has_begun()))) {
                Ok(batch) => batch,
                Err(_) if decoder.phase() == Phase::Finished => break,
                Err(error) => return Err(error),
            };
            for data in batch {
                if has_more_values(data.as_bytes(), MOST_VALUES) {
                    return Err(Error::too_large(endpoint, "an event with over 250,000 JSON values"));
                } else if decoder.phase() != Phase::Closed {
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
        decoder.finish(draft)
    }

    fn timed_out(&self, begun: bool) -> Error {
        // A prompt that took too long to read would take as long again.
        let (what, limit, retry) = match begun {
            true => ("fell silent in mid-answer for", self.limits.silence, Retry::BackOff),
            false => ("sent no first token in", self.limits.first_token, Retry::Never),
        };
        let advice = "Check that the server is not stuck, or choose a faster model.";
        Error::at(self.http.endpoint(), ErrorKind::Timeout, &format!("{what} {limit:?}"), "", advice).retrying(retry)
    }
}
