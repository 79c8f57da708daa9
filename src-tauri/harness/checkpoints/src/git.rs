//! Where git's HEAD points. Reads a few small files, and never writes.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

/// Room for a `packed-refs` of half a million refs.
const MOST_BYTES: u64 = 64 << 20;

/// Empty outside a repository.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    pub branch: String,
    pub commit: String,
}

pub fn head(root: &Path) -> Head {
    git_dir(root).and_then(|dir| read_head(&dir)).unwrap_or_default()
}

impl Head {
    pub fn is_on_another_branch_than(&self, other: &Head) -> bool {
        !self.branch.is_empty() && !other.branch.is_empty() && self.branch != other.branch
    }
}

pub fn git_dir(root: &Path) -> Option<PathBuf> {
    let (top, dot_git) = root.ancestors().map(|dir| (dir, dir.join(".git"))).find(|(_, git)| git.exists())?;
    Some(belay_gitdir::linked_folder(top).unwrap_or(dot_git))
}

fn read_head(dir: &Path) -> Option<Head> {
    let head = line(&dir.join("HEAD"))?;
    let Some(name) = head.strip_prefix("ref: ") else {
        return Some(Head { branch: "a detached HEAD".to_owned(), commit: head });
    };
    if name == "refs/heads/.invalid" {
        // The reftable format is binary, but its list of tables changes whenever a ref does.
        return Some(Head { branch: String::new(), commit: line(&dir.join("reftable/tables.list"))? });
    }
    let common = belay_gitdir::common_folder(dir);
    let commit = line(&common.join(name)).or_else(|| {
        let packed = line(&common.join("packed-refs"))?;
        packed.lines().find_map(|line| line.strip_suffix(name)?.strip_suffix(' ')).map(str::to_owned)
    });
    Some(Head { branch: name.trim_start_matches("refs/heads/").to_owned(), commit: commit.unwrap_or_default() })
}

fn line(path: &Path) -> Option<String> {
    // Opening a pipe would block.
    path.metadata().ok().filter(|found| found.is_file() && found.len() <= MOST_BYTES)?;
    Some(fs::read_to_string(path).ok()?.trim_end().to_owned())
}
