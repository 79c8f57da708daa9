//! Sessions as trees of append-only entries, in SQLite. Never looks inside an entry.
//!
//! Entries are numbered from 1 within a session, and the newest is the head. To go back, append
//! an entry whose parent is an old one. Whatever a call here has saved survives a kill.

mod entries;
mod lock;
mod projects;
mod scan;
mod schema;
mod sessions;
mod watch;

use std::fs::OpenOptions;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use parking_lot::Mutex;
use rusqlite::{Connection, ErrorCode};

pub use entries::{EntryId, Saved};
pub use lock::SessionLock;
pub use scan::Scanner;
pub use sessions::{Page, SessionRecord, Worktree};
pub use watch::Watch;

pub struct Journal {
    folder: PathBuf,
    database: Mutex<Connection>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("The session journal cannot be used: {0}.")]
    Database(#[from] rusqlite::Error),
    #[error("{} cannot be used: {cause}.", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("{} {problem}.", path.display())]
    Unopened { path: PathBuf, problem: String },
    #[error("The sessions were saved by a newer Belay (format {0}). Upgrade Belay to open them.")]
    Newer(u32),
    #[error("Entry {id} of the session is damaged: {cause}.")]
    Damaged { id: EntryId, cause: serde_json::Error },
    #[error("The session's saved choices are damaged: {0}.")]
    DamagedChoices(serde_json::Error),
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    fn opening(self, path: PathBuf) -> Self {
        let code = if let Self::Database(cause) = &self { cause.sqlite_error_code() } else { None };
        let problem = match (code, &self) {
            (Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt), _) => {
                "is damaged, and was left as it is. Put back a copy, or move it away to start with no sessions".into()
            }
            (Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly), _) => {
                "cannot be written: it or its folder is read-only. Mend that, or set BELAY_HOME to another folder"
                    .into()
            }
            (_, Self::Newer(_)) => "was saved by a newer Belay. Upgrade Belay to open it".into(),
            (_, Self::Database(cause)) => format!("cannot be opened: {cause}"),
            _ => return self,
        };
        Self::Unopened { path, problem }
    }
}

impl Journal {
    /// Opens the journal in `folder`, which must exist. Several processes may share it.
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join("journal.db");
        let database = schema::open(&path).map_err(|error| error.opening(path))?;
        Ok(Self { folder: folder.to_owned(), database: Mutex::new(database) })
    }

    /// Makes all that is saved survive a power cut too. Slow, but holds up no other call.
    pub fn sync(&self) -> Result<()> {
        // SQLite keeps no lock on the log, so closing a second handle to it releases none.
        let synced = OpenOptions::new().write(true).open(self.log()).and_then(|log| log.sync_data());
        synced.map_err(|cause| Error::File { path: self.log(), cause })
    }

    /// The first write to an empty log waits for the disk twice. This makes that write, so that no prompt has to.
    pub fn begin_log(&self) -> Result<()> {
        if self.log().metadata().is_ok_and(|log| log.len() > 0) {
            return Ok(());
        }
        schema::restate_format(&mut self.database.lock())
    }

    fn log(&self) -> PathBuf {
        self.folder.join("journal.db-wal")
    }
}

/// Milliseconds since the Unix epoch.
pub fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as i64)
}
