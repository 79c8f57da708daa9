//! A session's setup as its clients see and change it.

use std::sync::Arc;

use belay_protocol::{PowerPreview, SetupReport};

use crate::{Result, Session, blocking};

impl Session {
    pub async fn setup_report(self: &Arc<Self>) -> SetupReport {
        self.refresh_setup().await;
        let session = self.clone();
        blocking(move || session.setup.report(&session.policy)).await
    }

    pub async fn answer_trust(self: &Arc<Self>, digest: String, trusted: bool) -> Result<SetupReport> {
        self.change_setup(move |session| session.setup.answer_trust(&digest, trusted, &session.policy)).await
    }

    pub async fn preview_power(&self, source: &str) -> Result<PowerPreview> {
        self.setup.preview_power(source, &self.services.environment).await
    }

    pub async fn install_power(self: &Arc<Self>, preview_id: String) -> Result<SetupReport> {
        self.change_setup(move |session| session.setup.install_power(&preview_id)).await
    }

    pub async fn remove_power(self: &Arc<Self>, name: String) -> Result<SetupReport> {
        self.refresh_setup().await;
        self.change_setup(move |session| session.setup.remove_power(&name)).await
    }

    async fn change_setup(
        self: &Arc<Self>,
        change: impl FnOnce(&Self) -> Result<()> + Send + 'static,
    ) -> Result<SetupReport> {
        let session = self.clone();
        blocking(move || change(&session)).await?;
        Ok(self.setup_report().await)
    }
}
