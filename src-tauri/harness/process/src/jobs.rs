//! A session's commands, and what they leave running. Nothing here outlives the session.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use tempfile::TempPath;
use tokio_util::sync::CancellationToken;

use crate::environment::variable_value;
use crate::output::keep_tail;
use crate::platform::{self, Tree};
use crate::running::{self, Running};
use crate::sandbox::{self, Enclosure, Reach};
use crate::{Command, Ending, Environment, HookOutcome, Obstacle, Outcome, new_mark};

/// How many logs of finished commands a session keeps, and how many jobs that have ended.
const KEPT: usize = 8;
const ANSWER_BYTES: usize = 16 << 20;

/// Runs one session's commands. Dropping it ends whatever they left running, and deletes their logs.
pub struct Jobs {
    environment: Environment,
    /// Starts the mark of each of this session's commands.
    mark: String,
    started: AtomicU32,
    state: Arc<Mutex<State>>,
    /// Made for the first sandboxed command.
    enclosure: OnceLock<Arc<Enclosure>>,
}

/// Processes that a command left running.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Job {
    pub id: u32,
    pub command: String,
    /// Where its output goes, unless no file could be created.
    pub log: Option<PathBuf>,
    pub sandboxed: bool,
    /// [`Ending::Running`] while any of its processes is alive.
    pub ending: Ending,
}

#[derive(Default)]
struct State {
    jobs: BTreeMap<u32, Record>,
    logs: VecDeque<TempPath>,
}

struct Record {
    job: Job,
    tree: Arc<Tree>,
    tail: String,
}

impl Jobs {
    pub fn new(environment: Environment) -> Self {
        Self {
            environment,
            mark: new_mark(),
            started: AtomicU32::new(0),
            state: Arc::default(),
            enclosure: OnceLock::new(),
        }
    }

    /// Runs a command until its shell exits, handing all its output to `on_output` as it comes.
    ///
    /// An error means that the shell could not be started or waited for. Dropping the future ends the command too,
    /// but only `cancel` waits for that and returns the output so far.
    pub async fn run(
        &self,
        command: Command<'_>,
        on_output: impl FnMut(&str),
        cancel: &CancellationToken,
    ) -> io::Result<Outcome> {
        Ok(self.execute(command, None, &[], on_output, cancel).await?.0)
    }

    /// As [`Self::run`], with `input` to read if it likes, `variables` added, and its two outputs kept apart.
    pub async fn run_hook(
        &self,
        command: Command<'_>,
        input: &[u8],
        variables: &[(&str, &str)],
        cancel: &CancellationToken,
    ) -> io::Result<HookOutcome> {
        let mut answer = Some(String::new());
        let collect = |text: &str| {
            answer =
                answer.take().filter(|so_far| so_far.len() + text.len() <= ANSWER_BYTES).map(|so_far| so_far + text);
        };
        let (outcome, errors) = self.execute(command, Some(input), variables, collect, cancel).await?;
        let (stdout, stderr) = match outcome.obstacle {
            Some(Obstacle::Setup) if errors.is_empty() => (String::new(), outcome.output),
            _ => (outcome.output, errors),
        };
        Ok(HookOutcome { stdout, stderr, answer, ending: outcome.ending, left_running: outcome.job.is_some() })
    }

    /// Also returns the errors, if `input` kept them out of the output.
    async fn execute(
        &self,
        command: Command<'_>,
        input: Option<&[u8]>,
        added: &[(&str, &str)],
        mut on_output: impl FnMut(&str),
        cancel: &CancellationToken,
    ) -> io::Result<(Outcome, String)> {
        let unstarted = |output, ending, obstacle| Ok((Outcome { output, ending, job: None, obstacle }, String::new()));
        let variables = cancel.run_until_cancelled(self.environment.variables()).await;
        let Some(variables) = variables.filter(|_| !cancel.is_cancelled()) else {
            return unstarted(String::new(), Ending::Cancelled, None);
        };
        let mut variables = variables.clone();
        variables.extend(added.iter().map(|(name, value)| (name.into(), variable_value(value).into())));
        let id = self.started.fetch_add(1, Ordering::Relaxed) + 1;
        let sandbox = match (command.sandbox, self.environment.wall()) {
            (Some(sandbox), Some(wall)) => Some(wall.around(sandbox).await),
            (sandbox, _) => sandbox.map(|sandbox| sandbox.with_toolchains(&variables)),
        };
        let Command { line, folder, .. } = command;
        let (mut shell, log_folder) = match (&sandbox, self.environment.wall()) {
            (Some(sandbox), _) => {
                match Enclosure::enter(&self.enclosure, Reach::Loopback, sandbox.clone(), line, folder, variables).await
                {
                    Ok(confined) => confined,
                    Err(error) => return unstarted(error.to_string(), Ending::Exited(1), Some(Obstacle::Setup)),
                }
            }
            (None, Some(wall)) => wall.enter(line, folder, variables).await?,
            (None, None) => {
                let mut shell = platform::shell_command(command.line);
                shell.env_clear().envs(variables);
                (shell, std::env::temp_dir())
            }
        };
        shell.current_dir(command.folder);
        let mut running = Running::start(shell, input, format!("{}{id}-", self.mark), &log_folder)?;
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
        let (mut output, mut errors) = (running.output.capture.text(), running.errors.capture.text());
        let job = if !stopped && running.is_alive() {
            Some(self.adopt(id, command, running).await)
        } else {
            self.state.lock().keep_log(&mut running);
            None
        };
        abandoned.0 = None;
        let complaints = if input.is_some() { &mut errors } else { &mut output };
        let obstacle = sandbox.and_then(|sandbox| sandbox::explain(&sandbox, command.line, ending, complaints));
        Ok((Outcome { output, ending, job, obstacle }, errors))
    }

    /// Whether a job may be changing files right now.
    pub fn any_alive(&self) -> bool {
        self.state.lock().alive().next().is_some()
    }

    /// Whether anything is running in the sandbox. On Linux this includes daemons that count as no job.
    pub fn any_sandboxed(&self) -> bool {
        let has_job = self.state.lock().alive().any(|record| record.job.sandboxed);
        has_job || self.enclosure.get().is_some_and(|enclosure| enclosure.is_occupied())
    }

    /// The jobs that are alive, oldest first.
    pub fn list(&self) -> Vec<Job> {
        self.state.lock().alive().map(|record| record.job.clone()).collect()
    }

    /// The jobs that are alive and the last few that have ended, oldest first.
    pub fn history(&self) -> Vec<Job> {
        self.state.lock().jobs.values().map(|record| record.job.clone()).collect()
    }

    /// A job of the [history](Self::history), and the end of its output so far.
    pub fn output(&self, id: u32) -> Option<(Job, String)> {
        self.state.lock().jobs.get(&id).map(|record| (record.job.clone(), record.tail.clone()))
    }

    /// Ends a job's whole tree and waits for that. False if there is no such job any more.
    pub async fn stop(&self, id: u32) -> bool {
        let tree = self.state.lock().alive().find(|record| record.job.id == id).map(|record| record.tree.clone());
        let Some(tree) = tree else { return false };
        running::end(tree).await;
        self.state.lock().finish(id, Ending::Cancelled);
        true
    }

    /// Ends the daemons in the sandbox that count as no job. Blocks.
    pub fn end_sandboxed_daemons(&self) {
        self.enclosure.get().inspect(|enclosure| enclosure.vacate());
    }

    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    async fn adopt(&self, id: u32, command: Command<'_>, mut running: Running) -> Job {
        running.output.capture.start_log().await;
        let (log, sandboxed) = (running.output.capture.log_path().map(PathBuf::from), command.sandbox.is_some());
        let job = Job { id, command: command.line.into(), log, sandboxed, ending: Ending::Running };
        let record = Record { job: job.clone(), tree: running.tree.clone(), tail: running.output.capture.text() };
        self.state.lock().jobs.insert(id, record);
        let state = Arc::downgrade(&self.state);
        tokio::spawn(async move {
            let ending = running.follow(|text| state.upgrade().map_or((), |state| state.lock().append(id, text))).await;
            if let Some(state) = state.upgrade() {
                let mut state = state.lock();
                state.keep_log(&mut running);
                state.finish(id, ending.unwrap_or(Ending::Exited(1)));
            }
        });
        job
    }
}

impl Drop for Jobs {
    fn drop(&mut self) {
        if *self.started.get_mut() > 0 {
            let trees: Vec<_> = self.state.lock().alive().map(|record| record.tree.clone()).collect();
            let (mark, enclosure) = (self.mark.clone(), self.enclosure.take());
            in_background(move || {
                platform::end_all(&mark, &trees);
                drop(enclosure);
            });
        }
    }
}

impl State {
    fn alive(&self) -> impl Iterator<Item = &Record> {
        self.jobs.values().filter(|record| record.job.ending == Ending::Running)
    }

    fn append(&mut self, id: u32, text: &str) {
        if let Some(record) = self.jobs.get_mut(&id) {
            record.tail += text;
            keep_tail(&mut record.tail);
        }
    }

    /// A job that was stopped counts as cancelled, whatever its shell then reports.
    fn finish(&mut self, id: u32, ending: Ending) {
        if let Some(record) = self.jobs.get_mut(&id).filter(|record| record.job.ending != Ending::Cancelled) {
            record.job.ending = ending;
        }
        let ended = self.jobs.iter().rev().filter(|(_, record)| record.job.ending != Ending::Running);
        if let Some(oldest) = ended.map(|(&id, _)| id).nth(KEPT) {
            self.jobs.remove(&oldest);
        }
    }

    fn keep_log(&mut self, running: &mut Running) {
        self.logs.extend(running.output.capture.keep_log().into_iter().chain(running.errors.capture.keep_log()));
        while self.logs.len() > KEPT {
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
pub(crate) fn in_background(end: impl FnOnce() + Send + 'static) {
    if let Err(error) = std::thread::Builder::new().spawn(end) {
        tracing::warn!(%error, "cannot end a session's processes before the harness exits");
    }
}
