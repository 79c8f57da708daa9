//! Messages that were sent during the turn. One that steers it enters between two requests, any other after its answer.

use super::{Ending, Turn};
use crate::entry::Entry;
use crate::session::Driving;
use crate::{Error, Result, commands};

impl Turn {
    /// Lets in the messages that steer the turn, each as a prompt would be. Returns whether any entered.
    pub(super) async fn take_steering(&self, driving: &Driving) -> Result<bool> {
        let mut entered = false;
        while self.delegate.is_none()
            && !self.cancel.is_cancelled()
            && let Some(queued) = self.session.dequeue(false)
        {
            let mut prompt = queued.prompt.clone();
            let admitted = async {
                Result::Ok((self.run_prompt_hooks(driving, &prompt.text).await?, self.expand(&mut prompt).await?))
            };
            match admitted.await {
                Ok((context, steering)) => {
                    self.record(driving, Entry::Steered(prompt))?;
                    self.disclose(driving, steering)?;
                    self.tell(driving, "", context)?;
                    entered = true;
                }
                Err(error) => {
                    self.session.announce_problem(format!("Your message was not sent. {error}"));
                    self.session.requeue(queued);
                }
            }
        }
        Ok(entered)
    }

    /// Goes on for as long as each answer is finished. Returns how the last one ended.
    pub(super) async fn answer_queued(&self, driving: &Driving, mut ended: Result<Ending>) -> Result<Ending> {
        while let Ok(None) = ended
            && let Some(queued) = self.session.dequeue(true)
        {
            let outcome = match commands::parse(&queued.prompt.text) {
                Some(command) => command.run(self, driving, true).await,
                None => self.converse(driving, queued.prompt.clone()).await,
            };
            ended = outcome.map_err(|error| {
                if error.prompt_withdrawn {
                    self.session.requeue(queued);
                }
                // The prompt that the client sent is safe in the conversation.
                Error { prompt_withdrawn: false, ..error }
            });
        }
        ended
    }
}
