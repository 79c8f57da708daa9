//! The project's files that a hook or a server names. A reading of words, not of a shell's grammar: it errs towards more.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Hook, HookAction, McpServer, Transport};
use crate::without_dots;

const INTERPRETERS: &[&str] = &[
    ".",
    "bash",
    "bun",
    "dash",
    "deno",
    "fish",
    "node",
    "perl",
    "php",
    "powershell",
    "pwsh",
    "py",
    "python",
    "ruby",
    "run",
    "sh",
    "source",
    "ts-node",
    "tsx",
    "zsh",
];

/// Absolute paths inside the project, which need not exist.
#[derive(Debug, Default)]
pub struct CommandLine {
    /// Named as the program, or right after an interpreter.
    pub scripts: BTreeSet<PathBuf>,
    /// Every other word, read as a path.
    pub others: BTreeSet<PathBuf>,
}

impl CommandLine {
    pub fn of_hook(hook: &Hook, project: &Path) -> Self {
        let mut named = Self::default();
        if let HookAction::Command(line) = &hook.action {
            named.read(line, project, project);
        }
        if let Some(line) = hook.confirm.as_ref().and_then(|confirm| confirm.confirm_command.as_ref()) {
            named.read(line, project, project);
        }
        named
    }

    pub fn of_server(server: &McpServer, project: &Path) -> Self {
        let mut named = Self::default();
        if let Transport::Stdio { cwd, .. } = &server.transport {
            named.read(&server.line(), &project.join(cwd.as_deref().unwrap_or_default()), project);
        }
        named
    }

    fn read(&mut self, line: &str, folder: &Path, project: &Path) {
        let line = line.replace("${WORKSPACE_ROOT}", ".").replace(std::path::MAIN_SEPARATOR, "/");
        for command in line.split([';', '&', '|', '(', ')', '`', '\n']) {
            // Once with quotes kept together, for a name with a space; once not, for `sh -c 'node x.js'`.
            let loose = command.split(|c: char| c.is_whitespace() || "'\"<>".contains(c)).map(str::to_owned).collect();
            for words in [shlex::split(command).unwrap_or_default(), loose] {
                self.read_words(&words, folder, project);
            }
        }
    }

    fn read_words(&mut self, words: &[String], folder: &Path, project: &Path) {
        let mut previous = None;
        for word in words.iter().filter(|word| !word.is_empty()) {
            let (value, is_option) =
                word.split_once('=').map_or((&**word, word.starts_with('-')), |(_, value)| (value, true));
            let is_script = !is_option
                && previous
                    .map_or(word.contains('/'), |previous| is_interpreter(previous) && word.contains(['/', '.']));
            let path = without_dots(&folder.join(value));
            if path.starts_with(project)
                && path != project
                && !value.starts_with(['$', '~', '-'])
                && !value.contains("://")
            {
                if is_script { &mut self.scripts } else { &mut self.others }.insert(path);
            }
            if !is_option {
                previous = Some(&**word);
            }
        }
    }
}

fn is_interpreter(word: &str) -> bool {
    let name = word.rsplit('/').next().unwrap_or(word).trim_end_matches(".exe");
    INTERPRETERS.contains(&name) || name.starts_with("python")
}
