//! Turns a command line into the steps that it could take.
//!
//! Each program that the shell would start is a step, or else the script holds a doubt.

#[cfg(unix)]
mod bash;
#[cfg(any(windows, test))]
mod powershell;
mod variables;
mod word;

use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use belay_config::without_dots;
use tree_sitter::{Language, ParseOptions, ParseState, Parser, Tree};
pub(crate) use word::{Value, Word};

use crate::places::resolve;

const LINE_BYTES: usize = 128 << 10;
const MOST_NESTING: usize = 24;
const MOST_STEPS: usize = 2000;
const MOST_FOLDERS: usize = 16;
/// Recovering from syntax errors can take a parser far longer than reading a valid line.
const PARSE_TIME: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Dialect {
    #[cfg(unix)]
    Bash,
    #[cfg(any(windows, test))]
    PowerShell,
}

#[derive(Debug)]
pub(crate) struct Script {
    pub(crate) steps: Vec<Step>,
    /// Which limit the line is past.
    pub(crate) refusal: Option<String>,
    deadline: Instant,
}

#[derive(Debug)]
pub(crate) enum Step {
    Run(Command),
    /// Text that deny and ask rules are held against, such as a wrapper with its command. It needs no allow rule.
    Spelling {
        span: Range<usize>,
        words: Vec<Word>,
    },
    /// A redirection.
    Open {
        target: Word,
        writes: bool,
        folders: Folders,
    },
    /// What cannot be followed, as the end of the sentence "This line is not understood: …".
    Doubt {
        span: Range<usize>,
        cause: &'static str,
    },
}

/// Every folder that the shell might be in.
pub(crate) type Folders = Vec<PathBuf>;

/// A simple command, with its wrappers taken off.
#[derive(Clone, Debug)]
pub(crate) struct Command {
    pub(crate) span: Range<usize>,
    /// As typed, wrappers and all.
    pub(crate) typed: String,
    /// Those of its variables that could change which code runs.
    pub(crate) variables: Vec<String>,
    pub(crate) words: Vec<Word>,
    pub(crate) folders: Folders,
}

/// Where the shell might be after a command.
#[derive(Clone)]
struct Flow {
    succeeded: Folders,
    failed: Folders,
}

impl Dialect {
    #[cfg(unix)]
    pub(crate) const NATIVE: Self = Self::Bash;
    #[cfg(windows)]
    pub(crate) const NATIVE: Self = Self::PowerShell;

    pub(crate) fn is_powershell(self) -> bool {
        match self {
            #[cfg(unix)]
            Self::Bash => false,
            #[cfg(any(windows, test))]
            Self::PowerShell => true,
        }
    }

    pub(crate) fn read(self, line: &str, cwd: &Path, home: Option<&Path>) -> Script {
        let mut script = Script { steps: Vec::new(), refusal: None, deadline: Instant::now() + PARSE_TIME };
        if line.len() > LINE_BYTES {
            script.refusal = Some(format!("is longer than {} kB", LINE_BYTES >> 10));
            return script;
        }
        match self {
            #[cfg(unix)]
            Self::Bash => bash::read(&mut script, line, vec![cwd.into()], home),
            #[cfg(any(windows, test))]
            Self::PowerShell => powershell::read(&mut script, line, vec![cwd.into()], home),
        }
        script
    }
}

impl Script {
    fn push(&mut self, step: Step) {
        if self.steps.len() < MOST_STEPS {
            self.steps.push(step);
        } else {
            self.refusal.get_or_insert_with(|| format!("has more than {MOST_STEPS} commands and redirections"));
        }
    }

    fn doubt(&mut self, span: Range<usize>, cause: &'static str) {
        self.push(Step::Doubt { span, cause });
    }

    /// Whether reading may go on at this depth.
    fn admits(&mut self, depth: usize) -> bool {
        if depth > MOST_NESTING {
            self.refusal.get_or_insert_with(|| format!("is nested more than {MOST_NESTING} deep"));
        }
        self.refusal.is_none()
    }

    fn parse(&mut self, language: Language, text: &str) -> Option<Tree> {
        let mut parser = Parser::new();
        parser.set_language(&language).expect("the grammar was generated for this runtime");
        let deadline = self.deadline;
        let mut in_time =
            |_: &ParseState| if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
        let mut input = |at: usize, _| text.as_bytes().get(at..).unwrap_or_default();
        let tree =
            parser.parse_with_options(&mut input, None, Some(ParseOptions::new().progress_callback(&mut in_time)));
        if tree.is_none() {
            self.refusal.get_or_insert_with(|| "takes too long to parse".into());
        }
        tree
    }

    /// Follows a `cd`. The shell drops `..` from the text first, and asks the disk only if that fails.
    fn change_folder(&mut self, command: &Command, target: Option<&Word>) -> Flow {
        let stay = Flow::staying(&command.folders);
        let target = target.filter(|word| word.value == Value::Plain && !word.text.starts_with(['-', '+']));
        let Some(target) = target.filter(|_| command.folders.len() <= MOST_FOLDERS) else {
            self.doubt(command.span.clone(), "it changes to a folder that cannot be told beforehand");
            return stay;
        };
        let reached = command.folders.iter().map(|folder| {
            let (written, logical) = (folder.join(&target.text), without_dots(&folder.join(&target.text)));
            if logical.is_dir() { logical } else { resolve(&written).unwrap_or(logical) }
        });
        Flow { succeeded: union(Vec::new(), reached), ..stay }
    }
}

impl Flow {
    fn staying(folders: &Folders) -> Self {
        Self { succeeded: folders.clone(), failed: folders.clone() }
    }

    fn either(self) -> Folders {
        union(self.failed, self.succeeded)
    }

    /// Continues a chain with `&&` or `||`.
    fn then(self, on_success: bool, next: impl FnOnce(Folders) -> Self) -> Self {
        if on_success {
            let next = next(self.succeeded);
            Self { failed: union(self.failed, next.failed), ..next }
        } else {
            let next = next(self.failed);
            Self { succeeded: union(self.succeeded, next.succeeded), ..next }
        }
    }
}

fn union(mut folders: Folders, more: impl IntoIterator<Item = PathBuf>) -> Folders {
    for folder in more {
        if !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    folders
}
