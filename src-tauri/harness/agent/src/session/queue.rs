//! Messages that the user sent during a turn. Each can be changed or withdrawn until it enters the conversation.
//!
//! They are saved beside the journal, and a later harness holds them until the user says so.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_protocol::{Event, FailureCode, QueueEdit, QueuedMessage, Steer};
use serde::{Deserialize, Serialize};

use super::{Session, State};
use crate::entry::Prompt;
use crate::{Attached, Draft, Error, Result, Services, Update, commands};

const FOLDER: &str = "queues";
const MOST_QUEUED: usize = 100;

#[derive(Serialize, Deserialize)]
pub(crate) struct Queued {
    id: String,
    after_turn: bool,
    /// Its turn was stopped, so it enters no other until the user has edited it.
    held: bool,
    pub prompt: Prompt,
}

impl Queued {
    /// A command, the user's or Belay's own, is not for the model, and waits for the turn's end.
    fn steers(&self) -> bool {
        !self.after_turn && !commands::is_own(&self.prompt.text) && self.prompt.command().is_none()
    }
}

impl Session {
    /// The message's id, or `None` if no turn is running to take it.
    pub async fn steer(self: &Arc<Self>, steer: Steer) -> Result<Option<String>> {
        let attachments = steer.attachments.into_iter().flatten().map(Attached::try_from).collect::<Result<_>>()?;
        let prompt = self.read_draft(Draft { text: steer.message, attachments, typed: true }).await?;
        let mut state = self.state();
        if state.turn.is_none() {
            return Ok(None);
        } else if state.queue.len() >= MOST_QUEUED {
            return Err(Error::invalid(format!("{MOST_QUEUED} messages are already waiting.")));
        }
        let (id, after_turn) = (crate::new_id(), steer.after_turn.unwrap_or(false));
        state.queue.push(Queued { id: id.clone(), after_turn, held: false, prompt });
        self.queue_moved(&state);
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
                queued.prompt.has_room_for(&text)?;
                queued.held = false;
                (queued.prompt.text, queued.after_turn) = (text, edit.after_turn.unwrap_or(queued.after_turn));
            }
        }
        self.queue_moved(&state);
        Ok(())
    }

    /// The ids of the messages that were waiting.
    pub fn clear_queue(&self) -> Vec<String> {
        let mut state = self.state();
        let ids = state.queue.drain(..).map(|queued| queued.id).collect();
        self.queue_moved(&state);
        ids
    }

    pub(crate) fn hold_queue(&self) {
        let mut state = self.state();
        if !state.queue.is_empty() {
            state.queue.iter_mut().for_each(|queued| queued.held = true);
            self.queue_moved(&state);
        }
    }

    /// The next message that may enter: any once the turn has ended, else only one that steers it.
    pub(crate) fn dequeue(&self, turn_ended: bool) -> Option<Queued> {
        let mut state = self.state();
        let index = state.queue.iter().position(|queued| !queued.held && (turn_ended || queued.steers()))?;
        let queued = state.queue.remove(index);
        self.queue_moved(&state);
        Some(queued)
    }

    pub(crate) fn requeue(&self, queued: Queued) {
        let mut state = self.state();
        state.queue.insert(0, Queued { held: true, ..queued });
        self.queue_moved(&state);
    }

    /// Holds what waited when a harness last had the session.
    pub(crate) fn with_saved_queue(self: Arc<Self>) -> Arc<Self> {
        if let Ok(saved) = std::fs::read(file(&self.services.data_folder, &self.id)) {
            match serde_json::from_slice::<Vec<Queued>>(&saved) {
                Ok(queue) => {
                    self.state().queue = queue.into_iter().map(|queued| Queued { held: true, ..queued }).collect()
                }
                Err(cause) => tracing::warn!(session = self.id, "its waiting messages are damaged: {cause}"),
            }
        }
        self
    }

    fn queue_moved(&self, state: &State) {
        if let Err(cause) = save(&self.services.data_folder, &self.id, &state.queue) {
            let message = format!("The waiting messages could not be saved, and are lost if Belay ends: {cause}");
            state.send(&self.id, &Update::Event(Event::Problem { message }));
        }
        state.send(&self.id, &state.queue_update());
    }
}

impl State {
    pub(super) fn queue_update(&self) -> Update {
        let message = |Queued { id, after_turn, held, prompt }: &Queued| QueuedMessage {
            id: id.clone(),
            text: prompt.text.clone(),
            after_turn: *after_turn,
            held: *held,
            attachments: prompt.enclosures(),
        };
        Update::Event(Event::Queue { messages: self.queue.iter().map(message).collect() })
    }
}

impl Services {
    pub(crate) fn forget_queue(&self, session: &str) -> Result<()> {
        save(&self.data_folder, session, &[]).map_err(|cause| Error::new(FailureCode::Storage, cause))
    }
}

/// An empty queue leaves no file.
fn save(data_folder: &Path, session: &str, queue: &[Queued]) -> io::Result<()> {
    let (file, folder) = (file(data_folder, session), data_folder.join(FOLDER));
    if queue.is_empty() {
        return if file.exists() { std::fs::remove_file(file) } else { Ok(()) };
    }
    std::fs::create_dir_all(&folder)?;
    let mut new = tempfile::NamedTempFile::new_in(folder)?;
    new.write_all(&serde_json::to_vec(queue)?)?;
    Ok(new.persist(file).map(drop)?)
}

fn file(data_folder: &Path, session: &str) -> PathBuf {
    data_folder.join(FOLDER).join(format!("{session}.json"))
}
