//! Which URLs can be fetched, and which addresses are not on the public internet. Does no I/O.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::{Host, Url};

use crate::Result;

const MOST_URL_BYTES: usize = 8192;

/// An `http` or `https` URL in the one spelling that is shown, judged and sent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target(Url);

impl Target {
    pub fn parse(text: &str) -> Result<Self> {
        Self::checked(Url::parse(text.trim()))
    }

    pub(crate) fn join(&self, location: &str) -> Result<Self> {
        Self::checked(self.0.join(location))
    }

    fn checked(parsed: std::result::Result<Url, url::ParseError>) -> Result<Self> {
        let mut url = parsed.map_err(|cause| format!("That is not a whole http:// or https:// URL: {cause}."))?;
        url.set_fragment(None);
        if !matches!(url.scheme(), "http" | "https") {
            Err("The URL must start with http:// or https://.".into())
        } else if !url.username().is_empty() || url.password().is_some() {
            // What stands before the `@` would be read as the host.
            Err("A URL with a user name or password in it is not fetched.".into())
        } else if url.as_str().len() > MOST_URL_BYTES {
            Err("The URL is longer than 8,192 characters.".into())
        } else {
            Ok(Self(url))
        }
    }

    pub fn url(&self) -> &Url {
        &self.0
    }

    /// As a rule names it: no port, brackets or final dot.
    pub fn host(&self) -> String {
        match self.0.host() {
            Some(Host::Domain(name)) => name.trim_end_matches('.').to_owned(),
            Some(Host::Ipv4(address)) => address.to_string(),
            Some(Host::Ipv6(address)) => address.to_canonical().to_string(),
            None => String::new(),
        }
    }

    /// Whether going on to `next` reaches the same server, at most with TLS added.
    pub fn stays_at(&self, next: &Self) -> bool {
        let (from, to) = (&self.0, &next.0);
        let upgrade = to.scheme() == "https" && from.host() == to.host() && from.port().or(to.port()).is_none();
        from.origin() == to.origin() || upgrade
    }

    /// The addresses of a host that needs no lookup: a literal one, or `localhost`.
    pub(crate) fn evident_addresses(&self) -> Option<Vec<IpAddr>> {
        let host = self.host();
        if host.rsplit('.').next() == Some("localhost") {
            return Some(vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]);
        }
        host.parse().ok().map(|address| vec![address])
    }
}

/// Whatever is not a public unicast address: loopback, private, link-local, shared and reserved ones.
pub(crate) fn is_private(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => matches!(
            address.octets(),
            [0 | 10 | 127 | 224..=255, ..]
                | [100, 64..=127, ..]
                | [169, 254, ..]
                | [172, 16..=31, ..]
                | [192, 0, 0 | 2, _]
                | [192, 168, ..]
                | [198, 18 | 19, ..]
                | [198, 51, 100, _]
                | [203, 0, 113, _]
                // Azure's service for its own machines, in public address space.
                | [168, 63, 129, 16]
        ),
        IpAddr::V6(address) => match address.segments() {
            // NAT64 and 6to4 lead to the IPv4 address that they hold.
            [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
                is_private(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into())
            }
            [0x2001, 0..0x200 | 0xdb8, ..] => true,
            [first, ..] => !(0x2000..0x3fff).contains(&first),
        },
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn target(url: &str) -> Target {
        Target::parse(url).unwrap()
    }

    #[test]
    fn only_public_unicast_addresses_are_public() {
        let private = "0.0.0.0 10.1.2.3 100.64.0.1 127.9.9.9 169.254.1.1 172.16.0.0 172.31.255.255 192.168.1.1 \
                       198.19.0.1 224.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 fe80::1 fec0::1 fd00::1 ff02::1 \
                       64:ff9b:1::1 2001::1 2001:db8::1";
        let public = "9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 192.0.3.1 \
                      223.255.255.255 2001:200::1 2606:4700::1";
        for (addresses, expected) in [(private, true), (public, false)] {
            for address in addresses.split_whitespace() {
                assert_eq!(is_private(address.parse().unwrap()), expected, "{address}");
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn an_address_is_the_same_however_it_is_spelt(bits: u32) {
            let (address, high, low) = (Ipv4Addr::from(bits), bits >> 16, bits & 0xffff);
            for host in [format!("{bits}"), format!("{bits:#x}"), format!("0{bits:o}"), format!("[::ffff:{address}]")] {
                let target = target(&format!("http://{host}/"));
                prop_assert_eq!((target.host(), target.evident_addresses()), (address.to_string(), Some(vec![address.into()])));
            }
            for tunnelled in [format!("64:ff9b::{address}"), format!("2002:{high:x}:{low:x}::1")] {
                prop_assert_eq!(is_private(tunnelled.parse().unwrap()), is_private(address.into()));
            }
        }
    }

    #[test]
    fn a_name_is_judged_in_one_spelling() {
        assert_eq!(target(" HTTPS://Bücher.Example.:8443/a#b\n").host(), "xn--bcher-kva.example");
        assert!(target("http://App.LOCALHOST./").evident_addresses().is_some());
        assert!(target("http://localhost.example/").evident_addresses().is_none());
    }

    #[test]
    fn what_is_no_plain_web_url_is_refused() {
        let long = format!("https://a.example/{}", "a".repeat(MOST_URL_BYTES));
        for url in ["", "a.example", "localhost:80", "file:///a", "https://a.example@b.example/", &long] {
            assert!(Target::parse(url).is_err(), "{url}");
        }
    }

    #[test]
    fn another_port_or_a_loss_of_tls_is_another_server() {
        let stays = |from, to| target(from).stays_at(&target(to));
        assert!(stays("http://a.example/x", "http://a.example/y") && stays("http://a.example", "https://a.example"));
        assert!(!stays("https://a.example", "http://a.example") && !stays("http://a.example", "https://a.example:81"));
        assert!(!stays("http://a.example", "https://b.example"));
    }
}
