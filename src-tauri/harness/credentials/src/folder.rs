//! Finds the data folder, and creates it so that only its owner can enter.

use std::fs::DirBuilder;
use std::io;
use std::path::PathBuf;

/// `BELAY_HOME`, or `belay` in the platform's folder for local data. Always absolute; creates nothing.
pub fn data_folder() -> Result<PathBuf, FolderError> {
    match std::env::var_os("BELAY_HOME").filter(|home| !home.is_empty()) {
        Some(home) => std::path::absolute(&home).map_err(|cause| FolderError::Unusable { path: home.into(), cause }),
        None => Ok(dirs::data_local_dir().ok_or(FolderError::NoHome)?.join("belay")),
    }
}

/// The data folder, which then exists and is private.
pub fn create_data_folder() -> Result<PathBuf, FolderError> {
    let path = data_folder()?;
    match create_private(&path) {
        Ok(()) => Ok(path),
        Err(cause) => Err(FolderError::Unusable { path, cause }),
    }
}

#[derive(Debug, thiserror::Error)]
pub enum FolderError {
    #[error("This account has no home folder for Belay's data. Set BELAY_HOME to a folder.")]
    NoHome,
    #[error("Cannot keep Belay's data in {}: {cause}. Set BELAY_HOME to a folder of your own.", path.display())]
    Unusable { path: PathBuf, cause: io::Error },
}

#[cfg(unix)]
fn create_private(path: &std::path::Path) -> io::Result<()> {
    use std::os::unix::fs::{DirBuilderExt, PermissionsExt};

    DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    let mode = path.metadata()?.permissions().mode();
    // A sticky folder such as /tmp is everybody's: closing it would lock the others out.
    if mode & 0o1000 != 0 {
        return Err(io::Error::other("it is shared with other users"));
    }
    if mode & 0o077 != 0 {
        std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o700))?;
    }
    Ok(())
}

/// A folder in the user's profile inherits an access list that admits no other user.
#[cfg(windows)]
fn create_private(path: &std::path::Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).create(path)
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs::{Permissions, set_permissions};
    use std::os::unix::fs::PermissionsExt;

    use super::create_private;

    #[test]
    fn the_folder_ends_up_private_unless_it_is_shared() {
        let parent = tempfile::tempdir().unwrap();
        let folder = parent.path().join("new/belay");
        let mode = || folder.metadata().unwrap().permissions().mode() & 0o7777;

        create_private(&folder).unwrap();
        assert_eq!(mode(), 0o700);

        set_permissions(&folder, Permissions::from_mode(0o755)).unwrap();
        create_private(&folder).unwrap();
        assert_eq!(mode(), 0o700);

        set_permissions(&folder, Permissions::from_mode(0o1777)).unwrap();
        assert_eq!(create_private(&folder).unwrap_err().to_string(), "it is shared with other users");
        assert_eq!(mode(), 0o1777);
    }
}
