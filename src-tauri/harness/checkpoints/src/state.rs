//! What a path holds. These values are stored by position, so variants and fields are only ever added at the end.

use serde::{Deserialize, Serialize};

use crate::{Content, Gap};

/// The mode of something not yet created: whatever the umask and its folder will give it.
pub const NATURAL_MODE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum State {
    Absent,
    File {
        content: Content,
        mode: u32,
    },
    Link {
        content: Content,
        kind: LinkKind,
    },
    Dir {
        mode: u32,
    },
    /// Something is there that was not captured. Never to be taken for `Absent`.
    Unknown(Gap),
}

/// Windows has three kinds of link; elsewhere all are `Plain`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LinkKind {
    Plain,
    Folder,
    Junction,
}

impl State {
    pub fn content(self) -> Option<Content> {
        match self {
            State::File { content, .. } | State::Link { content, .. } => Some(content),
            _ => None,
        }
    }

    pub fn gap(self) -> Option<Gap> {
        match self {
            State::Unknown(gap) => Some(gap),
            _ => None,
        }
    }

    /// A file or a link: what the user sees listed.
    pub fn is_leaf(self) -> bool {
        self.content().is_some()
    }

    pub fn is_dir(self) -> bool {
        matches!(self, State::Dir { .. })
    }

    /// Equal but for the mode.
    pub fn is_like(self, other: State) -> bool {
        std::mem::discriminant(&self) == std::mem::discriminant(&other) && self.content() == other.content()
    }
}

/// One name in a folder's listing, as last observed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub name: String,
    pub state: State,
    /// A digest of the stat that vouches for `state`. With none, the file is read again at the next look.
    pub stamp: Option<[u8; 8]>,
    pub inode: u64,
}

/// One path going from one state to another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Transition {
    pub path: String,
    pub before: State,
    pub after: State,
    /// The inode that left the path, or 0.
    pub left_inode: u64,
    pub origin: Origin,
}

/// Where the file now at a path came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    Written,
    /// It is older than the window, so it was renamed here.
    Renamed {
        inode: u64,
    },
    /// A move command brought it from another file system.
    Carried,
}

impl Entry {
    /// Looks in a listing, which is sorted by name.
    pub fn named<'a>(entries: &'a [Entry], name: &str) -> Option<&'a Entry> {
        entries.binary_search_by(|entry| entry.name.as_str().cmp(name)).ok().map(|index| &entries[index])
    }
}

impl Transition {
    pub fn exact(path: String, before: State, after: State) -> Transition {
        Transition { path, before, after, left_inode: 0, origin: Origin::Written }
    }
}
