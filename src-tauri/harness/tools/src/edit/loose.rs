//! Matches whole lines that differ only in whitespace or typographic punctuation, and fits the new text to the file's
//! indentation. Never matches lines that are nested differently.

use std::ops::Range;

use memchr::memmem::Finder;

use super::replace::overlapping;
use super::splice::Change;
use super::typography;
use crate::document::{line_text, lines, split_ending};

/// The widths that a model may have taken a tab for, likeliest first.
const TAB_WIDTHS: [usize; 4] = [4, 2, 8, 3];

/// The first few runs of lines in `body` that read like `old`.
pub(super) fn places(body: &[u8], old: &str) -> Vec<Range<usize>> {
    if old.trim().is_empty() {
        return Vec::new();
    }
    let folded = |text| lines(text).fold("\n".to_owned(), |all, line| all + &fold(&line_text(line)) + "\n");
    let (file, wanted) = (folded(body), folded(old.as_bytes()));
    let place = |offset: usize| {
        let mut lines = lines(body);
        let start: usize = lines.by_ref().take(file[..offset].matches('\n').count()).map(<[u8]>::len).sum();
        let end = start + lines.take(old.lines().count()).map(<[u8]>::len).sum::<usize>();
        start..if old.ends_with('\n') { end } else { start + split_ending(&body[start..end]).0.len() }
    };
    overlapping(&Finder::new(&wanted), file.as_bytes()).map(place).collect()
}

/// The change to make at a loose match, or `None` if the indentation or the punctuation does not correspond.
pub(super) fn change(original: &[u8], old: &str, new: &str) -> Option<Change> {
    let mut change = match old.strip_suffix('\n') {
        // The file's last line lacks the ending that the model assumed.
        Some(old) if !original.ends_with(b"\n") => Change::new(old, new.strip_suffix('\n').unwrap_or(new)),
        _ => Change::new(old, new),
    };
    let original = String::from_utf8_lossy(original);
    typography::keep(&mut change, &original, old)?;
    let filled = old.lines().zip(original.lines()).filter(|(line, _)| !line.trim().is_empty());
    let pairs: Vec<_> = filled.map(|(model, file)| (indentation(model), indentation(file))).collect();
    if pairs.iter().all(|(model, file)| model == file) {
        return Some(change);
    }

    let shift_at = |tab| {
        let mut shifts =
            pairs.iter().map(|(model, file)| columns(file, tab).cast_signed() - columns(model, tab).cast_signed());
        shifts.next().filter(|&first| shifts.all(|shift| shift == first)).map(|shift| (tab, shift))
    };
    let (tab, shift) = TAB_WIDTHS.into_iter().filter_map(shift_at).min_by_key(|&(_, shift)| shift != 0)?;
    let uses_tabs = pairs.iter().any(|(_, file)| file.contains('\t'));
    for line in change.new_lines().filter(|line| !line.trim().is_empty()) {
        let given = indentation(line);
        let width = columns(given, tab).checked_add_signed(shift)?;
        let fitted = match pairs.iter().find(|(model, _)| *model == given) {
            Some((_, file)) => (*file).into(),
            None if uses_tabs => "\t".repeat(width / tab) + &" ".repeat(width % tab),
            None => " ".repeat(width),
        };
        line.replace_range(..given.len(), &fitted);
    }
    Some(change)
}

/// A line with single spaces between its words, and plain quotes and dashes.
pub(super) fn fold(line: &str) -> String {
    let plain = |character| match character {
        '\u{2018}'..='\u{201b}' => '\'',
        '\u{201c}'..='\u{201f}' => '"',
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        other => other,
    };
    line.split_whitespace().flat_map(|word| [" ", word]).skip(1).flat_map(str::chars).map(plain).collect()
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

fn columns(indentation: &str, tab: usize) -> usize {
    indentation.chars().map(|character| if character == '\t' { tab } else { 1 }).sum()
}
