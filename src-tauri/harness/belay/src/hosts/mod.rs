//! The other computers that run `belay serve` for this user: where they are, and a connection to one.
//!
//! Their tokens are in the keychain. A token goes only to the address that it was given for.

pub mod command;
mod socket;

use std::io;
use std::path::PathBuf;

use belay_agent::{Error, Result};
use belay_protocol::{FailureCode, NewHost, RemoteHost};
use belay_web::Target;
use serde::{Deserialize, Serialize};

pub use self::socket::{Socket, connect};

const MOST_NAME_BYTES: usize = 64;

#[derive(Serialize, Deserialize)]
struct Saved {
    name: String,
    address: String,
}

/// The one that the environment names comes first.
pub fn list() -> Result<Vec<RemoteHost>> {
    let mut hosts: Vec<_> = from_environment()?.map(|(host, _)| host).into_iter().collect();
    for saved in read()? {
        let host = describe(&saved.name, &saved.address, true)?;
        if !hosts.iter().any(|known| known.name == host.name) {
            hosts.push(host);
        }
    }
    Ok(hosts)
}

pub fn find(name: &str) -> Result<RemoteHost> {
    let unknown =
        || Error::invalid(format!("There is no host {name:?}. Add it in the app, or with `belay hosts add`."));
    list()?.into_iter().find(|host| host.name.eq_ignore_ascii_case(name.trim())).ok_or_else(unknown)
}

/// The token, if it is the environment that gives it.
pub fn given_token(host: &RemoteHost) -> Option<String> {
    from_environment().ok()?.filter(|(given, _)| given.address == host.address)?.1
}

/// Saves a host that accepts its token, in place of one at the same address.
pub async fn add(new: &NewHost) -> Result<RemoteHost> {
    let host = describe(&new.name, &new.address, new.tunnel)?;
    drop(connect(&host, &new.token).await?);
    let mut all = read()?;
    all.retain(|saved| saved.address != host.address);
    if all.iter().any(|saved| saved.name == host.name) {
        return Err(Error::invalid(format!("Another host is named {}. Give this one a name of its own.", host.name)));
    }
    all.push(Saved { name: host.name.clone(), address: host.address.clone() });
    write(&all).map(|()| host)
}

pub fn remove(name: &str) -> Result<()> {
    let (host, mut all) = (find(name)?, read()?);
    if all.extract_if(.., |saved| saved.name.eq_ignore_ascii_case(&host.name)).count() == 0 {
        return Err(Error::invalid(format!("{} comes from the variable BELAY_HOST. Unset that.", host.name)));
    }
    write(&all)
}

fn from_environment() -> Result<Option<(RemoteHost, Option<String>)>> {
    let variable = |name| std::env::var(name).ok().filter(|value| !value.trim().is_empty());
    let host = variable("BELAY_HOST").map(|address| describe("", &address, false)).transpose();
    let host = host.map_err(|error| Error::invalid(format!("BELAY_HOST: {error}")))?;
    Ok(host.map(|host| (host, variable("BELAY_HOST_TOKEN"))))
}

fn describe(name: &str, address: &str, tunnel: bool) -> Result<RemoteHost> {
    if address.contains(['#', '?']) {
        return Err(Error::invalid("Give the address without the token: leave out all from the # or ? on."));
    }
    let whole = if address.contains("://") { address.to_owned() } else { format!("https://{}", address.trim()) };
    let target = Target::parse(&whole).map_err(Error::invalid)?;
    if target.url().scheme() == "http" && !target.is_loopback() && !tunnel {
        let advice = "Use https://, or state that a tunnel encrypts the way.";
        return Err(Error::invalid(format!("Over http://, anyone on the way could read the token. {advice}")));
    }
    let name = if name.trim().is_empty() { target.host() } else { name.trim().to_lowercase() };
    if name.len() > MOST_NAME_BYTES || !name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:".contains(c)) {
        return Err(Error::invalid("A host's name is up to 64 letters, digits, dots and dashes, with no spaces."));
    }
    let address = target.url().as_str().trim_end_matches('/').to_owned();
    Ok(RemoteHost { name, account: format!("host {address}"), address })
}

fn file() -> Result<PathBuf> {
    Ok(belay_credentials::data_folder().map_err(Error::invalid)?.join("hosts.json"))
}

fn read() -> Result<Vec<Saved>> {
    let file = file()?;
    let parse = |text: String| Ok(serde_json::from_str(text.trim_start_matches('\u{feff}'))?);
    match std::fs::read_to_string(&file).and_then(parse) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        read => read.map_err(|cause| Error::new(FailureCode::Storage, format!("{}: {cause}.", file.display()))),
    }
}

fn write(all: &[Saved]) -> Result<()> {
    let file = file()?;
    let write = || belay_config::write_whole(&file, &serde_json::to_vec_pretty(all)?);
    write().map_err(|cause| Error::new(FailureCode::Storage, format!("Cannot write {}: {cause}.", file.display())))
}
