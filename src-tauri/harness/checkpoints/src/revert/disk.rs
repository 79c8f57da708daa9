//! What a path holds right now. A path behind a link, or one that the disk spells differently, holds nothing.

use std::{
    collections::{HashMap, HashSet},
    ffi::{OsStr, OsString},
    fs, io,
    path::{Path, PathBuf},
};

use crate::{
    Content, Gap,
    platform::{self, Node, Stat},
    state::State,
};

/// A larger file is never replaced, since it would not be saved first.
const MAX_BYTES: u64 = 256 << 20;

/// Remembers folders, so it serves for one decision and is then thrown away.
#[derive(Default)]
pub struct Disk<'a> {
    /// Names are checked for their spelling below this folder.
    root: Option<&'a Path>,
    dirs: HashMap<PathBuf, Spot>,
    names: HashMap<PathBuf, Option<HashSet<OsString>>>,
}

#[derive(Clone)]
pub enum Spot {
    Empty,
    Taken(Stat),
    /// Only on a file system that ignores letter case: the name leads to this other one.
    Alias(PathBuf),
    Unreadable,
}

impl<'a> Disk<'a> {
    pub fn new(root: &'a Path) -> Disk<'a> {
        Disk { root: Some(root), ..Disk::default() }
    }

    /// The state, and the bytes of a file or link.
    pub fn look(&mut self, path: &Path) -> (State, Vec<u8>) {
        match self.spot(path) {
            Spot::Taken(stat) => read(path, &stat),
            Spot::Empty | Spot::Alias(_) => (State::Absent, Vec::new()),
            Spot::Unreadable => (State::Unknown(Gap::Unreadable), Vec::new()),
        }
    }

    pub fn spot(&mut self, path: &Path) -> Spot {
        if let Some(known) = self.dirs.get(path) {
            return known.clone();
        }
        match path.parent().map(|parent| self.spot(parent)) {
            None | Some(Spot::Taken(Stat { node: Node::Dir, .. })) => {}
            Some(Spot::Unreadable) => return Spot::Unreadable,
            Some(_) => return Spot::Empty,
        }
        let spot = match platform::stat(path) {
            Ok(stat) => self.true_spelling(path, &stat).map_or(Spot::Taken(stat), Spot::Alias),
            Err(error) if platform::is_gone(&error) => Spot::Empty,
            Err(_) => Spot::Unreadable,
        };
        if let Spot::Taken(Stat { node: Node::Dir, .. }) = spot {
            self.dirs.insert(path.to_owned(), spot.clone());
        }
        spot
    }

    /// The path with each name as the disk spells it.
    pub fn respell(&mut self, path: &Path) -> PathBuf {
        let (Some(dir), Some(name)) = (path.parent(), path.file_name()) else { return path.to_owned() };
        let path = self.respell(dir).join(name);
        if let Spot::Alias(other) = self.spot(&path) { other } else { path }
    }

    /// After `mv a A`, many file systems still find `a`. Taking it for the old file would lose the only copy.
    fn true_spelling(&mut self, path: &Path, stat: &Stat) -> Option<PathBuf> {
        let (dir, name) =
            (path.parent().filter(|dir| self.root.is_some_and(|root| dir.starts_with(root)))?, path.file_name()?);
        let upper = name.to_ascii_uppercase();
        let other_case = if upper == name { name.to_ascii_lowercase() } else { upper };
        // Usually one failed look-up proves that case matters here. Other letters have more ways to be equal.
        if name.is_ascii() && (other_case == name || platform::stat(&dir.join(other_case)).is_err()) {
            return None;
        }
        let list = || Some(fs::read_dir(dir).ok()?.flatten().map(|entry| entry.file_name()).collect());
        let names = self.names.entry(dir.to_owned()).or_insert_with(list).as_ref()?;
        if names.contains(name) {
            return None;
        }
        // Through FUSE, each spelling can have an inode number of its own. Whatever it leads to, it is not this name.
        let folded = |name: &OsStr| name.to_string_lossy().to_lowercase();
        let same_inode =
            |other: &&OsString| platform::stat(&dir.join(other)).is_ok_and(|other| other.inode == stat.inode);
        let other = names.iter().find(|other| folded(other) == folded(name)).or_else(|| names.iter().find(same_inode));
        Some(dir.join(other.map_or(name, OsString::as_os_str)))
    }
}

fn read(path: &Path, stat: &Stat) -> (State, Vec<u8>) {
    let bytes = match stat.node {
        Node::Dir => return (State::Dir { mode: stat.mode }, Vec::new()),
        Node::Special => return (State::Unknown(Gap::Special), Vec::new()),
        Node::File | Node::Link(_) => platform::read(path, stat, MAX_BYTES),
    };
    match bytes {
        Ok(bytes) => (stat.leaf_state(Content::of(&bytes)), bytes),
        Err(error) if error.kind() == io::ErrorKind::FileTooLarge => (State::Unknown(Gap::TooLarge), Vec::new()),
        Err(_) => (State::Unknown(Gap::Unreadable), Vec::new()),
    }
}
