//! Reads a repository's own folder, usually `.git`, without running git. Never writes, and trusts nothing in it.

use std::fs;
use std::path::{Path, PathBuf};

const INDEX_BYTES: u64 = 256 << 20;
const CONFIG_BYTES: u64 = 1 << 20;

/// A path in the index.
pub struct Entry<'a> {
    /// From the top of the working tree, with `/`.
    pub name: &'a str,
    pub is_submodule: bool,
    /// Seconds and nanoseconds.
    pub modified: (u32, u32),
    pub size: u32,
}

/// Visits the entries in the order of their names.
///
/// `None` if the index is in a form that is not known here, and then some may have been missed.
pub fn read_index(git_folder: &Path, mut visit: impl FnMut(Entry<'_>)) -> Option<()> {
    let path = git_folder.join("index");
    let Ok(found) = path.metadata() else { return Some(()) };
    let index = (found.is_file() && found.len() <= INDEX_BYTES).then(|| fs::read(path).ok())??;
    let is_sha256 =
        small_text(&common_folder(git_folder).join("config")).is_some_and(|config| config.contains("= sha256"));
    let number = |at: usize| Some(u32::from_be_bytes(index.get(at..at + 4)?.try_into().ok()?));
    let version = number(4).filter(|version| index.starts_with(b"DIRC") && (2..=4).contains(version))?;
    let (mut at, mut name) = (12, Vec::new());
    // Names that build on each other can add up to the square of the file's size.
    let mut room = INDEX_BYTES;
    for _ in 0..number(8)? {
        let flags = at + 40 + if is_sha256 { 32 } else { 20 };
        let mut start = flags + if index.get(flags)? & 0x40 == 0 { 2 } else { 4 };
        let mut dropped = name.len();
        if version == 4 {
            // How much of the name before is not shared, in git's own form of varint.
            let length = index.get(start..)?.iter().take(4).position(|byte| byte & 0x80 == 0)? + 1;
            dropped =
                index[start..start + length].iter().fold(0, |sum, byte| (sum << 7 | usize::from(byte & 0x7f)) + 1) - 1;
            start += length;
        }
        let end = start + index.get(start..)?.iter().position(|byte| *byte == 0)?;
        name.truncate(name.len().checked_sub(dropped)?);
        name.extend(&index[start..end]);
        room = room.checked_sub(name.len() as u64)?;
        let (is_submodule, modified) = (number(at + 24)? >> 12 == 0o16, (number(at + 8)?, number(at + 12)?));
        visit(Entry { name: &String::from_utf8_lossy(&name), is_submodule, modified, size: number(at + 36)? });
        at = if version == 4 { end + 1 } else { at + (end - at + 8) / 8 * 8 };
    }
    // A split index keeps most of its entries in another file.
    let extensions = index.get(at..)?;
    (!extensions.starts_with(b"link") && !extensions.starts_with(b"IEOT")
        || !extensions.windows(4).any(|word| word == b"link"))
    .then_some(())
}

/// Whether a file, given by its name or its path with `/`, at most keeps its folder there.
pub fn is_placeholder(name: &str) -> bool {
    matches!(name.rsplit('/').next(), Some(".gitkeep" | ".keep" | ".gitignore" | ".DS_Store"))
}

/// The folder that the `.git` file of a worktree or a submodule at `top` names.
pub fn linked_folder(top: &Path) -> Option<PathBuf> {
    Some(top.join(small_text(&top.join(".git"))?.strip_prefix("gitdir:")?.trim()))
}

/// What a worktree shares with the rest of its repository.
pub fn common_folder(git_folder: &Path) -> PathBuf {
    small_text(&git_folder.join("commondir")).map_or(git_folder.into(), |common| git_folder.join(common.trim()))
}

/// A file of settings, or one that points elsewhere.
pub fn small_text(path: &Path) -> Option<String> {
    path.metadata().ok().filter(|found| found.is_file() && found.len() <= CONFIG_BYTES)?;
    Some(String::from_utf8_lossy(&fs::read(path).ok()?).into_owned())
}
