//! The loopback address that the browser returns to. Any other visit is ignored, and ends nothing.

use std::net::{IpAddr, Ipv4Addr};
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use url::{Host, Url};

use crate::http;

const USUAL_PATH: &str = "/oauth/callback";
const MOST_HEAD_BYTES: u64 = 64 << 10;
/// Browsers open connections that they never use.
const SILENCE: Duration = Duration::from_secs(30);

pub struct Redirect {
    pub uri: Url,
    listener: TcpListener,
}

pub struct Visit {
    pub url: Url,
    browser: TcpStream,
}

impl Redirect {
    /// `wanted` is a URL, `HOST:PORT` or `:PORT`.
    pub async fn listen(wanted: Option<&str>) -> Result<Self, String> {
        let written = match wanted.unwrap_or(":0") {
            port if port.starts_with(':') => format!("http://127.0.0.1{port}{USUAL_PATH}"),
            host if !host.contains('/') => format!("http://{host}{USUAL_PATH}"),
            url => url.to_owned(),
        };
        let uri = Url::parse(&written).ok().filter(|uri| uri.scheme() == "http" && http::is_loopback(uri));
        let mut uri =
            uri.ok_or("Its oauth.redirectUri must be on this machine, like http://localhost:8123/callback.")?;
        let host: IpAddr = match uri.host() {
            Some(Host::Ipv4(address)) => address.into(),
            Some(Host::Ipv6(address)) => address.into(),
            _ => Ipv4Addr::LOCALHOST.into(),
        };
        let unusable = |cause| format!("Belay cannot wait for the browser at {written}: {cause}.");
        let listener = TcpListener::bind((host, uri.port().unwrap_or(0))).await.map_err(unusable)?;
        _ = uri.set_port(Some(listener.local_addr().map_err(unusable)?.port()));
        Ok(Self { uri, listener })
    }

    /// The first visit that carries the sign-in's `state`.
    pub async fn wait(&self, state: &str) -> Result<Visit, String> {
        let mut reading = FuturesUnordered::new();
        loop {
            tokio::select! {
                accepted = self.listener.accept() => {
                    let (browser, _) = accepted.map_err(|cause| format!("The browser could not return: {cause}."))?;
                    reading.push(tokio::time::timeout(SILENCE, self.read(browser)));
                }
                Some(read) = reading.next() => match read {
                    Ok(Some(visit)) if parameter(&visit.url, "state").as_deref() == Some(state) => return Ok(visit),
                    Ok(Some(stray)) => stray.answer(false).await,
                    _ => {}
                },
            }
        }
    }

    /// The whole head is read: closing on unread bytes would reset the connection before the answer is shown.
    async fn read(&self, mut browser: TcpStream) -> Option<Visit> {
        let mut lines = BufReader::new((&mut browser).take(MOST_HEAD_BYTES)).lines();
        let first = lines.next_line().await.ok()??;
        while !lines.next_line().await.ok()??.is_empty() {}
        Some(Visit { url: self.uri.join(first.strip_prefix("GET ")?.split(' ').next()?).ok()?, browser })
    }
}

impl Visit {
    pub async fn answer(mut self, signed_in: bool) {
        let (status, text) = match signed_in {
            true => ("200 OK", "You are signed in. You can close this page and go back to Belay."),
            false => ("400 Bad Request", "You are not signed in. Go back to Belay to see why."),
        };
        let head = format!("HTTP/1.1 {status}\r\nContent-Type: text/plain\r\nContent-Length: {}", text.len());
        _ = self.browser.write_all(format!("{head}\r\nConnection: close\r\n\r\n{text}").as_bytes()).await;
    }
}

pub fn parameter(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}
