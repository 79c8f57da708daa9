//! What is put before the rules.

use std::path::PathBuf;

use crate::Capability;

/// One thing that a call would do. Paths are absolute, and as the model wrote them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// Read a file, or list or search a folder.
    Read(PathBuf),
    /// Create, change or delete a file.
    Write(PathBuf),
    /// Run a line in this system's shell, starting in `cwd`.
    Shell { line: String, cwd: PathBuf },
    /// Use any other capability on a host, a `server/tool` or a name.
    Use { capability: Capability, resource: String },
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// The rules decide.
    #[default]
    Supervised,
    /// The rules decide, and whatever could write is denied.
    Plan,
    /// Where no rule applies, edits in the project go ahead, and so do commands inside the sandbox.
    Autopilot {
        /// The error is a sentence that says why commands must ask instead.
        sandbox: Result<(), String>,
    },
}
