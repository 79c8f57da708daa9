//! Makes a write all or nothing. Both sides of every step are stored before the first is taken, so whatever happens,
//! the write can be finished or rolled back, and what it replaced is in the store.

use super::{
    disk::Disk,
    files::{self, OnFailure},
    steps::Step,
    texts::{Made, Texts},
};
use crate::{
    ChangeSet, ChangeSetId, Error, Kind, Result,
    folder::Locked,
    paths,
    scan::Tree,
    state::{NATURAL_MODE, State, Transition},
    store::{
        contents::{Packer, Unsaved},
        index,
        log::{self, Draft, Role},
    },
};

/// Another program, which takes the steps in Belay's place.
pub type Writer<'a> = &'a dyn Fn() -> Result<()>;

/// A write that is yet to be made.
pub struct Intent<'a> {
    pub draft: Draft<'a>,
    pub steps: &'a [Step],
    pub made: &'a Made,
    pub writer: Option<Writer<'a>>,
}

/// Fails with `Changed`, having written nothing, if a step's `before` is not what the disk holds.
pub fn carry_out(tree: &Tree, locked: &Locked, intent: Intent<'_>) -> Result<ChangeSet> {
    let Intent { draft, steps, made, writer } = intent;
    let db = &tree.db;
    let (mut disk, mut packer, mut unsaved) = (Disk::new(&tree.root), Packer::default(), Unsaved::default());
    for step in steps {
        let (now, bytes) = disk.look(&step.path);
        if now != step.before {
            return Err(Error::Changed { path: step.path.clone() });
        }
        let new = step.after.content().and_then(|content| made.get(&content).cloned());
        for bytes in now.is_leaf().then_some(bytes).into_iter().chain(new) {
            packer.add(db, bytes)?;
        }
        if packer.is_full() {
            unsaved.push(db, packer.take(db)?)?;
        }
    }
    unsaved.push(db, packer.take(db)?)?;
    let id = db.write(|db| {
        unsaved.commit(db)?;
        let id = log::create(db, tree.id, &draft)?;
        steps.iter().try_for_each(|step| log::record(db, id, &transition(tree, step), None))?;
        log::hold_open(db, id, &locked.process, Role::Intent).map(|()| id)
    })?;
    let mut write = Write { tree, id, steps, texts: Texts::new(db, made) };
    let synced = if draft.kind == Kind::Revert && !steps.is_empty() { db.sync() } else { Ok(()) };
    let logged = synced.and_then(|()| match writer {
        Some(writer) => writer().and_then(|()| write.adopt()),
        None => write.perform(steps, OnFailure::Stop).and_then(|()| write.confirm()),
    });
    logged.map_err(|cause| match write.roll_back() {
        Ok(Some(left)) => Error::Halfway { applied: left.id, cause: Box::new(cause) },
        // If the store has failed too, the intent stays open for whoever next takes the lock.
        Ok(None) | Err(_) => cause,
    })
}

/// Deals with a write that was cut short: drops it if it had not begun, and otherwise finishes it if that can be done.
pub fn resume(tree: &Tree, _: &Locked, id: ChangeSetId) -> Result<()> {
    let step = |Transition { path, before, after, .. }| Step { path: paths::path_of(&tree.root, &path), before, after };
    let records = tree.db.read(|db| log::records(db, id))?;
    let steps: Vec<_> = records.into_iter().map(|record| step(record.transition)).collect();
    files::remove_staged(&steps, id);
    let mut write = Write { tree, id, steps: &steps, texts: Texts::stored(&tree.db) };
    let has_begun = write.progress().any(|(step, now)| !is_at(now, step.before, step.after));
    if has_begun && write.perform(&write.remaining(Step::clone), OnFailure::Stop).is_ok() {
        return write.log(&write.as_done().collect::<Vec<_>>()).map(drop);
    }
    write.roll_back().map(drop)
}

struct Write<'a> {
    tree: &'a Tree,
    id: ChangeSetId,
    steps: &'a [Step],
    texts: Texts<'a>,
}

impl Write<'_> {
    fn perform(&mut self, steps: &[Step], on_failure: OnFailure) -> Result<()> {
        let result = files::perform(steps, self.id, &mut self.texts, on_failure);
        if result.is_err() {
            files::remove_staged(steps, self.id);
        }
        result
    }

    fn confirm(&self) -> Result<ChangeSet> {
        let done: Vec<_> = self.as_done().collect();
        match self.steps.iter().zip(&done).find(|(step, done)| !done.after.is_like(step.after)) {
            Some((step, _)) => Err(Error::Changed { path: step.path.clone() }),
            None => self.log(&done),
        }
    }

    /// Takes the steps that a [`Writer`] left, and logs what it wrote, which it may have formatted.
    fn adopt(&mut self) -> Result<ChangeSet> {
        self.perform(&self.remaining(Step::clone), OnFailure::Stop)?;
        let db = &self.tree.db;
        let (mut disk, mut packer, mut unsaved) = (Disk::new(&self.tree.root), Packer::default(), Unsaved::default());
        let mut done: Vec<_> = self.as_done().collect();
        for step in &mut done {
            if let (now @ State::File { .. }, bytes) = disk.look(&step.path) {
                packer.add(db, bytes)?;
                step.after = now;
            }
        }
        unsaved.push(db, packer.take(db)?)?;
        db.write(|db| unsaved.commit(db))?;
        self.log(&done)
    }

    /// The steps as the disk shows them to have gone.
    fn as_done(&self) -> impl Iterator<Item = Step> {
        self.progress().map(|(step, now)| {
            let after = match step.after {
                _ if now.is_like(step.after) || now == step.before => now,
                // Somebody has changed it again already.
                State::File { content, mode: NATURAL_MODE } => State::File { content, mode: 0o644 },
                State::Dir { mode: NATURAL_MODE } => State::Dir { mode: 0o755 },
                after => after,
            };
            Step { after, ..step.clone() }
        })
    }

    /// Puts back all that it can. What it cannot is logged, as the set that it returns.
    fn roll_back(&mut self) -> Result<Option<ChangeSet>> {
        let back = self.remaining(|step| Step { path: step.path.clone(), before: step.after, after: step.before });
        // What could not be put back is found below.
        _ = self.perform(&back, OnFailure::GoOn);
        let is_left = |(step, now): &(&Step, State)| *now != step.before && is_under_way(*now, step);
        let left: Vec<_> =
            self.progress().filter(is_left).map(|(step, after)| Step { after, ..step.clone() }).collect();
        if left.is_empty() {
            return self.tree.db.write(|db| log::discard(db, self.id)).map(|()| None);
        }
        self.log(&left).map(Some)
    }

    fn log(&self, done: &[Step]) -> Result<ChangeSet> {
        let changed = done.iter().filter(|step| step.before != step.after);
        let transitions: Vec<_> = changed.map(|step| transition(self.tree, step)).collect();
        self.tree.db.write(|db| {
            log::clear_records(db, self.id)?;
            transitions.iter().try_for_each(|transition| log::record(db, self.id, transition, None))?;
            if index::is_ready(db, self.tree.id)? {
                index::enter(db, self.tree.id, &transitions)?;
            }
            log::close(db, self.id, None)
        })
    }

    /// What is still to do to reach the `after` of each step as `direction` turns it. A path that somebody else has
    /// changed meanwhile is left alone.
    fn remaining(&self, direction: impl Fn(&Step) -> Step) -> Vec<Step> {
        let still_to_do = |(step, now): (&Step, State)| {
            let step = direction(step);
            let arrived = match step.after {
                State::Dir { mode } if mode != NATURAL_MODE => now == step.after,
                _ => is_at(now, step.after, step.before),
            };
            let is_ours = is_at(now, step.before, step.after) || is_under_way(now, &step);
            (is_ours && !arrived).then_some(Step { before: now, ..step })
        };
        self.progress().filter_map(still_to_do).collect()
    }

    fn progress(&self) -> impl Iterator<Item = (&Step, State)> {
        let mut disk = Disk::new(&self.tree.root);
        self.steps.iter().map(move |step| (step, disk.look(&step.path).0))
    }
}

/// Whether `now` is this `side` of a step. Modes count only where nothing else tells the sides apart, since some file
/// systems do not keep them.
fn is_at(now: State, side: State, other_side: State) -> bool {
    now == side || (now.is_like(side) && !side.is_like(other_side))
}

/// Whether the step itself can have led to `now`.
fn is_under_way(now: State, step: &Step) -> bool {
    is_at(now, step.after, step.before)
        || (now == State::Absent && files::removes_first(step))
        || (now.is_dir() && (step.before.is_dir() || step.after.is_dir()))
}

fn transition(tree: &Tree, step: &Step) -> Transition {
    Transition::exact(paths::key_of(&tree.root, &step.path), step.before, step.after)
}
