//! Links and modes. Only Unix has a sandbox, so elsewhere none of this is reached.

pub use system::*;

#[cfg(unix)]
mod system {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::path::Path;
    use std::{fs, io};

    pub use std::os::unix::fs::symlink as relink;

    pub fn has_other_names(path: &Path) -> bool {
        path.metadata().is_ok_and(|found| found.is_file() && found.nlink() > 1)
    }

    pub fn open_to_owner(folder: &Path) -> io::Result<()> {
        let mode = folder.metadata()?.mode();
        if mode & 0o700 == 0o700 {
            Ok(())
        } else {
            fs::set_permissions(folder, fs::Permissions::from_mode(mode | 0o700))
        }
    }
}

#[cfg(not(unix))]
mod system {
    use std::io;
    use std::path::Path;

    pub fn relink(_target: &Path, _link: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn has_other_names(_: &Path) -> bool {
        false
    }

    pub fn open_to_owner(_: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
