//! Failures, as a code for the client to branch on and one line for the user.

use belay_models::ErrorKind;
use belay_protocol::FailureCode;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: FailureCode,
    pub message: String,
    /// The prompt never entered the conversation.
    pub prompt_withdrawn: bool,
}

impl Error {
    pub fn new(code: FailureCode, message: impl ToString) -> Self {
        Self { code, message: message.to_string(), prompt_withdrawn: false }
    }

    pub fn invalid(message: impl ToString) -> Self {
        Self::new(FailureCode::Invalid, message)
    }

    #[must_use]
    pub fn withdrawing_prompt(self) -> Self {
        Self { prompt_withdrawn: true, ..self }
    }
}

impl From<belay_journal::Error> for Error {
    fn from(error: belay_journal::Error) -> Self {
        Self::new(FailureCode::Storage, error)
    }
}

impl From<belay_checkpoints::Error> for Error {
    fn from(error: belay_checkpoints::Error) -> Self {
        let stale = matches!(error, belay_checkpoints::Error::StalePlan { .. });
        Self::new(if stale { FailureCode::StalePlan } else { FailureCode::Storage }, error)
    }
}

impl From<belay_config::Problem> for Error {
    fn from(problem: belay_config::Problem) -> Self {
        Self::new(FailureCode::NoModel, problem)
    }
}

impl From<belay_models::Error> for Error {
    fn from(error: belay_models::Error) -> Self {
        let code = match error.kind() {
            ErrorKind::NoKey | ErrorKind::Auth => FailureCode::Key,
            _ => FailureCode::Model,
        };
        Self::new(code, error)
    }
}
