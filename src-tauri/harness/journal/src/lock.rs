//! Lets one process at a time drive a session. The system lets go of a dead process's lock.

use std::fs::{self, File, TryLockError};
use std::path::PathBuf;

use crate::{Error, Journal, Result};

pub struct SessionLock {
    file: File,
    path: PathBuf,
}

impl Journal {
    /// `None` if another process holds it. `session` is the id of a saved session, or another plain file name.
    pub fn lock(&self, session: &str) -> Result<Option<SessionLock>> {
        let folder = self.folder.join("locks");
        let path = folder.join(session);
        let locked = fs::create_dir_all(&folder)
            .and_then(|()| File::options().create(true).append(true).read(true).open(&path))
            .map_err(TryLockError::Error)
            .and_then(|file| file.try_lock().map(|()| file));
        match locked {
            Ok(file) => Ok(Some(SessionLock { file, path })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(Error::File { path, cause }),
        }
    }
}

impl SessionLock {
    /// For a session that has been deleted. An empty file left behind does no harm.
    pub fn remove(self) {
        fs::remove_file(&self.path).ok();
    }
}

impl Drop for SessionLock {
    fn drop(&mut self) {
        // Closing is not enough: a child that is being spawned holds a copy of the handle for a moment.
        self.file.unlock().ok();
    }
}
