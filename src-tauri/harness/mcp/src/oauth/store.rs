//! One server's tokens, in the keychain and nowhere else.
//!
//! An empty file marks that there are any, so that a server without a sign-in never raises a keychain prompt.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_credentials::KeychainError;
use parking_lot::Mutex;
use rmcp::transport::auth::{AuthError, CredentialRefreshGuard, CredentialStore, StoredCredentials};
use serde::{Deserialize, Serialize};
use url::Url;

/// Windows takes 2,560 bytes of UTF-16 in one entry, and tokens are often longer. A full part has a successor.
const PART_CHARS: usize = if cfg!(windows) { 1200 } else { usize::MAX };

/// A refresh token may work only once, and several projects may use one server.
static REFRESHING: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

#[derive(Clone)]
pub struct Store {
    account: String,
    marker: PathBuf,
    memory: Arc<Mutex<Memory>>,
}

#[derive(Default)]
struct Memory {
    client_secret: Option<Option<String>>,
    warning: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Saved {
    pub credentials: StoredCredentials,
    /// What the sign-in service gave Belay when it registered.
    pub client_secret: Option<String>,
}

impl Store {
    pub fn new(url: &Url, folder: &Path) -> Self {
        // The rest of the URL may hold a secret.
        let hash = &blake3::hash(url.as_str().as_bytes()).to_hex()[..32];
        let account = format!("mcp {} {hash}", url.origin().ascii_serialization());
        Self { account, marker: folder.join("signed-in").join(hash), memory: Arc::default() }
    }

    pub async fn read(&self) -> Result<Option<Saved>, String> {
        if !self.marker.exists() {
            return Ok(None);
        }
        let mut text = String::new();
        for index in 0.. {
            let part = match belay_credentials::get(&self.part(index)).await {
                Err(KeychainError::Missing(_)) => String::new(),
                part => {
                    part.map_err(|error| format!("Its sign-in cannot be read: {}.", cause(&error)))?.unwrap_or_default()
                }
            };
            text += &part;
            if part.chars().count() < PART_CHARS {
                break;
            }
        }
        Ok(serde_json::from_str(&text).ok())
    }

    /// Saves this secret with the next tokens, in place of the saved one.
    pub fn keep_client_secret(&self, secret: Option<String>) {
        self.memory.lock().client_secret = Some(secret);
    }

    /// Set if the last tokens are only in memory.
    pub fn warning(&self) -> Option<String> {
        self.memory.lock().warning.clone()
    }

    async fn write(&self, saved: &Saved) -> std::io::Result<()> {
        let mut text: Vec<char> = serde_json::to_string(saved)?.chars().collect();
        if text.len().is_multiple_of(PART_CHARS) {
            text.push(' ');
        }
        for (index, part) in text.chunks(PART_CHARS).enumerate() {
            let (account, part) = (self.part(index), String::from_iter(part));
            if let Err(error) = belay_credentials::set(&account, &part).await {
                belay_credentials::hold(&account, &part);
                self.memory.lock().warning = Some(format!("The sign-in lasts until Belay quits: {}.", cause(&error)));
            }
        }
        tokio::fs::create_dir_all(self.marker.parent().expect("the marker is in a folder")).await?;
        tokio::fs::write(&self.marker, "").await
    }

    fn part(&self, index: usize) -> String {
        if index == 0 { self.account.clone() } else { format!("{} {index}", self.account) }
    }
}

#[async_trait::async_trait]
impl CredentialStore for Store {
    async fn load(&self) -> Result<Option<StoredCredentials>, AuthError> {
        Ok(self.read().await.map_err(AuthError::CredentialStoreError)?.map(|saved| saved.credentials))
    }

    async fn save(&self, credentials: StoredCredentials) -> Result<(), AuthError> {
        let kept = self.memory.lock().client_secret.clone();
        let client_secret = match kept {
            Some(secret) => secret,
            None => self.read().await.ok().flatten().and_then(|saved| saved.client_secret),
        };
        let saved = Saved { credentials, client_secret };
        self.write(&saved).await.map_err(|error| AuthError::CredentialStoreError(error.to_string()))
    }

    async fn clear(&self) -> Result<(), AuthError> {
        for account in (0..).map(|index| self.part(index)) {
            match belay_credentials::get(&account).await {
                Ok(None) | Err(KeychainError::Missing(_)) => break,
                Ok(Some(_)) => belay_credentials::delete(&account).await,
                Err(error) => Err(error),
            }
            .map_err(|error| AuthError::CredentialStoreError(cause(&error)))?;
        }
        // A marker without tokens only costs a look in the keychain.
        _ = tokio::fs::remove_file(&self.marker).await;
        Ok(())
    }

    async fn acquire_refresh_guard(&self) -> Result<Option<CredentialRefreshGuard>, AuthError> {
        Ok(Some(CredentialRefreshGuard::new(REFRESHING.lock().await)))
    }
}

/// The error's own words advise on model keys.
fn cause(error: &KeychainError) -> String {
    match error {
        KeychainError::Missing(_) => "no keychain is running".to_owned(),
        KeychainError::Closed(_) => "the keychain is locked".to_owned(),
        KeychainError::Silent => "the keychain did not answer".to_owned(),
        KeychainError::Failed(cause) => format!("the keychain failed ({cause})"),
    }
}
