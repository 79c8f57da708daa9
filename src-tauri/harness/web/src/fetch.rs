//! A fetch, one request at a time, so that the caller can judge each. A request goes only where its route says.

use std::net::{IpAddr, SocketAddr};
use std::time::{Duration, Instant};

use hyper_util::client::proxy::matcher::Matcher;
use reqwest::header::{ACCEPT, ACCEPT_ENCODING, CONTENT_TYPE, LOCATION};

use crate::address::is_private;
use crate::page::Format;
use crate::{Page, Result, Target, http};

const MOST_REDIRECTS: usize = 10;
const WANTED: &str = "text/markdown, text/html;q=0.9, text/*;q=0.8, */*;q=0.5";

/// The limits that a page and its redirects share. Time between its calls, such as a user's, does not count.
#[derive(Default)]
pub struct Fetch {
    spent: Duration,
    redirects: usize,
}

pub enum Fetched {
    Page(Page),
    Redirect(Target),
}

/// A host's addresses, looked up once. None, if only the system's proxy can look it up.
#[derive(Clone, Debug)]
pub struct Route(Vec<IpAddr>);

impl Fetch {
    pub async fn look_up(&mut self, target: &Target) -> Result<Route> {
        if let Some(route) = Route::evident(target) {
            return Ok(route);
        }
        let (url, host) = (target.url(), target.host());
        let has_proxy = || url.as_str().parse().is_ok_and(|uri| Matcher::from_system().intercept(&uri).is_some());
        self.timed(async {
            match tokio::net::lookup_host((url.host_str().unwrap_or_default(), 0)).await {
                Ok(found) => Ok(Route(found.map(|address| address.ip()).collect())),
                Err(_) if has_proxy() => Ok(Route(Vec::new())),
                Err(cause) => Err(format!("The host {host} was not found: {cause}.")),
            }
        })
        .await
    }

    pub async fn get(&mut self, target: &Target, route: &Route) -> Result<Fetched> {
        let pinned: Vec<_> = route.0.iter().map(|&address| SocketAddr::new(address, 0)).collect();
        let (url, direct) = (target.url(), !route.private().is_empty());
        let pin =
            |builder: reqwest::ClientBuilder| builder.resolve_to_addrs(url.host_str().unwrap_or_default(), &pinned);
        let request = http::client(target, direct, pin).await?.get(url.clone());
        let request = request.header(ACCEPT, WANTED).header(ACCEPT_ENCODING, "gzip");
        let response = self.timed(async { request.send().await.map_err(http::failed) }).await?;

        let (status, location) = (response.status(), http::header(&response, LOCATION));
        if status.is_redirection() && !location.is_empty() {
            self.redirects += 1;
            if self.redirects > MOST_REDIRECTS {
                return Err(format!("The page redirects more than {MOST_REDIRECTS} times."));
            }
            let next = target.join(&location).map_err(|cause| format!("The page's redirect is not followed. {cause}"));
            return next.map(Fetched::Redirect);
        }
        if !status.is_success() {
            return Err(format!("The server answered {status}."));
        }
        let format = Format::of(&http::header(&response, CONTENT_TYPE))?;
        let (bytes, url) = (self.timed(http::body(response)).await?, url.clone());
        http::blocking(move || Page::read(url, &format, &bytes)).await.map(Fetched::Page)
    }

    async fn timed<T>(&mut self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let start = Instant::now();
        let outcome = http::within(http::TIME_LIMIT.saturating_sub(self.spent), work).await;
        self.spent += start.elapsed();
        outcome
    }
}

impl Route {
    /// The route of a host that needs no lookup.
    pub fn evident(target: &Target) -> Option<Self> {
        target.evident_addresses().map(Self)
    }

    /// Those of its addresses that are not on the public internet.
    pub fn private(&self) -> Vec<IpAddr> {
        let mut private: Vec<_> =
            self.0.iter().map(IpAddr::to_canonical).filter(|&address| is_private(address)).collect();
        private.sort();
        private.dedup();
        private
    }

    pub fn is_unknown(&self) -> bool {
        self.0.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use super::*;

    /// Answers one request, and then keeps the connection open.
    fn server(answer: &'static str) -> (Target, Route) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        std::thread::spawn(move || {
            let (stream, _) = listener.accept().unwrap();
            let mut lines = BufReader::new(&stream).lines().map_while(std::io::Result::ok);
            lines.find(String::is_empty);
            (&stream).write_all(answer.as_bytes()).unwrap();
            lines.count();
        });
        (Target::parse(&format!("http://pinned.invalid:{}/", address.port())).unwrap(), Route(vec![address.ip()]))
    }

    #[tokio::test]
    async fn a_request_goes_to_its_route_with_no_second_lookup() {
        let (target, route) = server("HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi");
        let Ok(Fetched::Page(page)) = Fetch::default().get(&target, &route).await else { panic!("no page") };
        assert!(page.part(0, 1000).unwrap().ends_with("\n\nhi"));
    }

    #[tokio::test]
    async fn a_body_that_never_ends_meets_the_time_limit() {
        let (target, route) = server("HTTP/1.1 200 OK\r\nContent-Length: 20\r\n\r\nhi");
        let mut fetch = Fetch { spent: http::TIME_LIMIT - Duration::from_millis(200), redirects: 0 };
        assert!(fetch.get(&target, &route).await.is_err_and(|cause| cause.contains("within 30 seconds")));
    }
}
