//! What each server offered when it last connected, so that a conversation need not wait for it. Safe to delete.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use belay_config::kiro::McpServer;

use crate::Catalogue;

/// Each edit of an entry leaves a file behind.
const KEPT_UNUSED: Duration = Duration::from_secs(90 * 24 * 60 * 60);

pub fn path(folder: &Path, entry: &McpServer) -> PathBuf {
    let key = blake3::hash(format!("{:?}", entry.transport).as_bytes());
    folder.join("catalogues").join(key.to_hex().as_str())
}

pub fn read(path: &Path) -> Option<Catalogue> {
    serde_json::from_slice(&std::fs::read(path).ok()?).ok()
}

pub fn write(path: &Path, catalogue: &Catalogue) -> io::Result<()> {
    let folder = path.parent().expect("the path is in a folder");
    std::fs::create_dir_all(folder)?;
    let file = tempfile::NamedTempFile::new_in(folder)?;
    std::fs::write(&file, serde_json::to_vec(catalogue)?)?;
    file.persist(path)?;
    for other in std::fs::read_dir(folder)?.flatten() {
        let age = other.metadata().and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age > KEPT_UNUSED) {
            std::fs::remove_file(other.path())?;
        }
    }
    Ok(())
}
