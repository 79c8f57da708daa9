//! A *fork* is a copy of a folder in which work goes on apart. Its name is also the owner of its merges.
//!
//! To merge is to revert a change that never happened: the one from the fork as it is, back to its base. So it
//! merges, conflicts, survives a crash and is taken back as any revert does.

use std::{
    collections::{BTreeSet, HashSet},
    io,
    path::PathBuf,
    sync::Arc,
};

use super::{Folder, observe::Extent};
use crate::{
    Action, Choice, Choices, Conflict, Gap, Plan, Result, Status, Uncovered,
    api::At,
    paths,
    revert::{plan, texts::Texts},
    state::{State, Transition},
    store::{
        bases::{self, START, States},
        index,
        log::{Context, History, Record},
    },
};

/// Bringing a fork's work into a folder, or taking the last such merge out again.
#[derive(Clone, Debug)]
pub struct Merge {
    /// Its `uncovered` is what of the fork cannot be compared.
    pub plan: Plan,
    /// New in the fork, and not captured, so that no merge brings it.
    pub stranded: Vec<String>,
    fork: String,
    direction: Direction,
}

#[derive(Clone, Debug)]
enum Direction {
    /// With each path in which the fork has left its base.
    In(Arc<States>),
    Out(crate::ChangeSetId),
}

impl Folder {
    /// Declares this folder, as it is now, to be the base of the fork `name`. Waits for the first capture.
    pub fn begin_fork(&self, name: &str) -> Result<()> {
        self.with_states(|states| {
            let db = &self.shared().tree.db;
            db.write(|db| states.iter().try_for_each(|(path, state)| bases::put(db, name, START, path, *state)))
        })
    }

    /// Plans to bring in what has changed in `fork` since it was begun or last merged. Changes no file.
    ///
    /// The `ignored` folders, given from its root, count as git-ignored although they are captured.
    pub fn plan_merge(&self, fork: &Folder, name: &str, ignored: &[PathBuf]) -> Result<Merge> {
        let tree = &self.shared().tree;
        let (mut now, base) = (fork.with_states(Ok)?, tree.db.read(|db| bases::current(db, name))?);
        if base.is_empty() {
            return Err(tree.db.failure("it no longer has the state from which this copy started"));
        }
        let ignored: HashSet<_> = ignored.iter().map(|path| paths::key_of("".as_ref(), path)).collect();
        now.retain(|path, state| {
            if state.is_dir() && ignored.contains(path) {
                *state = State::Unknown(Gap::IgnoredFolder);
            }
            paths::parents(path).all(|above| !ignored.contains(above))
        });
        let state = |states: &States, path: &str| states.get(path).copied().unwrap_or(State::Absent);
        let (mut moved, mut uncovered, mut stranded, mut records) = (States::new(), Vec::new(), Vec::new(), Vec::new());
        for path in BTreeSet::from_iter(now.keys().chain(base.keys())) {
            let (is, was) = (state(&now, path), state(&base, path));
            if let Some(reason) = is.gap() {
                if is != was && matches!(reason, Gap::TooLarge | Gap::Unreadable | Gap::Git) {
                    stranded.push(path.clone());
                }
                uncovered.extend((reason != Gap::Git || is != was).then(|| Uncovered { path: path.clone(), reason }));
            // What lies in a folder that is no longer captured has not been deleted.
            } else if is != was && paths::parents(path).all(|above| state(&now, above).gap().is_none()) {
                let transition = Transition::exact(path.clone(), is, was);
                records.push(Record { seq: i64::MAX, set: START, doubt: None, transition });
                moved.insert(path.clone(), is);
            }
        }
        let history = History { contexts: [(START, Context::default())].into(), expired: Vec::new(), records };
        let plan = plan::plan_history(tree, name, history, Texts::stored(&tree.db), None)?;
        let plan = Plan { uncovered, notes: Default::default(), ..plan };
        Ok(Merge { plan, stranded, fork: name.to_owned(), direction: Direction::In(Arc::new(moved)) })
    }

    /// Plans to take out the last merge that stands, if there is one.
    pub fn plan_unmerge(&self, name: &str) -> Result<Option<Merge>> {
        let Some(last) = self.shared().tree.db.read(|db| bases::last_merge(db, name))? else { return Ok(None) };
        let plan = Plan { uncovered: Vec::new(), ..self.plan(name, &[last], None)? };
        Ok(Some(Merge { plan, stranded: Vec::new(), fork: name.to_owned(), direction: Direction::Out(last) }))
    }

    /// A file that is kept out of a merge is offered again by the next.
    pub fn apply_merge(&self, merge: &Merge, choices: &Choices, label: &str) -> Result<()> {
        let Merge { plan, fork, direction, .. } = merge;
        let left = plan.files.iter().filter(|file| {
            choices.get(&file.path).copied().unwrap_or(file.suggested) != Choice::Revert
                || file.action == Action::Conflict(Conflict::Blocked)
        });
        let left: HashSet<&str> = left.map(|file| file.path.as_str()).collect();
        let db = &self.shared().tree.db;
        // In these orders, a crash or failure between the two steps leaves work counted as unmerged, and never as merged.
        match direction {
            Direction::In(moved) => {
                let set = self.apply(plan, choices, fork, label)?;
                let mut taken = moved.iter().filter(|(path, _)| !left.contains(path.as_str()));
                db.write(|db| taken.try_for_each(|(path, state)| bases::put(db, fork, set.id, path, *state)))
            }
            Direction::Out(set) => {
                db.write(|db| bases::take_back(db, fork, *set, |path| left.contains(path)))?;
                self.apply(plan, choices, fork, label).map(drop)
            }
        }
    }

    /// Looks at the whole folder, and keeps collection off its contents while `work` runs. The root is the key "".
    fn with_states<T>(&self, work: impl FnOnce(States) -> Result<T>) -> Result<T> {
        let shared = self.shared();
        shared.wait_for_capture(&|| false)?;
        let locked = shared.lock()?;
        let Some(mut states) = shared.observe_then(&locked, Extent::Whole, |db| index::states(db, shared.tree.id))?
        else {
            let cause =
                if let Status::Shrunk(limit) = self.coverage().status { format!(": {limit}") } else { String::new() };
            return Err(io::Error::other(format!("its changes cannot be followed{cause}"))).at(&shared.tree.root);
        };
        states.insert(String::new(), State::Dir { mode: 0 });
        work(states)
    }
}
