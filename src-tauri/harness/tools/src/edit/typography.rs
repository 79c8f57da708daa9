//! After a loose match, puts the file's own quotes, dashes and spaces back wherever the old and the new text agree.
//! Never guesses which of several like marks is the file's.

use std::collections::HashSet;

use similar::DiffTag;

use super::splice::{Change, diff};

/// What a line is made of, after its indentation. Lines that match loosely have their pieces in the same places.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Piece<'a> {
    /// A word, a run of spaces, or one other character.
    Inner(&'a str),
    /// The spaces that end the line, if any.
    End(&'a str),
}

/// `original` is the file's form of `old`. `None` if a mark in the new text may or may not stand for one of the file's.
pub(super) fn keep(change: &mut Change, original: &str, old: &str) -> Option<()> {
    let kept: HashSet<_> = change.kept_lines().collect();
    let replaced = old.lines().zip(original.lines()).enumerate().filter(|(index, _)| !kept.contains(index));
    let (given, own): (Vec<_>, Vec<_>) =
        replaced.flat_map(|(_, (model, file))| pieces(model).into_iter().zip(pieces(file))).unzip();
    if given == own {
        return Some(());
    }
    let lines: Vec<_> = change.new_lines().map(|line| line.clone()).collect();
    let mut new: Vec<_> = lines.iter().flat_map(|line| pieces(line)).collect();
    let (mut added, mut stand_ins) = (HashSet::new(), HashSet::new());
    for step in diff(&given, &new) {
        let (tag, from, to) = step.as_tag_tuple();
        let agrees = tag == DiffTag::Equal;
        // Spaces are added in most edits, so one is in doubt only if an unusual one would be lost.
        let is_at_stake = |&at: &usize| match own[at] {
            Piece::Inner(text) if text.trim().is_empty() => !agrees && !text.is_ascii(),
            Piece::Inner(_) => true,
            Piece::End(_) => false,
        };
        stand_ins.extend(from.clone().filter(|&at| given[at] != own[at]).filter(is_at_stake).map(|at| given[at]));
        if agrees {
            new[to].copy_from_slice(&own[from]);
        } else {
            added.extend(new[to].iter().copied());
        }
    }
    if !added.is_disjoint(&stand_ins) {
        return None;
    }
    let fitted = new.split_inclusive(|piece| matches!(piece, Piece::End(_)));
    for (line, pieces) in change.new_lines().filter(|line| !line.trim().is_empty()).zip(fitted) {
        let text: String = pieces.iter().map(|&(Piece::Inner(text) | Piece::End(text))| text).collect();
        line.replace_range(line.len() - line.trim_start().len()..line.trim_end_matches('\n').len(), &text);
    }
    Some(())
}

/// A blank line has none.
fn pieces(line: &str) -> Vec<Piece<'_>> {
    let (mut rest, mut pieces) = (line.trim_end_matches('\n').trim_start(), Vec::new());
    while let Some(first) = rest.chars().next() {
        let is_alike = |next: char| {
            if first.is_whitespace() { next.is_whitespace() } else { first.is_alphanumeric() && next.is_alphanumeric() }
        };
        let (piece, after) =
            rest.split_at(rest.find(|next| !is_alike(next)).unwrap_or(rest.len()).max(first.len_utf8()));
        pieces.push(Piece::Inner(piece));
        if after.trim_start().is_empty() {
            pieces.push(Piece::End(after));
            break;
        }
        rest = after;
    }
    pieces
}
