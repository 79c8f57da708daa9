//! The only code that writes to a working folder.
//!
//! New contents are written beside their place and flushed first, so a full disk stops a write before it has changed
//! anything, and a file is always wholly old or wholly new. Each path is checked again just before it is touched.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    thread,
};

use super::{
    disk::{Disk, Spot},
    steps::Step,
    texts::Texts,
};
use crate::{
    ChangeSetId, Content, Error, Result,
    api::At,
    crash_point, paths,
    platform::{self, Node, Stat},
    state::{LinkKind, NATURAL_MODE, State},
};

/// The owner may list, enter and change a folder.
const OPEN: u32 = 0o700;
/// Files flushed together share the disk's waits.
const FLUSH_FILES: usize = 64;
const FLUSH_THREADS: usize = 16;

#[derive(PartialEq)]
pub enum OnFailure {
    Stop,
    GoOn,
}

/// `steps` are sorted by path.
pub fn perform(steps: &[Step], id: ChangeSetId, texts: &mut Texts<'_>, on_failure: OnFailure) -> Result<()> {
    let mut phases = Phases { steps, failed: vec![false; steps.len()], first_error: None, on_failure };
    let (down, up) = (|| 0..steps.len(), || (0..steps.len()).rev());
    let staged = |step: &Step| staging_path(steps, step, id);

    phases.run(down(), |step| match step.before {
        State::Dir { mode } if mode & OPEN != OPEN => set_mode(step, step.before, mode | OPEN),
        _ => Ok(()),
    })?;
    for start in down().step_by(FLUSH_FILES) {
        let mut written = Vec::new();
        phases.run(start..steps.len().min(start + FLUSH_FILES), |step| {
            written.extend(stage(step, &staged(step), texts)?.map(|file| (file, step.path.clone())));
            Ok(())
        })?;
        flush(&written)?;
    }
    phases.run(up(), |step| {
        if !removes_first(step) {
            return Ok(());
        }
        check(step, step.before)?;
        if step.before.is_dir() { platform::remove_dir(&step.path) } else { platform::remove_leaf(&step.path) }
            .at(&step.path)
    })?;
    phases.run(down(), |step| {
        let expected = if removes_first(step) { State::Absent } else { step.before };
        match step.after {
            State::Dir { mode } if !step.before.is_dir() => {
                check(step, expected)?;
                fs::create_dir(&step.path).at(&step.path)?;
                // A file system without modes may refuse.
                _ = (mode != NATURAL_MODE).then(|| platform::set_mode(&step.path, mode | OPEN));
                Ok(())
            }
            State::File { mode, .. } if step.after.is_like(step.before) => set_mode(step, expected, mode),
            State::File { .. } | State::Link { .. } => {
                check(step, expected)?;
                platform::rename(&staged(step), &step.path).at(&step.path)
            }
            _ => Ok(()),
        }
    })?;
    phases.run(up(), |step| match step.after {
        State::Dir { mode } if mode != NATURAL_MODE && (step.before.is_dir() || mode & OPEN != OPEN) => {
            set_mode(step, step.after, mode)
        }
        _ => Ok(()),
    })?;
    phases.first_error.map_or(Ok(()), Err)
}

/// A rename can replace a file or a link, but neither makes nor replaces a folder or what Windows counts as one.
pub fn removes_first(step: &Step) -> bool {
    let is_folder =
        |state| matches!(state, State::Dir { .. } | State::Link { kind: LinkKind::Folder | LinkKind::Junction, .. });
    match (step.before, step.after) {
        (State::Absent, _) | (State::Dir { .. }, State::Dir { .. }) => false,
        (before, after) => after == State::Absent || is_folder(before) || is_folder(after),
    }
}

pub fn remove_staged(steps: &[Step], id: ChangeSetId) {
    for step in steps {
        let name = staging_name(step, id);
        step.path.ancestors().skip(1).for_each(|dir| _ = platform::remove_leaf(&dir.join(&name)));
    }
}

struct Phases<'a> {
    steps: &'a [Step],
    failed: Vec<bool>,
    first_error: Option<Error>,
    on_failure: OnFailure,
}

impl Phases<'_> {
    fn run(&mut self, order: impl Iterator<Item = usize>, mut act: impl FnMut(&Step) -> Result<()>) -> Result<()> {
        for index in order {
            match if self.failed[index] { Ok(()) } else { act(&self.steps[index]) } {
                Ok(()) => crash_point(),
                Err(error) if self.on_failure == OnFailure::Stop => return Err(error),
                Err(error) => {
                    self.failed[index] = true;
                    self.first_error.get_or_insert(error);
                }
            }
        }
        Ok(())
    }
}

/// In the nearest folder that the steps do not create.
fn staging_path(steps: &[Step], step: &Step, id: ChangeSetId) -> PathBuf {
    let is_new = |dir: &Path| {
        steps.binary_search_by(|step| step.path.as_path().cmp(dir)).is_ok_and(|at| !steps[at].before.is_dir())
    };
    step.path.ancestors().skip(1).find(|dir| !is_new(dir)).unwrap_or(&step.path).join(staging_name(step, id))
}

fn staging_name(step: &Step, id: ChangeSetId) -> String {
    let name = u128::from_le_bytes(Content::of(paths::encode(step.path.as_os_str()).as_bytes()).0) as u64;
    format!(".belay-{}-{name:016x}.tmp", id.0)
}

fn stage(step: &Step, staged: &Path, texts: &mut Texts<'_>) -> Result<Option<File>> {
    match step.after {
        State::File { content, mode } if !step.after.is_like(step.before) => {
            let replaces = matches!(step.before, State::File { .. }).then_some(step.path.as_path());
            platform::create_file(staged, &texts.read(content)?, mode, replaces).map(Some).at(&step.path)
        }
        State::Link { content, kind } => {
            platform::create_link(staged, &texts.read(content)?, kind).map(|()| None).at(&step.path)
        }
        _ => Ok(None),
    }
}

fn flush(files: &[(File, PathBuf)]) -> Result<()> {
    let flush_all =
        |files: &[(File, PathBuf)]| files.iter().try_for_each(|(file, path)| platform::flush(file).at(path));
    let mut shares = files.chunks(files.len().div_ceil(FLUSH_THREADS).max(1));
    let own = shares.next().unwrap_or_default();
    thread::scope(|scope| {
        let others: Vec<_> = shares.map(|share| scope.spawn(move || flush_all(share))).collect();
        flush_all(own)?;
        others.into_iter().try_for_each(|other| other.join().expect("flushing does not panic"))
    })
}

fn set_mode(step: &Step, expected: State, mode: u32) -> Result<()> {
    check(step, expected)?;
    platform::set_mode(&step.path, mode).at(&step.path)
}

/// The path holds what it should, and every folder on the way to it is a real one.
fn check(step: &Step, expected: State) -> Result<()> {
    let mut disk = Disk::default();
    let in_a_folder =
        step.path.parent().is_some_and(|dir| matches!(disk.spot(dir), Spot::Taken(Stat { node: Node::Dir, .. })));
    let holds = match expected {
        State::Absent => matches!(disk.spot(&step.path), Spot::Empty),
        State::Dir { .. } => disk.look(&step.path).0.is_dir(),
        _ => disk.look(&step.path).0 == expected,
    };
    if in_a_folder && holds { Ok(()) } else { Err(Error::Changed { path: step.path.clone() }) }
}
