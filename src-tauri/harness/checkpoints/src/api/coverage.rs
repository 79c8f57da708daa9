//! What can be taken back, what cannot, and at what cost in space.

use std::{fmt, path::PathBuf, time::Duration};

use serde::{Deserialize, Serialize};

/// How much of a folder is protected against commands. Edits are always covered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Coverage {
    pub status: Status,
    /// Files and links captured, or captured so far.
    pub files: u64,
    /// What is left out, by path, `.git` aside. Cut off at a few hundred entries.
    pub uncovered: Vec<Uncovered>,
    /// The length that `uncovered` would have without the cut.
    pub uncovered_count: u64,
    /// The system has no file watches left, so every observation scans.
    pub out_of_watches: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// The first capture, or the scan on reopening, is running.
    Capturing,
    Full,
    /// The folder is past a limit. Commands are not observed; edits are still recorded.
    Shrunk(Limit),
    /// The last capture failed. The next window or settle tries again.
    Failed {
        path: String,
        cause: String,
    },
}

/// The limit that made coverage shrink.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Limit {
    Files,
    Bytes,
    Time,
    FreeSpace,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Uncovered {
    /// As in [`Change::path`](crate::Change::path); `.` is the whole folder.
    pub path: String,
    pub reason: Gap,
}

/// Why a path is not covered. `Display` gives a phrase for the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Gap {
    IgnoredFolder,
    /// A git-ignored file over [`Limits::ignored_file_bytes`], or past [`Limits::ignored_bytes_per_folder`].
    LargeIgnoredFile,
    /// A file over [`Limits::file_bytes`], or a folder more than 128 deep.
    TooLarge,
    Unreadable,
    /// A socket, pipe or device.
    Special,
    /// Belay's own data folder.
    DataFolder,
    /// The command ran while coverage was shrunk.
    Shrunk,
    /// The old content was pruned from the store.
    Expired,
    /// A `.git`. A preview names it only if a command created or removed it.
    Git,
    /// Whatever had the name before a command made this in a folder not yet covered. A preview names the folder.
    Unseen,
}

/// What kind of thing each path in a folder is. Nothing inside an uncovered folder is listed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    /// Pass it to [`Folder::listing`](crate::Folder::listing) to get only what changes from now on.
    pub generation: u64,
    /// `paths` holds every path, and not just the changes.
    pub whole: bool,
    /// Absolute, sorted, and each only once.
    pub paths: Vec<(PathBuf, Held)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Held {
    /// Gone, or now inside an uncovered folder.
    Absent,
    File,
    Link,
    Dir,
    Uncovered(Gap),
}

/// The bounds of a store. The defaults suit real use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub file_bytes: u64,
    pub ignored_file_bytes: u64,
    /// For the git-ignored files directly in one folder, together. Past it, the largest are left out.
    pub ignored_bytes_per_folder: u64,
    /// Coverage shrinks in a folder with more files or bytes than this, or when a capture keeps someone waiting longer.
    pub folder_files: u64,
    pub folder_bytes: u64,
    pub capture_time: Duration,
    /// A first capture stops, and collection prunes, when the disk has less than this free.
    pub free_bytes: u64,
    /// Collection never expires a change set younger than this.
    pub keep_recent: Duration,
    /// A longer window is doubtful.
    pub short_window: Duration,
    /// Whether to use ordered file events where the system has them. Otherwise every observation scans.
    pub watch: bool,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            file_bytes: 32 << 20,
            ignored_file_bytes: 1 << 20,
            ignored_bytes_per_folder: 32 << 20,
            folder_files: 1_000_000,
            folder_bytes: 4 << 30,
            capture_time: Duration::from_secs(60),
            free_bytes: 512 << 20,
            keep_recent: Duration::from_secs(3600),
            short_window: Duration::from_secs(2),
            watch: true,
        }
    }
}

/// Space on disk, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Usage {
    pub used: u64,
    pub cap: u64,
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Gap::IgnoredFolder => "a git-ignored folder",
            Gap::LargeIgnoredFile => "a large git-ignored file, or one of many",
            Gap::TooLarge => "over the size limit",
            Gap::Unreadable => "could not be read",
            Gap::Special => "not a regular file",
            Gap::DataFolder => "Belay's own data",
            Gap::Shrunk => "commands ran while only edits were tracked",
            Gap::Expired => "its checkpoint has expired",
            Gap::Git => "git's own data",
            Gap::Unseen => "made while its folder was not covered",
        })
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Limit::Files => "the folder holds too many files",
            Limit::Bytes => "the folder holds too much data",
            Limit::Time => "the first capture took too long",
            Limit::FreeSpace => "the disk is nearly full",
        })
    }
}
