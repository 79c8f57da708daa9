//! Two states of a file as hunks to show. Bounded in time and size, and says what it leaves out.

use std::borrow::Cow;
use std::collections::HashSet;
use std::time::Duration;

use belay_protocol::{FileDiff, Hunk, LineCounts};
use belay_tools::Document;
use similar::{Algorithm, ChangeTag, TextDiff};

const CONTEXT_LINES: usize = 3;
pub const MOST_FILE_BYTES: usize = 8 << 20;
const LONG_BYTES: usize = 256 << 10;
const MOST_SHOWN_BYTES: usize = 1 << 20;
const MOST_REVIEWED_BYTES: usize = 8 << 20;

/// `None` means that no file is there.
pub fn diff(path: &str, old: Option<&[u8]>, new: Option<&[u8]>) -> FileDiff {
    diff_marking_kept(path, old, new, None)
}

/// Also marks the unchanged lines that `checkpoint` does not have: a restore keeps those for someone else.
pub fn diff_marking_kept(path: &str, old: Option<&[u8]>, new: Option<&[u8]>, checkpoint: Option<&[u8]>) -> FileDiff {
    diff_within(path, old, new, checkpoint, MOST_SHOWN_BYTES)
}

/// For one who has asked to see it, and so gets more than a timeline keeps.
pub fn long_diff(path: &str, old: Option<&[u8]>, new: Option<&[u8]>) -> FileDiff {
    diff_within(path, old, new, None, MOST_REVIEWED_BYTES)
}

fn diff_within(
    path: &str,
    old: Option<&[u8]>,
    new: Option<&[u8]>,
    checkpoint: Option<&[u8]>,
    most_bytes: usize,
) -> FileDiff {
    let mut shown = FileDiff { path: path.to_owned(), lines: LineCounts::default(), hunks: Vec::new(), note: None };
    let texts = [old, new].map(|side| readable(side.unwrap_or_default()));
    let (old_bytes, new_bytes) = (&*texts[0], &*texts[1]);
    if !is_text(old_bytes) || !is_text(new_bytes) {
        let size = |side: Option<&[u8]>| side.map_or("no file".to_owned(), |bytes| format!("{} bytes", bytes.len()));
        shown.note = Some(format!("Binary or very large: {} before, {} after", size(old), size(new)));
        return shown;
    }
    let kept: HashSet<usize> =
        checkpoint.map(readable).filter(|text| is_text(text)).map_or_else(HashSet::new, |checkpoint| {
            let added = lines(&checkpoint, new_bytes);
            added
                .iter_all_changes()
                .filter(|line| line.tag() == ChangeTag::Insert)
                .filter_map(|line| line.new_index())
                .collect()
        });
    let changes = lines(old_bytes, new_bytes);
    let rows: Vec<(char, &[u8])> = changes
        .iter_all_changes()
        .map(|line| match line.tag() {
            ChangeTag::Delete => ('-', line.value()),
            ChangeTag::Insert => ('+', line.value()),
            ChangeTag::Equal if line.new_index().is_some_and(|index| kept.contains(&index)) => ('=', line.value()),
            ChangeTag::Equal => (' ', line.value()),
        })
        .collect();

    // Where the line endings are the change, they must be seen.
    let endings_differ = [old_bytes, new_bytes].iter().all(|side| side.contains(&b'\n'))
        && old_bytes.contains(&b'\r') != new_bytes.contains(&b'\r');
    let ending: &[char] = if endings_differ { &['\n'] } else { &['\r', '\n'] };
    let (mut old_line, mut new_line, mut in_hunk, mut bytes, mut left_out) = (1, 1, false, 0, 0);
    for (index, &(mark, text)) in rows.iter().enumerate() {
        let around = &rows[index.saturating_sub(CONTEXT_LINES)..rows.len().min(index + CONTEXT_LINES + 1)];
        let wanted = around.iter().any(|(mark, _)| *mark != ' ');
        bytes += if wanted { text.len() + 8 } else { 0 };
        if wanted && bytes > most_bytes {
            left_out += 1;
        } else if wanted {
            if !in_hunk {
                shown.hunks.push(Hunk { old_start: old_line, new_start: new_line, lines: Vec::new(), now: None });
            }
            let line = format!("{mark}{}", String::from_utf8_lossy(text).trim_end_matches(ending));
            shown.hunks.last_mut().expect("a hunk was just opened").lines.push(line);
        }
        in_hunk = wanted;
        old_line += usize::from(mark != '+');
        new_line += usize::from(mark != '-');
        shown.lines.added += usize::from(mark == '+');
        shown.lines.removed += usize::from(mark == '-');
    }
    shown.note = match (old, new) {
        _ if left_out > 0 => Some(format!("{left_out} more lines are not shown")),
        (Some(old), Some(new)) if old == new => Some("The content is the same".to_owned()),
        _ if rows.is_empty() => Some("An empty file".to_owned()),
        _ => None,
    };
    shown
}

/// `None` unless both sides are text.
pub fn line_counts(old: &[u8], new: &[u8]) -> Option<LineCounts> {
    let (old, new) = (readable(old), readable(new));
    (is_text(&old) && is_text(&new)).then(|| {
        let changes = lines(&old, &new);
        let count = |tag| changes.iter_all_changes().filter(|line| line.tag() == tag).count();
        LineCounts { added: count(ChangeTag::Insert), removed: count(ChangeTag::Delete) }
    })
}

/// As `diff -u` prints it.
pub fn unified(diff: &FileDiff) -> String {
    let hunks = diff
        .hunks
        .iter()
        .map(|hunk| format!("@@ -{} +{} @@\n{}\n", hunk.old_start, hunk.new_start, hunk.lines.join("\n")));
    hunks.chain(diff.note.clone()).collect()
}

pub fn lines<'a>(old: &'a [u8], new: &'a [u8]) -> TextDiff<'a, 'a, [u8]> {
    // Myers slows down with the number of changes, and Hunt only with repeated lines. Out of time, either gives one hunk.
    let (algorithm, ms) =
        if old.len().min(new.len()) > LONG_BYTES { (Algorithm::Hunt, 3000) } else { (Algorithm::Myers, 500) };
    TextDiff::configure().algorithm(algorithm).timeout(Duration::from_millis(ms)).diff_lines(old, new)
}

/// UTF-16 as UTF-8, and anything else as it is.
pub fn readable(bytes: &[u8]) -> Cow<'_, [u8]> {
    let is_wide = bytes.len() <= MOST_FILE_BYTES && bytes.contains(&0);
    is_wide.then(|| Document::new(bytes)).flatten().map_or(bytes.into(), |document| document.body)
}

pub fn is_text(bytes: &[u8]) -> bool {
    bytes.len() <= MOST_FILE_BYTES && !bytes.contains(&0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_restore_shows_what_goes_and_what_is_kept() {
        let checkpoint: String = (1..=20).map(|n| format!("line {n}\r\n")).collect();
        let after = checkpoint.replace("line 19", "mine");
        let now = after.replace("line 2\r", "agent\r");
        let shown = diff_marking_kept("a", Some(now.as_bytes()), Some(after.as_bytes()), Some(checkpoint.as_bytes()));
        let expected = "@@ -1 +1 @@\n line 1\n-agent\n+line 2\n line 3\n line 4\n line 5\n\
                        @@ -16 +16 @@\n line 16\n line 17\n line 18\n=mine\n line 20\n";
        assert_eq!((unified(&shown).as_str(), shown.lines), (expected, LineCounts { added: 1, removed: 1 }));
    }

    #[test]
    fn what_is_left_out_is_said() {
        assert!(diff("a", None, Some(b"\0\x01")).note.unwrap().contains("no file before, 2 bytes after"));
        let long = diff("a", None, Some("line\n".repeat(200_000).as_bytes()));
        assert!(long.lines.added == 200_000 && long.note.unwrap().ends_with("more lines are not shown"));
    }
}
