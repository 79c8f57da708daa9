//! Finds work that lies in a worktree where checkpoints do not look, so that no merge brings it back.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use belay_checkpoints::{Gap, Uncovered};
use belay_journal::Worktree;

use super::copy::{all_below, paths_in};

/// Those of git's `listed` files that are outside the project's folder, and those in an ignored `.kiro`, as paths from
/// that folder. One counts if it has changed since the worktree was made, until the project has the same.
pub fn strays(worktree: &Worktree, project: &Path, listed: &[u8], gaps: &[Uncovered]) -> Vec<String> {
    let top = Path::new(&worktree.top);
    let inside = Path::new(&worktree.folder).strip_prefix(top).unwrap_or(top);
    let made = UNIX_EPOCH + Duration::from_millis(worktree.made.unsigned_abs());
    let is_new = |path: &Path| top.join(path).symlink_metadata().and_then(|it| it.modified()).is_ok_and(|at| at > made);
    let from_project = |path: &Path| -> PathBuf {
        let shared = inside.iter().zip(path).take_while(|(ours, its)| ours == its).count();
        inside.iter().skip(shared).map(|_| "..".as_ref()).chain(path.iter().skip(shared)).collect()
    };
    let is_stray = |path: &PathBuf| {
        let (here, there) = (top.join(path), project.join(from_project(path)));
        // A file that was moved keeps its time, but the folder that received it does not.
        let has_changed = is_new(path) || !there.exists() && path.ancestors().any(is_new);
        has_changed && here.is_file() && !are_same(&here, &there)
    };
    let kiro = gaps.iter().filter(|gap| gap.reason == Gap::IgnoredFolder && Path::new(&gap.path).starts_with(".kiro"));
    let unseen = paths_in(listed).filter(|path| !path.starts_with(inside));
    let unseen = BTreeSet::from_iter(unseen.chain(kiro.flat_map(|gap| all_below(top, inside.join(&gap.path)))));
    unseen.into_iter().filter(is_stray).map(|path| from_project(&path).to_string_lossy().into_owned()).collect()
}

fn are_same(one: &Path, other: &Path) -> bool {
    let length = |path: &Path| path.metadata().ok().filter(fs::Metadata::is_file).map(|file| file.len());
    length(one) == length(other) && fs::read(one).is_ok_and(|bytes| fs::read(other).is_ok_and(|same| bytes == same))
}
