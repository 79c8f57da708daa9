//! The only code that writes to a working folder.
//!
//! New contents are written beside their place and flushed first, so a full disk stops a write before it has changed
//! anything, and a file is always wholly old or wholly new. Each path is checked again just before it is touched.

use std::{
    collections::BTreeMap,
    fs, iter,
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    thread,
};

use parking_lot::Mutex;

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
/// Most of a file's time goes on waiting for the disk, and those waits can overlap.
const THREADS: usize = 8;

pub enum OnFailure {
    Stop,
    GoOn,
}

/// `steps` are sorted by path.
pub fn perform(steps: &[Step], id: ChangeSetId, texts: &mut Texts<'_>, on_failure: OnFailure) -> Result<()> {
    let phases = Phases { steps, failures: Mutex::default(), on_failure };
    let (down, up) = (|| 0..steps.len(), || (0..steps.len()).rev());
    let (texts, staged) = (Mutex::new(texts), |step: &Step| staging_path(steps, step, id));
    let cleared = |step: &Step| if removes_first(step) { State::Absent } else { step.before };

    phases.in_order(down(), |step| match step.before {
        State::Dir { mode } if mode & OPEN != OPEN => set_mode(step, step.before, mode | OPEN),
        _ => Ok(()),
    });
    phases.together(|step| step.after.is_leaf(), |step| stage(step, &staged(step), &texts));
    phases.together(
        |step| step.before.is_leaf() && removes_first(step),
        |step| check(step, step.before).and_then(|()| platform::remove_leaf(&step.path).at(&step.path)),
    );
    phases.in_order(up(), |step| match step.before.is_dir() && removes_first(step) {
        true => check(step, step.before).and_then(|()| platform::remove_dir(&step.path).at(&step.path)),
        false => Ok(()),
    });
    phases.in_order(down(), |step| match step.after {
        State::Dir { mode } if !step.before.is_dir() => {
            check(step, State::Absent)?;
            fs::create_dir(&step.path).at(&step.path)?;
            // A file system without modes may refuse.
            _ = (mode != NATURAL_MODE).then(|| platform::set_mode(&step.path, mode | OPEN));
            Ok(())
        }
        _ => Ok(()),
    });
    phases.together(
        |step| step.after.is_leaf(),
        |step| match step.after {
            State::File { mode, .. } if step.after.is_like(step.before) => set_mode(step, step.before, mode),
            _ => check(step, cleared(step)).and_then(|()| platform::rename(&staged(step), &step.path).at(&step.path)),
        },
    );
    phases.in_order(up(), |step| match step.after {
        State::Dir { mode } if mode != NATURAL_MODE && (step.before.is_dir() || mode & OPEN != OPEN) => {
            set_mode(step, step.after, mode)
        }
        _ => Ok(()),
    });
    phases.failures.into_inner().into_values().next().map_or(Ok(()), Err)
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
    /// By the step's place.
    failures: Mutex<BTreeMap<usize, Error>>,
    on_failure: OnFailure,
}

impl Phases<'_> {
    fn in_order(&self, order: impl Iterator<Item = usize>, act: impl Fn(&Step) -> Result<()>) {
        for index in order {
            let is_off = match self.on_failure {
                OnFailure::Stop => !self.failures.lock().is_empty(),
                OnFailure::GoOn => self.failures.lock().contains_key(&index),
            };
            match (!is_off).then(|| act(&self.steps[index])) {
                Some(Ok(())) => crash_point(),
                Some(Err(error)) => _ = self.failures.lock().insert(index, error),
                None => {}
            }
        }
    }

    fn together(&self, applies: impl Fn(&Step) -> bool, act: impl Fn(&Step) -> Result<()> + Sync) {
        let chosen: Vec<_> = (0..self.steps.len()).filter(|&index| applies(&self.steps[index])).collect();
        let taken = AtomicUsize::new(0);
        let work = || self.in_order(iter::from_fn(|| chosen.get(taken.fetch_add(1, Relaxed)).copied()), &act);
        thread::scope(|scope| {
            (1..chosen.len().min(THREADS)).for_each(|_| drop(scope.spawn(work)));
            work();
        });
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

fn stage(step: &Step, staged: &Path, texts: &Mutex<&mut Texts<'_>>) -> Result<()> {
    let written = match step.after {
        State::File { content, mode } if !step.after.is_like(step.before) => {
            let replaces = matches!(step.before, State::File { .. }).then_some(step.path.as_path());
            // One file is in memory at a time, and only the flushes overlap.
            let mut texts = texts.lock();
            let file = platform::create_file(staged, &texts.read(content)?, mode, replaces);
            drop(texts);
            file.and_then(|file| platform::flush(&file))
        }
        State::Link { content, kind } => platform::create_link(staged, &texts.lock().read(content)?, kind),
        _ => Ok(()),
    };
    written.at(&step.path)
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
