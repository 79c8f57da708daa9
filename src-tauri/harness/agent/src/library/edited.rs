//! The files that edit tools wrote. Those are work wherever they lie, since no build makes them again.

use std::collections::BTreeSet;
use std::path::PathBuf;

use belay_checkpoints::Kind;
use belay_journal::SessionRecord;

use crate::{Result, Services};

impl Services {
    /// For `sessions` that share a folder. A path is relative to it, or absolute outside it. Blocks.
    pub(crate) fn edited_by(&self, sessions: &[SessionRecord]) -> Result<BTreeSet<PathBuf>> {
        let mut edits = Vec::new();
        for session in sessions {
            edits.extend(self.store.log(&session.id)?.iter().filter(|set| set.kind == Kind::Edit).map(|set| set.id));
        }
        let written = self.store.changes(&edits)?.into_iter().filter(|change| change.after.is_some());
        Ok(written.map(|change| change.path.into()).collect())
    }
}
