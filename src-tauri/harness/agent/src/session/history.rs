//! Reads a session's timeline a page at a time, at a cost that does not grow with the session.

use std::sync::Arc;

use belay_journal::EntryId;
use belay_protocol::{Event, Occurrences, PageStart};

use super::Session;
use crate::entry::{Entry, Saved};
use crate::{Error, Page, Result, Update, blocking, timeline};

/// A page ends at the first place where it can, once it has this many entries or this much text.
const PAGE_ENTRIES: usize = 60;
const PAGE_BYTES: usize = 128 << 10;
/// A call with more output and diff than this comes without them.
const CALL_BYTES: usize = 16 << 10;

/// The entries of a page, in the order in which they were read.
#[derive(Default)]
struct Gathered {
    entries: Vec<Vec<Update>>,
    bytes: usize,
}

impl Session {
    /// A page that ends before entry `before`: the one that holds entry `holding`, or else the last.
    pub fn page(&self, before: EntryId, holding: Option<EntryId>) -> Result<Page> {
        let Some(holding) = holding else {
            return self.page_up_to(self.saved_entry(before)?.parent).map(|page| Page { next: before, ..page });
        };
        self.catch_up()?;
        let path = self.state().conversation.path.clone();
        let dropped = |_| Error::invalid("That part of the conversation was taken back by a restore.");
        let mut index = path.binary_search(&holding).map_err(dropped)?;
        while index > 0 && !begins_page(&self.saved_entry(path[index])?) {
            index -= 1;
        }
        let first = if index == 0 { 0 } else { path[index] };
        let turns = self.state().conversation.turns.partition_point(|turn| turn.checkpoint < first);

        let (mut gathered, mut next) = (Gathered::default(), before);
        for &id in path[index..].iter().take_while(|&&id| id < before) {
            let saved = self.saved_entry(id)?;
            if id > holding && gathered.is_full() && begins_page(&saved) {
                next = id;
                break;
            }
            gathered.add(&saved);
        }
        Ok(Page { start: PageStart { first, turns }, next, updates: gathered.entries.concat() })
    }

    pub fn whole_entry(&self, id: EntryId) -> Result<Page> {
        Ok(Page { updates: timeline::updates(&self.saved_entry(id)?, true), ..Page::default() })
    }

    /// The entries of the present conversation in which the timeline shows `query`, in any letter case.
    pub async fn find(self: &Arc<Self>, query: String) -> Result<Vec<Occurrences>> {
        if query.is_empty() {
            return Ok(Vec::new());
        }
        let session = self.clone();
        blocking(move || {
            session.catch_up()?;
            let (path, query) = (session.state().conversation.path.clone(), query.to_lowercase());
            let mut hits = Vec::new();
            for entry in path {
                let updates = timeline::updates(&session.saved_entry(entry)?, true);
                let count = updates.iter().flat_map(texts).map(|text| text.to_lowercase().matches(&query).count());
                hits.extend(Some(Occurrences { entry, count: count.sum() }).filter(|hit| hit.count > 0));
            }
            Ok(hits)
        })
        .await
    }

    /// The page whose last entry is `last`. It needs only the journal, so the conversation may be unread.
    pub(super) fn page_up_to(&self, last: EntryId) -> Result<Page> {
        let (mut gathered, mut start, mut wanted) = (Gathered::default(), PageStart::default(), last);
        while wanted != 0 {
            let saved = self.saved_entry(wanted)?;
            gathered.add(&saved);
            wanted = saved.parent;
            if gathered.is_full() && begins_page(&saved) {
                start = PageStart { first: saved.id, turns: self.turns_up_to(wanted)? };
                break;
            }
        }
        Ok(Page { start, next: last + 1, updates: gathered.entries.into_iter().rev().flatten().collect() })
    }

    /// Counts back to the nearest prompt that knows its number.
    fn turns_up_to(&self, mut last: EntryId) -> Result<usize> {
        let mut unnumbered = 0;
        while last != 0 {
            let saved = self.saved_entry(last)?;
            match saved.body {
                Entry::Prompt(prompt) if prompt.number > 0 => return Ok(prompt.number + unnumbered),
                Entry::Prompt(_) => unnumbered += 1,
                _ => {}
            }
            last = saved.parent;
        }
        Ok(unnumbered)
    }

    fn saved_entry(&self, id: EntryId) -> Result<Saved> {
        let saved = self.services.journal.entry(&self.id, id)?;
        saved.ok_or_else(|| Error::invalid(format!("This session has no entry {id}.")))
    }
}

impl Gathered {
    fn add(&mut self, saved: &Saved) {
        let mut updates = timeline::updates(saved, true);
        if let [call @ Update::Call { first: true, .. }, Update::Event(Event::Saved { abridged, .. })] =
            &mut updates[..]
            && size(call) > CALL_BYTES
            && let Update::Call { view, .. } = call
        {
            view.output = None;
            view.meta.diff.iter_mut().for_each(|diff| diff.hunks.clear());
            *abridged = true;
        }
        self.bytes += updates.iter().map(size).sum::<usize>();
        self.entries.push(updates);
    }

    fn is_full(&self) -> bool {
        self.entries.len() >= PAGE_ENTRIES || self.bytes >= PAGE_BYTES
    }
}

/// Every earlier call has its result by then.
fn begins_page(saved: &Saved) -> bool {
    matches!(saved.body, Entry::Prompt(_) | Entry::Reply(_))
}

fn size(update: &Update) -> usize {
    texts(update).iter().map(|text| text.len()).sum()
}

/// What the user can read of an update.
fn texts(update: &Update) -> Vec<&str> {
    match update {
        Update::Prompt { text, .. }
        | Update::Text { text, .. }
        | Update::Thought { text, .. }
        | Update::Event(Event::Compacted { summary: text, .. } | Event::Stopped { message: text, .. }) => vec![text],
        Update::Call { view, .. } => {
            let lines = view.meta.diff.iter().flat_map(|diff| &diff.hunks).flat_map(|hunk| &hunk.lines);
            let words = [&view.meta.subject].into_iter().chain(&view.output).chain(&view.meta.note);
            words.map(String::as_str).chain(lines.filter_map(|marked| marked.get(1..))).collect()
        }
        _ => Vec::new(),
    }
}
