//! HTTP to one endpoint. The key goes to its origin only, and loopback is never reached through a proxy.

use std::error::Error as StdError;
use std::io;
use std::path::Path;
use std::time::Duration;

use bytes::Bytes;
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE};
use reqwest::{Certificate, Client, ClientBuilder, RequestBuilder, Response, StatusCode, redirect};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::OnceCell;
use url::Url;

use crate::error::Retry;
use crate::provider::Api;
use crate::{Endpoint, Error, ErrorKind, Provider, refusal};

const CONNECT_WAIT: Duration = Duration::from_secs(10);
const GET_WAIT: Duration = Duration::from_secs(20);
const MAX_GET_BYTES: usize = 16 << 20;
const MAX_CERTIFICATE_BYTES: u64 = 4 << 20;
const MAX_REFUSAL_BYTES: usize = 64 << 10;
const REFUSAL_WAIT: Duration = Duration::from_secs(5);
/// Anthropic still serves this version, and other servers of the API know no later one.
const ANTHROPIC_VERSION: &str = "2023-06-01";

#[derive(Debug)]
pub(crate) struct Http {
    endpoint: Endpoint,
    api: Api,
    client: OnceCell<Client>,
}

impl Http {
    pub fn new(endpoint: Endpoint, api: Api) -> Self {
        Self { endpoint, api, client: OnceCell::new() }
    }

    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    pub fn api(&self) -> Api {
        self.api
    }

    /// Returns once the head of a successful response is in.
    pub async fn post(&self, url: Url, json: Bytes) -> Result<Response, Error> {
        self.send(self.request(url, Some(json)).await?).await
    }

    /// Looks something up: with GET or, given a question, with POST.
    pub async fn get<T: DeserializeOwned>(&self, url: Url, question: Option<Bytes>) -> Result<T, Error> {
        let request = self.request(url, question).await?;
        let mut response = self.send(request.timeout(GET_WAIT)).await?;
        let mut body = Vec::new();
        read_into(&mut body, &mut response, MAX_GET_BYTES).await.map_err(|cause| self.failed(cause))?;
        if body.len() > MAX_GET_BYTES {
            return Err(Error::too_large(&self.endpoint, "a list over 16 MiB"));
        } else if belay_json::has_more_values(&body, belay_json::MOST_VALUES) {
            return Err(Error::too_large(&self.endpoint, "a list with over 250,000 JSON values"));
        }
        serde_json::from_slice(&body).map_err(|cause| {
            Error::bad_response(&self.endpoint, "does not answer like a model server", &cause.to_string())
        })
    }

    async fn request(&self, url: Url, json: Option<Bytes>) -> Result<RequestBuilder, Error> {
        if self.endpoint.secrets().next().is_none() && self.endpoint.needs_key() {
            return Err(refusal::no_key(&self.endpoint, ""));
        }
        let client = self.client.get_or_try_init(|| new_client(&self.endpoint)).await?;
        let native_gemini =
            self.endpoint.provider() == Provider::Gemini && !url.as_str().starts_with(self.endpoint.base_url());
        let mut request = match json {
            Some(json) => client.post(url).header(CONTENT_TYPE, "application/json").body(json),
            None => client.get(url),
        };
        if self.api == Api::Messages {
            request = request.header("anthropic-version", ANTHROPIC_VERSION);
        }
        let request = match (self.endpoint.key(), self.api) {
            (Some(key), Api::Messages) => request.header("x-api-key", key.header("")),
            (Some(key), _) if native_gemini => request.header("x-goog-api-key", key.header("")),
            (Some(key), _) => request.header(AUTHORIZATION, key.header("Bearer ")),
            (None, _) => request,
        };
        Ok(request.headers(self.endpoint.headers().clone()))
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
                    "If a company proxy or a private authority signs it, add that authority to the system's trust store, \
                     or give the connection its certificate file."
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
        if let Some(path) = endpoint.certificate_file().map(Path::to_owned) {
            let reading = tokio::task::spawn_blocking(move || authorities(&path));
            builder = builder.tls_certs_merge(reading.await.expect("reading a file does not panic")?);
        }
        let loading = tokio::task::spawn_blocking(|| builder.build().map_err(io::Error::other));
        loading.await.unwrap_or_else(|panic| Err(panic.into()))
    };
    built.map_err(|error| {
        let advice = "Check that the system's CA certificates are installed, and the certificate file if there is one.";
        Error::at(endpoint, ErrorKind::Tls, "cannot be connected to", &root_cause(&error).to_string(), advice)
    })
}

fn authorities(path: &Path) -> Result<Vec<Certificate>, Error> {
    let read = || {
        // Opening a pipe would wait for ever.
        if path.metadata().map(|file| !file.is_file() || file.len() > MAX_CERTIFICATE_BYTES)? {
            return Err(io::Error::other("it is not a file of at most 4 MB"));
        }
        let text = std::fs::read(path)?;
        let found = Certificate::from_pem_bundle(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text));
        found
            .ok()
            .filter(|found| !found.is_empty())
            .ok_or_else(|| io::Error::other("it holds no certificate in PEM form"))
    };
    read().map_err(|cause| {
        Error::new(ErrorKind::Settings, format!("The certificate file {} cannot be used: {cause}.", path.display()))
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
