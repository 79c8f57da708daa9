//! The conversation that a turn adds to: the session's own, or a subagent's.
//!
//! A subagent's lives only as long as its task. The journal keeps its calls, for the timeline, and its report.

use std::sync::Arc;

use belay_journal::now;
use belay_models::Effort;
use belay_permissions::Capability::{Mcp, Shell, Subagent, WebFetch, WebSearch};
use belay_permissions::{Effect, Policy};
use belay_protocol::Event;
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};

use super::{Turn, stopped};
use crate::connection::{Picked, Purpose, Window};
use crate::conversation::Conversation;
use crate::entry::{Entry, Saved};
use crate::equipment::{Equipment, Role};
use crate::session::Driving;
use crate::{Result, Update};

pub struct Delegate {
    /// The parent's call that started it.
    pub call: String,
    pub equipment: Arc<Equipment>,
    /// Holds its own rules, which can only add to what asks or is denied.
    pub policy: Policy,
    pub model: String,
    pub effort: Option<Effort>,
    pub conversation: Mutex<Conversation>,
    pub window: Mutex<Window>,
}

impl Delegate {
    pub fn limits_paths(&self) -> bool {
        let about_files = |capability| !matches!(capability, Shell | Mcp | WebFetch | WebSearch | Subagent);
        let mut rules = self.equipment.custom().into_iter().flat_map(|agent| &agent.rules.rules);
        rules.any(|(_, rule)| rule.effect > Effect::Allow && about_files(rule.capability))
    }
}

impl Turn {
    pub(crate) fn conversation(&self) -> MappedMutexGuard<'_, Conversation> {
        match &self.delegate {
            Some(delegate) => MutexGuard::map(delegate.conversation.lock(), |conversation| conversation),
            None => MutexGuard::map(self.session.state(), |state| &mut state.conversation),
        }
    }

    pub(crate) fn equipment(&self) -> Arc<Equipment> {
        self.delegate
            .as_ref()
            .map_or_else(|| self.session.state().equipment.clone(), |delegate| delegate.equipment.clone())
    }

    pub(crate) fn window(&self) -> MappedMutexGuard<'_, Window> {
        match &self.delegate {
            Some(delegate) => MutexGuard::map(delegate.window.lock(), |window| window),
            None => MutexGuard::map(self.session.state(), |state| &mut state.window),
        }
    }

    /// The chosen model and effort.
    pub(crate) fn choice(&self) -> (String, Option<Effort>) {
        match &self.delegate {
            Some(delegate) => (delegate.model.clone(), delegate.effort),
            None => {
                let choices = &self.session.state().choices;
                (choices.model.clone(), choices.effort)
            }
        }
    }

    /// The model for the conversation, or none for the tour.
    pub(crate) async fn pick_model(&self) -> Result<Option<Picked>> {
        if self.session.tour {
            return Ok(None);
        }
        let choice = self.choice().0;
        let warm = self.conversation().warm_model().map(str::to_owned);
        let purpose = Purpose::Conversation { warm: warm.as_deref() };
        // The keychain may be waiting for a password.
        let picking = self.session.services.connections.pick(&choice, purpose, self.client.as_ref());
        let picked = self.cancel.run_until_cancelled(picking).await.ok_or_else(stopped)??;
        *self.window() = picked.window;
        Ok(Some(picked))
    }

    /// One reply's results must leave room for the rest, however small the window: a quarter of it at most.
    pub(crate) fn most_result_bytes(&self) -> usize {
        let window = self.window().tokens;
        self.conversation().meter.bytes(window / 4)
    }

    pub(crate) fn record(&self, driving: &Driving, entry: Entry) -> Result<()> {
        if self.delegate.is_none() {
            return self.session.record(driving, entry).map(drop);
        }
        if let Entry::Result(result) = &entry {
            self.session.record(driving, Entry::Aside(Box::new(result.for_the_timeline())))?;
        }
        let mut conversation = self.conversation();
        let parent = conversation.head;
        conversation.push(Saved { id: parent + 1, parent, at: now(), body: entry });
        Ok(())
    }

    /// Of a subagent, the user sees what it does but not what it says.
    pub(crate) fn show(&self, update: Update) {
        if self.delegate.is_none()
            || matches!(update, Update::Call { .. } | Update::Event(Event::Output { .. } | Event::Problem { .. }))
        {
            self.session.show(update);
        }
    }

    /// Tells the model of the mode, if it is not the one that it knows of.
    pub(crate) fn record_mode(&self, driving: &Driving) -> Result<()> {
        let chosen = self.session.state().choices.mode;
        let known = self.conversation().mode;
        if chosen == known || matches!(self.equipment().role, Role::Explore) {
            Ok(())
        } else {
            self.record(driving, Entry::Mode(chosen))
        }
    }
}
