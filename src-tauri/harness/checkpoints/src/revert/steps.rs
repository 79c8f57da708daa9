//! Turns what is wanted for each path into steps that the folders around it allow.

use std::{
    collections::{BTreeMap, HashSet},
    fs, io,
    path::{Path, PathBuf},
};

use super::{
    disk::{Disk, Spot},
    plan::PathPlan,
};
use crate::{
    Action, Choice, Choices, Conflict, Error, Plan, Result,
    api::At,
    paths,
    platform::{Node, Stat},
    state::{NATURAL_MODE, State},
};

#[derive(Clone)]
pub struct Step {
    pub path: PathBuf,
    pub before: State,
    pub after: State,
}

/// The state now and the state wanted. A folder sorts before what it holds.
pub type Wanted = BTreeMap<PathBuf, (State, State)>;

/// The steps of a plan under the user's choices.
pub fn chosen(plan: &Plan, choices: &Choices, disk: &mut Disk<'_>) -> Result<Vec<Step>> {
    let paths = &plan.detail.paths;
    let wanted = wanted(paths, |key, planned| choices.get(key).copied().unwrap_or(planned.suggested));
    let (steps, blocked) = arrange(wanted, disk);
    // The preview did not say that these would stay, so leaving them silently would make it untrue.
    let foreseen = Some(Action::Conflict(Conflict::Blocked));
    let Some((key, planned)) = paths.iter().find(|(_, one)| blocked.contains(&one.path) && one.action != foreseen)
    else {
        return Ok(steps);
    };
    if arrange(self::wanted(paths, |_, _| Choice::Revert), disk).1.contains(&planned.path) {
        return Err(Error::StalePlan { path: key.clone() });
    }
    Err(io::Error::other("a file that is being kept is in its way; keep both, or neither")).at(&planned.path)
}

/// Files follow `choice`. Folders are not listed, so they follow their files.
pub fn wanted(paths: &BTreeMap<String, PathPlan>, choice: impl Fn(&str, &PathPlan) -> Choice) -> Wanted {
    let mut wanted = Wanted::new();
    let (mut above_kept, mut above_taken, mut sets_taken) = (HashSet::new(), HashSet::new(), HashSet::new());
    for (key, planned) in paths.iter().filter(|(_, planned)| planned.action.is_some()) {
        let target = planned.under(choice(key, planned));
        if target == planned.now {
            above_kept.extend(paths::parents(key));
        } else {
            above_taken.extend(paths::parents(key));
            sets_taken.extend(planned.doubt.map(|(_, set)| set));
            wanted.insert(planned.path.clone(), (planned.now, target));
        }
    }
    for (key, planned) in paths.iter().filter(|(_, planned)| planned.action.is_none()) {
        let is_needed = above_taken.contains(key.as_str());
        let would_be_bare = planned.now == State::Absent && above_kept.contains(key.as_str());
        let is_trusted =
            planned.suggested == Choice::Revert || planned.doubt.is_some_and(|(_, set)| sets_taken.contains(&set));
        if is_needed || (is_trusted && !would_be_bare) {
            wanted.insert(planned.path.clone(), (planned.now, planned.target));
        }
    }
    wanted
}

/// Adds the folders that are missing, and leaves out what cannot be done. Also returns the files among that.
pub fn arrange(mut wanted: Wanted, disk: &mut Disk<'_>) -> (Vec<Step>, HashSet<PathBuf>) {
    let mut blocked = HashSet::new();
    let mut give_up = |wanted: &mut Wanted, path: PathBuf| {
        if wanted.remove(&path).is_some_and(|(now, target)| target.is_leaf() || now.gap().is_some()) {
            blocked.insert(path);
        }
    };
    let paths: Vec<_> = wanted.keys().cloned().collect();
    for path in paths.iter().rev() {
        let (now, target) = wanted[path];
        if now.gap().is_some() || (now.is_dir() && !target.is_dir() && !will_be_empty(path, &wanted)) {
            give_up(&mut wanted, path.clone());
        }
    }
    for path in paths {
        if wanted.get(&path).is_some_and(|(now, _)| *now == State::Absent) && !make_way(&path, &mut wanted, disk) {
            give_up(&mut wanted, path);
        }
    }
    let steps = wanted.into_iter().map(|(path, (before, after))| Step { path, before, after });
    (steps.filter(|step| step.before != step.after).collect(), blocked)
}

fn will_be_empty(dir: &Path, wanted: &Wanted) -> bool {
    let is_going = |entry: io::Result<fs::DirEntry>| entry.is_ok_and(|entry| goes(&entry.path(), wanted));
    fs::read_dir(dir).is_ok_and(|mut entries| entries.all(is_going))
}

fn goes(path: &Path, wanted: &Wanted) -> bool {
    wanted.get(path).is_some_and(|(_, target)| *target == State::Absent)
}

/// Sees to it that every folder above `path` will be a real folder, if that can be done.
fn make_way(path: &Path, wanted: &mut Wanted, disk: &mut Disk<'_>) -> bool {
    let is_free = |spot: Spot, wanted: &Wanted| match spot {
        Spot::Empty => true,
        Spot::Alias(other) => goes(&other, wanted),
        Spot::Taken(_) | Spot::Unreadable => false,
    };
    if !is_free(disk.spot(path), wanted) {
        return false;
    }
    let mut needed = Vec::new();
    for dir in path.ancestors().skip(1) {
        let new_dir = State::Dir { mode: NATURAL_MODE };
        match (wanted.get(dir), disk.spot(dir)) {
            (Some((_, State::Dir { .. })), _) | (None, Spot::Taken(Stat { node: Node::Dir, .. })) => {}
            (Some(&(now, State::Absent)), _) => {
                needed.push((dir.to_owned(), (now, if now.is_dir() { now } else { new_dir })))
            }
            (None, spot) if is_free(spot.clone(), wanted) => needed.push((dir.to_owned(), (State::Absent, new_dir))),
            _ => return false,
        }
    }
    wanted.extend(needed);
    true
}
