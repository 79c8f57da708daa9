//! The hooks that a prompt sets off, and those at a session's start and end.

use std::time::Duration;

use belay_config::kiro::Trigger;
use serde_json::json;

use super::{Turn, stopped};
use crate::gate::About;
use crate::session::Driving;
use crate::{Error, Result};

const SESSION_END_LIMIT: Duration = Duration::from_secs(5);

impl Turn {
    /// What the `SessionStart` hooks have for the model, if this is the first prompt.
    pub(crate) async fn run_start_hooks(&self, driving: &Driving) -> Result<Vec<String>> {
        if self.conversation().prompts() != 1 {
            return Ok(Vec::new());
        }
        Ok(self.fire(driving, Trigger::SessionStart, About::Nothing, || json!({})).await?.context)
    }

    /// What the prompt's hooks add to it. Fails unless all of them have let it through.
    pub(super) async fn run_prompt_hooks(&self, driving: &Driving, words: &str) -> Result<Vec<String>> {
        let (trigger, about) = (Trigger::UserPromptSubmit, About::Prompt(words));
        let said = self.fire(driving, trigger, about, || json!({"prompt": words})).await?;
        match said.blocked {
            Some(reason) => Err(Error::invalid(reason)),
            None if self.cancel.is_cancelled() && !self.hooks_for(trigger, about).is_empty() => Err(stopped()),
            None => Ok(said.context),
        }
    }

    pub(crate) async fn run_end_hooks(self) -> Result<()> {
        if !self.hooks_for(Trigger::SessionEnd, About::Nothing).is_empty() {
            let (driving, cancel) = (self.session.drive().await?, self.cancel.clone());
            tokio::spawn(async move {
                tokio::time::sleep(SESSION_END_LIMIT).await;
                cancel.cancel();
            });
            self.fire(&driving, Trigger::SessionEnd, About::Nothing, || json!({})).await?;
        }
        Ok(())
    }
}
