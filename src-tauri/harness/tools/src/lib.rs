//! The built-in tools. They say what a call would touch, but read no rules and never write a file themselves.
//!
//! Every text that comes out of here, errors included, is written for the model.

mod arguments;
mod catalogue;
mod document;
mod edit;
mod lookup;
mod shell;
mod target;

use std::path::Path;

use belay_permissions::Action;
use serde::{Deserialize, Serialize};

pub use belay_process::shell_name;
pub use catalogue::{Definition, definitions};
pub use document::{Document, display_text};
pub use edit::{Edit, Proposal, as_saved};
pub use lookup::{Filter, Finder, Lookup, Output};
pub use shell::{Shell, ShellOutput};

/// A tool call whose arguments make sense, sorted by how it is run.
#[derive(Clone, Debug)]
pub enum Call {
    /// Only reads, so several may run at once.
    Lookup(Lookup),
    Edit(Edit),
    Shell(Shell),
}

impl Call {
    /// Checks the model's JSON `arguments` and resolves their path against the absolute project `root`.
    pub fn parse(name: &str, arguments: &str, root: &Path) -> Result<Self> {
        let tool = catalogue::find(name)?;
        (tool.parse)(&arguments::Arguments::parse(tool, arguments, root)?)
    }

    /// What the call would do, for the gate to judge.
    pub fn actions(&self) -> Vec<Action> {
        match self {
            Self::Lookup(lookup) => vec![Action::Read(lookup.target.written.clone())],
            Self::Edit(edit) => vec![Action::Write(edit.target.written.clone())],
            Self::Shell(shell) => shell.actions(),
        }
    }

    /// One line for the timeline, such as `Read src/main.rs`.
    pub fn title(&self) -> String {
        match self {
            Self::Lookup(lookup) => lookup.title(),
            Self::Edit(edit) => edit.title(),
            Self::Shell(shell) => shell.title(),
        }
    }

    /// The path (relative, if in the project), the query or the whole command.
    pub fn subject(&self) -> &str {
        match self {
            Self::Lookup(lookup) => lookup.subject(),
            Self::Edit(edit) => &edit.target.shown,
            Self::Shell(shell) => shell.command(),
        }
    }

    /// The resolved file or folder that a lookup or an edit is about.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Lookup(lookup) => Some(&lookup.target.resolved),
            Self::Edit(edit) => Some(edit.path()),
            Self::Shell(_) => None,
        }
    }
}

/// Why a call failed, and what the model can do about it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ToolError(String);

type Result<T> = std::result::Result<T, ToolError>;

fn fail<T>(message: impl Into<String>) -> Result<T> {
    Err(ToolError(message.into()))
}

/// Stands for a file's exact content.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint(String);

impl Fingerprint {
    pub fn of(content: &[u8]) -> Self {
        Self(blake3::hash(content).to_hex()[..24].into())
    }
}

/// `1 file`, `2 files`.
fn counted(count: usize, noun: &str) -> String {
    let plural = if noun.ends_with("ch") { "es" } else { "s" };
    format!("{count} {noun}{}", if count == 1 { "" } else { plural })
}

/// Keeps the start and end of a text that is longer than `bytes`.
fn shortened(text: &str, bytes: usize) -> std::borrow::Cow<'_, str> {
    if text.len() <= bytes {
        return text.into();
    }
    let (head, tail) = (text.floor_char_boundary(bytes * 3 / 4), text.ceil_char_boundary(text.len() - bytes / 4));
    format!("{}[… {} bytes left out …]{}", &text[..head], tail - head, &text[tail..]).into()
}
