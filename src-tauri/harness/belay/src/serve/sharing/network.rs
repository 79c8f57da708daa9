//! Sharing on a private network, where there is no name to get a certificate for.

use std::error::Error;
use std::net::{IpAddr, Ipv4Addr};
use std::path::Path;

use belay_config::write_whole;
use rcgen::{CertificateParams, DnType, ExtendedKeyUsagePurpose, KeyPair};

use crate::serve::tls::Tls;

/// Home networks come first, since the others are often those of containers and VPNs.
pub fn addresses() -> Vec<Ipv4Addr> {
    // 100.64.0.0/10 is what mesh VPNs give out.
    let is_private = |address: &Ipv4Addr| address.is_private() || matches!(address.octets(), [100, 64..128, ..]);
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default().into_iter();
    let found = interfaces.filter_map(|interface| match interface.ip() {
        IpAddr::V4(address) => Some(address).filter(is_private),
        IpAddr::V6(_) => None,
    });
    let mut found: Vec<_> = found.collect();
    found.sort_by_key(|address| [192, 10, 100].iter().position(|first| address.octets()[0] == *first).unwrap_or(3));
    found
}

/// Kept for as long as the address stays, so that a phone is warned about it only once.
pub fn certificate(file: &Path, address: IpAddr) -> Result<Tls, String> {
    if let Some(tls) = Tls::read(file, None).ok().filter(|tls| tls.covers(&address.to_string())) {
        return Ok(tls);
    }
    make(file, address).map_err(|cause| format!("Cannot make a certificate in {}: {cause}.", file.display()))?;
    Tls::read(file, None)
}

fn make(file: &Path, address: IpAddr) -> Result<(), Box<dyn Error>> {
    let mut params = CertificateParams::new([address.to_string()])?;
    params.distinguished_name.push(DnType::CommonName, "Belay");
    // Apple's systems want this purpose, and a life of at most 825 days.
    params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
    params.not_before = (std::time::SystemTime::now() - std::time::Duration::from_hours(24)).into();
    params.not_after = params.not_before + std::time::Duration::from_hours(24 * 820);
    let key = KeyPair::generate()?;
    Ok(write_whole(file, (params.self_signed(&key)?.pem() + &key.serialize_pem()).as_bytes())?)
}
