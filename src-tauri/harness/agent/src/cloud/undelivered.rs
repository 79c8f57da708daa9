//! The work that only a clone has, and that would go with it.

use std::path::Path;

use super::Cloud;
use super::record::Record;
use crate::{Agent, Error, Result, blocking, library, wording};

impl Agent {
    /// Fails if deleting the session would delete a clone with work that was never delivered.
    pub async fn check_delivered(&self, id: &str) -> Result<()> {
        let journal = &self.services.journal;
        let Some(root) = journal.session(id)?.map(|record| record.project) else { return Ok(()) };
        let Some(cloud) = Cloud::at(Path::new(&root), &self.services) else { return Ok(()) };
        if !Path::new(&root).exists() || journal.sessions(Some(&root), None)?.sessions.len() > 1 {
            return Ok(());
        }
        let unknown = |cause| Error::invalid(format!("Its clone may hold work that was never delivered. {cause}"));
        let changed = cloud.undelivered().await.map_err(unknown)?;
        let loss = wording::about_files("Changes to these files were never delivered, and would be lost", &changed);
        loss.map_or(Ok(()), |loss| Err(Error::invalid(loss)))
    }
}

impl Cloud {
    async fn undelivered(&self) -> Result<Vec<String>> {
        let Record { state, base_commit, .. } = self.read()?;
        let delivered = state.pushed.map_or(base_commit, |pushed| pushed.commit);
        let changed = self.workspace.changed_since(&delivered).await.map_err(Error::invalid)?;
        let changed = changed.iter().map(|name| String::from_utf8_lossy(name).into_owned());
        Ok(changed.chain(self.ignored_work().await?).collect())
    }

    /// What git ignores, less what a build or the set-up command made.
    pub(super) async fn ignored_work(&self) -> Result<Vec<String>> {
        let (clone, prepared) = (self.workspace.clone.clone(), self.read()?.prepared);
        let listed = self.workspace.ignored().await.map_err(Error::invalid)?;
        Ok(blocking(move || library::changed_since(&clone, &listed, prepared)).await)
    }
}
