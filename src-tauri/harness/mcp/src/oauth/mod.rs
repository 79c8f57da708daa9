//! Signing in to a remote server with OAuth. Opens no browser: it only gives the address to open.

mod redirect;
mod store;

use std::net::IpAddr;
use std::path::Path;
use std::time::Duration;

use belay_config::kiro::OAuth;
use rmcp::transport::auth::{
    AuthError, AuthorizationCallback, AuthorizationManager, CredentialStore, OAuthClientConfig,
};
use url::Url;

use self::redirect::Redirect;
use self::store::Store;
use crate::variables::Variables;
use crate::{blocking, explain, http};

const PATIENCE: Duration = Duration::from_secs(10 * 60);

/// The user's standing with the server at one URL, in every project.
pub struct Account {
    url: Url,
    store: Store,
}

impl Account {
    pub fn new(url: &Url, folder: &Path) -> Self {
        Self { url: url.clone(), store: Store::new(url, folder) }
    }

    /// What supplies and refreshes the saved token, if there is one.
    pub async fn resume(self, oauth: &OAuth, variables: &Variables) -> Result<Option<AuthorizationManager>, String> {
        let Some(saved) = self.store.read().await? else { return Ok(None) };
        let mut manager = self.manager().await?;
        if !manager.initialize_from_store().await.map_err(failed)? {
            return Ok(None);
        }
        let written = variables.expand_optional(oauth.client_secret.as_deref()).await?;
        if let Some(secret) = saved.client_secret.or(written) {
            let client = OAuthClientConfig::new(saved.credentials.client_id, self.url.as_str());
            manager.configure_client(client.with_client_secret(secret)).map_err(failed)?;
        }
        Ok(Some(manager))
    }

    /// The address to open, and the wait for the browser's return. That gives a warning if the token was not saved.
    pub async fn begin(
        self,
        oauth: &OAuth,
        variables: &Variables,
        challenge: Option<&str>,
    ) -> Result<(String, impl Future<Output = Result<Option<String>, String>> + use<>), String> {
        let redirect = Redirect::listen(oauth.redirect_uri.as_deref()).await?;
        let mut manager = self.manager().await?;
        let metadata = manager.resolve_metadata_from_challenge(challenge).await.map_err(failed)?.metadata;
        let endpoints = [&metadata.authorization_endpoint, &metadata.token_endpoint];
        if !endpoints.into_iter().all(|url| Url::parse(url).is_ok_and(|url| http::is_safe(&url))) {
            return Err("Its sign-in service does not use https.".to_owned());
        }
        let takes_url_as_id =
            metadata.additional_fields.get("client_id_metadata_document_supported") == Some(&true.into());
        manager.set_metadata(metadata);

        let scopes = self.scopes(oauth, &manager).await;
        let scopes: Vec<&str> = scopes.iter().map(String::as_str).collect();
        let written = variables.expand_optional(oauth.client_id.as_deref()).await?;
        if let Some(id) = written.or(oauth.client_metadata_url.clone().filter(|_| takes_url_as_id)) {
            let mut client = OAuthClientConfig::new(id, redirect.uri.as_str());
            client.client_secret = variables.expand_optional(oauth.client_secret.as_deref()).await?;
            manager.configure_client(client).map_err(failed)?;
            self.store.keep_client_secret(None);
        } else {
            let client = manager.register_client("Belay", redirect.uri.as_str(), &scopes).await.map_err(|error| {
                format!("Belay cannot register with its sign-in service ({error}). Give the entry an oauth.clientId.")
            })?;
            self.store.keep_client_secret(client.client_secret);
        }

        let url = manager.get_authorization_url(&scopes).await.map_err(failed)?;
        let state = Url::parse(&url).ok().and_then(|url| redirect::parameter(&url, "state")).unwrap_or_default();
        let finish = async move {
            let visit = tokio::time::timeout(PATIENCE, redirect.wait(&state)).await;
            let visit = visit.map_err(|_| "The sign-in was not finished within ten minutes.")??;
            let outcome = exchange(&manager, &visit.url).await;
            visit.answer(outcome.is_ok()).await;
            outcome.map(|()| self.store.warning())
        };
        Ok((url, finish))
    }

    pub async fn forget(&self) -> Result<(), String> {
        self.store.clear().await.map_err(|error| error.to_string())
    }

    /// The entry's, or else those that the server asks for beside those that it has granted.
    async fn scopes(&self, oauth: &OAuth, manager: &AuthorizationManager) -> Vec<String> {
        if let Some(written) = &oauth.scopes {
            return written.clone();
        }
        let mut scopes = manager.select_initial_scopes(&[]).await;
        let saved = self.store.read().await.ok().flatten();
        scopes.extend(saved.into_iter().flat_map(|saved| saved.credentials.granted_scopes));
        scopes.sort();
        scopes.dedup();
        scopes
    }

    /// Only a server that is itself on a private network may send Belay to a sign-in service on one.
    async fn manager(&self) -> Result<AuthorizationManager, String> {
        http::choose_cryptography();
        let (url, runtime) = (self.url.clone(), tokio::runtime::Handle::current());
        // Making it loads the system's certificates.
        let made = blocking(move || {
            let is_private = |address: &std::net::SocketAddr| match address.ip() {
                IpAddr::V4(address) => address.is_private(),
                IpAddr::V6(address) => address.is_unique_local(),
            };
            match url.socket_addrs(|| None).is_ok_and(|addresses| addresses.iter().all(is_private)) {
                true => runtime.block_on(AuthorizationManager::new_allowing_private_addresses(url)),
                false => runtime.block_on(AuthorizationManager::new(url)),
            }
            .map_err(failed)
        });
        let mut manager = made.await?;
        manager.set_credential_store(self.store.clone());
        Ok(manager)
    }
}

async fn exchange(manager: &AuthorizationManager, returned: &Url) -> Result<(), String> {
    if let Some(error) = redirect::parameter(returned, "error") {
        return Err(format!("The sign-in was refused: {error}."));
    }
    let AuthorizationCallback { code, csrf_token, issuer, .. } =
        AuthorizationCallback::from_redirect_url(returned.as_str()).map_err(failed)?;
    manager.exchange_code_for_token_with_issuer(&code, &csrf_token, issuer.as_deref()).await.map(drop).map_err(failed)
}

fn failed(error: AuthError) -> String {
    format!("Signing in failed: {}.", explain(&error))
}
