//! The work that only a clone has, and that would go with it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Cloud;
use super::record::Record;
use crate::{Agent, Error, Result, Services, blocking, library, wording};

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
        let Record { state, base_commit, .. } = cloud.read().map_err(unknown)?;
        let delivered = state.pushed.map_or(base_commit, |pushed| pushed.commit);
        let changed = cloud.work_beyond(&delivered, &self.services).await.map_err(unknown)?;
        let loss = wording::about_files("Changes to these files were never delivered, and would be lost", &changed);
        loss.map_or(Ok(()), |loss| Err(Error::invalid(loss)))
    }
}

impl Cloud {
    /// The work in the clone that `commit` lacks.
    pub(super) async fn work_beyond(&self, commit: &str, services: &Arc<Services>) -> Result<Vec<String>> {
        let changed = self.workspace.changed_since(commit).await.map_err(Error::invalid)?;
        let mut work: Vec<_> = changed.iter().map(|name| String::from_utf8_lossy(name).into_owned()).collect();
        work.extend(self.ignored_work().await?);

        // Neither list reaches into a build's folder, or into a submodule that was never fetched.
        let tracked = self.workspace.tracked().await.map_err(Error::invalid)?;
        let (services, clone) = (services.clone(), self.workspace.clone.clone());
        blocking(move || {
            let mut edited = services.edited_by(&services.journal.sessions(clone.to_str(), None)?.sessions)?;
            for name in &tracked {
                edited.remove(Path::new(&*String::from_utf8_lossy(name)));
            }
            let named: BTreeSet<_> = work.iter().map(PathBuf::from).collect();
            edited.retain(|path| path.is_relative() && !library::lies_in(path, &named) && clone.join(path).is_file());
            work.extend(edited.iter().map(|path| path.display().to_string()));
            Ok(work)
        })
        .await
    }

    /// What git ignores, less what a build or the set-up command made.
    pub(super) async fn ignored_work(&self) -> Result<Vec<String>> {
        let (clone, prepared) = (self.workspace.clone.clone(), self.read()?.prepared);
        let listed = self.workspace.ignored().await.map_err(Error::invalid)?;
        Ok(blocking(move || library::changed_since(&clone, &listed, prepared)).await)
    }
}
