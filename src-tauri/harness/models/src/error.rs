//! Failures, as a kind to branch on and one line for the user. No key is ever in one.

use std::time::Duration;

use crate::Endpoint;

/// Displays as one line that names the cause, the server and what to try.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    pub(crate) retry: Retry,
    /// The server's own words in lower case, if it gave any.
    pub(crate) complaint: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The provider, base URL, key, a header or the certificate file is malformed.
    Settings,
    /// A file cannot be made into an [`crate::Image`].
    Image,
    /// The server wants a key, and there is none.
    NoKey,
    /// The server refused the key.
    Auth,
    Unreachable,
    Tls,
    ModelNotFound,
    RateLimit,
    /// Credit or a spending limit is used up. Waiting does not help.
    Quota,
    /// The conversation does not fit the model's context window.
    Overflow,
    /// The server refused the request for another reason.
    Rejected,
    /// The server failed or is overloaded.
    Server,
    /// No first token came in time, or the stream fell silent.
    Timeout,
    /// The stream ended before the reply did.
    Cut,
    /// The answer is not this API's, or is past a size limit.
    BadResponse,
}

/// Whether the same request may work a second time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Retry {
    Never,
    BackOff,
    After(Duration),
}

impl Error {
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: String) -> Self {
        Self { kind, message, retry: Retry::Never, complaint: String::new() }
    }

    /// Reads "`origin` `what`: `detail`. `advice`". Outside text must come in as `detail`, which is made safe here.
    pub(crate) fn at(endpoint: &Endpoint, kind: ErrorKind, what: &str, detail: &str, advice: &str) -> Self {
        let detail = quote(endpoint, detail);
        let colon = if detail.is_empty() { "" } else { ": " };
        let message = format!("{} {what}{colon}{}. {advice}", endpoint.origin(), detail.trim_end_matches('.'));
        Self { complaint: detail.to_lowercase(), ..Self::new(kind, message) }
    }

    pub(crate) fn bad_response(endpoint: &Endpoint, what: &str, detail: &str) -> Self {
        Self::at(endpoint, ErrorKind::BadResponse, what, detail, "Check the provider and the base URL.")
    }

    pub(crate) fn cut(endpoint: &Endpoint, detail: &str) -> Self {
        Self::at(endpoint, ErrorKind::Cut, "stopped before the answer was complete", detail, "Try again.")
            .retrying(Retry::BackOff)
    }

    pub(crate) fn too_large(endpoint: &Endpoint, what: &str) -> Self {
        Self::at(endpoint, ErrorKind::BadResponse, &format!("sent {what}"), "", "Try again, or choose another model.")
    }

    pub(crate) fn retrying(self, retry: Retry) -> Self {
        Self { retry, ..self }
    }
}

/// Outside text as one short line, without the key or control characters.
fn quote(endpoint: &Endpoint, text: &str) -> String {
    const MAX_BYTES: usize = 500;
    let mut line = String::new();
    for word in text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()) {
        let secret = endpoint.secrets().any(|secret| secret.shows_in(word));
        line.push_str(if line.is_empty() { "" } else { " " });
        line.push_str(if secret { "[key]" } else { word });
        if line.len() > MAX_BYTES {
            line.truncate(line.floor_char_boundary(MAX_BYTES));
            line.push('…');
            break;
        }
    }
    line
}
