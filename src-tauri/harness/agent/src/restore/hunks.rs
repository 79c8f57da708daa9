//! The hunks of a change, one by one: what has become of each, and the file without it. Does no I/O.

use std::ops::Range;

use belay_checkpoints::Versions;
use belay_protocol::{FailureCode, FileDiff, Hunk, HunkFate, HunkNow};
use similar::{DiffOp, DiffTag, DiffableStr};

use crate::{Error, Result, diff};

/// A file's lines without and with a change.
pub struct Hunks<'a> {
    old: Vec<&'a [u8]>,
    new: Vec<&'a [u8]>,
    versions: &'a Versions,
    /// Stands for both versions, so that an id is never taken for a place in other ones.
    digest: String,
}

impl<'a> Hunks<'a> {
    pub fn of(versions: &'a Versions) -> Self {
        let [old, new] = [&versions.without, &versions.with].map(|side| side.as_deref().unwrap_or_default());
        let digest = [old, new].map(|side| blake3::hash(side).to_hex()[..16].to_owned()).concat();
        Self { old: old.tokenize_lines(), new: new.tokenize_lines(), versions, digest }
    }

    /// `now` is what the disk holds.
    pub fn diff(&self, path: &str, now: &[u8]) -> FileDiff {
        let Versions { without, with } = self.versions;
        let mut shown = diff::long_diff(path, without.as_deref(), with.as_deref());
        // The lines of UTF-16 are shown decoded, so they are not these lines.
        if ![without, with].into_iter().flatten().all(|side| diff::is_text(side)) {
            return shown;
        }
        let (since, now) = (diff::lines(with.as_deref().unwrap_or_default(), now), now.tokenize_lines());
        // A note means that the last hunk may have been cut short.
        let whole = shown.hunks.len().saturating_sub(usize::from(shown.note.is_some()));
        for hunk in &mut shown.hunks[..whole] {
            let (old, new) = (span(hunk, hunk.old_start, '+'), span(hunk, hunk.new_start, '-'));
            let start = if new.start == 0 { 0 } else { moved(since.ops(), new.start).start };
            let end = if new.end == self.new.len() { now.len() } else { moved(since.ops(), new.end - 1).end };
            let fate = match now.get(start..end) {
                Some(lines) if *lines == self.new[new.clone()] => HunkFate::Standing,
                Some(lines) if *lines == self.old[old.clone()] => HunkFate::TakenBack,
                _ => HunkFate::EditedSince,
            };
            let id = (without.is_some() && with.is_some())
                .then(|| format!("{}.{}.{}.{}.{}", self.digest, old.start, old.end, new.start, new.end));
            hunk.now = Some(HunkNow { fate, line: start + 1, id });
        }
        shown
    }

    /// The file with all of the change but that hunk.
    pub fn without(&self, id: &str) -> Result<Vec<u8>> {
        let spliced = || {
            let places = id.strip_prefix(&self.digest)?.strip_prefix('.')?.split('.');
            let places: Vec<usize> = places.map(|place| place.parse().ok()).collect::<Option<_>>()?;
            let [from, to, start, end] = places[..] else { return None };
            self.new.get(start..end)?;
            Some([&self.new[..start], self.old.get(from..to)?, &self.new[end..]].concat().concat())
        };
        let stale = "The file's diff has changed since it was shown, so nothing was taken back. Look at it again.";
        spliced().ok_or_else(|| Error::new(FailureCode::StalePlan, stale))
    }
}

/// The lines of one side that a hunk shows, from 0. `other` marks those of the other side.
fn span(hunk: &Hunk, start: usize, other: char) -> Range<usize> {
    start - 1..start - 1 + hunk.lines.iter().filter(|line| !line.starts_with(other)).count()
}

/// Where a line has gone: its new place, or all that replaced it.
fn moved(since: &[DiffOp], line: usize) -> Range<usize> {
    match since.get(since.partition_point(|op| op.old_range().end <= line)).map(DiffOp::as_tag_tuple) {
        Some((DiffTag::Equal, old, new)) => new.start + line - old.start..new.start + line - old.start + 1,
        Some((_, _, new)) => new,
        None => 0..0,
    }
}
