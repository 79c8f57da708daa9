//! HTTP to a remote server. Its headers and token go to its origin only, and never in the clear beyond this machine.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use reqwest::header::{HeaderName, HeaderValue};
use reqwest::{Client, StatusCode, redirect};
use url::{Host, Url};

use crate::variables::Variables;
use crate::{blocking, explain};

const CONNECT_WAIT: Duration = Duration::from_secs(10);

pub async fn address(variables: &Variables, written: &str) -> Result<Url, String> {
    let url =
        Url::parse(&variables.expand(written).await?).map_err(|cause| format!("Its URL is not valid: {cause}."))?;
    if is_safe(&url) {
        Ok(url)
    } else {
        Err("Its URL must start with https://, unless it is on this machine.".to_owned())
    }
}

pub async fn headers(
    variables: &Variables,
    written: &BTreeMap<String, String>,
) -> Result<HashMap<HeaderName, HeaderValue>, String> {
    let mut headers = HashMap::new();
    for (name, value) in written {
        let invalid = || format!("Its header {name:?} holds a character that no header can.");
        let mut value = HeaderValue::from_str(variables.expand(value).await?.trim()).map_err(|_| invalid())?;
        value.set_sensitive(true);
        headers.insert(HeaderName::from_bytes(name.as_bytes()).map_err(|_| invalid())?, value);
    }
    Ok(headers)
}

pub async fn client(url: &Url) -> Result<Client, String> {
    choose_cryptography();
    let origin = url.origin();
    let redirects = redirect::Policy::custom(move |attempt| {
        let keeps_method = [StatusCode::TEMPORARY_REDIRECT, StatusCode::PERMANENT_REDIRECT].contains(&attempt.status());
        let stays = attempt.url().origin() == origin && attempt.previous().len() <= 3;
        if keeps_method && stays { attempt.follow() } else { attempt.stop() }
    });
    let mut builder = Client::builder().redirect(redirects).connect_timeout(CONNECT_WAIT);
    builder = builder.user_agent(concat!("belay/", env!("CARGO_PKG_VERSION")));
    if is_loopback(url) {
        builder = builder.no_proxy();
    }
    if url.scheme() == "http" {
        builder = builder.tls_certs_only([]);
    }
    blocking(|| builder.build()).await.map_err(|error| format!("TLS cannot be set up: {}.", explain(&error)))
}

/// Must precede the making of any HTTP client.
pub fn choose_cryptography() {
    #[expect(deprecated, reason = "the same provider as for models, so that only one is built")]
    let _ = rustls::crypto::ring::default_provider().install_default();
}

/// Whether a secret may be sent there.
pub fn is_safe(url: &Url) -> bool {
    url.scheme() == "https" || url.scheme() == "http" && is_loopback(url)
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_http_is_for_this_machine_only() {
        let safe = |url| is_safe(&Url::parse(url).unwrap());
        assert!(
            ["https://wiki.example/mcp", "http://LOCALHOST:1/", "http://127.0.0.2/", "http://[::1]:1/"]
                .into_iter()
                .all(safe)
        );
        assert!(
            !["http://wiki.example/", "http://localhost.example/", "http://localhost@a.example/", "file:///a"]
                .into_iter()
                .any(safe)
        );
    }
}
