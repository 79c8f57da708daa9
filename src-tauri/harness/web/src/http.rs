//! One HTTP request with a bounded answer. It follows no redirect, and keeps no cookie or connection.

use std::error::Error;
use std::io::{self, Read};
use std::time::Duration;

use reqwest::header::{CONTENT_ENCODING, HeaderName};
use reqwest::{Client, ClientBuilder, Response, redirect};
use rustls::InvalidMessage;

use crate::{Result, Target};

pub(crate) const TIME_LIMIT: Duration = Duration::from_secs(30);
const MOST_BYTES: usize = 10_000_000;
const TOO_LARGE: &str = "The answer is larger than 10 MB, which is the limit.";

pub(crate) async fn client(
    target: &Target,
    direct: bool,
    adjust: impl FnOnce(ClientBuilder) -> ClientBuilder,
) -> Result<Client> {
    #[expect(deprecated, reason = "the same provider as for models, so that only one is built")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = Client::builder().user_agent(concat!("belay/", env!("CARGO_PKG_VERSION")));
    builder = adjust(builder.redirect(redirect::Policy::none()));
    if direct {
        builder = builder.no_proxy();
    }
    if direct && target.url().scheme() == "http" {
        // No TLS can follow, so the system's certificates are not loaded.
        builder = builder.tls_certs_only([]);
    }
    blocking(|| builder.build().map_err(failed)).await
}

pub(crate) async fn body(mut response: Response) -> Result<Vec<u8>> {
    if response.content_length().is_some_and(|length| length > MOST_BYTES as u64) {
        return Err(TOO_LARGE.into());
    }
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(failed)? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() > MOST_BYTES {
            return Err(TOO_LARGE.into());
        }
    }
    match &*header(&response, CONTENT_ENCODING).to_ascii_lowercase() {
        "gzip" | "x-gzip" => blocking(move || gunzip(&bytes)).await,
        other @ ("br" | "deflate" | "zstd") => Err(format!("The server compressed its answer with {other}, unasked.")),
        _ => Ok(bytes),
    }
}

pub(crate) async fn json_body(response: Response) -> Result<Vec<u8>> {
    let json = body(response).await?;
    match belay_json::has_more_values(&json, belay_json::MOST_VALUES) {
        true => Err("The answer has more than 250,000 JSON values, which is the limit.".into()),
        false => Ok(json),
    }
}

fn gunzip(packed: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = flate2::read::MultiGzDecoder::new(packed).take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes);
    match read.map_err(|cause| format!("The answer cannot be unpacked: {cause}."))? {
        ..=MOST_BYTES => Ok(bytes),
        _ => Err(TOO_LARGE.into()),
    }
}

/// Empty if there is none.
pub(crate) fn header(response: &Response, name: HeaderName) -> String {
    response.headers().get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into()).unwrap_or_default()
}

pub(crate) fn failed(error: reqwest::Error) -> String {
    let through = if error.proxy_url().is_some() { " at the proxy" } else { "" };
    let error = error.without_url();
    let cause = std::iter::successors(Some(&error as &dyn Error), |&error| error.source()).last().unwrap_or(&error);
    if is_not_tls(cause) {
        return format!("The answer{through} is not TLS. For plain HTTP, the address must start with http://.");
    }
    format!("The request failed{through}: {cause}.")
}

/// An I/O error does not give the error that it wraps as its source.
fn is_not_tls(cause: &(dyn Error + 'static)) -> bool {
    match cause.downcast_ref::<io::Error>().and_then(io::Error::get_ref) {
        Some(wrapped) => is_not_tls(wrapped),
        None => matches!(cause.downcast_ref(), Some(rustls::Error::InvalidMessage(InvalidMessage::InvalidContentType))),
    }
}

pub(crate) async fn within<T>(limit: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
    let late = |_| format!("There was no whole answer within {} seconds, which is the limit.", TIME_LIMIT.as_secs());
    tokio::time::timeout(limit, work).await.map_err(late)?
}

pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|panic| format!("The answer could not be read: {panic}."))?
}
