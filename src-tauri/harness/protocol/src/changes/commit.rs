//! Committing chosen files with git.

use crate::*;

wire! {
    pub struct Uncommitted {
        /// Absent if HEAD is detached.
        pub branch: Option<String>,
        /// All in the project that differs from HEAD, whoever changed it.
        pub files: Vec<UncommittedFile>,
    }

    pub struct UncommittedFile {
        /// Relative to the project, with `/`.
        pub path: String,
        pub kind: ChangeKind,
        /// Git's index holds a change to it.
        pub staged: bool,
        /// Reading it would ask or be denied, as for `.env`. No model is shown it, and it is not to be suggested.
        pub private: bool,
    }

    pub struct CommitFiles {
        pub session_id: String,
        pub paths: Vec<String>,
    }

    pub struct CommitMessage {
        pub message: String,
    }

    pub struct Commit {
        pub session_id: String,
        pub paths: Vec<String>,
        pub message: String,
    }

    pub struct Committed {
        /// The commit's short name.
        pub id: String,
    }
}
