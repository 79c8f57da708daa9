//! Gives a session that a crash cut short a valid ending, in its files and in its history.

use std::sync::Arc;

use belay_protocol::{Halt, StopCause};

use super::{Driving, Session};
use crate::entry::Entry;
use crate::{Result, Update, blocking, gate};

const INTERRUPTED: &str = "Belay ended before this turn was finished.";

impl Session {
    pub(super) async fn recover(self: &Arc<Self>, driving: &Driving) -> Result<()> {
        // A session whose folder is gone can still be read.
        if let Ok(folder) = self.folder() {
            let id = self.id.clone();
            if let Err(error) = blocking(move || folder.recover(&id)).await {
                self.announce_problem(format!("Work that a crash interrupted could not be recovered: {error}"));
            }
            self.record_finished_restore(driving).await?;
        }
        if self.state().conversation.turn_open {
            self.stop_turn(driving, StopCause::Interrupted, INTERRUPTED.to_owned())?;
        }
        Ok(())
    }

    /// Ends the turn early. Each call still gets its one result, or no server would take the history.
    pub(crate) fn stop_turn(&self, driving: &Driving, cause: StopCause, message: String) -> Result<()> {
        while let Some((call, started)) = self.next_open_call() {
            let result = gate::unfinished(&call, self, if started { Halt::Interrupted } else { Halt::NotStarted });
            self.announce(&Update::Call { view: Box::new(result.view.clone()), first: true });
            self.record(driving, Entry::Result(Box::new(result)))?;
        }
        let endings = self.state().conversation.spec.endings();
        endings.into_iter().try_for_each(|ending| self.record(driving, ending).map(drop))?;
        let (cause, message) = match cause {
            StopCause::Cancelled if self.is_host_stopping() => (StopCause::Interrupted, INTERRUPTED.to_owned()),
            _ => (cause, message),
        };
        self.record(driving, Entry::Stopped { cause, message }).map(drop)
    }

    fn next_open_call(&self) -> Option<(belay_models::ToolCall, bool)> {
        let state = self.state();
        state.conversation.open_calls.front().map(|call| (call.clone(), state.conversation.started > 0))
    }
}
