//! Plans a revert against the disk as it is now. Writes nothing.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    path::PathBuf,
    sync::Arc,
};

use super::{
    disk::Disk,
    history::{self, Outcome},
    moves, steps,
    texts::{Made, Texts},
};
use crate::{
    Action, ChangeSetId, Choice, Conflict, Content, Doubt, Error, Gap, Notes, Plan, PlannedFile, Result, Status,
    Uncovered,
    git::{self, Head},
    paths,
    scan::Tree,
    state::{State, Transition},
    store::{
        index,
        log::{self, History, Record},
        outside,
    },
};

/// The part of a plan that applying it needs.
#[derive(Debug)]
pub struct Detail {
    /// Sorted.
    pub sets: Vec<ChangeSetId>,
    pub paths: BTreeMap<String, PathPlan>,
    pub made: Made,
}

#[derive(Debug)]
pub struct PathPlan {
    pub path: PathBuf,
    pub now: State,
    pub target: State,
    pub partial: Option<State>,
    /// `None` for a folder.
    pub action: Option<Action>,
    pub doubt: Option<(Doubt, ChangeSetId)>,
    pub suggested: Choice,
    sets: Vec<ChangeSetId>,
    edited_since: bool,
}

pub fn plan(tree: &Tree, owner: &str, sets: &[ChangeSetId], only: Option<&[String]>, status: &Status) -> Result<Plan> {
    let mut history = tree.db.read(|db| log::history(db, sets))?;
    if let Some(only) = only {
        let above: HashSet<_> = only.iter().flat_map(|path| paths::parents(path)).collect();
        let only: HashSet<_> = only.iter().collect();
        history.records.retain(|Record { transition: Transition { path, before, after, .. }, .. }| {
            only.contains(path) || (above.contains(path.as_str()) && before.is_dir() != after.is_dir())
        });
    }
    plan_history(tree, owner, history, Texts::stored(&tree.db), only.is_none().then_some(status))
}

/// The part is planned as if it alone had been the last change, so it merges and conflicts as any change does.
pub fn plan_part(tree: &Tree, owner: &str, sets: &[ChangeSetId], path: &str, rest: Vec<u8>) -> Result<Plan> {
    let (mut history, mut texts) = (tree.db.read(|db| log::history(db, sets))?, Texts::stored(&tree.db));
    let records = history::by_path(&history.records).remove(path).unwrap_or_default();
    let Some(&&Record { seq, set, transition: Transition { after: after @ State::File { mode, .. }, .. }, .. }) =
        history::reduce(records, &history.contexts, &mut texts)?.last()
    else {
        return Err(Error::StalePlan { path: path.to_owned() });
    };
    let content = Content::of(&rest);
    texts.made.to_mut().insert(content, rest);
    let transition = Transition::exact(path.to_owned(), State::File { content, mode }, after);
    history.records = vec![Record { seq, set, doubt: None, transition }];
    plan_history(tree, owner, history, texts, None)
}

pub fn plan_history(
    tree: &Tree,
    owner: &str,
    history: History,
    mut texts: Texts<'_>,
    status: Option<&Status>,
) -> Result<Plan> {
    let users_files = tree.db.read(|db| outside::since_joining(db, tree.id, owner))?;
    let head = git::head(&tree.root);
    let (made_unseen, disk) = (history::made_unseen(&history.records), Disk::new(&tree.root));
    let mut planner = Planner { tree, history: &history, head: &head, users_files, made_unseen, disk };
    let (mut paths, mut made) = (BTreeMap::new(), Made::new());
    for (key, records) in history::by_path(&history.records) {
        if let Some(planned) = planner.plan_path(key, records, &mut texts)? {
            let needed = [Some(planned.target), planned.partial].into_iter().flatten().filter_map(State::content);
            made.extend(needed.filter_map(|content| texts.made.to_mut().remove_entry(&content)));
            paths.insert(key.to_owned(), planned);
        }
        texts.made.to_mut().clear();
    }
    planner.settle_together(&mut paths, &mut texts)?;

    let files: Vec<_> = paths.iter().filter_map(|(key, planned)| planned.listed(key)).collect();
    let uncovered = uncovered(tree, &history, status)?;
    let notes = notes(tree, owner, &history, &head, &files)?;
    let mut sets: Vec<_> = history.contexts.into_keys().collect();
    sets.sort();
    let detail = Detail { sets, paths, made };
    Ok(Plan { id: detail.fingerprint(), files, uncovered, notes, detail: Arc::new(detail) })
}

struct Planner<'a> {
    tree: &'a Tree,
    history: &'a History,
    head: &'a Head,
    users_files: HashSet<String>,
    made_unseen: HashMap<&'a str, &'a Record>,
    disk: Disk<'a>,
}

impl Planner<'_> {
    /// `None` if the path needs nothing.
    fn plan_path(&mut self, key: &str, records: Vec<&Record>, texts: &mut Texts<'_>) -> Result<Option<PathPlan>> {
        let contexts = &self.history.contexts;
        let records = history::reduce(records, contexts, texts)?;
        let (Some(oldest), Some(newest)) = (records.first(), records.last()) else { return Ok(None) };
        let path = paths::path_of(&self.tree.root, key);
        let (now, bytes) = self.disk.look(&path);
        texts.made.to_mut().extend(now.content().map(|content| (content, bytes)));
        let Outcome { target, mut conflict, edited_since } = history::unwind(&records, now, texts)?;
        let partial = conflict.map(|(_, reached)| reached).filter(|&reached| reached != now && reached != target);
        // Undoing a forced revert only to meet its conflict again would offer nothing new.
        if target == now && (partial.is_none() || !contexts[&newest.set].reverts.is_empty()) {
            return Ok(None);
        }

        let is_merged = edited_since && now.is_leaf() && target.is_leaf() && target != oldest.transition.before;
        let switched =
            || records.iter().any(|record| contexts[&record.set].head_after.is_on_another_branch_than(self.head));
        if (is_merged || conflict.is_some_and(|(conflict, _)| conflict == Conflict::Overlap)) && switched() {
            conflict = Some((Conflict::BranchSwitched, now));
        }
        let was_leaf = now.is_leaf() || (now.gap().is_some() && newest.transition.after.is_leaf());
        let action = match (conflict, was_leaf, target.is_leaf()) {
            (None, false, false) => None,
            (Some(_), false, false) if !partial.is_some_and(State::is_leaf) => return Ok(None),
            (Some((conflict, _)), ..) => Some(Action::Conflict(conflict)),
            (None, false, true) => Some(Action::Recreate),
            (None, true, false) => Some(Action::Delete),
            (None, true, true) => Some(if is_merged { Action::Merge } else { Action::Revert }),
        };
        let made = self.made_unseen.get(key).filter(|made| made.seq < oldest.seq && made.transition.after == target);
        let unseen = (now == State::Absent && made.is_some()).then_some((Doubt::Unseen, newest.set));
        let doubt = records.iter().filter_map(|record| Some((record.doubt?, record.set))).max().max(unseen);
        let keep = conflict.is_some()
            || doubt.is_some_and(|(doubt, _)| doubt >= Doubt::Background || self.users_files.contains(key));
        let suggested = if keep { Choice::Keep } else { Choice::Revert };
        let sets = BTreeSet::from_iter(records.iter().map(|record| record.set)).into_iter().collect();
        Ok(Some(PathPlan { path, now, target, partial, action, doubt, suggested, sets, edited_since }))
    }

    /// A file that stays can block another, and the halves of a move stay together. Each can cause the other.
    fn settle_together(&mut self, paths: &mut BTreeMap<String, PathPlan>, texts: &mut Texts<'_>) -> Result<()> {
        let mut blocked = steps::arrange(steps::wanted(paths, |_, _| Choice::Revert), &mut self.disk).1;
        let is_split = paths.values().any(|planned| planned.suggested == Choice::Keep);
        if blocked.is_empty() && !is_split {
            return Ok(());
        }
        let groups = if paths.len() > 1 { moves::groups(&self.history.records, texts)? } else { Vec::new() };
        loop {
            for planned in paths.values_mut().filter(|planned| blocked.contains(&planned.path)) {
                (planned.action, planned.suggested) = (Some(Action::Conflict(Conflict::Blocked)), Choice::Keep);
            }
            for group in &groups {
                let members = || group.iter().filter_map(|&key| paths.get(key)).filter(|one| one.action.is_some());
                let conflict = members().any(PathPlan::is_conflict);
                if members().all(|planned| planned.suggested == Choice::Revert) {
                    continue;
                }
                for &key in group {
                    let Some(planned) = paths.get_mut(key).filter(|planned| planned.action.is_some()) else { continue };
                    planned.suggested = Choice::Keep;
                    if conflict && !planned.is_conflict() {
                        planned.action = Some(Action::Conflict(Conflict::Move));
                    }
                }
            }
            blocked = steps::arrange(steps::wanted(paths, |_, planned| planned.suggested), &mut self.disk).1;
            if blocked.is_empty() {
                return Ok(());
            }
        }
    }
}

impl PathPlan {
    pub fn under(&self, choice: Choice) -> State {
        match choice {
            Choice::Keep => self.now,
            Choice::Revert => self.target,
            Choice::Partial => self.partial.unwrap_or(self.now),
        }
    }

    fn is_conflict(&self) -> bool {
        matches!(self.action, Some(Action::Conflict(_)))
    }

    fn listed(&self, key: &str) -> Option<PlannedFile> {
        let PathPlan { action, doubt, suggested, edited_since, .. } = *self;
        let (path, sets, has_partial) = (key.to_owned(), self.sets.clone(), self.partial.is_some());
        Some(PlannedFile { path, action: action?, sets, edited_since, doubt, suggested, has_partial })
    }
}

impl Detail {
    fn fingerprint(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        for (key, planned) in &self.paths {
            let keep = planned.suggested == Choice::Keep;
            let facts = (key, planned.now, planned.target, planned.partial, planned.is_conflict(), keep);
            postcard::to_io(&facts, &mut hasher).expect("plain values go into a hasher without fail");
        }
        hasher.finalize().to_hex()[..32].to_owned()
    }
}

/// What the sets touched and cannot take back. With a status, also what the folder leaves out in any case, since
/// nobody can tell whether a command wrote there.
fn uncovered(tree: &Tree, history: &History, status: Option<&Status>) -> Result<Vec<Uncovered>> {
    let mut gaps = BTreeMap::new();
    if !history.expired.is_empty() {
        gaps.insert(".".to_owned(), Gap::Expired);
    }
    for Record { transition: Transition { path, before, after, .. }, .. } in &history.records {
        gaps.extend(before.gap().or(after.gap()).filter(|&gap| gap != Gap::Unseen).map(|gap| (path.clone(), gap)));
    }
    if status.is_some_and(|status| !matches!(status, Status::Shrunk(_))) {
        let (_, standing, _) = tree.db.read(|db| index::summary(db, tree.id))?;
        gaps.extend(standing.into_iter().map(|gap| (gap.path, gap.reason)));
    }
    Ok(gaps.into_iter().map(|(path, reason)| Uncovered { path, reason }).collect())
}

fn notes(tree: &Tree, owner: &str, history: &History, head: &Head, files: &[PlannedFile]) -> Result<Notes> {
    let mut notes = Notes { expired: history.expired.clone(), ..Notes::default() };
    let Some((&oldest, context)) = history.contexts.iter().min_by_key(|(id, _)| **id) else { return Ok(notes) };
    let then = &context.head_before;
    notes.head_moved = then.commit != head.commit;
    notes.branch_switched = then.is_on_another_branch_than(head).then(|| (then.branch.clone(), head.branch.clone()));

    let since = history.records.first().map_or(i64::MAX, |record| record.seq);
    let (later, sharers) =
        tree.db.read(|db| Ok((log::others_since(db, tree.id, owner, since)?, log::sharers(db, oldest, owner)?)))?;
    let is_planned = |path: &String| files.binary_search_by(|file| file.path.cmp(path)).is_ok();
    let later_owners = later.into_iter().filter(|(_, path)| is_planned(path)).map(|(owner, _)| owner);
    notes.later_owners = BTreeSet::from_iter(later_owners).into_iter().collect();
    notes.shared_with = sharers;

    let acting = BTreeSet::from_iter(files.iter().flat_map(|file| &file.sets));
    let undone = acting.into_iter().flat_map(|set| &history.contexts[set].reverts);
    notes.brings_back =
        BTreeSet::from_iter(undone.filter(|set| !history.contexts.contains_key(set))).into_iter().copied().collect();
    Ok(notes)
}
