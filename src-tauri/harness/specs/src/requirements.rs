//! The numbered criteria of `requirements.md` or `bugfix.md`, and how the tasks cover them.

use std::collections::HashSet;

use crate::lines::{self, Kind};
use crate::{Tasks, citations};

/// Criterion 3 of requirement 2 is `2.3`. A requirement without criteria is `2`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Requirement {
    pub id: String,
    pub text: String,
    /// From 1.
    pub line: usize,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Trace {
    /// The places, among the requirements, of those that no task cites.
    pub uncited: Vec<usize>,
    /// Each task that cites a requirement that does not exist, with that citation.
    pub unknown: Vec<(usize, String)>,
}

pub fn requirements(file: &[u8]) -> Vec<Requirement> {
    let mut found: Vec<Requirement> = Vec::new();
    // The numbered heading that is open, with its level; and the indent of the criterion that is.
    let (mut under, mut open): (Option<(usize, String)>, Option<usize>) = (None, None);
    let mut list_indent = None;
    for line in lines::lines(file).iter().filter(|line| line.kind == Kind::Prose) {
        if let Some((level, words)) = lines::heading(&line.text) {
            (under, open, list_indent) = (under.filter(|(outer, _)| *outer < level), None, None);
            if let Some((number, named)) = heading_number(words) {
                add(&mut found, named.then_some(number), words, line.number);
                under = Some((level, number.to_owned()));
            }
            continue;
        }
        let bare = line.text.strip_prefix("- ").unwrap_or(&line.text).trim_start_matches('*');
        let criterion = match (lines::dotted(bare), &under) {
            _ if list_indent.is_some_and(|outer| line.indent >= outer + 2) => None,
            (Some((number, rest)), _) if number.contains('.') => Some((number.to_owned(), rest)),
            (Some((number, rest)), Some((_, outer))) if rest.starts_with(['.', ')']) => {
                Some((format!("{outer}.{number}"), rest))
            }
            _ => None,
        };
        let criterion = criterion.map(|(id, rest)| (id, rest.trim_start_matches(['.', ')', ':', '*'])));
        if let Some((id, text)) = criterion.filter(|(_, text)| text.starts_with(char::is_whitespace)) {
            add(&mut found, Some(&id), text.trim(), line.number);
            (open, list_indent) = (Some(found.len() - 1), Some(line.indent));
        } else if line.text.is_empty() {
            open = None;
        } else if let Some(index) = open {
            found[index].text += &format!(" {}", line.text);
        }
    }
    found
}

/// A citation of `2` covers all of requirement 2. With no numbered requirement, nothing can be said.
pub fn trace(requirements: &[Requirement], tasks: &Tasks) -> Trace {
    if requirements.is_empty() || tasks.list.is_empty() {
        return Trace::default();
    }
    let known: HashSet<&str> = requirements.iter().flat_map(|requirement| with_outer(&requirement.id)).collect();
    let citations =
        || tasks.list.iter().enumerate().flat_map(|(index, task)| task.cites.iter().map(move |cited| (index, cited)));
    let cited: HashSet<&str> = citations().map(|(_, cited)| cited.as_str()).collect();
    let is_cited = |index: &usize| with_outer(&requirements[*index].id).any(|id| cited.contains(id));
    Trace {
        uncited: (0..requirements.len()).filter(|index| !is_cited(index)).collect(),
        unknown: citations()
            .filter(|(_, cited)| !known.contains(cited.as_str()))
            .map(|(task, cited)| (task, cited.clone()))
            .collect(),
    }
}

/// A requirement gives way to its first criterion.
fn add(found: &mut Vec<Requirement>, id: Option<&str>, text: &str, line: usize) {
    let Some(id) = id else { return };
    found.pop_if(|last| lines::is_under(id, &last.id));
    found.push(Requirement { id: id.to_owned(), text: text.to_owned(), line });
}

/// The number of `Requirement 2: Export` or `2. Export`, and whether a word says that it is a requirement's.
fn heading_number(words: &str) -> Option<(&str, bool)> {
    let (before, rest) = words.split_at(words.find(|letter: char| letter.is_ascii_digit())?);
    let word = before.trim_matches(|letter: char| !letter.is_alphabetic()).to_lowercase();
    let named = citations::WORDS.contains(&word.as_str());
    lines::dotted(rest).filter(|_| !word.contains(' ')).map(|(number, _)| (number, named))
}

fn with_outer(id: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(id), |id| id.rsplit_once('.').map(|(outer, _)| outer))
}
