//! Gives an endpoint its key and headers. A secret goes only to the origin that it was given for.

use std::path::PathBuf;

use belay_models::{Endpoint, Key};
use belay_protocol::{FailureCode, Header};
use futures::future::BoxFuture;

use super::setup::{Link, Setup};
use super::variable;
use crate::{Error, Result};

/// Gives the secret of an account, or says why the keychain cannot be read.
pub type Keychain<'a> = dyn Fn(&str) -> BoxFuture<'static, std::result::Result<Option<String>, String>> + Sync + 'a;

/// `typed` is a key that is being tested.
pub(super) async fn unlock(
    link: &Link,
    typed: Option<String>,
    setup: &Setup,
    keychain: &Keychain<'_>,
) -> Result<Endpoint> {
    let Link { saved, endpoint, .. } = link;
    let read =
        async |account: String| keychain(&account).await.map_err(|problem| Error::new(FailureCode::Key, problem));
    let key = match typed.or_else(|| from_environment(endpoint, setup)) {
        Some(key) => Some(key),
        None if saved.uses_key || (endpoint.needs_key() && saved.headers.iter().all(|header| !header.secret)) => {
            read(endpoint.origin()).await?
        }
        None => None,
    };
    let mut unlocked = endpoint.clone().with_key(key.as_deref().map(Key::new).transpose()?);
    for Header { name, value, secret } in &saved.headers {
        let value = match value {
            None if *secret => read(header_account(endpoint, name)).await?,
            value => value.clone(),
        };
        let missing =
            || Error::new(FailureCode::Key, format!("The header {name} has no value. Give it again in Settings."));
        unlocked = unlocked.with_header(name, &value.ok_or_else(missing)?, *secret)?;
    }
    Ok(unlocked.with_certificate_file(saved.certificate_file.as_ref().map(PathBuf::from)))
}

/// `BELAY_API_KEY` is for the server that the environment names or, if it names none, for the only one that is saved.
/// A provider's variable is for its own service, or for the server that `BELAY_BASE_URL` names beside it.
fn from_environment(endpoint: &Endpoint, setup: &Setup) -> Option<String> {
    let here = |link: &Link| link.endpoint.origin() == endpoint.origin();
    let meant = setup
        .links
        .first()
        .is_some_and(|first| here(first) && (first.from_environment || setup.links.iter().all(here)));
    let named_beside = meant && setup.overridden_by.contains(&"BELAY_BASE_URL");
    let usual = endpoint.provider().key_variable().filter(|_| endpoint.needs_key() || named_beside);
    [meant.then_some("BELAY_API_KEY"), usual].into_iter().flatten().find_map(variable)
}

pub(super) fn header_account(endpoint: &Endpoint, name: &str) -> String {
    format!("{} {}", endpoint.origin(), name.trim().to_ascii_lowercase())
}

/// The keychain entries that a connection reads.
pub(super) fn accounts(link: &Link) -> Vec<String> {
    let secrets = link.saved.headers.iter().filter(|header| header.secret);
    let headers = secrets.map(|header| header_account(&link.endpoint, &header.name));
    link.saved.uses_key.then(|| link.endpoint.origin()).into_iter().chain(headers).collect()
}
