//! HTTP to one endpoint. The key goes to its origin only, and loopback is never reached through a proxy.

use std::error::Error as StdError;
use std::io;
use std::time::Duration;

use bytes::Bytes;
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE};
use reqwest::{Client, ClientBuilder, Method, RequestBuilder, Response, StatusCode, redirect};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::OnceCell;
use url::Url;

use crate::error::Retry;
use crate::provider::Api;
use crate::{Endpoint, Error, ErrorKind, refusal};

const CONNECT_WAIT: Duration = Duration::from_secs(10);
const GET_WAIT: Duration = Duration::from_secs(20);
const MAX_GET_BYTES: usize = 16 << 20;
const MAX_REFUSAL_BYTES: usize = 64 << 10;
const REFUSAL_WAIT: Duration = Duration::from_secs(5);
/// Anthropic still serves this version, and other servers of the API know no later one.
const ANTHROPIC_VERSION: &str = "2023-06-01";

#[derive(Debug)]
pub(crate) struct Http {
    endpoint: Endpoint,
    client: OnceCell<Client>,
}

impl Http {
    pub fn new(endpoint: Endpoint) -> Self {
        Self { endpoint, client: OnceCell::new() }
    }

    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    /// Returns once the head of a successful response is in.
    pub async fn post(&self, path: &str, json: Bytes) -> Result<Response, Error> {
        let request = self.request(Method::POST, self.endpoint.url(path)).await?;
        self.send(request.header(CONTENT_TYPE, "application/json").body(json)).await
    }

    pub async fn get<T: DeserializeOwned>(&self, url: Url) -> Result<T, Error> {
        let request = self.request(Method::GET, url).await?;
        let mut response = self.send(request.timeout(GET_WAIT)).await?;
        let mut body = Vec::new();
        read_into(&mut body, &mut response, MAX_GET_BYTES).await.map_err(|cause| self.failed(cause))?;
        if body.len() > MAX_GET_BYTES {
            return Err(Error::too_large(&self.endpoint, "a list over 16 MiB"));
        }
        serde_json::from_slice(&body).map_err(|cause| {
            Error::bad_response(&self.endpoint, "does not answer like a model server", &cause.to_string())
        })
    }

    async fn request(&self, method: Method, url: Url) -> Result<RequestBuilder, Error> {
        let key = self.endpoint.key();
        if key.is_none() && self.endpoint.needs_key() {
            return Err(refusal::no_key(&self.endpoint, ""));
        }
        let mut request = self.client.get_or_try_init(|| new_client(&self.endpoint)).await?.request(method, url);
        let api = self.endpoint.provider().api();
        if api == Api::Messages {
            request = request.header("anthropic-version", ANTHROPIC_VERSION);
        }
        Ok(match (key, api) {
            (Some(key), Api::Messages) => request.header("x-api-key", key.header("")),
            (Some(key), Api::Chat) => request.header(AUTHORIZATION, key.header("Bearer ")),
            (None, _) => request,
        })
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response, Error> {
        let mut response = request.send().await.map_err(|cause| self.failed(cause))?;
        if response.status().is_success() {
            return Ok(response);
        }
        let mut body = Vec::new();
        // The status stands even if its explanation is cut short.
        let _ = tokio::time::timeout(REFUSAL_WAIT, read_into(&mut body, &mut response, MAX_REFUSAL_BYTES)).await;
        Err(refusal::of_response(&self.endpoint, &response, &String::from_utf8_lossy(&body)))
    }

    fn failed(&self, error: reqwest::Error) -> Error {
        let endpoint = &self.endpoint;
        let cause = root_cause(&error);
        let detail = cause.to_string();
        if let Some(tls) = cause.downcast_ref::<rustls::Error>() {
            let advice = match tls {
                rustls::Error::InvalidCertificate(_) => {
                    "If a company proxy or a private authority signs it, add that authority to the system's trust store."
                }
                _ => "If the server speaks plain HTTP, start the base URL with http://.",
            };
            return Error::at(endpoint, ErrorKind::Tls, "failed the TLS handshake", &detail, advice);
        }
        if error.is_connect() && endpoint.is_loopback() {
            let advice = "Start the model server, or correct the base URL.";
            return Error::at(endpoint, ErrorKind::Unreachable, "cannot be reached", &detail, advice);
        }
        let error = if error.is_connect() {
            let (what, advice) = match error.proxy_url() {
                Some(_) => ("cannot be reached through the proxy", "Check the proxy settings and the base URL."),
                None => ("cannot be reached", "Check the network and the base URL."),
            };
            Error::at(endpoint, ErrorKind::Unreachable, what, &detail, advice)
        } else if error.is_timeout() {
            Error::at(endpoint, ErrorKind::Timeout, "did not answer in time", "", "Check that the server is not stuck.")
        } else {
            let advice = "Try again; if it goes on, check the base URL and the server's log.";
            Error::at(endpoint, ErrorKind::Cut, "dropped the request", &detail, advice)
        };
        error.retrying(Retry::BackOff)
    }
}

pub(crate) fn json_body(body: &impl Serialize) -> Bytes {
    serde_json::to_vec(body).expect("a request has only string keys").into()
}

async fn new_client(endpoint: &Endpoint) -> Result<Client, Error> {
    // Fails only when a provider is installed already, which serves as well.
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but aws-lc takes minutes to build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = builder(endpoint);
    if endpoint.is_loopback() {
        builder = builder.no_proxy();
    }
    let built = if endpoint.is_loopback() && !endpoint.is_https() {
        // No TLS can follow, so the system's certificates are not loaded.
        builder.tls_certs_only([]).build().map_err(io::Error::other)
    } else {
        let loading = tokio::task::spawn_blocking(|| builder.build().map_err(io::Error::other));
        loading.await.unwrap_or_else(|panic| Err(panic.into()))
    };
    built.map_err(|error| {
        let advice = "Check that the system's CA certificates are installed.";
        Error::at(endpoint, ErrorKind::Tls, "cannot be connected to", &root_cause(&error).to_string(), advice)
    })
}

fn builder(endpoint: &Endpoint) -> ClientBuilder {
    let origin = endpoint.url("").origin();
    let redirects = redirect::Policy::custom(move |attempt| {
        // The other statuses would turn a POST into a GET.
        let repeats = matches!(attempt.status(), StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT);
        let follow = repeats && attempt.url().origin() == origin && attempt.previous().len() <= 3;
        if follow { attempt.follow() } else { attempt.stop() }
    });
    Client::builder()
        .user_agent(concat!("belay/", env!("CARGO_PKG_VERSION")))
        .redirect(redirects)
        .tcp_nodelay(true)
        .connect_timeout(CONNECT_WAIT)
}

/// Stops once `body` is longer than `limit`.
async fn read_into(body: &mut Vec<u8>, response: &mut Response, limit: usize) -> reqwest::Result<()> {
    while body.len() <= limit
        && let Some(chunk) = response.chunk().await?
    {
        body.extend_from_slice(&chunk);
    }
    Ok(())
}

/// The innermost error: the layers above it say only that a request failed.
pub(crate) fn root_cause<'a>(error: &'a (dyn StdError + 'static)) -> &'a (dyn StdError + 'static) {
    // The `source` of an I/O error skips the error that it wraps.
    match error.downcast_ref::<io::Error>().and_then(io::Error::get_ref) {
        Some(wrapped) => root_cause(wrapped),
        None => error.source().map_or(error, root_cause),
    }
}
