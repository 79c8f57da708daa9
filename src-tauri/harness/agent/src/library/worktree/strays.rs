//! Finds work that lies in a worktree where checkpoints do not look, so that no merge brings it back.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use belay_checkpoints::{Gap, Uncovered};
use belay_journal::Worktree;

use super::copy::{all_below, paths_in};
use crate::confinement::regenerated;

/// Looks at those of git's `listed` paths that are outside the project's folder, and at the `gaps` inside it.
///
/// A file or link counts if it has changed or gone since the worktree was made, until the project has the same. It is
/// named from the project's folder. An ignored folder, which may hold any number, is named in their place, unless it is
/// in `.kiro`.
pub fn add_strays(found: &mut Vec<String>, worktree: &Worktree, project: &Path, listed: &[u8], gaps: &[Uncovered]) {
    let top = Path::new(&worktree.top);
    let inside = Path::new(&worktree.folder).strip_prefix(top).unwrap_or(top);
    let sides = Sides { top, inside, project, made: UNIX_EPOCH + Duration::from_millis(worktree.made.unsigned_abs()) };
    let mut unseen: BTreeSet<_> =
        paths_in(listed).filter(|path| !path.starts_with(inside) && !inside.starts_with(path)).collect();
    for gap in gaps.iter().filter(|gap| gap.reason != Gap::Git && !found.contains(&gap.path)) {
        let path = inside.join(&gap.path);
        unseen.extend(if Path::new(&gap.path).starts_with(".kiro") { all_below(top, path) } else { vec![path] });
    }
    found.extend(unseen.iter().filter(|path| sides.holds_work(path)).map(|path| {
        let is_folder = top.join(path).symlink_metadata().is_ok_and(|found| found.is_dir());
        format!("{}{}", sides.seen_from_project(path).display(), if is_folder { "/" } else { "" })
    }));
}

/// A worktree and its project. Its methods take paths from `top`.
struct Sides<'a> {
    top: &'a Path,
    inside: &'a Path,
    project: &'a Path,
    made: SystemTime,
}

impl Sides<'_> {
    fn holds_work(&self, path: &Path) -> bool {
        let here = self.top.join(path);
        if !here.symlink_metadata().is_ok_and(|found| found.is_dir()) {
            return self.is_stray(path) && !regenerated::is_certain(&here);
        }
        let is_built = regenerated::is_one(&here) && !belay_permissions::tracks_below(&here);
        // What cannot be listed may hold anything.
        !is_built
            && fs::read_dir(here)
                .map_or(true, |entries| entries.flatten().any(|entry| self.holds_work(&path.join(entry.file_name()))))
    }

    fn is_stray(&self, path: &Path) -> bool {
        let (here, there) = (self.top.join(path), self.project.join(self.seen_from_project(path)));
        // Where a file was deleted, or came in a folder that was moved, only a folder above it has a new time.
        let is_below_new = || path.ancestors().any(|above| self.is_new(above));
        match (is_content(&here), is_content(&there)) {
            (true, true) => self.is_new(path) && !are_same(&here, &there).unwrap_or(false),
            (false, false) => false,
            _ => is_below_new(),
        }
    }

    fn is_new(&self, path: &Path) -> bool {
        self.top.join(path).symlink_metadata().ok().and_then(|found| last_change(&found)) > Some(self.made)
    }

    fn seen_from_project(&self, path: &Path) -> PathBuf {
        let shared = self.inside.iter().zip(path).take_while(|(ours, its)| ours == its).count();
        self.inside.iter().skip(shared).map(|_| "..".as_ref()).chain(path.iter().skip(shared)).collect()
    }
}

fn is_content(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_file() || found.is_symlink())
}

/// A move, a change of mode and `cp -p` all leave the time of modification old.
#[cfg(unix)]
fn last_change(found: &fs::Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    UNIX_EPOCH.checked_add(Duration::new(found.ctime().try_into().ok()?, found.ctime_nsec().try_into().ok()?))
}

#[cfg(windows)]
fn last_change(found: &fs::Metadata) -> Option<SystemTime> {
    found.modified().ok()
}

/// A piece at a time, since these are the files that are too large for checkpoints.
fn are_same(one: &Path, other: &Path) -> io::Result<bool> {
    if one.is_symlink() || other.is_symlink() {
        return Ok(one.read_link()? == other.read_link()?);
    }
    let outline = |path: &Path| path.metadata().map(|found| (found.len(), is_program(&found)));
    if outline(one)? != outline(other)? {
        return Ok(false);
    }
    let (mut one, mut other) = (BufReader::new(fs::File::open(one)?), BufReader::new(fs::File::open(other)?));
    loop {
        let (ours, theirs) = (one.fill_buf()?, other.fill_buf()?);
        let shared = ours.len().min(theirs.len());
        if shared == 0 || ours[..shared] != theirs[..shared] {
            return Ok(ours == theirs);
        }
        one.consume(shared);
        other.consume(shared);
    }
}

#[cfg(unix)]
fn is_program(found: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(found) & 0o100 != 0
}

#[cfg(windows)]
fn is_program(_: &fs::Metadata) -> bool {
    false
}
