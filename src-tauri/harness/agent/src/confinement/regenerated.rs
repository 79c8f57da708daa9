//! What builds and package managers make again. No checkpoint covers it, and commands may write it all the same.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use belay_checkpoints::{Folder, Gap};
use parking_lot::Mutex;

use super::builds;

/// Names that only a tool gives.
const CERTAIN: &str = ".angular .build .coverage .dart_tool .docusaurus .eslintcache .gradle .hypothesis .mypy_cache \
                       .next .nox .nuxt .nyc_output .output .parcel-cache .pytest_cache .ruff_cache .stack-work \
                       .svelte-kit .swc .tox .turbo .venv .vite .zig-cache DerivedData __pycache__ cmake-build-debug \
                       cmake-build-release dist-newstyle htmlcov node_modules playwright-report zig-out";
const EXTENSIONS: &[&str] = &["egg-info", "tsbuildinfo"];
/// Files by which a folder of any name declares itself a cache or a virtual environment.
const TAGS: &[&str] = &["CACHEDIR.TAG", "pyvenv.cfg"];

/// Whether an uncovered path is such a thing, or lies in one.
pub fn holds(root: &Path, path: &Path) -> bool {
    is_one(path) || above(root, path).any(is_declared)
}

/// Those of a project's `gaps` that are such things or lie in one. `made` is what sandboxed commands have left.
///
/// With a pattern such as `dist/*`, the gaps are what a build's folder holds, and not the folder.
pub fn among<'a>(
    project: &Folder,
    root: &Path,
    gaps: impl Iterator<Item = (&'a Path, Gap)>,
    made: &BTreeSet<PathBuf>,
) -> BTreeSet<PathBuf> {
    let is_output = |folder: &Path| {
        is_declared(folder)
            || is_built(folder) && folder.strip_prefix(root).is_ok_and(|folder| project.ignores_all_in(folder))
    };
    let mut judged = BTreeMap::new();
    let found = gaps.filter(|&(path, gap)| match gap {
        Gap::IgnoredFolder | Gap::LargeIgnoredFile => {
            above(root, path).any(|folder| *judged.entry(folder).or_insert_with(|| is_output(folder)))
                || gap == Gap::IgnoredFolder && is_one(path)
                || gap == Gap::LargeIgnoredFile && (is_certain(path) || builds::compiles(path, made.contains(path)))
        }
        _ => holds(root, path),
    });
    found.map(|(path, _)| path.to_owned()).collect()
}

fn above<'a>(root: &Path, path: &'a Path) -> impl Iterator<Item = &'a Path> {
    path.ancestors().skip(1).take_while(move |&folder| folder != root)
}

fn is_one(path: &Path) -> bool {
    is_declared(path) || is_built(path)
}

fn is_declared(path: &Path) -> bool {
    is_certain(path) || is_tagged(path)
}

fn is_built(folder: &Path) -> bool {
    builds::writes(folder) && !holds_sources(folder)
}

/// A stock `.gitignore` often names a `bin` or `build` whose files are tracked all the same, and no build makes those.
fn holds_sources(folder: &Path) -> bool {
    // Reading a large repository's index would cost more than the sandbox, and no command in there can change it.
    const FRESH_FOR: Duration = Duration::from_secs(5);
    static KNOWN: Mutex<BTreeMap<PathBuf, (Instant, bool)>> = Mutex::new(BTreeMap::new());
    let mut known = KNOWN.lock();
    known.retain(|_, (read, _)| read.elapsed() < FRESH_FOR);
    known.entry(folder.to_owned()).or_insert_with(|| (Instant::now(), belay_permissions::tracks_below(folder))).1
}

pub fn is_certain(path: &Path) -> bool {
    path.file_name().is_some_and(|found| CERTAIN.split_whitespace().any(|name| found == name))
        || path.extension().is_some_and(|found| EXTENSIONS.iter().any(|known| found == *known))
}

fn is_tagged(folder: &Path) -> bool {
    TAGS.iter().any(|tag| folder.join(tag).is_file())
}
