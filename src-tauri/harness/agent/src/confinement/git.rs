//! What git runs or obeys without asking, wherever a repository keeps it.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use belay_permissions::resolve;

/// Settings that name hooks, a program or more settings.
const PATH_SETTINGS: &[&str] = &["fsmonitor", "hookspath", "path"];
const MOST_BYTES: u64 = 1 << 20;

/// Whether a path's name is one by which git finds a repository.
pub fn is_sign(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(".git") || name == "HEAD")
}

/// Whether git would take `path` for a `.git`, or for the head of a repository that has no such name.
pub fn makes_repository(path: &Path) -> bool {
    let beside = |name| path.with_file_name(name).exists();
    is_sign(path) && (!path.ends_with("HEAD") || beside("commondir") || beside("objects") && beside("refs"))
}

/// What the repository that `sign` makes trusts: its own folders, its hooks and the files that its settings name.
pub fn trusted_by(sign: &Path) -> Vec<PathBuf> {
    let Some(top) = sign.parent().filter(|_| makes_repository(sign)) else { return Vec::new() };
    if sign.ends_with("HEAD") {
        return vec![top.into()];
    }
    let mut trusted = folders(sign);
    for folder in trusted.clone() {
        let hooks = fs::read_dir(folder.join("hooks")).into_iter().flatten().flatten();
        trusted
            .extend(hooks.filter(|hook| hook.file_type().is_ok_and(|kind| kind.is_symlink())).map(|hook| hook.path()));
        trusted.push(folder.join("hooks"));
        for (key, value) in text(&folder.join("config")).lines().filter_map(|line| line.split_once('=')) {
            let (key, value) = (key.trim().to_lowercase(), value.trim().trim_matches('"'));
            if PATH_SETTINGS.contains(&key.as_str()) && !value.is_empty() {
                // Husky's hooks, in `.husky/_`, run the scripts one folder up.
                trusted.push(if key == "path" { &folder } else { top }.join(value.trim_end_matches("/_")));
            }
        }
    }
    trusted.iter().flat_map(|path| resolve(path)).filter(|path| path != top && !path.starts_with(sign)).collect()
}

/// What git must read outside the project: the repository around it, or the one that it is a worktree of.
pub fn folders_outside(project: &Path) -> Vec<PathBuf> {
    let Some(top) = project.ancestors().find(|folder| folder.join(".git").exists()) else { return Vec::new() };
    let mut folders = folders(&top.join(".git"));
    folders.push(top.into());
    folders.retain(|folder| !folder.starts_with(project));
    folders
}

/// The folder that a `.git` is or points to, and the one that it shares with other worktrees.
fn folders(dot_git: &Path) -> Vec<PathBuf> {
    let pointer = text(dot_git);
    let own = pointer.strip_prefix("gitdir:").map_or(dot_git.into(), |to| dot_git.with_file_name("").join(to.trim()));
    let common = own.join(text(&own.join("commondir")).trim());
    let mut folders: Vec<_> = [own, common].iter().flat_map(|folder| resolve(folder)).collect();
    folders.dedup();
    folders.retain(|folder| folder.join("HEAD").exists());
    folders
}

/// Empty unless it is a regular file: a pipe would never end.
fn text(path: &Path) -> String {
    let mut bytes = Vec::new();
    if path.is_file() {
        _ = File::open(path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes));
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
