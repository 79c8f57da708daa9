//! Runs child processes with the user's environment and bounded output. None outlives the harness.
//!
//! A child never shares the harness's input, output or terminal.

mod appimage;
mod elsewhere;
mod environment;
mod git;
mod jobs;
mod output;
mod piped;
mod running;
mod sandbox;

#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

pub use elsewhere::Invocation;
pub use environment::Environment;
pub use git::{Git, GitError};
pub use jobs::{Job, Jobs};
pub use piped::{Piped, Program, Tail};
pub use sandbox::{Obstacle, Sandbox, personal_folders};

/// A command line for the platform's shell.
#[derive(Clone, Copy, Debug)]
pub struct Command<'a> {
    pub line: &'a str,
    pub folder: &'a Path,
    /// How long to wait for the shell to exit.
    pub time_limit: Duration,
    /// At the time limit, leave the command running as a job instead of ending it.
    pub keep_running: bool,
    /// With none, it has all the user's rights.
    pub sandbox: Option<&'a Sandbox>,
}

/// What came of a command.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// Standard output and error, interleaved. When long, its start and end around a note on where the rest is.
    pub output: String,
    pub ending: Ending,
    /// What the command left running.
    pub job: Option<Job>,
    /// Set when it seems to have failed because of the sandbox.
    pub obstacle: Option<Obstacle>,
}

/// What came of a hook. Each output is cut as [`Outcome::output`] is.
#[derive(Clone, Debug)]
pub struct HookOutcome {
    pub stdout: String,
    pub stderr: String,
    /// All of its standard output, to be parsed. `None` past 16 MiB.
    pub answer: Option<String>,
    pub ending: Ending,
    pub left_running: bool,
}

/// Why the wait for a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    /// Something other than Belay ended it with this signal.
    Signalled(i32),
    /// The time limit passed, and the whole tree was ended.
    TimedOut,
    /// The caller cancelled, and the whole tree was ended.
    Cancelled,
    /// It goes on as a job, as [`Command::keep_running`] asked.
    Running,
}

impl Ending {
    pub fn exit_code(self) -> Option<i32> {
        if let Self::Exited(code) = self { Some(code) } else { None }
    }
}

/// The shell that runs commands, in words for the system prompt. Starts no process.
pub fn shell_name() -> &'static str {
    platform::SHELL.name
}

struct Shell {
    program: PathBuf,
    name: &'static str,
}

/// Relative entries are skipped: they would let the open project supply the program.
fn find_program(name: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(name))
        .find(|program| program.is_absolute() && program.is_file())
}

/// Starts the name of all that belongs to this run of the harness, and to no other.
static OWNER: LazyLock<String> =
    LazyLock::new(|| format!("belay-{:016x}-", RandomState::new().hash_one(std::process::id())));

/// A name for some processes, which starts no other name than those made from it.
fn new_mark() -> String {
    static MARKS: AtomicU32 = AtomicU32::new(0);
    format!("{}{}-", *OWNER, MARKS.fetch_add(1, Ordering::Relaxed))
}
