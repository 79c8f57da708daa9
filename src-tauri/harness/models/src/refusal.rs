//! What a server's refusal means, and whether asking again can help. Providers share few codes, so words count too.

use std::time::{Duration, SystemTime};

use reqwest::Response;
use reqwest::header::{HeaderMap, LOCATION, RETRY_AFTER};
use serde_json::Value;

use crate::error::Retry;
use crate::{Endpoint, Error, ErrorKind};

/// A server that asks for a longer wait is not retried: the user would rather know.
const MAX_WAIT: Duration = Duration::from_secs(60);

const QUOTA_SIGNS: &[&str] =
    &["insufficient_quota", "enforced_spend_limit_reached", "billing_error", "credit balance is too low"];
const OVERFLOW_SIGNS: &[&str] = &[
    "prompt is too long",
    "input is too long",
    "request_too_large",
    "context_length_exceeded",
    "exceed_context_size_error",
    "exceeds the context window",
    "exceeds the available context size",
    "exceed context limit",
    "exceeds the context length",
    "maximum context length",
    "greater than the context length",
    "exceeds the maximum number of tokens",
];
const KEY_SIGNS: &[&str] = &["api key not valid", "incorrect api key", "invalid_api_key"];
const MODEL_SIGNS: &[&str] =
    &["model_not_found", "not a valid model", "invalid model", "unknown model", "deploymentnotfound"];

pub(crate) fn of_response(endpoint: &Endpoint, response: &Response, body: &str) -> Error {
    let (status, headers) = (response.status(), response.headers());
    if status.is_redirection() {
        let advice = "The request was not sent on. If you trust that address, make it the base URL.";
        return Error::at(
            endpoint,
            ErrorKind::BadResponse,
            "redirects elsewhere",
            header(headers, LOCATION.as_str()),
            advice,
        );
    }
    let mut error = classify(endpoint, status.as_u16(), &Words::of(body));
    error.retry = match header(headers, "x-should-retry") {
        "false" => Retry::Never,
        "true" if error.kind() == ErrorKind::Rejected => Retry::BackOff,
        _ => error.retry,
    };
    match asked_wait(headers).filter(|_| error.retry != Retry::Never) {
        Some(wait) if wait > MAX_WAIT => {
            let what = format!("takes no request for the next {} (HTTP {})", roughly(wait), status.as_u16());
            Error::at(endpoint, error.kind(), &what, &Words::of(body).message, "Wait, or choose another model.")
        }
        Some(wait) => error.retrying(Retry::After(wait)),
        None => error,
    }
}

/// An error that came after status 200.
pub(crate) fn in_stream(endpoint: &Endpoint, body: &str) -> Error {
    let words = Words::of(body);
    let kinds = [
        ("authentication_error", 401),
        ("rate_limit", 429),
        ("invalid_", 400),
        ("overloaded", 529),
        ("permission_error", 403),
        ("bio_policy", 400),
        ("policy_violation", 400),
        ("data_residency_mismatch", 400),
    ];
    let named = kinds.into_iter().find(|(sign, _)| words.has(&[sign])).map(|(_, status)| status);
    classify(endpoint, words.status.or(named).unwrap_or(500), &words)
}

/// A body with status 200 and no event in it.
pub(crate) fn in_place_of_stream(endpoint: &Endpoint, body: &str) -> Error {
    let words = Words::of(body);
    let error = in_stream(endpoint, body);
    let understood = words.status.is_some() || error.kind() != ErrorKind::Server;
    if understood && words.has(&["\"error\""]) {
        return error;
    }
    Error::bad_response(endpoint, "did not answer with a stream", &words.message)
}

pub(crate) fn no_key(endpoint: &Endpoint, detail: &str) -> Error {
    let variable = endpoint.provider().key_variable().filter(|_| endpoint.needs_key()).unwrap_or("BELAY_API_KEY");
    Error::at(
        endpoint,
        ErrorKind::NoKey,
        "needs an API key",
        detail,
        &format!("Add one in Settings, or set {variable}."),
    )
}

fn classify(endpoint: &Endpoint, status: u16, words: &Words) -> Error {
    use ErrorKind::{Auth, BadResponse, ModelNotFound, Overflow, Quota, RateLimit, Rejected, Server};
    let quota = status == 402 || words.has(QUOTA_SIGNS);
    let unauthorised = matches!(status, 401 | 403) || words.has(KEY_SIGNS);
    let (kind, what, advice) = match status {
        _ if quota => (Quota, "says that the quota or credit is used up", "Add credit, or choose another model."),
        429 => (RateLimit, "is limiting the rate of requests", "Wait a little, or choose another model."),
        _ if status == 413 || words.has(OVERFLOW_SIGNS) => (
            Overflow,
            "says that the conversation does not fit the model's context window",
            "Go back to an earlier prompt, start a new session, or choose a model with a larger window.",
        ),
        _ if unauthorised && endpoint.secrets().next().is_none() => return no_key(endpoint, &words.message),
        403 => (Auth, "denied access", "Check that the API key may use this model."),
        _ if unauthorised => (Auth, "refused the API key", "Check the key, and that it is for this provider."),
        _ if words.has(MODEL_SIGNS) || (status == 404 && words.names_a_model()) => {
            (ModelNotFound, "does not have this model", "Choose one that the server lists.")
        }
        404 | 405 => {
            (BadResponse, "has no such API", "Check the provider and the base URL, which usually ends in /v1.")
        }
        408 | 409 | 500.. => (Server, "failed or is overloaded", "Try again, or choose another model."),
        _ => (Rejected, "refused the request", "Check the model's settings, or choose another model."),
    };
    let retry = if matches!(kind, RateLimit | Server) { Retry::BackOff } else { Retry::Never };
    Error::at(endpoint, kind, &format!("{what} (HTTP {status})"), &words.message, advice).retrying(retry)
}

/// An error body, in any of the shapes that servers use.
struct Words {
    message: String,
    status: Option<u16>,
    lowercase: String,
}

impl Words {
    fn of(body: &str) -> Self {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let top = json.get(0).unwrap_or(&json);
        let error = top.get("error").filter(|error| error.is_object()).unwrap_or(top);
        let said = ["message", "error", "detail"].into_iter().find_map(|name| error[name].as_str());
        let mut message =
            said.unwrap_or(if body.trim_start().starts_with('<') { "a web page" } else { body }).to_owned();
        // OpenRouter puts the cause that its provider gave here.
        if let Some(raw) = error["metadata"]["raw"].as_str() {
            message = format!("{message}: {raw}");
        }
        let status = error["code"].as_u64().and_then(|code| u16::try_from(code).ok());
        Self { message, status: status.filter(|code| (400..600).contains(code)), lowercase: body.to_lowercase() }
    }

    fn has(&self, signs: &[&str]) -> bool {
        signs.iter().any(|sign| self.lowercase.contains(sign))
    }

    /// A missing route often repeats its path, which may be `/v1/models`.
    fn names_a_model(&self) -> bool {
        self.message.to_lowercase().replace("/models", "").contains("model")
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> &'a str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default().trim()
}

fn asked_wait(headers: &HeaderMap) -> Option<Duration> {
    let seconds =
        |text: &str, per_second: f64| Duration::try_from_secs_f64(text.parse::<f64>().ok()? / per_second).ok();
    let after = header(headers, RETRY_AFTER.as_str());
    seconds(header(headers, "retry-after-ms"), 1000.0)
        .or_else(|| seconds(after, 1.0))
        .or_else(|| httpdate::parse_http_date(after).ok()?.duration_since(SystemTime::now()).ok())
}

fn roughly(wait: Duration) -> String {
    match wait.as_secs().div_ceil(60) {
        minutes @ ..120 => format!("{} minutes", minutes.max(2)),
        minutes @ ..2880 => format!("{} hours", minutes.div_ceil(60)),
        minutes => format!("{} days", minutes.div_ceil(1440)),
    }
}
