//! Looks for secrets in git-ignored folders, which the index leaves out. Reads a folder again only once it has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use belay_checkpoints::Held;
use belay_permissions::{Exposure, Snapshot};

use super::regenerated;
use super::survey::Mark;

/// A tree past either limit is hidden whole. Each of its folders costs a `stat` for every command.
const MOST_FOLDERS: usize = 1000;
const MOST_NAMES: usize = 100_000;

#[derive(Default)]
pub struct Uncovered {
    folders: BTreeMap<PathBuf, Contents>,
}

#[derive(Default)]
struct Contents {
    /// `None` for a folder that is never read again.
    modified: Option<SystemTime>,
    names: usize,
    folders: Vec<PathBuf>,
    marks: Vec<(PathBuf, Mark)>,
}

impl Uncovered {
    pub fn marks(&self) -> impl Iterator<Item = (&PathBuf, &Mark)> {
        self.folders.values().flat_map(|contents| &contents.marks).map(|(path, mark)| (path, mark))
    }

    pub fn update<'a>(
        &mut self,
        tops: impl Iterator<Item = &'a Path>,
        regenerated: &BTreeSet<PathBuf>,
        rules: &Snapshot,
    ) {
        let mut known = std::mem::take(&mut self.folders);
        for top in tops {
            let tree = walk(top, regenerated.contains(top), &mut known, rules);
            self.folders.extend(tree.unwrap_or_else(|| vec![(top.into(), Contents::hiding(top))]));
        }
    }
}

/// Of a build or dependency folder, only its top: what lies deeper is a tool's own, test keys and certificates too.
fn walk(
    top: &Path,
    is_regenerated: bool,
    known: &mut BTreeMap<PathBuf, Contents>,
    rules: &Snapshot,
) -> Option<Vec<(PathBuf, Contents)>> {
    let (mut tree, mut waiting, mut names) = (Vec::new(), vec![top.to_owned()], 0);
    while let Some(folder) = waiting.pop() {
        let Ok(modified) = folder.symlink_metadata().and_then(|found| found.modified()) else { continue };
        let contents = known.remove(&folder).filter(|contents| contents.modified.is_none_or(|then| then == modified));
        let mut contents = contents.unwrap_or_else(|| {
            let contents = Contents::read(&folder, rules).unwrap_or_else(|_| Contents::hiding(&folder));
            Contents { modified: Some(modified), ..contents }
        });
        if is_regenerated {
            contents.marks.retain(|(_, mark)| mark.exposure == Exposure::Hidden);
            return Some(vec![(folder, contents)]);
        }
        names += contents.names;
        waiting.extend_from_slice(&contents.folders);
        tree.push((folder, contents));
        if tree.len() + waiting.len() > MOST_FOLDERS || names > MOST_NAMES {
            return None;
        }
    }
    Some(tree)
}

impl Contents {
    fn read(folder: &Path, rules: &Snapshot) -> io::Result<Self> {
        let (mut contents, around) = (Self::default(), rules.exposure(folder, true));
        for entry in fs::read_dir(folder)?.take(MOST_NAMES + 1) {
            let (path, kind) = entry.and_then(|entry| Ok((entry.path(), entry.file_type()?)))?;
            let held = match kind {
                _ if kind.is_dir() => Held::Dir,
                _ if kind.is_symlink() => Held::Link,
                _ => Held::File,
            };
            let mark = Mark::of(&path, held, rules, || around);
            let is_plain = mark.is_none_or(|mark| mark.exposure != Exposure::Hidden) && !path.ends_with(".git");
            contents.names += 1;
            contents
                .folders
                .extend((held == Held::Dir && is_plain && !regenerated::is_certain(&path)).then(|| path.clone()));
            contents.marks.extend(mark.map(|mark| (path, mark)));
        }
        Ok(contents)
    }

    fn hiding(folder: &Path) -> Self {
        Self { marks: vec![(folder.into(), Mark { held: Held::Dir, exposure: Exposure::Hidden })], ..Self::default() }
    }
}
