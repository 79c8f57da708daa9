//! `str_replace`: finds the one place that is meant, or changes nothing and says what is there instead.

use std::ops::Range;

use memchr::memmem::Finder;

use super::splice::{Change, Endings, with_line_feeds};
use super::{check_size, loose, nearest};
use crate::arguments::Arguments;
use crate::document::Document;
use crate::{Result, counted, fail, shortened};

/// How many places an error or a result names.
const PLACES: usize = 10;

#[derive(Clone, Debug)]
pub(super) struct Replace {
    /// Both have `\n` for every line ending.
    old: String,
    new: String,
    all: bool,
}

impl Replace {
    pub(super) fn parse(arguments: &Arguments) -> Result<Self> {
        let (old, new) = (arguments.filled_text("oldStr")?, arguments.text("newStr")?);
        if old == new {
            return fail("str_replace: `oldStr` and `newStr` are the same, so there is nothing to change.");
        }
        Ok(Self { old: with_line_feeds(old), new: with_line_feeds(new), all: arguments.flag("replace_all")? })
    }

    /// The new body, and the message for the model.
    pub(super) fn apply(&self, document: &Document, shown: &str) -> Result<(Vec<u8>, String)> {
        let body = &*document.body;
        if !(self.old.is_ascii() && self.new.is_ascii() || document.is_unicode()) {
            return fail(format!(
                "Nothing was written: {shown} is not UTF-8, so oldStr and newStr must be plain ASCII. \
                 Leave the other characters out of both, and they stay as they are."
            ));
        }
        let endings = Endings::of(body);
        let mut places = self.exact_places(body);
        let is_exact = !places.is_empty();
        if !is_exact {
            places = loose::places(body, &self.old);
        }
        let at = line_numbers(&places, &endings);
        let change = match places.as_slice() {
            [] => None,
            [_, _, ..] if !is_exact => {
                return fail(format!(
                    "Nothing was written: oldStr is not in {shown} exactly, and is close to the text at {at}. \
                     Copy it exactly, with a nearby line."
                ));
            }
            [_, _, ..] if !self.all => {
                return fail(format!(
                    "Nothing was written: oldStr occurs more than once in {shown}, at {at}. \
                     Add a nearby line to pick one, or set replace_all once you have seen that each should change."
                ));
            }
            _ if is_exact => Some(Change::new(&self.old, &self.new)),
            [place, ..] => loose::change(&body[place.clone()], &self.old, &self.new),
        };
        let Some(change) = change else {
            return fail(format!(
                "Nothing was written: oldStr is not in {shown}. {}",
                nearest::describe(body, &self.old)
            ));
        };

        let (mut after, mut done) = (Vec::with_capacity(body.len()), 0);
        for place in &places {
            after.extend(&body[done..place.start]);
            change.write(&body[place.clone()], endings.at(place.start), &mut after);
            done = place.end;
            check_size(after.len())?;
        }
        after.extend(&body[done..]);
        let message = match places.len() {
            1 if is_exact => format!("Edited {shown} at {at}."),
            1 => {
                let new = &after[places[0].start..after.len() - (body.len() - done)];
                format!(
                    "Edited {shown} at {at}. The match was not exact: oldStr differed in whitespace or punctuation. \
                     Fitted to the file's own, it now reads:\n{}",
                    shortened(&with_line_feeds(&String::from_utf8_lossy(new)), 2000)
                )
            }
            count => format!("Replaced {} in {shown}, at {at}.", counted(count, "occurrence")),
        };
        Ok((after, message))
    }

    /// Where `old` occurs, whatever the file's line endings are.
    fn exact_places(&self, body: &[u8]) -> Vec<Range<usize>> {
        let (mut plain, mut dropped, mut done) = (Vec::with_capacity(body.len()), Vec::new(), 0);
        for carriage_return in memchr::memmem::find_iter(body, b"\r\n") {
            plain.extend(&body[done..carriage_return]);
            dropped.push(plain.len());
            done = carriage_return + 1;
        }
        plain.extend(&body[done..]);
        let in_body = |offset| offset + dropped.partition_point(|&position| position < offset);
        let place = |start| in_body(start)..in_body(start + self.old.len());
        let finder = Finder::new(&self.old);
        if self.all {
            finder.find_iter(&plain).map(place).collect()
        } else {
            overlapping(&finder, &plain).map(place).collect()
        }
    }
}

/// The first few occurrences. Overlapping ones count: `aa` could mean either of two places in `aaa`.
pub(super) fn overlapping(finder: &Finder, text: &[u8]) -> impl Iterator<Item = usize> {
    let after = |&start: &usize| finder.find(&text[start + 1..]).map(|offset| start + 1 + offset);
    std::iter::successors(finder.find(text), after).take(PLACES + 1)
}

fn line_numbers(places: &[Range<usize>], endings: &Endings) -> String {
    let mut numbers: Vec<_> =
        places.iter().take(PLACES).map(|place| endings.line_number(place.start).to_string()).collect();
    numbers.dedup();
    let more = if places.len() > PLACES { " and more" } else { "" };
    format!("line{} {}{more}", if numbers.len() == 1 { "" } else { "s" }, numbers.join(", "))
}
