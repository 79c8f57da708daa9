//! The files that restrict the agent: rules, ignore lists and sandbox settings.
//!
//! One that cannot be read as its author meant it is a problem that blocks, never an empty file.

mod edit;
mod file;
mod ignore_list;
mod sandbox;
mod words;

use std::fmt;
use std::path::{Path, PathBuf};

pub use edit::RuleEdit;
pub(crate) use edit::replace;
pub use file::{RuleText, RulesFile};
pub use ignore_list::ignore_lines;
pub use sandbox::{NetworkAccess, SandboxSettings};
pub use words::{Capability, Effect};

/// What is wrong in one of these files.
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub struct RuleProblem {
    pub file: PathBuf,
    /// From 1.
    pub line: Option<u32>,
    pub cause: String,
    /// Whether calls are denied until it is fixed. Otherwise one entry was skipped.
    pub blocks: bool,
}

impl RuleProblem {
    pub fn blocking(file: &Path, line: Option<u32>, cause: impl ToString) -> Self {
        Self { file: file.into(), line, cause: cause.to_string(), blocks: true }
    }

    pub fn skipped(file: &Path, line: u32, cause: impl ToString) -> Self {
        Self { blocks: false, ..Self::blocking(file, Some(line), cause) }
    }
}

impl fmt::Display for RuleProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(", line {line}")).unwrap_or_default();
        write!(f, "{}{line}: {}", self.file.display(), self.cause)
    }
}

/// The file's text with LF line ends, or `None` if nothing is there.
pub fn rule_file_text(path: &Path) -> Result<Option<String>, RuleProblem> {
    let text = crate::read_text(path).map_err(|problem| RuleProblem::blocking(path, None, problem.cause))?;
    let Some(text) = text else {
        return if path.is_symlink() {
            Err(RuleProblem::blocking(path, None, "it links to nothing"))
        } else {
            Ok(None)
        };
    };
    let text = text.replace('\r', "\n");
    // A pattern with a misread character would match nothing, and so protect nothing.
    let misread = |line: &str| {
        line.contains('\0') || line.contains(char::REPLACEMENT_CHARACTER) && !line.trim_start().starts_with('#')
    };
    match (1..).zip(text.lines()).find(|(_, line)| misread(line)) {
        Some((line, _)) => {
            Err(RuleProblem::blocking(path, Some(line), "this is not UTF-8 text; save the file as UTF-8"))
        }
        None => Ok(Some(text)),
    }
}
