//! Follows the list as this process and others change it. Uses no CPU while nothing is at work.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use belay_protocol::LibraryChange;
use tokio::sync::Notify;

use super::Missing;
use crate::{Agent, Result};

/// A process that dies tells nobody, so its sessions are looked at this often while they work.
const POLL: Duration = Duration::from_secs(2);

pub struct LibraryWatch {
    agent: Arc<Agent>,
    /// `None` if the system has no watch to spare, which leaves polling.
    watch: Option<belay_journal::Watch>,
    rung: Arc<Notify>,
    seen: i64,
    elsewhere: HashSet<String>,
}

impl Agent {
    pub fn watch(self: &Arc<Self>) -> Result<LibraryWatch> {
        let (journal, rung) = (&self.services.journal, Arc::new(Notify::new()));
        let bell = rung.clone();
        let watch = journal.watch(move || bell.notify_one()).inspect_err(|error| tracing::warn!("{error}")).ok();
        let elsewhere = journal.with_status()?.into_iter().map(|record| record.id).collect();
        Ok(LibraryWatch { agent: self.clone(), watch, rung, seen: journal.last_change()?, elsewhere })
    }
}

impl LibraryWatch {
    /// Waits for the list to change.
    pub async fn next(&mut self) -> LibraryChange {
        loop {
            let polls = self.watch.is_none() || !self.elsewhere.is_empty();
            tokio::select! {
                () = self.rung.notified() => {}
                () = tokio::time::sleep(POLL), if polls => {}
            }
            match self.look() {
                Ok(change) if change == LibraryChange::default() => {}
                Ok(change) => return change,
                Err(error) => tracing::warn!("the list of sessions was not read: {error}"),
            }
        }
    }

    fn look(&mut self) -> Result<LibraryChange> {
        let (agent, journal) = (&self.agent, &self.agent.services.journal);
        for id in std::mem::take(&mut self.elsewhere) {
            if let Some(record) = journal.session(&id)?
                && agent.works_elsewhere(&id, agent.status_of(&record)?)
            {
                self.elsewhere.insert(id);
            }
        }
        let (mut change, mut missing, mut seen) = (LibraryChange::default(), Missing::new(), self.seen);
        for (number, id) in journal.changed_since(self.seen)? {
            seen = number;
            let Some(record) = journal.session(&id)?.filter(|record| agent.is_listed(record)) else {
                change.removed.push(id);
                continue;
            };
            agent.follow_title(&record);
            let summary = agent.summary(record, &mut missing)?;
            self.elsewhere.extend(agent.works_elsewhere(&id, summary.status).then_some(id));
            change.sessions.push(summary);
        }
        self.seen = seen;
        Ok(change)
    }
}
