//! The one way into a session's journal. Whoever drives it has caught up with other processes, and mended any crash.

use std::sync::Arc;

use belay_journal::{EntryId, Journal, SessionLock};
use belay_protocol::FailureCode;
use tokio::sync::OwnedMutexGuard;

use super::{Session, State};
use crate::entry::{Entry, Saved};
use crate::{Error, Result, Update, timeline};

/// Proves that nothing else, in any process, is adding to this session.
pub(crate) struct Driving {
    _everywhere: SessionLock,
    _here: OwnedMutexGuard<()>,
}

impl Session {
    /// Waits for the right to add entries, then catches up with other processes and mends what a crash left.
    pub(crate) async fn drive(self: &Arc<Self>) -> Result<Driving> {
        let here = self.driver.clone().lock_owned().await;
        let driving = Driving { _everywhere: lock(&self.services.journal, &self.id)?, _here: here };
        self.catch_up()?;
        self.follow_choices()?;
        let damaged = {
            let state = self.state();
            state.unmended || state.conversation.turn_open
        };
        if damaged {
            self.recover(&driving).await?;
            self.state().unmended = false;
        }
        Ok(driving)
    }

    /// Saves an entry after the head, then shows it.
    pub(crate) fn record(&self, _: &Driving, mut entry: Entry) -> Result<EntryId> {
        let mut state = self.state();
        if let Entry::Prompt(prompt) = &mut entry {
            prompt.number = state.conversation.turns.len() + 1;
        }
        let head = state.conversation.head;
        let saved = self.services.journal.append(&self.id, head + 1, head, entry)?;
        match &saved.body {
            Entry::Result(result) | Entry::Aside(result) => state.forget_unsaved_call(&result.view.id),
            Entry::Started | Entry::Plan(_) => {}
            _ => state.unsaved.clear(),
        }
        timeline::updates(&saved, false).iter().for_each(|update| state.send(&self.id, update));
        state.conversation.push(saved);
        Ok(head + 1)
    }

    /// Saves an entry after `parent`, which moves the conversation there unless it is the head.
    pub(crate) fn record_after(&self, driving: &Driving, parent: EntryId, entry: Entry) -> Result<()> {
        let head = self.state().conversation.head;
        if parent == head {
            return self.record(driving, entry).map(drop);
        }
        self.services.journal.append(&self.id, head + 1, parent, entry)?;
        self.catch_up()
    }

    /// Removes a prompt that was never answered, with all else that came after the entry `before`.
    pub(crate) fn withdraw_after(&self, _: &Driving, before: EntryId) -> Result<()> {
        let (journal, head) = (&self.services.journal, self.state().conversation.head);
        // Its ids are not used again: a change that one of its hooks made carries one.
        journal.append(&self.id, head + 1, before, Entry::Ended)?;
        Ok(journal.withdraw(&self.id, before + 1..=head)?)
    }

    /// Follows the journal's head, if it has moved other than by [`Self::record`].
    pub(crate) fn catch_up(&self) -> Result<()> {
        let mut state = self.state();
        let head = self.services.journal.head(&self.id)?;
        if head == state.conversation.head {
            return Ok(());
        }
        // The first reading moves nothing: there is no history yet that a client could have been shown.
        let watching = if state.conversation.head == 0 { Vec::new() } else { state.clients.clone() };
        state.follow(self.services.journal.path(&self.id, head)?);
        watching.iter().try_for_each(|client| self.replay(&state, client.as_ref(), client.can_reset()))
    }

    /// Catches up if nothing has been read yet, and returns the head and its timeline from that same reading.
    pub(super) fn first_reading(&self) -> Result<Option<(EntryId, Vec<Update>)>> {
        let mut state = self.state();
        let head = self.services.journal.head(&self.id)?;
        if state.conversation.head != 0 || head == 0 {
            return Ok(None);
        }
        let path = self.services.journal.path(&self.id, head)?;
        let history = timeline::replay(&path);
        state.follow(path);
        Ok(Some((head, history)))
    }
}

impl State {
    fn follow(&mut self, path: Vec<Saved>) {
        self.conversation = path.into_iter().collect();
        self.unsaved.clear();
        self.unmended = true;
    }
}

pub(crate) fn lock(journal: &Journal, session: &str) -> Result<SessionLock> {
    let busy = || {
        Error::new(FailureCode::Busy, "This session is working in another Belay process. Try again when it is idle.")
    };
    journal.lock(session)?.ok_or_else(busy)
}
