//! Judges what a tool call would touch. Never runs anything, and never reads a file's content.

mod policy;
mod secrets;

use std::io;
use std::path::{Path, PathBuf};

pub use policy::Policy;

/// One thing that a call would do. Paths are absolute, and as the model wrote them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// Read a file, or list or search a folder.
    Read(PathBuf),
    /// Create, change or delete a file.
    Write(PathBuf),
    /// Run a command line.
    Shell(String),
}

/// Ordered by strictness, so the verdict on several actions is their `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Allow,
    Ask,
    Deny,
}

/// A verdict and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decision {
    pub verdict: Verdict,
    /// One line, for the approval dialog or, after a denial, the model.
    pub reason: String,
}

/// Where `path` leads once links and `..` are followed; its tail need not exist yet.
///
/// Tools act on this very path, so what was judged is what is touched.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    soft_canonicalize::soft_canonicalize(path)
}
