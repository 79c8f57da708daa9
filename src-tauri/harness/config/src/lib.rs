//! Turns configuration files and the environment into typed values. A bad file is a [`Problem`], never a panic.

mod compaction;
pub mod kiro;
mod paths;
mod rules;
mod settings;

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

pub use compaction::CompactionSettings;
pub use paths::{slashed, without_dots};
pub use rules::{Capability, Effect, NetworkAccess, RuleEdit, RuleProblem, RuleText, RulesFile, SandboxSettings};
pub use rules::{ignore_lines, rule_file_text};
pub use settings::{Connection, ModelEntry, ModelSettings, Overrides};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{source_name}: {cause}")]
pub struct Problem {
    /// A path, or the name of an environment variable.
    pub source_name: String,
    pub cause: String,
}

impl Problem {
    fn in_file(path: &Path, cause: impl ToString) -> Self {
        Self { source_name: path.display().to_string(), cause: cause.to_string() }
    }
}

/// Replaces `file` wholly or not at all, even in a power cut. Only its owner can read the new one.
pub fn write_whole(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft.persist(file).map(drop)?)
}

const MAX_FILE_BYTES: u64 = 256 << 10;

/// The file's text with LF line ends, or `None` if there is no such file.
fn read_text(path: &Path) -> Result<Option<String>, Problem> {
    let read = || {
        // Opening a pipe would wait for ever.
        let stat = path.metadata()?;
        if !stat.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut bytes = Vec::with_capacity(stat.len().min(MAX_FILE_BYTES) as usize + 1);
        File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(io::Error::other("it is larger than 256 kB"));
        }
        Ok(encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n"))
    };
    match read() {
        Ok(text) => Ok(Some(text)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Problem::in_file(path, error)),
    }
}
