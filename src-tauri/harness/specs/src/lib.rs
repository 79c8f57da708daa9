//! Reads and edits a spec's files, and orders its tasks. Works on bytes: never touches a disk, or runs a turn.

mod citations;
mod lines;
mod name;
mod requirements;
mod tasks;
mod waves;
mod workflow;

pub use name::{is_name, name_for};
pub use requirements::{Requirement, Trace, requirements, trace};
pub use tasks::{Mark, Spellings, Task, Tasks};
pub use waves::Wave;
pub use workflow::{CONFIG, Document, Workflow};

/// Something in a document that was not understood. The rest of it still counts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// From 1.
    pub line: usize,
    pub cause: String,
}
