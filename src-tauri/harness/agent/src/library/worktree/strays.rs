//! Finds work that lies where no merge takes it out of a worktree, or no delivery out of a clone.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use belay_checkpoints::{Gap, Uncovered};
use belay_journal::Worktree;

use super::copy::{all_below, paths_in};
use super::git::Files;
use crate::confinement::regenerated;

/// Looks at those of git's `listed` paths that are outside the project's folder, and at the `gaps` inside it.
///
/// A file or link counts if it has changed or gone since the worktree was made, until the project has the same. It is
/// named from the project's folder. An ignored folder, which may hold any number, is named in their place, unless it is
/// in `.kiro`. In a build's folder, only the `edited` files count.
pub fn add_strays(
    found: &mut Vec<String>,
    worktree: &Worktree,
    project: &Path,
    listed: &Files,
    gaps: &[Uncovered],
    edited: &BTreeSet<PathBuf>,
) {
    let top = Path::new(&worktree.top);
    let inside = Path::new(&worktree.folder).strip_prefix(top).unwrap_or(top);
    let sides = Sides { top, inside, project, made: worktree.made };
    let listed = paths_in(&listed.unignored).chain(outermost(&listed.ignored));
    let mut unseen: BTreeSet<_> =
        listed.filter(|path| !path.starts_with(inside) && !inside.starts_with(path)).collect();
    for gap in gaps.iter().filter(|gap| gap.reason != Gap::Git && !found.contains(&gap.path)) {
        let path = inside.join(&gap.path);
        unseen.extend(if Path::new(&gap.path).starts_with(".kiro") { all_below(top, path) } else { vec![path] });
    }
    let (mut strays, others): (BTreeSet<_>, BTreeSet<_>) =
        unseen.into_iter().partition(|path| holds(top, path, &|path| sides.is_stray(path)));
    let edited = edited.iter().filter_map(|path| Some(top.join(inside).join(path).strip_prefix(top).ok()?.to_owned()));
    let is_passed_over = |path: &Path| lies_in(path, &others) && !lies_in(path, &strays) && is_content(&top.join(path));
    let edited: Vec<_> = edited.filter(|path| is_passed_over(path) && sides.is_stray(path)).collect();
    strays.extend(edited);
    found.extend(strays.iter().map(|path| {
        let is_folder = top.join(path).symlink_metadata().is_ok_and(|found| found.is_dir());
        format!("{}{}", sides.seen_from_project(path).display(), if is_folder { "/" } else { "" })
    }));
}

/// Those of git's `ignored` paths below `top` that have changed since `made`, in milliseconds. There is no other side.
pub fn changed_since(top: &Path, ignored: &[u8], made: i64) -> Vec<String> {
    let is_work = |path: &Path| is_content(&top.join(path)) && is_newer(&top.join(path), made);
    outermost(ignored).filter(|path| holds(top, path, &is_work)).map(|path| path.display().to_string()).collect()
}

/// Git also lists what is in a folder that ignores itself, as a `.venv` with a `.gitignore` of `*` does.
fn outermost(ignored: &[u8]) -> impl Iterator<Item = PathBuf> {
    let all: BTreeSet<_> = paths_in(ignored).collect();
    paths_in(ignored).filter(move |path| !path.parent().is_some_and(|folder| lies_in(folder, &all)))
}

pub fn lies_in(path: &Path, places: &BTreeSet<PathBuf>) -> bool {
    path.ancestors().any(|above| places.contains(above))
}

/// Whether `path`, from `top`, is or holds work. What a build makes is none.
fn holds(top: &Path, path: &Path, is_work: &impl Fn(&Path) -> bool) -> bool {
    let here = top.join(path);
    if !here.symlink_metadata().is_ok_and(|found| found.is_dir()) {
        return is_work(path) && !regenerated::is_certain(&here);
    }
    let is_built = regenerated::holds(top, &here) && !belay_permissions::tracks_below(&here);
    // What cannot be listed may hold anything.
    !is_built
        && fs::read_dir(here)
            .map_or(true, |entries| entries.flatten().any(|entry| holds(top, &path.join(entry.file_name()), is_work)))
}

/// A worktree and its project. Its methods take paths from `top`.
struct Sides<'a> {
    top: &'a Path,
    inside: &'a Path,
    project: &'a Path,
    made: i64,
}

impl Sides<'_> {
    fn is_stray(&self, path: &Path) -> bool {
        let (here, there) = (self.top.join(path), self.project.join(self.seen_from_project(path)));
        match (is_content(&here), is_content(&there)) {
            (true, true) => is_newer(&here, self.made) && !are_same(&here, &there).unwrap_or(false),
            (false, false) => false,
            // Where a file was deleted, or came in a folder that was moved, only a folder above it has a new time.
            _ => path.ancestors().any(|above| is_newer(&self.top.join(above), self.made)),
        }
    }

    fn seen_from_project(&self, path: &Path) -> PathBuf {
        let shared = self.inside.iter().zip(path).take_while(|(ours, its)| ours == its).count();
        self.inside.iter().skip(shared).map(|_| "..".as_ref()).chain(path.iter().skip(shared)).collect()
    }
}

fn is_content(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_file() || found.is_symlink())
}

fn is_newer(path: &Path, made: i64) -> bool {
    let changed = path.symlink_metadata().ok().and_then(|found| last_change(&found));
    changed > Some(UNIX_EPOCH + Duration::from_millis(made.unsigned_abs()))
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
