//! Which sessions have worked on a spec, so that its tasks can be reviewed and undone from any other.
//!
//! The list is kept by the spec's name alone, and so follows a project that is moved.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_protocol::FailureCode;

use crate::{Error, Result, Services, Session, blocking};

impl Session {
    pub(super) async fn note_spec(self: &Arc<Self>, name: &str) -> Result<()> {
        let (file, line) = (file_of(&self.services, name), format!("{}\n", self.id()));
        let noted = blocking(move || {
            if fs::read_to_string(&file).unwrap_or_default().ends_with(&line) {
                return Ok(());
            }
            file.parent().map_or(Ok(()), fs::create_dir_all)?;
            File::options().create(true).append(true).open(&file)?.write_all(line.as_bytes())
        });
        let failed = |cause| Error::new(FailureCode::Storage, format!("The data folder cannot be written: {cause}."));
        noted.await.map_err(failed)
    }
}

/// Those that still exist in this folder, the latest first. Blocks.
pub fn of(services: &Services, root: &Path, name: &str) -> Result<Vec<String>> {
    let (listed, mut sessions) = (fs::read_to_string(file_of(services, name)).unwrap_or_default(), Vec::new());
    for id in listed.lines().rev().map(str::to_owned) {
        if !sessions.contains(&id)
            && services.journal.session(&id)?.is_some_and(|found| Path::new(&found.folder) == root)
        {
            sessions.push(id);
        }
    }
    Ok(sessions)
}

fn file_of(services: &Services, name: &str) -> PathBuf {
    services.data_folder.join("specs").join(&blake3::hash(name.as_bytes()).to_hex()[..32])
}
