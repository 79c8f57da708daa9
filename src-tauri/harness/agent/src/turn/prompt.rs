//! One prompt for the model: what may still refuse it, its place in the journal, and its answer.

use belay_config::kiro::{Hook, HookAction, Trigger};
use belay_protocol::{Status, StopCause};
use serde_json::json;

use super::exchange::{Exchange, Stopped};
use super::{Ending, Turn, stopped, title};
use crate::connection::Picked;
use crate::entry::{Entry, Prompt, SESSION_START};
use crate::gate::About;
use crate::session::Driving;
use crate::setup::Disclosure;
use crate::{Error, Result, commands};

pub(crate) struct Opening {
    model: Option<Picked>,
    /// What the prompt calls for.
    steering: Vec<Disclosure>,
    /// The manual hook that it runs.
    hook: Option<Hook>,
}

impl Turn {
    pub(crate) async fn converse(&self, driving: &Driving, mut prompt: Prompt) -> Result<Ending> {
        if let Some(line) = prompt.command().map(str::to_owned) {
            return self.run_typed(driving, prompt, &line).await;
        }
        let session = &self.session;
        let opening = self.open(driving, &mut prompt).await.map_err(Error::withdrawing_prompt)?;
        let mut exchange = Exchange::new(self, driving, opening.model);
        let (former_title, words) = (session.state().title.clone(), prompt.text.clone());
        let kept_title = former_title.clone().filter(|title| !self.stands_in(title));
        let title = kept_title.clone().unwrap_or_else(|| prompt.headline());
        let wants_title = kept_title.is_none() && title != words.trim();
        let before = self.conversation().head;
        self.record_prompt(driving, prompt, title)?;

        let stop = match self.answer(driving, &mut exchange, &words, opening.steering, opening.hook).await {
            Ok(stop) => stop,
            Err(error) if !exchange.answered => {
                session.withdraw_after(driving, before)?;
                session.set_title(former_title)?;
                session.catch_up()?;
                return Err(error.withdrawing_prompt());
            }
            Err(error) => {
                session.stop_turn(driving, StopCause::Failed, error.message.clone())?;
                return Err(error);
            }
        };
        if let Some(model) = exchange.model.filter(|_| wants_title && exchange.answered) {
            tokio::spawn(title::improve(session.clone(), self.client.clone(), model.id, words));
        }
        let Some((cause, message)) = stop else { return Ok(None) };
        session.stop_turn(driving, cause, message)?;
        Ok(Some(cause))
    }

    /// All that comes before the prompt is saved, and may still refuse it.
    pub(crate) async fn open(&self, driving: &Driving, prompt: &mut Prompt) -> Result<Opening> {
        let session = &self.session;
        session.folder()?;
        self.note_cloud_turn()?;
        self.heeded.lock().clear();
        session.take_up_setup().await;
        self.settle_trust(false).await?;
        // Going on without it would drop its limits.
        if let Some(name) = session.wanted_agent().filter(|_| self.equipment().name().is_none()) {
            let advice = "Project setup and `belay check` say why. Mend it, or choose another agent.";
            return Err(Error::invalid(format!("The file of the agent {name} is gone or cannot be read. {advice}")));
        }
        session.adopt_default_agent()?;
        if self.cancel.is_cancelled() {
            return Err(stopped());
        }
        let (model, hook) = (self.pick_model().await?, commands::manual_hook(&prompt.text, &self.equipment())?);
        let steering = self.expand(prompt).await?;
        self.brief(driving).await?;
        self.record_mode(driving)?;
        Ok(Opening { model, steering, hook })
    }

    /// The prompt's entry is its checkpoint.
    pub(super) fn record_prompt(&self, driving: &Driving, prompt: Prompt, title: String) -> Result<()> {
        self.session.record(driving, Entry::Prompt(prompt)).map_err(Error::withdrawing_prompt)?;
        self.session.set_title(Some(title))?;
        self.session.set_status(Status::Working);
        Ok(())
    }

    /// The prompt's hooks run after its checkpoint, so that what they change is restored with it.
    async fn answer(
        &self,
        driving: &Driving,
        exchange: &mut Exchange<'_>,
        words: &str,
        steering: Vec<Disclosure>,
        hook: Option<Hook>,
    ) -> Result<Option<Stopped>> {
        let at_start = self.run_start_hooks(driving).await?;
        let context = match &hook {
            Some(hook) => self.fire(driving, Trigger::Manual, About::Hook(&hook.id()), || json!({})).await?.context,
            None => self.run_prompt_hooks(driving, words).await?,
        };
        self.session.state().prompted = true;
        self.disclose(driving, steering)?;
        self.tell(driving, SESSION_START, at_start)?;
        self.tell(driving, "", context)?;
        if hook.is_some_and(|hook| matches!(hook.action, HookAction::Command(_))) && !self.cancel.is_cancelled() {
            return self.record(driving, Entry::Ended).map(|()| None);
        }
        // Beside the first request, so that it does not hold that up.
        tokio::join!(exchange.run(), self.session.announce_setup_problems()).0
    }
}
