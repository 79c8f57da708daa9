//! Who changed what.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

/// Names a change set within its store. Later change sets have greater ids, and no id is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ChangeSetId(pub i64);

/// What one call did to the files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChangeSet {
    pub id: ChangeSetId,
    /// The caller's own text, kept as given.
    pub label: String,
    pub kind: Kind,
    pub time: SystemTime,
    /// Its contents were pruned, so it can no longer be reverted or shown.
    pub expired: bool,
    /// Why some of it may be someone else's work.
    pub doubt: Option<Doubt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// Written by [`Folder::write`](crate::Folder::write), so known exactly.
    Edit,
    /// Observed around something opaque: a command, an MCP call, a hook, a background job.
    Command,
    /// An applied plan.
    Revert,
}

/// Why an observed change may not be the owner's, or may be the only copy of a file. Graver reasons sort later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Doubt {
    /// The window was long enough for a person to save a file.
    LongWindow,
    /// Git's HEAD moved in the window.
    HeadMoved,
    /// No command was running, only a background job of the owner.
    Background,
    /// Another owner's window was open at the same time.
    Overlapped,
    /// The process died with the window open.
    Crash,
    /// The file came from a place that no checkpoint covers.
    MovedIn,
    /// A command made the file while its folder was not covered, so there may have been none before. Never stored.
    Unseen,
}

/// The net effect of one or more change sets on a file or link.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// Relative to the folder with `/`, or absolute outside it.
    pub path: String,
    pub effect: Effect,
    /// The last change set that touched the path.
    pub last: ChangeSetId,
    /// Read either side with [`Store::reader`](crate::Store::reader). `None` means that no file was there.
    pub before: Option<Content>,
    pub after: Option<Content>,
    /// Someone else changed it between two of the change sets, so the two sides also differ by their edit.
    /// [`Store::versions`](crate::Store::versions) leaves that out.
    pub shared: bool,
}

/// A file without and with some change sets. `None` means that no file is there; a link gives its target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Versions {
    pub without: Option<Vec<u8>>,
    pub with: Option<Vec<u8>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Created,
    Modified,
    Deleted,
}

/// Names stored bytes: a file's content or a link's target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Content(pub(crate) [u8; 16]);

impl Content {
    /// 128 bits of BLAKE3 leave no chance of an accident, and halve the index.
    pub(crate) fn of(bytes: &[u8]) -> Content {
        let hash = blake3::hash(bytes);
        Content(std::array::from_fn(|index| hash.as_bytes()[index]))
    }
}
