//! The file system calls that differ between systems. None of them follows a link at the end of a path.

use std::{
    fs::File,
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, Read},
    path::Path,
    time::{SystemTime, UNIX_EPOCH},
};

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
#[cfg_attr(target_os = "linux", path = "inotify.rs")]
#[cfg_attr(not(target_os = "linux"), path = "unwatched.rs")]
mod watcher;

pub use self::{system::*, watcher::Watcher};
use crate::{
    Content,
    state::{LinkKind, State},
};

/// Nanoseconds since 1970.
pub type Time = i64;

pub const SECOND: Time = 1_000_000_000;

#[derive(Clone, Copy, Debug)]
pub struct Stat {
    pub node: Node,
    pub size: u64,
    pub mode: u32,
    pub inode: u64,
    pub hard_linked: bool,
    pub modified: Time,
    /// Unlike `modified`, this one is not set back by programs that copy times.
    pub changed: Time,
    pub born: Option<Time>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    File,
    Dir,
    Link(LinkKind),
    Special,
}

impl Stat {
    pub fn leaf_state(&self, content: Content) -> State {
        match self.node {
            Node::Link(kind) => State::Link { content, kind },
            _ => State::File { content, mode: self.mode },
        }
    }

    pub fn stamp(&self) -> [u8; 8] {
        let facts = [self.inode, self.mode.into(), self.size, self.modified as u64, self.changed as u64];
        let mut hasher = DefaultHasher::new();
        // A folder's size and times change with what it holds, which has a listing of its own.
        u64::hash_slice(&facts[..if self.node == Node::Dir { 2 } else { 5 }], &mut hasher);
        hasher.finish().to_le_bytes()
    }
}

/// Whether a file's time is earlier than `moment` even allowing for the tick of the file system's clock.
pub fn is_surely_before(file_time: Time, moment: Time) -> bool {
    let tick = if file_time % SECOND == 0 { 2 * SECOND } else { SECOND / 50 };
    file_time.saturating_add(tick) < moment
}

pub fn now() -> Time {
    time_of(SystemTime::now())
}

fn time_of(time: SystemTime) -> Time {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as Time)
}

/// A regular file's bytes or a link's target. Fails with `FileTooLarge` past `limit`.
pub fn read(path: &Path, stat: &Stat, limit: u64) -> io::Result<Vec<u8>> {
    if let Node::Link(_) = stat.node {
        return read_link(path);
    }
    if stat.size > limit {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let file: File = open(path)?;
    let mut bytes = vec![0; stat.size as usize + 1];
    let length = (&file).read(&mut bytes)?;
    bytes.truncate(length);
    // Asking for one byte more and getting just the size proves the end, and saves a call for nearly every file.
    if length as u64 != stat.size {
        file.take(limit + 1 - length as u64).read_to_end(&mut bytes)?;
    }
    if bytes.len() as u64 > limit { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(bytes) }
}

/// The path is gone, or one of its folders is no longer a folder.
pub fn is_gone(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}
