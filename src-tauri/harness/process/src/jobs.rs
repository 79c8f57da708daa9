//! A session's commands, and what they leave running. Nothing here outlives the session.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use parking_lot::Mutex;
use tempfile::TempPath;
use tokio_util::sync::CancellationToken;

use crate::platform::{self, Tree};
use crate::running::{self, Running};
use crate::{Command, Ending, Environment, Outcome, new_mark};

/// How many logs of finished commands a session keeps.
const KEPT_LOGS: usize = 8;

/// Runs one session's commands. Dropping it ends whatever they left running, and deletes their logs.
pub struct Jobs {
    environment: Environment,
    /// Starts the mark of each of this session's commands.
    mark: String,
    started: AtomicU32,
    state: Arc<Mutex<State>>,
}

/// Processes that a command left running.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Job {
    pub id: u32,
    pub command: String,
    /// Where its output goes, unless no file could be created.
    pub log: Option<PathBuf>,
    /// A command line that stops it, unless it has detached itself.
    pub stop_command: Option<String>,
}

#[derive(Default)]
struct State {
    alive: BTreeMap<u32, (Job, Arc<Tree>)>,
    logs: VecDeque<TempPath>,
}

impl Jobs {
    pub fn new(environment: Environment) -> Self {
        Self { environment, mark: new_mark(), started: AtomicU32::new(0), state: Arc::default() }
    }

    /// Runs a command until its shell exits, handing all its output to `on_output` as it comes.
    ///
    /// An error means that the shell could not be started or waited for. Dropping the future ends the command too,
    /// but only `cancel` waits for that and returns the output so far.
    pub async fn run(
        &self,
        command: Command<'_>,
        mut on_output: impl FnMut(&str),
        cancel: &CancellationToken,
    ) -> io::Result<Outcome> {
        let variables = cancel.run_until_cancelled(self.environment.variables()).await;
        let Some(variables) = variables.filter(|_| !cancel.is_cancelled()) else {
            return Ok(Outcome { output: String::new(), ending: Ending::Cancelled, job: None });
        };
        let id = self.started.fetch_add(1, Ordering::Relaxed) + 1;
        let mut shell = platform::shell_command(command.line);
        shell.current_dir(command.folder).env_clear().envs(variables);
        let mut running = Running::start(shell, format!("{}{id}-", self.mark))?;
        let mut abandoned = EndOnDrop(Some(running.tree.clone()));

        let ending = match running.wait(command.time_limit, &mut on_output, cancel).await? {
            Ending::Running if !command.keep_running => Ending::TimedOut,
            ending => ending,
        };
        let stopped = matches!(ending, Ending::TimedOut | Ending::Cancelled);
        if stopped {
            running.end().await;
        }
        running.drain(&mut on_output).await;
        let output = running.capture.text();
        let job = if !stopped && running.is_alive() {
            Some(self.adopt(id, command.line, running).await)
        } else {
            self.state.lock().finish(id, &mut running);
            None
        };
        abandoned.0 = None;
        Ok(Outcome { output, ending, job })
    }

    /// Whether a job may be changing files right now.
    pub fn any_alive(&self) -> bool {
        !self.state.lock().alive.is_empty()
    }

    /// The jobs that are alive, oldest first.
    pub fn list(&self) -> Vec<Job> {
        self.state.lock().alive.values().map(|(job, _)| job.clone()).collect()
    }

    /// Ends a job's whole tree and waits for that. False if there is no such job any more.
    pub async fn stop(&self, id: u32) -> bool {
        let Some(tree) = self.state.lock().alive.get(&id).map(|(_, tree)| tree.clone()) else { return false };
        running::end(tree).await;
        self.state.lock().alive.remove(&id);
        true
    }

    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    async fn adopt(&self, id: u32, line: &str, mut running: Running) -> Job {
        running.capture.start_log().await;
        let log = running.capture.log_path().map(PathBuf::from);
        let job = Job { id, command: line.into(), log, stop_command: running.tree.stop_command() };
        self.state.lock().alive.insert(id, (job.clone(), running.tree.clone()));
        let state = Arc::downgrade(&self.state);
        tokio::spawn(async move {
            running.follow().await;
            if let Some(state) = state.upgrade() {
                state.lock().finish(id, &mut running);
            }
        });
        job
    }
}

impl Drop for Jobs {
    fn drop(&mut self) {
        if *self.started.get_mut() > 0 {
            let trees: Vec<_> = self.state.lock().alive.values().map(|(_, tree)| tree.clone()).collect();
            let mark = self.mark.clone();
            in_background(move || platform::end_all(&mark, &trees));
        }
    }
}

impl State {
    fn finish(&mut self, id: u32, running: &mut Running) {
        self.alive.remove(&id);
        self.logs.extend(running.capture.keep_log());
        if self.logs.len() > KEPT_LOGS {
            self.logs.pop_front();
        }
    }
}

struct EndOnDrop(Option<Arc<Tree>>);

impl Drop for EndOnDrop {
    fn drop(&mut self) {
        if let Some(tree) = self.0.take() {
            in_background(move || tree.end());
        }
    }
}

/// A plain thread, since a drop may come from outside the runtime or during its shutdown.
fn in_background(end: impl FnOnce() + Send + 'static) {
    if let Err(error) = std::thread::Builder::new().spawn(end) {
        tracing::warn!(%error, "cannot end a session's processes before the harness exits");
    }
}
