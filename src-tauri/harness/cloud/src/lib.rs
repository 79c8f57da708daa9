//! Brings a repository to a host, and takes the work back out as a branch and a pull request. Knows no session.
//!
//! An error is a sentence for the user, and never holds a credential.

mod access;
mod github;
mod repository;
mod workspace;

pub use access::token_file;
pub use github::{PullRequest, Requested};
pub use repository::Repository;
pub use workspace::{Base, Uncommitted, Workspace};

type Result<T> = std::result::Result<T, String>;
