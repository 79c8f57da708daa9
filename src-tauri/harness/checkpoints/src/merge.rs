//! Three-way merge of text, by lines and byte for byte. Where in doubt, a conflict.

use std::collections::HashMap;

use similar::{MergeResolution, TextMerge};

use crate::Conflict;

/// Larger files are not merged, which bounds the time that a preview can take.
const MAX_BYTES: usize = 8 << 20;

/// Takes the change from `base` to `theirs` into `ours`. With a conflict, the text has `theirs` in the conflicting hunks.
pub fn merge(base: &[u8], ours: &[u8], theirs: &[u8]) -> (Vec<u8>, Option<Conflict>) {
    let texts = [base, ours, theirs];
    if texts.iter().any(|text| text.len() > MAX_BYTES || text.contains(&0)) {
        return (theirs.to_vec(), Some(Conflict::Binary));
    }
    let mut sides = texts.map(|text| text.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
    let (downwards, conflict) = merge_lines(&sides);
    // Among repeated lines a hunk has several possible places. Trust only a result that does not depend on which.
    let ambiguous = || {
        sides.iter_mut().for_each(|lines| lines.reverse());
        let (upwards, conflict) = merge_lines(&sides);
        conflict || !upwards.iter().rev().eq(&downwards)
    };
    let conflict = conflict || { ambiguous }();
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
    (lines.copied().collect(), merge.is_conflicted())
}
