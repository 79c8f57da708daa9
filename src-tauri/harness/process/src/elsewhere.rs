//! A command that something else runs, such as an editor's terminal: how to start it, and how to read what it printed.

use std::path::PathBuf;
use std::time::Duration;

use crate::output::{Decoder, keep_tail};
use crate::{Command, Ending, Environment, Outcome, platform};

#[derive(Clone, Debug)]
pub struct Invocation {
    pub program: String,
    pub arguments: Vec<String>,
    /// To set over the runner's own.
    pub variables: Vec<(String, String)>,
    pub folder: PathBuf,
    pub time_limit: Duration,
}

impl Invocation {
    /// In Belay's own shell, which is the one whose syntax the line was judged by.
    pub fn new(command: Command<'_>, environment: &Environment) -> Self {
        let shell = platform::shell_command(command.line);
        Self {
            program: shell.as_std().get_program().to_string_lossy().into_owned(),
            arguments: shell.as_std().get_args().map(|argument| argument.to_string_lossy().into_owned()).collect(),
            variables: environment.overrides(),
            folder: command.folder.to_owned(),
            time_limit: command.time_limit,
        }
    }
}

impl Outcome {
    /// From what a terminal holds, which with `truncated` is only the end.
    pub fn printed(text: &str, truncated: bool, ending: Ending) -> Self {
        let mut output = Decoder::new().decode(text.as_bytes()).replace("\r\n", "\n");
        let length = output.len();
        keep_tail(&mut output);
        if truncated || output.len() < length {
            output.insert_str(0, "[The start was left out: filter the command's output, or send it to a file.]\n");
        }
        Self { output, ending, job: None, obstacle: None }
    }
}
