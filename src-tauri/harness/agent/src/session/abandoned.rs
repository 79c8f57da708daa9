//! Frees the sessions that nobody has come back to, in a harness that runs for months.

use std::collections::HashMap;
use std::time::Duration;

use belay_journal::EntryId;

use super::Session;
use crate::Agent;

impl Agent {
    /// Closes each session that has had no client and no work for at least `patience`. Never ends.
    pub async fn close_abandoned(&self, patience: Duration) {
        let mut suspects = HashMap::new();
        loop {
            tokio::time::sleep(patience).await;
            let before = std::mem::take(&mut suspects);
            let open: Vec<_> = self.open.lock().values().cloned().collect();
            for session in open {
                match session.abandoned_at() {
                    Some(head) if before.get(&session.id) == Some(&head) => self.close(&session.id).await,
                    Some(head) => drop(suspects.insert(session.id.clone(), head)),
                    None => {}
                }
            }
        }
    }
}

impl Session {
    /// Its head, if closing it would stop nothing and lose no message.
    fn abandoned_at(&self) -> Option<EntryId> {
        let working = self.is_busy() || self.jobs.any_alive() || self.driver.try_lock().is_err();
        let state = self.state();
        let unwatched = state.clients.iter().all(|client| client.is_gone());
        (!working && unwatched && state.queue.is_empty()).then_some(state.conversation.head)
    }
}
