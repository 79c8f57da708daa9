//! The path that a call names, and reading it. Never opens anything but a regular file, so never hangs.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use belay_permissions::{resolve, slashed};

use crate::{Result, ToolError, fail, shortened};

/// The most that is read or edited as one file.
pub(crate) const FILE_BYTES: usize = 16_000_000;
const PATH_BYTES: usize = 4096;

#[derive(Clone, Debug)]
pub(crate) struct Target {
    /// Absolute, with its links and `..` still in it.
    pub(crate) written: PathBuf,
    pub(crate) resolved: PathBuf,
    /// Relative to the project if it is in there.
    pub(crate) shown: String,
    /// What an editor holds of the file, which is then read in place of the disk.
    pub(crate) unsaved: Option<Vec<u8>>,
}

impl Target {
    pub(crate) fn new(path: &str, root: &Path) -> Result<Self> {
        if path.len() > PATH_BYTES {
            return fail(format!("The path {} is longer than {PATH_BYTES} bytes.", shortened(path, 100)));
        }
        // A folder that is really named `~` is a trap for whoever later tries to remove it.
        let in_home = Path::new(path).strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest)));
        let written: PathBuf = in_home.unwrap_or_else(|| root.join(path)).components().collect();
        let shown = slashed(written.strip_prefix(root).unwrap_or(&written));
        let shown = if shown.is_empty() { ".".into() } else { shown };
        match resolve(&written) {
            Ok(resolved) => Ok(Self { written, resolved, shown, unsaved: None }),
            Err(error) => fail(format!("The path {shown:?} cannot be used: {error}.")),
        }
    }

    /// An approval can take minutes, and holds only for the place that the path led to then.
    pub(crate) fn check_unmoved(&self) -> Result<()> {
        if resolve(&self.written).map_err(|error| self.error(&error))? == self.resolved {
            return Ok(());
        }
        fail(format!("{} now leads somewhere else than when you made this call. Nothing was done.", self.shown))
    }

    pub(crate) fn metadata(&self) -> Result<Metadata> {
        fs::metadata(&self.resolved).map_err(|error| self.error(&error))
    }

    /// The file's bytes, or `None` if nothing is there.
    pub(crate) fn read(&self) -> Result<Option<Vec<u8>>> {
        if self.unsaved.is_some() {
            return Ok(self.unsaved.clone());
        }
        let shown = &self.shown;
        let too_large = || {
            let limit = FILE_BYTES / 1_000_000;
            fail(format!("{shown} is over {limit} MB, too large for this tool. Use grep_search or a command."))
        };
        let size = match fs::metadata(&self.resolved) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(self.error(&error)),
            Ok(found) if found.is_dir() => return fail(format!("{shown} is a folder, not a file.")),
            Ok(found) if !found.is_file() => return fail(format!("{shown} is a pipe, socket or device, not a file.")),
            Ok(found) if found.len() > FILE_BYTES as u64 => return too_large(),
            Ok(found) => found.len() as usize,
        };
        let mut bytes = Vec::with_capacity(size + 1);
        let read = open(&self.resolved).and_then(|file| file.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes));
        if read.map_err(|error| self.error(&error))? > FILE_BYTES { too_large() } else { Ok(Some(bytes)) }
    }

    pub(crate) fn missing(&self) -> ToolError {
        ToolError(format!("{} does not exist. file_search finds a file by part of its name.", self.shown))
    }

    pub(crate) fn error(&self, error: &io::Error) -> ToolError {
        match error.kind() {
            ErrorKind::NotFound => self.missing(),
            _ => ToolError(format!("{} cannot be opened: {error}.", self.shown)),
        }
    }
}

/// Does not wait even if a pipe has just taken the file's place, or the file is one of the kernel's streams.
pub(crate) fn open(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
    options.read(true).open(path)
}
