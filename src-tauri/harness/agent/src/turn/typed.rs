//! A turn in which the user runs a command of their own. No model is asked; it reads the outcome with the next prompt.

use belay_protocol::StopCause;

use super::{Ending, Turn};
use crate::entry::{Entry, Prompt};
use crate::session::Driving;
use crate::{Error, Result, gate, wording};

impl Turn {
    /// Whether a title is only that of the command that the session began with, for the first prompt to replace.
    pub(super) fn stands_in(&self, title: &str) -> bool {
        let conversation = self.conversation();
        conversation.prompts() == 0
            && conversation.turns.first().is_some_and(|turn| wording::headline(&turn.prompt) == title)
    }

    pub(super) async fn run_typed(&self, driving: &Driving, prompt: Prompt, line: &str) -> Result<Ending> {
        let session = &self.session;
        if line.is_empty() {
            return Err(Error::invalid("Write a command after the !, such as !git status.").withdrawing_prompt());
        }
        session.folder().map_err(Error::withdrawing_prompt)?;
        session.take_up_setup().await;
        let title = session.state().title.clone().unwrap_or_else(|| prompt.headline());
        self.record_prompt(driving, prompt, title)?;

        let result = gate::run_typed(self, driving, line).await?;
        let output = wording::fitted(result.text.clone(), self.most_result_bytes());
        self.record(driving, Entry::Aside(Box::new(result)))?;
        self.tell(driving, "", vec![wording::user_ran(&output)])?;
        self.record(driving, Entry::Ended)?;
        session.announce_usage();
        Ok(self.cancel.is_cancelled().then_some(StopCause::Cancelled))
    }
}
