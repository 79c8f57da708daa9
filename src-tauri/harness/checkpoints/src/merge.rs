//! Three-way merge of text, by lines and byte for byte. Where in doubt, a conflict.

use std::collections::{HashMap, HashSet};

use similar::{MergeRegion, MergeResolution, TextMerge};

use crate::Conflict;

/// Larger files are not merged, which bounds the time that a preview can take.
const MAX_BYTES: usize = 8 << 20;
/// In lines.
const NEARBY: usize = 3;

/// Takes the change from `base` to `theirs` into `ours`. With a conflict, the text has `theirs` in the conflicting hunks.
pub fn merge(base: &[u8], ours: &[u8], theirs: &[u8]) -> (Vec<u8>, Option<Conflict>) {
    let texts = [base, ours, theirs];
    if texts.iter().any(|text| text.len() > MAX_BYTES || text.contains(&0)) {
        return (theirs.to_vec(), Some(Conflict::Binary));
    }
    let mut sides = texts.map(|text| text.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
    let (downwards, conflict) = merge_lines(&sides);
    // Among repeated lines a hunk has several possible places. Trust only a result that does not depend on which.
    sides.iter_mut().for_each(|lines| lines.reverse());
    let (upwards, conflict_upwards) = merge_lines(&sides);
    let conflict = conflict || conflict_upwards || !upwards.iter().rev().eq(&downwards);
    (downwards.concat(), conflict.then_some(Conflict::Overlap))
}

fn merge_lines<'a>(sides: &[Vec<&'a [u8]>; 3]) -> (Vec<&'a [u8]>, bool) {
    // Lines go in as numbers, since `similar` would also break them at a lone CR, and git does not.
    let mut numbers = HashMap::new();
    let [base, ours, theirs] = sides.each_ref().map(|lines| {
        let number = |&line: &&'a [u8]| {
            let next = numbers.len();
            format!("{}\n", numbers.entry(line).or_insert(next))
        };
        lines.iter().map(number).collect::<String>()
    });
    let merge = TextMerge::from_lines(&base, &ours, &theirs);
    let lines = merge.regions().iter().flat_map(|region| match region.resolution() {
        MergeResolution::Theirs | MergeResolution::Conflict => &sides[2][region.theirs_range()],
        _ => &sides[1][region.ours_range()],
    });
    let is_unsure = merge.regions().array_windows().any(|regions| !is_firmly_apart(regions, sides));
    (lines.copied().collect(), merge.is_conflicted() || is_unsure)
}

/// Two sides' hunks are surely apart only if a line between them cannot be mistaken for another one nearby.
fn is_firmly_apart([first, between, second]: &[MergeRegion; 3], sides: &[Vec<&[u8]>; 3]) -> bool {
    if between.resolution() != MergeResolution::Unchanged || first.resolution() == second.resolution() {
        return true;
    }
    let mut counts: HashMap<&[u8], usize> = HashMap::new();
    for (lines, range) in
        sides.iter().zip([MergeRegion::base_range, MergeRegion::ours_range, MergeRegion::theirs_range])
    {
        let nearby = range(first).start.saturating_sub(NEARBY)..lines.len().min(range(second).end + NEARBY);
        lines[nearby].iter().for_each(|line| *counts.entry(line).or_default() += 1);
    }
    // Lines that one hunk removes and the other adds could be matched in place of those between.
    let crossing = |removes: &MergeRegion, adds: &MergeRegion| {
        let added: HashSet<_> = sides[1][adds.ours_range()].iter().chain(&sides[2][adds.theirs_range()]).collect();
        sides[0][removes.base_range()].iter().filter(|line| added.contains(line)).count()
    };
    let kept = &sides[0][between.base_range()];
    kept.len() > crossing(first, second).max(crossing(second, first))
        && kept.iter().any(|line| counts[line] == sides.len())
}
