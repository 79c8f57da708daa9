//! Finds the paths that content has moved between. Reverting only some of them could delete its last copy.

use std::collections::{HashMap, HashSet};

use crate::{ChangeSetId, Content, state::Origin, store::log::Record};

/// What shows that two changes in one set are the halves of a move.
#[derive(PartialEq, Eq, Hash)]
enum Mark {
    Content(Content),
    Inode(u64),
}

/// Groups of paths joined by moves, directly or through each other.
pub fn groups(records: &[Record]) -> Vec<Vec<&str>> {
    let empty = Content::of(&[]);
    let mut ends: HashMap<(ChangeSetId, Mark), [Vec<&str>; 2]> = HashMap::new();
    for Record { set, transition, .. } in records {
        let contents = [transition.before.content(), transition.after.content()];
        let arrived = if let Origin::Renamed { inode } = transition.origin { inode } else { 0 };
        if contents[0] == contents[1] {
            continue;
        }
        for (end, inode) in [transition.left_inode, arrived].into_iter().enumerate() {
            let Some(content) = contents[end].filter(|&content| content != empty) else { continue };
            for mark in [Mark::Content(content)].into_iter().chain((inode != 0).then_some(Mark::Inode(inode))) {
                ends.entry((*set, mark)).or_default()[end].push(&transition.path);
            }
        }
    }

    let mut neighbours: HashMap<&str, Vec<&str>> = HashMap::new();
    for [left, arrived] in ends.values().filter(|ends| ends.iter().all(|end| !end.is_empty())) {
        for &path in left.iter().chain(arrived) {
            neighbours.entry(path).or_default().push(left[0]);
            neighbours.entry(left[0]).or_default().push(path);
        }
    }
    let mut placed = HashSet::new();
    let mut groups = Vec::new();
    for &start in neighbours.keys() {
        let (mut group, mut next) = (Vec::new(), vec![start]);
        while let Some(path) = next.pop() {
            if placed.insert(path) {
                group.push(path);
                next.extend(&neighbours[path]);
            }
        }
        groups.extend((!group.is_empty()).then_some(group));
    }
    groups
}
