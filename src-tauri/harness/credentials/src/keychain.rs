//! API keys in the OS keychain, by account. Never writes a key anywhere else, and never blocks its caller.
//!
//! A key is read once per run, since each read can raise a prompt.

use std::collections::BTreeMap;
use std::time::Duration;

use keyring::Entry;
use parking_lot::Mutex;

const SERVICE: &str = "Belay";
/// Long enough to type a password into an unlock prompt.
const DEADLINE: Duration = Duration::from_secs(30);

static KNOWN: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());
/// One call at a time, so that a locked keychain raises one prompt.
static TURN: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

/// The key held for this run, or else the keychain's.
pub async fn get(account: &str) -> Result<Option<String>, KeychainError> {
    if let Some(key) = known(account) {
        return Ok(Some(key));
    }
    with_entry(account, |account, entry| {
        // The call that this one waited for may have read it.
        if let Some(key) = known(account) {
            return Ok(Some(key));
        }
        match entry.get_password() {
            // A key that was held while the prompt was open is the newer one.
            Ok(key) => Ok(Some(KNOWN.lock().entry(account.to_owned()).or_insert(key).clone())),
            Err(keyring::Error::NoEntry) => Ok(None),
            Err(error) => Err(error),
        }
    })
    .await
}

pub async fn set(account: &str, key: &str) -> Result<(), KeychainError> {
    let saved = key.to_owned();
    with_entry(account, move |_, entry| entry.set_password(&saved)).await?;
    hold(account, key);
    Ok(())
}

/// Keeps a key in memory until this process ends.
pub fn hold(account: &str, key: &str) {
    KNOWN.lock().insert(account.to_owned(), key.to_owned());
}

/// Forgets a key, held or saved. That there was none is no error.
pub async fn delete(account: &str) -> Result<(), KeychainError> {
    let was_known = KNOWN.lock().remove(account).is_some();
    let deleted = with_entry(account, |_, entry| match entry.delete_credential() {
        Err(keyring::Error::NoEntry) => Ok(()),
        other => other,
    });
    match deleted.await {
        Err(KeychainError::Missing(_)) if was_known => Ok(()),
        other => other,
    }
}

/// Each message names the cause and a way out, and holds no key.
#[derive(Debug, thiserror::Error)]
pub enum KeychainError {
    #[error(
        "No keychain is running. Start one, such as GNOME Keyring or KWallet, and then Belay again, \
         or set BELAY_API_KEY. The system said: {0}"
    )]
    Missing(String),
    #[error("The keychain is locked or has no default keyring ({0}). Unlock or create it, or set BELAY_API_KEY.")]
    Closed(String),
    #[error("The keychain did not answer. Answer its unlock prompt and try again, or set BELAY_API_KEY.")]
    Silent,
    #[error("The keychain failed ({0}). Try again, or set BELAY_API_KEY.")]
    Failed(String),
}

impl From<keyring::Error> for KeychainError {
    fn from(error: keyring::Error) -> Self {
        match (error, Entry::store_status()) {
            (_, Err(keyring::Error::PlatformFailure(cause))) => Self::Missing(cause.to_string()),
            (_, Err(cause)) => Self::Missing(cause.to_string()),
            (keyring::Error::NoStorageAccess(cause), _) => Self::Closed(cause.to_string()),
            (other, _) => Self::Failed(other.to_string()),
        }
    }
}

fn known(account: &str) -> Option<String> {
    KNOWN.lock().get(account).cloned()
}

/// A call can wait on a prompt for ever, so it gets a plain thread: a runtime would wait for its own at exit.
async fn with_entry<T: Send + 'static>(
    account: &str,
    call: impl FnOnce(&str, Entry) -> keyring::Result<T> + Send + 'static,
) -> Result<T, KeychainError> {
    let account = account.to_owned();
    let answer = async {
        let turn = TURN.lock().await;
        let (send, receive) = tokio::sync::oneshot::channel();
        std::thread::spawn(move || {
            let result = Entry::new(SERVICE, &account).and_then(|entry| call(&account, entry));
            drop(turn);
            // Past the deadline nobody listens.
            send.send(result.map_err(KeychainError::from)).ok();
        });
        receive.await.unwrap_or_else(|_| Err(KeychainError::Failed("the call ended without an answer".to_owned())))
    };
    tokio::time::timeout(DEADLINE, answer).await.unwrap_or(Err(KeychainError::Silent))
}
