//! Runs git with no shell and nobody to ask. A failure is told in git's own words.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use tokio::io::{AsyncWrite, AsyncWriteExt};

use crate::{Environment, Piped, Program, Tail};

const TIME_LIMIT: Duration = Duration::from_secs(120);

/// Dropping a run ends git and all that it started.
#[derive(Clone)]
pub struct Git<'a> {
    environment: &'a Environment,
    folder: &'a Path,
    variables: BTreeMap<String, String>,
    input: &'a [u8],
    limit: Duration,
}

#[derive(Debug)]
pub struct GitError {
    /// `None` if git could not be started, or did not come to its own end.
    pub code: Option<i32>,
    pub message: String,
}

impl<'a> Git<'a> {
    pub fn new(environment: &'a Environment, folder: &'a Path) -> Self {
        Self { environment, folder, variables: BTreeMap::new(), input: &[], limit: TIME_LIMIT }
    }

    #[must_use]
    pub fn variable(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.variables.insert(name.into(), value.into());
        self
    }

    #[must_use]
    pub fn input(self, input: &'a [u8]) -> Self {
        Self { input, ..self }
    }

    /// In place of two minutes.
    #[must_use]
    pub fn limit(self, limit: Duration) -> Self {
        Self { limit, ..self }
    }

    /// Its output, less the last line's end.
    pub async fn run(&self, arguments: &[&str]) -> Result<String, GitError> {
        let bytes = self.bytes(arguments).await?;
        Ok(String::from_utf8_lossy(bytes.strip_suffix(b"\n").unwrap_or(&bytes)).into_owned())
    }

    pub async fn bytes(&self, arguments: &[&str]) -> Result<Vec<u8>, GitError> {
        let mut bytes = Vec::new();
        self.write_to(arguments, &mut bytes).await.map(|()| bytes)
    }

    pub async fn write_to(&self, arguments: &[&str], sink: &mut (impl AsyncWrite + Unpin)) -> Result<(), GitError> {
        let unfinished = |message| GitError { code: None, message };
        let program = Program {
            path: "git".into(),
            arguments: arguments.iter().map(|&word| word.to_owned()).collect(),
            variables: self.variables.clone(),
            folder: self.folder.into(),
        };
        let errors = Tail::default();
        let started = Piped::start(program, self.environment, errors.clone()).await;
        let (mut git, mut output, mut input) =
            started.map_err(|error| unfinished(format!("git cannot be started: {error}")))?;
        let whole = async {
            // A git that does not read its input fails the write, and says why by itself.
            let feed = async move { _ = input.write_all(self.input).await.and(input.flush().await) };
            tokio::join!(tokio::io::copy(&mut output, sink), feed).0?;
            git.wait().await
        };
        let Ok(ending) = tokio::time::timeout(self.limit, whole).await else {
            // Until it has gone, its locks would fail the next git.
            git.end().await;
            return Err(unfinished(format!("git took over {} seconds, which is the limit", self.limit.as_secs())));
        };
        match (ending.map_err(|error| unfinished(error.to_string()))?.exit_code(), errors.text().trim()) {
            (Some(0), _) => Ok(()),
            (code, "") => Err(GitError { code, message: "git failed, and gave no reason".into() }),
            (code, said) => Err(GitError { code, message: said.into() }),
        }
    }
}

impl std::fmt::Display for GitError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for GitError {}
