//! The requirements that a task names, as in `_Requirements: 1.2, 2.1-2.3_` or `Validates: Requirement 4`.

use std::collections::HashSet;

use crate::lines::dotted;

/// In lower case. Longer forms come first.
pub const WORDS: [&str; 12] = [
    "requirements",
    "requirement",
    "requisitos",
    "requisito",
    "exigences",
    "exigence",
    "anforderungen",
    "anforderung",
    "требования",
    "요구사항",
    "要件",
    "需求",
];
/// A range longer than this stands for its two ends.
const LONGEST_RANGE: u32 = 100;

pub fn find(text: &str) -> Vec<String> {
    let (text, mut cited) = (text.to_lowercase(), Vec::new());
    for (at, word) in WORDS.iter().flat_map(|word| text.match_indices(word)) {
        let mut rest = text[at + word.len()..].trim_start_matches([':', '：', '*', '_', ' ', '\t']);
        while let Some((number, after)) = dotted(rest) {
            let end = after.trim_start_matches(' ').strip_prefix(['-', '–', '~']);
            let end = end.and_then(|end| dotted(end.trim_start_matches(' ')));
            cited.extend(end.map_or_else(|| vec![number.to_owned()], |(last, _)| range(number, last)));
            let after = end.map_or(after, |(_, after)| after);
            let after =
                after.strip_prefix(" (").and_then(|aside| aside.split_once(')')).map_or(after, |(_, rest)| rest);
            let next = after.trim_start_matches([',', '，', '、', ';', '&', ' ']);
            rest = next.strip_prefix("and ").unwrap_or(next);
        }
    }
    let mut seen = HashSet::new();
    cited.retain(|number| seen.insert(number.clone()));
    cited
}

fn range(first: &str, last: &str) -> Vec<String> {
    let split = |number: &str| {
        let (stem, end) = number.split_at(number.rfind('.').map_or(0, |dot| dot + 1));
        Some((stem.to_owned(), end.parse::<u32>().ok()?))
    };
    match (split(first), split(last)) {
        (Some((stem, from)), Some((other, to)))
            if (other == stem || other.is_empty()) && from <= to && to - from < LONGEST_RANGE =>
        {
            (from..=to).map(|end| format!("{stem}{end}")).collect()
        }
        _ => vec![first.to_owned(), last.to_owned()],
    }
}
