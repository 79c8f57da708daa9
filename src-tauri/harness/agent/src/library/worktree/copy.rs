//! Fills a new worktree from the project. Never reads or writes through a link.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use belay_checkpoints::Limits;

use super::{failure_at, lies_in};
use crate::Result;
use crate::confinement::regenerated;

/// `files` and `ignored` are git's lists. Of the ignored, the small files come, but no folder other than `.kiro`.
pub fn project(from: &Path, to: &Path, inside: &Path, files: &[u8], ignored: &[u8]) -> Result<()> {
    let small = Limits::default().ignored_file_bytes;
    let is_small =
        |path: &PathBuf| from.join(path).symlink_metadata().is_ok_and(|it| !it.is_dir() && it.len() <= small);
    let built = built_among(from, ignored);
    let extra = paths_in(ignored)
        .filter(|path| !lies_in(path, &built))
        .chain(all_below(from, inside.join(".kiro")))
        .filter(is_small);
    let mut checked = PathBuf::new();
    for path in BTreeSet::from_iter(paths_in(files).chain(extra)) {
        let (source, copy) = (from.join(&path), to.join(&path));
        let (Some(source_folder), Some(folder)) = (source.parent(), copy.parent()) else { continue };
        // Git still lists what was deleted, or lay in a folder that is now a link.
        let Ok(found) = source.symlink_metadata() else { continue };
        if checked != source_folder {
            if dunce::canonicalize(source_folder).is_ok_and(|real| is_elsewhere(&real, source_folder)) {
                continue;
            }
            fs::create_dir_all(folder).map_err(failure_at(folder))?;
            source_folder.clone_into(&mut checked);
        }
        let copied = match found.file_type() {
            kind if kind.is_file() => fs::copy(&source, &copy).map(drop),
            kind if kind.is_symlink() => copy_link(&source, &copy),
            // A submodule, empty as in any new worktree.
            kind if kind.is_dir() => fs::create_dir_all(&copy),
            _ => Ok(()),
        };
        copied.map_err(failure_at(&source))?;
    }
    Ok(())
}

/// The build and dependency folders in git's list of what it ignores below `top`.
pub fn built_among(top: &Path, ignored: &[u8]) -> BTreeSet<PathBuf> {
    let is_folder = |path: &Path| path.symlink_metadata().is_ok_and(|found| found.is_dir());
    paths_in(ignored).filter(|path| is_folder(&top.join(path)) && regenerated::holds(top, &top.join(path))).collect()
}

/// Where letter case does not matter, git may spell a folder otherwise than the disk does.
fn is_elsewhere(real: &Path, written: &Path) -> bool {
    real != written && written.ancestors().any(Path::is_symlink)
}

pub fn paths_in(list: &[u8]) -> impl Iterator<Item = PathBuf> {
    let is_plain = |part: Component<'_>| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
    let paths = list.split(|&byte| byte == 0).filter(|name| !name.is_empty()).map(path_from);
    paths.filter(move |path| path.components().all(is_plain))
}

pub fn all_below(root: &Path, folder: PathBuf) -> Vec<PathBuf> {
    let (mut found, mut waiting) = (Vec::new(), vec![folder]);
    while let Some(path) = waiting.pop() {
        let whole = root.join(&path);
        match fs::read_dir(&whole).ok().filter(|_| !whole.is_symlink()) {
            Some(entries) => waiting.extend(entries.flatten().map(|entry| path.join(entry.file_name()))),
            None => found.push(path),
        }
    }
    found
}

#[cfg(unix)]
fn path_from(bytes: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(unix)]
fn copy_link(link: &Path, copy: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(link.read_link()?, copy)
}

#[cfg(windows)]
fn path_from(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).replace('/', "\\").into()
}

#[cfg(windows)]
fn copy_link(link: &Path, copy: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if link.is_dir() { symlink_dir(link.read_link()?, copy) } else { symlink_file(link.read_link()?, copy) }
}
