//! The default model, for callers that have no choice of their own.

use belay_models::Model;

use super::{Connections, Picked, Purpose, Window};
use crate::{Client, Result};

impl Connections {
    pub(crate) async fn model(&self, client: &dyn Client) -> Result<(Model, Window)> {
        let picked = self.pick("", Purpose::Conversation { warm: None }, client).await?;
        Ok((picked.model, picked.window))
    }

    pub(crate) fn in_use(&self) -> (Option<String>, Window) {
        (self.settings().connection.map(|connection| connection.model), self.window(""))
    }

    pub(crate) async fn learn_window(&self, model: &Model) -> bool {
        let (id, label) = Default::default();
        self.learn(&Picked { model: model.clone(), id, label, window: self.window(""), why: None }).await
    }
}
