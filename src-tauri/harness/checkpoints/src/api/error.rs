//! Failures, each with its path and cause.

use std::{
    io,
    path::{Path, PathBuf},
};

use crate::ChangeSetId;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// `Display` is fit to show to the user or the model.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("the checkpoint store in {} failed: {cause}", path.display())]
    Store { path: PathBuf, cause: String },
    /// The disk no longer holds what the caller expected. Nothing was written.
    #[error("{} has changed since it was read; read it again", path.display())]
    Changed { path: PathBuf },
    #[error("{} is read-only", path.display())]
    ReadOnly { path: PathBuf },
    #[error("{} is not a regular file", path.display())]
    NotAFile { path: PathBuf },
    #[error("{} is in Belay's data folder, which is closed", path.display())]
    Closed { path: PathBuf },
    /// The plan is no longer true. Nothing was changed.
    #[error("{path} has changed since the preview; preview again")]
    StalePlan { path: String },
    /// A revert failed, and some files could not be put back either. What it did change is logged as `applied`.
    #[error("the restore stopped halfway, and Redo takes back what it did: {cause}")]
    Halfway { applied: ChangeSetId, cause: Box<Error> },
    #[error("that content has expired from the checkpoint store")]
    Expired,
    #[error("cancelled while waiting for the first capture")]
    Cancelled,
}

/// Names the path that an I/O error is about.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Io { path: dunce::simplified(path).to_owned(), cause })
    }
}
