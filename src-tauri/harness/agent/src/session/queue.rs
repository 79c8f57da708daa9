//! Messages that the user sent during a turn. Each can be changed or withdrawn until it enters the conversation.

use std::sync::Arc;

use belay_protocol::{Event, QueueEdit, QueuedMessage, Steer};

use super::{Session, State};
use crate::entry::Prompt;
use crate::{Attached, Draft, Error, Result, Update, commands};

const MOST_QUEUED: usize = 100;

pub(crate) struct Queued {
    id: String,
    after_turn: bool,
    /// Its turn was stopped, so it enters no other until the user has edited it.
    held: bool,
    paths: Vec<String>,
    pub prompt: Prompt,
}

impl Queued {
    /// A slash command of Belay's own is not for the model, and waits for the turn's end.
    fn steers(&self) -> bool {
        !self.after_turn && !commands::is_own(&self.prompt.text)
    }
}

impl Session {
    /// The message's id, or `None` if no turn is running to take it.
    pub async fn steer(self: &Arc<Self>, steer: Steer) -> Result<Option<String>> {
        let paths = steer.paths.unwrap_or_default();
        let attachments = paths.iter().map(|path| Attached::Path(path.into())).collect();
        let prompt = self.read_draft(Draft { text: steer.message, attachments }).await?;
        let mut state = self.state();
        if state.turn.is_none() {
            return Ok(None);
        } else if state.queue.len() >= MOST_QUEUED {
            return Err(Error::invalid(format!("{MOST_QUEUED} messages are already waiting.")));
        }
        let (id, after_turn) = (crate::new_id(), steer.after_turn.unwrap_or(false));
        state.queue.push(Queued { id: id.clone(), after_turn, held: false, paths, prompt });
        state.announce_queue(&self.id);
        Ok(Some(id))
    }

    pub fn edit_queue(&self, edit: QueueEdit) -> Result<()> {
        let mut state = self.state();
        let gone = || Error::invalid("That message is no longer waiting: the agent has it, or it was withdrawn.");
        let index = state.queue.iter().position(|queued| queued.id == edit.message_id).ok_or_else(gone)?;
        match edit.text.filter(|text| !text.trim().is_empty()) {
            None => drop(state.queue.remove(index)),
            Some(text) => {
                let queued = &mut state.queue[index];
                queued.held = false;
                (queued.prompt.text, queued.after_turn) = (text, edit.after_turn.unwrap_or(queued.after_turn));
            }
        }
        state.announce_queue(&self.id);
        Ok(())
    }

    /// The ids of the messages that were waiting.
    pub fn clear_queue(&self) -> Vec<String> {
        let mut state = self.state();
        let ids = state.queue.drain(..).map(|queued| queued.id).collect();
        state.announce_queue(&self.id);
        ids
    }

    pub(crate) fn hold_queue(&self) {
        self.state().queue.iter_mut().for_each(|queued| queued.held = true);
    }

    /// The next message that may enter: any once the turn has ended, else only one that steers it.
    pub(crate) fn dequeue(&self, turn_ended: bool) -> Option<Queued> {
        let mut state = self.state();
        let index = state.queue.iter().position(|queued| !queued.held && (turn_ended || queued.steers()))?;
        let queued = state.queue.remove(index);
        state.announce_queue(&self.id);
        Some(queued)
    }

    pub(crate) fn requeue(&self, queued: Queued) {
        let mut state = self.state();
        state.queue.insert(0, Queued { held: true, ..queued });
        state.announce_queue(&self.id);
    }
}

impl State {
    pub(super) fn queue_update(&self) -> Update {
        let message = |Queued { id, after_turn, paths, prompt, .. }: &Queued| QueuedMessage {
            id: id.clone(),
            text: prompt.text.clone(),
            after_turn: *after_turn,
            paths: paths.clone(),
        };
        Update::Event(Event::Queue { messages: self.queue.iter().map(message).collect() })
    }

    fn announce_queue(&self, session: &str) {
        self.send(session, &self.queue_update());
    }
}
