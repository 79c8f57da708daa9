//! Commands that a session left running in the background.

use std::sync::Arc;
use std::time::Duration;

use belay_process::Ending;
use belay_protocol::Job;

use super::Session;
use crate::confinement::{Confinement, Site};
use crate::{Error, Result, blocking};

const PATROL_GAP: Duration = Duration::from_secs(1);

impl Session {
    /// Those that run, and the last few that have ended.
    pub fn job_list(&self) -> Vec<Job> {
        let job =
            |job: belay_process::Job| Job { id: job.id, command: job.command, running: job.ending == Ending::Running };
        self.jobs.history().into_iter().map(job).collect()
    }

    pub fn job_output(&self, id: u32) -> Result<String> {
        let (job, output) = self.jobs.output(id).ok_or_else(|| unknown(id))?;
        let state = match job.ending {
            Ending::Running => "Still running.".to_owned(),
            Ending::Exited(code) => format!("Ended with exit code {code}."),
            _ => "No longer running.".to_owned(),
        };
        Ok(format!("{}\n[{state}]", if output.trim().is_empty() { "[No output]" } else { output.trim_end() }))
    }

    pub async fn stop_job(&self, id: u32) -> Result<()> {
        self.jobs.history().iter().find(|job| job.id == id).ok_or_else(|| unknown(id))?;
        self.jobs.stop(id).await;
        let Some(folder) = self.folder.get().cloned().filter(|_| !self.jobs.any_alive()) else { return Ok(()) };
        let session = self.id.clone();
        Ok(blocking(move || folder.set_background_job(&session, None)).await?)
    }

    /// Has the sandbox set aside the protected paths that were made inside it. Tells the user, and returns the same. Blocks.
    pub(crate) fn inspect(&self, label: &str, step: fn(&Confinement, Site<'_>) -> Vec<String>) -> Vec<String> {
        let Some(folder) = self.folder.get() else { return Vec::new() };
        let notes =
            step(&self.confinement, Site { folder, policy: &self.policy, jobs: &self.jobs, owner: &self.id, label });
        notes.iter().for_each(|note| self.announce_problem(note.clone()));
        notes
    }

    /// Call before work that the user approved, so that no sandboxed job is blamed for what it creates. Blocks.
    pub(crate) fn pause_patrol(&self) {
        if self.confinement.is_watching() {
            self.inspect(&self.label(None, None), Confinement::pause);
        }
    }

    /// Blocks.
    pub(crate) fn resume_patrol(&self) {
        if let Some(folder) = self.folder.get() {
            self.confinement.resume(folder, &self.policy);
        }
    }

    /// Does `work` with the patrol paused. Blocks.
    pub(crate) fn approved<T>(&self, work: impl FnOnce() -> T) -> T {
        self.pause_patrol();
        let done = work();
        self.resume_patrol();
        done
    }

    /// Keeps inspecting for as long as anything runs in the sandbox.
    pub(crate) fn watch_sandboxed_jobs(self: &Arc<Self>) {
        if !self.confinement.is_watching() || std::mem::replace(&mut self.state().watching_jobs, true) {
            return;
        }
        let watched = Arc::downgrade(self);
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(PATROL_GAP).await;
                let Some(session) = watched.upgrade() else { return };
                let inspector = session.clone();
                blocking(move || inspector.inspect(&inspector.label(None, None), Confinement::patrol)).await;
                if !session.confinement.is_watching() {
                    session.state().watching_jobs = false;
                    // A command may have started one just now, and counted on this task.
                    return session.watch_sandboxed_jobs();
                }
            }
        });
    }

    /// The last inspection, once the jobs are stopped. A daemon must not write after it.
    pub(super) async fn patrol(self: &Arc<Self>) {
        if self.confinement.is_watching() {
            let session = self.clone();
            blocking(move || {
                session.jobs.end_sandboxed_daemons();
                session.inspect(&session.label(None, None), Confinement::patrol)
            })
            .await;
        }
    }
}

fn unknown(id: u32) -> Error {
    Error::invalid(format!("This session has no job {id}."))
}
