//! How a server is reached, and so which `Host` and `Origin` a request to it can truly have.

use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;

use url::{Host, Url};

use super::tls::Tls;

pub const USUAL_PORT: u16 = 7420;

pub struct Reach {
    pub address: SocketAddr,
    pub tls: Option<Tls>,
    pub tunnels: Vec<Tunnel>,
}

/// The address of something that encrypts the way here, on the user's word.
#[derive(Clone)]
pub struct Tunnel(Url);

impl FromStr for Tunnel {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_origin = |url: &Url| url.as_str() == format!("{}/", url.origin().ascii_serialization());
        let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https") && is_origin(url));
        url.map(Self).ok_or_else(|| "A tunnel's address is like https://belay.example.com, with no path.".to_owned())
    }
}

impl Reach {
    /// Refuses to send tokens and code in the clear.
    pub fn check(&self) -> Result<(), String> {
        if self.address.ip().to_canonical().is_loopback() || self.tls.is_some() || !self.tunnels.is_empty() {
            return Ok(());
        }
        Err(format!(
            "{} can be reached from other machines, so it needs TLS. Give --tls-cert and --tls-key, or say with \
             --tunnel URL that a tunnel or a proxy encrypts the way here.",
            self.address.ip()
        ))
    }

    /// Where to send a browser, with no `/` at the end.
    pub fn url(&self) -> String {
        if let Some(Tunnel(url)) = self.tunnels.first() {
            return url.origin().ascii_serialization();
        }
        let unnamed = self.tls.as_ref().filter(|tls| !tls.covers(&self.address.ip().to_string()));
        match unnamed.and_then(Tls::first_name) {
            Some(name) => format!("https://{name}:{}", self.address.port()),
            None => format!("{}://{}", self.scheme(), self.address),
        }
    }

    /// A page that has pointed its own name at this machine sends that name.
    pub fn knows_host(&self, host: &str) -> bool {
        let is_tunnel = |asked: Url| self.tunnels.iter().any(|Tunnel(url)| url.host() == asked.host());
        self.direct(host).is_some() || self.parse(host).is_some_and(is_tunnel)
    }

    /// Whether a page at `origin` is one that this server gave out.
    pub fn knows_origin(&self, origin: &str, host: &str) -> bool {
        let direct = self.direct(host);
        let mut own = self.tunnels.iter().map(|Tunnel(url)| url).chain(&direct);
        own.any(|url| url.origin().ascii_serialization() == origin)
    }

    /// Any port will do, since `ssh -L` may forward from another.
    fn direct(&self, host: &str) -> Option<Url> {
        self.parse(host).filter(|url| {
            let is_loopback = match url.host() {
                Some(Host::Ipv4(address)) => IpAddr::from(address).is_loopback(),
                Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
                name => name == Some(Host::Domain("localhost")),
            };
            is_loopback || self.tls.as_ref().zip(url.host_str()).is_some_and(|(tls, name)| tls.covers(name))
        })
    }

    fn parse(&self, host: &str) -> Option<Url> {
        let url = Url::parse(&format!("{}://{host}", self.scheme())).ok();
        url.filter(|_| !host.contains(['@', '/', '\\', '?', '#']))
    }

    fn scheme(&self) -> &'static str {
        if self.tls.is_some() { "https" } else { "http" }
    }
}
