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
/// A file counts if it has changed since the worktree was made, until the project has the same. It is named from the
/// project's folder. An ignored folder, which may hold any number, is named in their place, unless it is in `.kiro`.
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
        format!("{}{}", sides.seen_from_project(path).display(), if top.join(path).is_dir() { "/" } else { "" })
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
        // A file that was moved keeps its time, but the folder that received it does not.
        let has_changed = self.is_new(path) || !there.exists() && path.ancestors().any(|above| self.is_new(above));
        has_changed && here.is_file() && !are_same(&here, &there).unwrap_or(false)
    }

    fn is_new(&self, path: &Path) -> bool {
        self.top.join(path).symlink_metadata().and_then(|found| found.modified()).is_ok_and(|at| at > self.made)
    }

    fn seen_from_project(&self, path: &Path) -> PathBuf {
        let shared = self.inside.iter().zip(path).take_while(|(ours, its)| ours == its).count();
        self.inside.iter().skip(shared).map(|_| "..".as_ref()).chain(path.iter().skip(shared)).collect()
    }
}

/// A piece at a time, since these are the files that are too large for checkpoints.
fn are_same(one: &Path, other: &Path) -> io::Result<bool> {
    let length = |path: &Path| path.metadata().map(|found| found.is_file().then_some(found.len()));
    if length(one)? != length(other)? {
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
