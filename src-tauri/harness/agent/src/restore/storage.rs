//! The room that all sessions' checkpoints take on disk.

use belay_checkpoints::Store;
use belay_protocol::Storage;

use crate::{Agent, Result, blocking};

impl Agent {
    pub async fn storage(&self) -> Result<Storage> {
        let store = self.services.store.clone();
        let usage = blocking(move || store.usage()).await?;
        Ok(Storage { used_bytes: usage.used, cap_bytes: usage.cap })
    }

    pub async fn cap_storage(&self, bytes: u64) -> Result<Storage> {
        self.prune(move |store| store.set_cap(bytes)).await
    }

    pub async fn clear_storage(&self) -> Result<Storage> {
        self.prune(Store::clear).await
    }

    async fn prune(
        &self,
        prune: impl FnOnce(&Store) -> belay_checkpoints::Result<()> + Send + 'static,
    ) -> Result<Storage> {
        let store = self.services.store.clone();
        blocking(move || prune(&store)).await?;
        self.open.lock().values().for_each(|session| session.announce_changes());
        self.storage().await
    }
}
