//! Writes new text in place of old. A line that the model left alone keeps its very bytes, and a new one takes the
//! ending of the line that it replaces or follows.

use std::hash::Hash;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline};

use crate::document::{lines, split_ending};

/// Past this the diff gets coarser, which only shows in a file of mixed line endings or after a loose match.
const DIFF_TIME: Duration = Duration::from_millis(500);

/// The body of a file after `text` has replaced all of it.
pub(super) fn rewrite(body: &[u8], text: &str) -> Vec<u8> {
    // The file's own mark, or lack of one, is kept.
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    if !body.contains(&b'\n') {
        return text.into();
    }
    if !body.contains(&b'\r') {
        return with_line_feeds(text).into();
    }
    let mut after = Vec::with_capacity(text.len());
    let change = Change::new(&with_line_feeds(&String::from_utf8_lossy(body)), &with_line_feeds(text));
    change.write(body, Endings::of(body).at(0), &mut after);
    after
}

pub(super) fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n")
}

pub(super) fn diff<T: Hash + Ord>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + DIFF_TIME))
}

/// The model's new text, line by line, in terms of its old text.
pub(super) struct Change(Vec<Line>);

enum Line {
    /// The old line with this index.
    Kept(usize),
    /// Text that ends in `\n` or nothing, and the index of the old line nearest to it.
    New(String, usize),
}

impl Change {
    pub(super) fn new(old: &str, new: &str) -> Self {
        let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        let mut change = Vec::with_capacity(new.len());
        for step in diff(&old, &new) {
            match step.as_tag_tuple() {
                (DiffTag::Equal, kept, _) => change.extend(kept.map(Line::Kept)),
                (_, replaced, added) => change.extend(new[added].iter().enumerate().map(|(offset, &line)| {
                    Line::New(line.into(), (replaced.start + offset).min(replaced.end.saturating_sub(1)))
                })),
            }
        }
        Self(change)
    }

    /// The indices of the old lines that stay as they are.
    pub(super) fn kept_lines(&self) -> impl Iterator<Item = usize> {
        self.0.iter().filter_map(|line| if let Line::Kept(index) = line { Some(*index) } else { None })
    }

    pub(super) fn new_lines(&mut self) -> impl Iterator<Item = &mut String> {
        self.0.iter_mut().filter_map(|line| if let Line::New(text, _) = line { Some(text) } else { None })
    }

    /// `original` is the file's own form of the old text, line for line. `ending` is for where that has none.
    pub(super) fn write(&self, original: &[u8], ending: &[u8], after: &mut Vec<u8>) {
        let original: Vec<_> = lines(original).collect();
        let ending_of =
            |index: usize| original.get(index).map(|line| split_ending(line).1).filter(|own| !own.is_empty());
        for line in &self.0 {
            match line {
                Line::Kept(index) => after.extend(original.get(*index).copied().unwrap_or_default()),
                Line::New(text, nearest) => match text.strip_suffix('\n') {
                    Some(content) => after.extend([content.as_bytes(), ending_of(*nearest).unwrap_or(ending)].concat()),
                    None => after.extend(text.as_bytes()),
                },
            }
        }
    }
}

/// Where a file's lines end.
pub(super) struct Endings<'a> {
    body: &'a [u8],
    line_feeds: Vec<usize>,
}

impl<'a> Endings<'a> {
    pub(super) fn of(body: &'a [u8]) -> Self {
        Self { body, line_feeds: memchr::memchr_iter(b'\n', body).collect() }
    }

    pub(super) fn line_number(&self, offset: usize) -> usize {
        self.line_feeds.partition_point(|&position| position < offset) + 1
    }

    /// The ending of the line at `offset`, or else of the line before it.
    pub(super) fn at(&self, offset: usize) -> &'a [u8] {
        let line_feed = self.line_feeds.get(self.line_number(offset) - 1).or(self.line_feeds.last());
        line_feed.map_or(b"\n", |&position| split_ending(&self.body[..=position]).1)
    }
}
