//! Finds words in everything that any session's timeline has shown.
//!
//! It reads the journal itself, a slice at a time. So there is no index for a turn to keep up, none in which a deleted
//! session's text could linger, and any part of a word is found in any script.

use std::borrow::Cow;
use std::ops::{ControlFlow, Range};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use belay_journal::Scanner;
use belay_protocol::{Event, Hit, LibraryMatches, LibraryQuery, SessionMatches, Speaker};
use regex::bytes::{Regex, RegexBuilder};

use super::{Missing, cursor_after, one_line};
use crate::entry::Saved;
use crate::{Agent, Error, Result, Update, blocking, timeline, unified};

const MOST_QUERY_CHARACTERS: usize = 500;
const MOST_HITS_IN_A_SESSION: usize = 5;
/// An answer ends after this many sessions that match, or this much time.
const MOST_SESSIONS: usize = 20;
const SLICE: Duration = Duration::from_millis(150);
/// An excerpt's bytes before its first match, and in all.
const LEAD: usize = 40;
const EXCERPT: usize = 220;

impl Agent {
    pub async fn search(self: &Arc<Self>, query: LibraryQuery) -> Result<LibraryMatches> {
        let agent = self.clone();
        blocking(move || agent.search_slice(&query)).await
    }

    fn search_slice(&self, LibraryQuery { query, project, cursor }: &LibraryQuery) -> Result<LibraryMatches> {
        let (words, start) = (Words::new(query)?, Instant::now());
        let page = self.page(project.as_deref().map(Path::new), cursor.as_deref())?;
        let (scanner, mut missing) = (self.services.journal.scanner()?, Missing::new());
        let (mut sessions, mut next_cursor) = (Vec::new(), None);
        let mut records = page.sessions.into_iter();
        while let Some(record) = records.next() {
            next_cursor = (page.more || records.len() > 0).then(|| cursor_after(&record));
            let mut hits = words.hits(&scanner, &record.id)?;
            if !hits.is_empty() || record.title.as_ref().is_some_and(|title| are_in(&words.plain, title.as_bytes())) {
                let more = hits.len() > MOST_HITS_IN_A_SESSION;
                hits.truncate(MOST_HITS_IN_A_SESSION);
                sessions.push(SessionMatches { session: self.summary(record, &mut missing)?, hits, more });
            }
            if sessions.len() == MOST_SESSIONS || start.elapsed() > SLICE {
                break;
            }
        }
        Ok(LibraryMatches { sessions, next_cursor })
    }
}

struct Words {
    plain: Vec<Regex>,
    /// As JSON spells them, which rules out most entries unparsed.
    saved: Vec<Regex>,
}

impl Words {
    fn new(query: &str) -> Result<Self> {
        if query.chars().count() > MOST_QUERY_CHARACTERS {
            return Err(Error::invalid(format!("A search can have {MOST_QUERY_CHARACTERS} characters at most.")));
        }
        let mut words: Vec<&str> = query.split_whitespace().collect();
        if words.is_empty() {
            return Err(Error::invalid("Give some words to search for."));
        }
        // A long word is likely to be rare, and so to settle the matter alone.
        words.sort_by_key(|word| std::cmp::Reverse(word.len()));
        let literal =
            |word: &str| RegexBuilder::new(&regex::escape(word)).case_insensitive(true).build().map_err(Error::invalid);
        let in_json = |word: &str| {
            let quoted = serde_json::Value::from(word).to_string();
            literal(&quoted[1..quoted.len() - 1])
        };
        Ok(Self {
            plain: words.iter().copied().map(literal).collect::<Result<_>>()?,
            saved: words.iter().copied().map(in_json).collect::<Result<_>>()?,
        })
    }

    /// Stops once it has more than are shown.
    fn hits(&self, scanner: &Scanner, session: &str) -> Result<Vec<Hit>> {
        let mut hits = Vec::new();
        let visit = |saved: Saved, on_path: bool| {
            let updates = timeline::updates(&saved, true);
            let mut passages = updates.iter().rev().filter_map(passage);
            if let Some((speaker, text)) = passages.find(|(_, text)| are_in(&self.plain, text.as_bytes())) {
                let excerpt = self.excerpt(&text);
                hits.push(Hit { entry: saved.id, speaker, at: saved.at, dropped: !on_path, excerpt });
            }
            if hits.len() > MOST_HITS_IN_A_SESSION { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        scanner.scan(session, |json| are_in(&self.saved, json), visit)?;
        Ok(hits)
    }

    fn excerpt(&self, text: &str) -> Vec<String> {
        let first = self.plain[0].find(text.as_bytes()).map_or(0..0, |found| found.range());
        let start = text.floor_char_boundary(first.start.saturating_sub(LEAD));
        let end = text.ceil_char_boundary((start + EXCERPT).max(first.end).min(text.len()));
        let dots = |is_cut: bool| if is_cut { "…" } else { "" };
        let line = format!("{}{}{}", dots(start > 0), one_line(&text[start..end]).trim(), dots(end < text.len()));
        let found = self.plain.iter().flat_map(|word| word.find_iter(line.as_bytes()));
        let mut found: Vec<Range<usize>> = found.map(|found| found.range()).collect();
        found.sort_by_key(|range| range.start);
        let (mut pieces, mut done) = (Vec::new(), 0);
        for range in found {
            if range.start >= done {
                pieces.extend([line[done..range.start].to_owned(), line[range.clone()].to_owned()]);
                done = range.end;
            }
        }
        pieces.push(line[done..].to_owned());
        pieces
    }
}

fn are_in(words: &[Regex], text: &[u8]) -> bool {
    words.iter().all(|word| word.is_match(text))
}

/// Who said it, and what.
fn passage(update: &Update) -> Option<(Speaker, Cow<'_, str>)> {
    match update {
        Update::Prompt { text, .. } => Some((Speaker::User, text.into())),
        Update::Text { text, .. }
        | Update::Thought { text, .. }
        | Update::Event(Event::Compacted { summary: text, .. }) => Some((Speaker::Agent, text.into())),
        Update::Call { view, .. } => {
            let subject = if view.meta.subject.is_empty() { &view.title } else { &view.meta.subject };
            let diff = view.meta.diff.as_ref().map(unified);
            let parts = [Some(subject), view.meta.note.as_ref(), diff.as_ref(), view.output.as_ref()];
            let text = parts.into_iter().flatten().map(String::as_str).collect::<Vec<_>>().join("\n");
            Some((Speaker::Tool, text.into()))
        }
        _ => None,
    }
}
