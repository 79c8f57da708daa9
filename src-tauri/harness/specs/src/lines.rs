//! A Markdown file as lines, each known to be prose, code or a comment.
//!
//! CommonMark would take a list that is indented with a tab for code, which no person does, so only fences count.

use std::borrow::Cow;

const TAB: usize = 4;

pub struct Line<'a> {
    /// From 1.
    pub number: usize,
    /// In columns.
    pub indent: usize,
    /// Without its indent and ending.
    pub text: Cow<'a, str>,
    /// Where `text` starts in the file.
    pub start: usize,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Prose,
    /// Opens a block of code.
    Opening,
    Code,
    Closing,
    Comment,
}

pub fn lines(file: &[u8]) -> Vec<Line<'_>> {
    let mut next = if file.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
    let ending = if file.contains(&b'\n') { b'\n' } else { b'\r' };
    let (mut fence, mut in_comment) = (None, false);
    let mut lines = Vec::new();
    for (raw, number) in file[next..].split(|byte| *byte == ending).zip(1..) {
        let margin = &raw[..margin(raw)];
        let indent = margin.iter().fold(0, |column, byte| match byte {
            b'\t' => (column / TAB + 1) * TAB,
            0xc2 => column,
            _ => column + 1,
        });
        let text = String::from_utf8_lossy(raw[margin.len()..].trim_ascii_end());
        let kind = if let Some((sign, length)) = fence {
            let closes = text.len() >= length && text.chars().all(|letter| letter == sign);
            fence = fence.filter(|_| !closes);
            if closes { Kind::Closing } else { Kind::Code }
        } else if in_comment || text.starts_with("<!--") {
            in_comment = !text.contains("-->");
            Kind::Comment
        } else {
            fence = opening(after_bullet(&text).unwrap_or(&text));
            if fence.is_some() { Kind::Opening } else { Kind::Prose }
        };
        lines.push(Line { number, indent, text, start: next + margin.len(), kind });
        next += raw.len() + 1;
    }
    lines
}

/// What follows `-`, `*`, `+`, `1.` or `1)`.
pub fn after_bullet(text: &str) -> Option<&str> {
    let rest = text.strip_prefix(['-', '*', '+']).or_else(|| ordinal(text).map(|(_, rest)| rest))?;
    rest.starts_with(char::is_whitespace).then(|| rest.trim_start())
}

/// The digits of `1.` or `1)`, and what follows.
pub fn ordinal(text: &str) -> Option<(&str, &str)> {
    let (digits, rest) = text.split_at(text.find(|letter: char| !letter.is_ascii_digit())?);
    rest.strip_prefix(['.', ')']).filter(|_| !digits.is_empty()).map(|rest| (digits, rest))
}

/// A heading's level and its words.
pub fn heading(text: &str) -> Option<(usize, &str)> {
    let words = text.trim_start_matches('#');
    let level = text.len() - words.len();
    ((1..=6).contains(&level) && words.starts_with(char::is_whitespace)).then(|| (level, words.trim_start()))
}

/// A leading `2`, `2.1` or `2.1.3`, and what follows.
pub fn dotted(text: &str) -> Option<(&str, &str)> {
    let end = text.find(|letter: char| !letter.is_ascii_digit() && letter != '.').unwrap_or(text.len());
    let number = text[..end].trim_end_matches('.');
    number.starts_with(|letter: char| letter.is_ascii_digit()).then(|| text.split_at(number.len()))
}

/// Whether `number` is `2.1` to the `2` of `outer`.
pub fn is_under(number: &str, outer: &str) -> bool {
    number.strip_prefix(outer).is_some_and(|rest| rest.starts_with('.'))
}

/// The bytes of white space that start a line. Text pasted from a web page is indented with no-break spaces.
fn margin(line: &[u8]) -> usize {
    let mut rest = line;
    while let [b' ' | b'\t', after @ ..] | [0xc2, 0xa0, after @ ..] = rest {
        rest = after;
    }
    line.len() - rest.len()
}

fn opening(text: &str) -> Option<(char, usize)> {
    let sign = text.chars().next().filter(|sign| ['`', '~'].contains(sign))?;
    let info = text.trim_start_matches(sign);
    let length = text.len() - info.len();
    (length >= 3 && !info.contains('`')).then_some((sign, length))
}
