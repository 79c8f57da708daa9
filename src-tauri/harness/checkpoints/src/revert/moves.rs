//! Finds the paths that content has moved between. Reverting only some of them could delete its last copy.

use std::{
    collections::{HashMap, HashSet},
    hash::{DefaultHasher, Hasher},
};

use super::texts::Texts;
use crate::{Content, Result, store::log::Record};

/// A line that left more files than this is boilerplate, and no sign of a move.
const COMMON: usize = 8;

type Lines = HashSet<u64>;

/// Groups of paths joined by moves, directly or through each other.
pub fn groups<'a>(records: &'a [Record], texts: &mut Texts<'_>) -> Result<Vec<Vec<&'a str>>> {
    let mut neighbours: HashMap<&str, Vec<&str>> = HashMap::new();
    for (from, to) in whole_moves(records).into_iter().chain(line_moves(records, texts)?) {
        let [from, to] = [from, to].map(|index| records[index].transition.path.as_str());
        neighbours.entry(from).or_default().push(to);
        neighbours.entry(to).or_default().push(from);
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
        groups.extend((group.len() > 1).then_some(group));
    }
    Ok(groups)
}

/// Pairs of records in one change set, where a whole content left one path and arrived at the other.
fn whole_moves(records: &[Record]) -> Vec<(usize, usize)> {
    let empty = Content::of(&[]);
    let mut ends: HashMap<_, [Vec<usize>; 2]> = HashMap::new();
    for (index, record) in records.iter().enumerate() {
        let sides = [record.transition.before.content(), record.transition.after.content()];
        for (end, content) in sides.into_iter().enumerate().filter(|_| sides[0] != sides[1]) {
            if let Some(content) = content.filter(|&content| content != empty) {
                ends.entry((record.set, content)).or_default()[end].push(index);
            }
        }
    }
    let moved = ends.values().filter(|ends| ends.iter().all(|end| !end.is_empty()));
    moved.flat_map(|[left, arrived]| left.iter().chain(arrived).map(|&index| (left[0], index))).collect()
}

/// Pairs of records where half of the lines that left one, or that arrived at the other, went between the two: a file
/// that was moved and edited, or code that was moved to another file.
fn line_moves(records: &[Record], texts: &mut Texts<'_>) -> Result<Vec<(usize, usize)>> {
    let mut sources: HashMap<u64, Vec<usize>> = HashMap::new();
    let (mut left_counts, mut arrivals) = (Vec::new(), Vec::new());
    for (index, record) in records.iter().enumerate() {
        let mut lines = |content: Option<Content>| {
            content.map_or(Ok(Lines::new()), |one| texts.read(one).map(|text| lines_of(&text)))
        };
        let (before, after) = (lines(record.transition.before.content())?, lines(record.transition.after.content())?);
        left_counts
            .push(before.difference(&after).inspect(|&&line| sources.entry(line).or_default().push(index)).count());
        arrivals.push(after.difference(&before).copied().collect::<Vec<_>>());
    }
    let mut pairs = Vec::new();
    for (to, arrived) in arrivals.iter().enumerate() {
        let mut shared: HashMap<usize, usize> = HashMap::new();
        for &from in arrived.iter().filter_map(|line| sources.get(line)).filter(|from| from.len() <= COMMON).flatten() {
            *shared.entry(from).or_default() += 1;
        }
        let moved = shared.into_iter().filter(|&(from, count)| 2 * count >= left_counts[from].min(arrived.len()));
        pairs.extend(moved.map(|(from, _)| (from, to)));
    }
    Ok(pairs)
}

/// Indentation is left out, and so are lines of mere punctuation.
fn lines_of(text: &[u8]) -> Lines {
    let lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let telling = lines.filter(|line| line.iter().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii()));
    let hash = |line| {
        let mut hasher = DefaultHasher::new();
        hasher.write(line);
        hasher.finish()
    };
    telling.map(hash).collect()
}
