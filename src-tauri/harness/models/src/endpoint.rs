//! Where requests go. A base URL holds no secret, so it may be shown and logged; a refused one is never repeated.

use url::{Host, Url};

use crate::key::unwrapped;
use crate::{Error, ErrorKind, Key, Provider};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endpoint {
    provider: Provider,
    base_url: Url,
    key: Option<Key>,
}

impl Endpoint {
    /// A missing or blank `base_url` means the provider's default.
    pub fn new(provider: Provider, base_url: Option<&str>) -> Result<Self, Error> {
        let given = base_url.map(unwrapped).filter(|text| !text.is_empty());
        let text = given.or(provider.default_base_url()).ok_or_else(|| invalid("is missing"))?;
        Ok(Self { provider, base_url: parse(text)?, key: None })
    }

    #[must_use]
    pub fn with_key(self, key: Option<Key>) -> Self {
        Self { key, ..self }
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
        !self.is_loopback() && self.provider.default_base_url() == Some(self.base_url())
    }

    pub(crate) fn is_https(&self) -> bool {
        self.base_url.scheme() == "https"
    }

    /// `path` below the base URL. A leading `../` reaches a server's own API beside `/v1`.
    pub(crate) fn url(&self, path: &str) -> Url {
        let mut url = self.base_url.clone();
        url.set_path(&format!("{}/{path}", self.base_url.path()));
        url
    }
}

fn parse(text: &str) -> Result<Url, Error> {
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
    let routes = ["/chat/completions", "/messages", "/models"];
    let base = routes.iter().find_map(|route| path.strip_suffix(route)).unwrap_or(path);
    let base = if base.is_empty() { "/v1" } else { base }.to_owned();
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
