//! `execute_bash` and `execute_pwsh`: runs a command, and tells the model how it ended and what to try next.

use std::io::ErrorKind;
use std::time::Duration;

use belay_permissions::Action;
use belay_process::{Command, Ending, Invocation, Job, Jobs, Obstacle, Outcome, Sandbox};
use tokio_util::sync::CancellationToken;

use crate::arguments::Arguments;
use crate::target::Target;
use crate::{Call, Result, ToolError, counted, fail, shortened};

const DEFAULT_SECONDS: usize = 120;
const MOST_SECONDS: usize = 3600;
/// Long enough for a server to print its address, or to fail.
const BACKGROUND_SECONDS: usize = 2;

/// What programs print, in lower case, when they miss a terminal, an editor or an answer.
const WANTED_INPUT: &[&str] = &[
    "(y/n)",
    "[y/n]",
    "(yes/no",
    "/dev/tty",
    "a terminal is required",
    "eof when reading",
    "inappropriate ioctl",
    "noninteractive mode",
    "not a terminal",
    "not a tty",
    "problem with the editor",
    "terminal prompts disabled",
];
const MISSING_PROGRAM: &[&str] = &["command not found", "is not recognized as", "commandnotfoundexception"];

/// A call of the shell tool.
#[derive(Clone, Debug)]
pub struct Shell {
    command: String,
    folder: Target,
    seconds: usize,
    in_background: bool,
    outside_sandbox: bool,
}

/// What came of a command that could be started.
#[derive(Clone, Debug)]
pub struct ShellOutput {
    /// For the model: the capped output, then notes in brackets.
    pub text: String,
    pub ending: Ending,
    /// Whether it left processes running, which now belong to the session's [`Jobs`].
    pub left_running: bool,
    /// Set when it seems to have failed because of the sandbox.
    pub obstacle: Option<Obstacle>,
}

impl Shell {
    pub fn command(&self) -> &str {
        &self.command
    }

    /// Where it runs, unless that is the project's own folder.
    pub fn folder(&self) -> Option<&str> {
        Some(self.folder.shown.as_str()).filter(|&shown| shown != ".")
    }

    /// Whether the model asks for it to run outside the sandbox.
    pub fn outside_sandbox(&self) -> bool {
        self.outside_sandbox
    }

    /// `on_output` gets all the output as it comes, uncapped. To stop the command, cancel and await the result.
    pub async fn run(
        &self,
        jobs: &Jobs,
        sandbox: Option<&Sandbox>,
        on_output: impl FnMut(&str),
        cancel: &CancellationToken,
    ) -> Result<ShellOutput> {
        match jobs.run(self.as_command(sandbox), on_output, cancel).await {
            Ok(outcome) => Ok(self.report(outcome, jobs).await),
            Err(error) => Err(self.not_started(&error).await),
        }
    }

    /// How another program would run it. `None` if it is to stay in the background, where only Belay keeps jobs.
    pub fn invocation(&self, jobs: &Jobs) -> Option<Invocation> {
        (!self.in_background).then(|| Invocation::new(self.as_command(None), jobs.environment()))
    }

    pub async fn report(&self, outcome: Outcome, jobs: &Jobs) -> ShellOutput {
        let mut notes = vec![self.describe(outcome.ending)];
        notes.extend(hint(&outcome, jobs).await);
        notes.extend(outcome.obstacle.map(|obstacle| obstacle.note().to_owned()));
        notes.extend(outcome.job.as_ref().map(describe_job));
        let output = if outcome.output.trim().is_empty() {
            "[No output]"
        } else {
            outcome.output.trim_end_matches(['\r', '\n'])
        };
        let text = format!("{output}\n[{}]", notes.join(" "));
        ShellOutput { text, ending: outcome.ending, left_running: outcome.job.is_some(), obstacle: outcome.obstacle }
    }

    fn as_command<'a>(&'a self, sandbox: Option<&'a Sandbox>) -> Command<'a> {
        Command {
            line: &self.command,
            folder: &self.folder.resolved,
            time_limit: Duration::from_secs(self.seconds as u64),
            keep_running: self.in_background,
            sandbox,
        }
    }

    pub(crate) fn parse(arguments: &Arguments) -> Result<Call> {
        let command = arguments.filled_text("command")?;
        if command.contains('\0') {
            return fail("The command holds a NUL character, which no shell accepts.");
        }
        let in_background = arguments.flag("run_in_background")?;
        let timeout = arguments.count("timeout")?.filter(|&seconds| seconds > 0);
        let seconds =
            if in_background { BACKGROUND_SECONDS } else { timeout.unwrap_or(DEFAULT_SECONDS).min(MOST_SECONDS) };
        let (folder, outside_sandbox) = (arguments.folder("cwd")?, arguments.flag("outside_sandbox")?);
        Ok(Call::Shell(Self { command: command.into(), folder, seconds, in_background, outside_sandbox }))
    }

    pub(crate) fn actions(&self) -> Vec<Action> {
        let elsewhere = self.folder().map(|_| Action::Read(self.folder.written.clone()));
        [Action::Shell { line: self.command.clone(), cwd: self.folder.resolved.clone() }]
            .into_iter()
            .chain(elsewhere)
            .collect()
    }

    pub(crate) fn title(&self) -> String {
        let mut lines = self.command.trim().lines();
        let first = shortened(lines.next().unwrap_or_default(), 200);
        let title = format!("Run {first}{}", if lines.next().is_some() { " …" } else { "" });
        self.folder().map_or(title.clone(), |folder| format!("{title} in {folder}"))
    }

    fn describe(&self, ending: Ending) -> String {
        match ending {
            Ending::Exited(code) => format!("Exit code {code}."),
            Ending::Signalled(signal) => format!("Ended by signal {signal}."),
            Ending::TimedOut => format!(
                "Stopped at the time limit of {}; it is no longer running. If it needs longer, raise timeout. \
                 For a server or watcher, set run_in_background.",
                counted(self.seconds, "second")
            ),
            Ending::Cancelled => "Stopped by the user before it finished.".into(),
            Ending::Running => "Started.".into(),
        }
    }

    async fn not_started(&self, error: &std::io::Error) -> ToolError {
        let cause = if !tokio::fs::metadata(&self.folder.resolved).await.is_ok_and(|found| found.is_dir()) {
            format!("there is no folder {}", self.folder.resolved.display())
        } else if matches!(error.kind(), ErrorKind::ArgumentListTooLong | ErrorKind::InvalidFilename) {
            "it is too long. Write it to a script with fs_write, and run that".into()
        } else {
            error.to_string()
        };
        ToolError(format!("The command could not be run: {cause}."))
    }
}

/// A guess at why a command failed, from its last words.
async fn hint(outcome: &Outcome, jobs: &Jobs) -> Option<String> {
    let output = &outcome.output;
    let last = output[output.floor_char_boundary(output.len().saturating_sub(1000))..].to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| last.contains(phrase));
    // A question leaves the cursor on its line.
    let ends_in_question = last.trim_end_matches(' ').ends_with(['?', ':']);
    match outcome.ending {
        Ending::Cancelled | Ending::Running => None,
        // In a pipeline, a missing program need not set the exit code.
        ending if ending == Ending::Exited(127) || says(MISSING_PROGRAM) => {
            Some(format!("If a program was not found, PATH was {}", shortened(&jobs.environment().path().await, 2000)))
        }
        ending if ends_in_question || (ending != Ending::Exited(0) && says(WANTED_INPUT)) => Some(
            "It seems to have wanted input, but there is no terminal, editor or stdin. \
             Use a non-interactive flag, pipe the answer in, or ask the user to run it."
                .into(),
        ),
        _ => None,
    }
}

fn describe_job(job: &Job) -> String {
    format!("Still running in the background as job {}. control_process gives its output, or stops it.", job.id)
}
