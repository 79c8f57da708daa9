//! Where requests go. A base URL holds no secret, so it may be shown and logged; a refused one is never repeated.

use std::path::{Path, PathBuf};

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use url::{Host, Url};

use crate::key::unwrapped;
use crate::provider::Api;
use crate::{Error, ErrorKind, Key, Provider};

/// They frame the request, and only the HTTP client may set them.
const RESERVED_HEADERS: &[&str] = &["host", "content-length", "content-type", "transfer-encoding", "connection"];
const MAX_HEADERS: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endpoint {
    provider: Provider,
    base_url: Url,
    key: Option<Key>,
    headers: HeaderMap,
    /// The words of secret headers, which no error may repeat.
    secrets: Vec<Key>,
    certificate_file: Option<PathBuf>,
}

impl Endpoint {
    /// A missing or blank `base_url` means the provider's default.
    pub fn new(provider: Provider, base_url: Option<&str>) -> Result<Self, Error> {
        let given = base_url.map(unwrapped).filter(|text| !text.is_empty());
        let text = given.or(provider.default_base_url()).ok_or_else(|| invalid("is missing"))?;
        let (base_url, headers) = (parse(provider, text)?, HeaderMap::new());
        Ok(Self { provider, base_url, key: None, headers, secrets: Vec::new(), certificate_file: None })
    }

    #[must_use]
    pub fn with_key(self, key: Option<Key>) -> Self {
        Self { key, ..self }
    }

    /// Sends this header with each request, in place of any that Belay would send under its name.
    pub fn with_header(mut self, name: &str, value: &str, secret: bool) -> Result<Self, Error> {
        let refuse = |problem: String| Error::new(ErrorKind::Settings, problem);
        // A malformed name may be a whole line, with a secret in it.
        let name = HeaderName::try_from(name.trim())
            .map_err(|_| refuse("A header's name must be one word without a colon, such as X-Team.".to_owned()))?;
        if RESERVED_HEADERS.contains(&name.as_str()) || self.headers.contains_key(&name) {
            return Err(refuse(format!("The header {name} is set already, and cannot be given again.")));
        }
        if self.headers.len() == MAX_HEADERS {
            return Err(refuse(format!("A connection can have at most {MAX_HEADERS} headers.")));
        }
        let value = value.trim();
        let mut sent = HeaderValue::try_from(value)
            .map_err(|_| refuse(format!("The value of the header {name} has a line break or a control character.")))?;
        sent.set_sensitive(secret);
        if secret {
            let words = value.split([' ', '=', ';']).filter(|word| word.len() >= 8 || value.ends_with(word));
            self.secrets.extend(words.filter_map(|word| Key::new(word).ok()));
        }
        self.headers.insert(name, sent);
        Ok(self)
    }

    /// A PEM file of authorities to trust beside the system's. It is read at the first request.
    #[must_use]
    pub fn with_certificate_file(self, certificate_file: Option<PathBuf>) -> Self {
        Self { certificate_file, ..self }
    }

    pub fn provider(&self) -> Provider {
        self.provider
    }

    /// With no trailing slash, such as `http://127.0.0.1:11434/v1`.
    pub fn base_url(&self) -> &str {
        self.base_url.as_str()
    }

    /// Scheme, host and port, such as `https://api.anthropic.com`: the only place that the key is sent to.
    pub fn origin(&self) -> String {
        self.base_url.origin().ascii_serialization()
    }

    pub fn key(&self) -> Option<&Key> {
        self.key.as_ref()
    }

    /// Whether the server is on this computer.
    pub fn is_loopback(&self) -> bool {
        is_loopback(&self.base_url)
    }

    /// Whether this is a provider's own service, which is known to answer nothing without a key.
    pub fn needs_key(&self) -> bool {
        let host = self.host();
        let under = |domains: &[&str]| self.is_https() && domains.iter().any(|domain| host.ends_with(domain));
        match self.provider {
            Provider::Azure => under(&[".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com"]),
            // Anyone can name an S3 bucket, whose host has the same shape.
            Provider::Bedrock => match host.split('.').collect::<Vec<_>>()[..] {
                ["bedrock-mantle", _, "api", "aws"] => self.is_https(),
                ["bedrock-runtime", region, "amazonaws", "com"] => self.is_https() && !region.starts_with("s3"),
                _ => false,
            },
            provider => !self.is_loopback() && provider.default_base_url() == Some(self.base_url()),
        }
    }

    pub fn host(&self) -> &str {
        self.base_url.host_str().unwrap_or_default()
    }

    pub(crate) fn headers(&self) -> &HeaderMap {
        &self.headers
    }

    /// The key and the secret headers.
    pub(crate) fn secrets(&self) -> impl Iterator<Item = &Key> {
        self.key.iter().chain(&self.secrets)
    }

    pub(crate) fn certificate_file(&self) -> Option<&Path> {
        self.certificate_file.as_deref()
    }

    pub(crate) fn is_https(&self) -> bool {
        self.base_url.scheme() == "https"
    }

    /// Where a reply is asked for.
    pub(crate) fn route(&self, api: Api) -> Url {
        let mut url = self.url(match api {
            Api::Messages => "messages",
            Api::Responses => "responses",
            Api::Chat => "chat/completions",
            Api::Ollama => "../api/chat",
        });
        match (self.provider, api) {
            (Provider::Azure | Provider::Bedrock, Api::Messages) => url.set_path("/anthropic/v1/messages"),
            (Provider::Bedrock, Api::Responses) => url.set_path("/openai/v1/responses"),
            _ => {}
        }
        url
    }

    /// `path` below the base URL. A leading `../` reaches a server's own API beside `/v1`.
    pub(crate) fn url(&self, path: &str) -> Url {
        let mut url = self.base_url.clone();
        url.set_path(&format!("{}/{path}", self.base_url.path()));
        url
    }
}

fn parse(provider: Provider, text: &str) -> Result<Url, Error> {
    let mut url = if text.contains("://") {
        Url::parse(text).map_err(|cause| invalid(&format!("is not a valid address ({cause})")))?
    } else {
        // Elsewhere the choice between http and https decides whether the key travels in the clear.
        let guess = Url::parse(&format!("http://{text}")).ok().filter(is_loopback);
        guess.ok_or_else(|| invalid("must start with https:// or http://"))?
    };
    if !matches!(url.scheme(), "http" | "https") {
        return Err(invalid("must start with https:// or http://"));
    }
    if !url.username().is_empty() || url.password().is_some() {
        return Err(invalid("must not hold a user name or password; give the key on its own"));
    }
    if url.query().is_some() || url.fragment().is_some() {
        return Err(invalid("must not have a ? or # part"));
    }
    let path = url.path().trim_end_matches('/');
    let routes = ["/chat/completions", "/messages", "/responses", "/models"];
    let base = routes.iter().find_map(|route| path.strip_suffix(route)).unwrap_or(path);
    let base = match (provider, base) {
        (Provider::Azure, "" | "/openai") => "/openai/v1",
        (Provider::Ollama, "/api" | "/api/chat") | (_, "") => "/v1",
        _ => base,
    }
    .to_owned();
    url.set_path(&base);
    Ok(url)
}

fn is_loopback(url: &Url) -> bool {
    // Servers print the unspecified address that they listen on, and people copy it.
    match url.host() {
        Some(Host::Domain(name)) => name.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback() || address.is_unspecified(),
        None => false,
    }
}

fn invalid(problem: &str) -> Error {
    Error::new(ErrorKind::Settings, format!("The base URL {problem}. An example: http://127.0.0.1:8080/v1"))
}
