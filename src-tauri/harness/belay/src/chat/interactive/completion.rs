//! Completes a slash command, its value, or an `@` mention, as it is typed.

use std::collections::BTreeSet;
use std::path::Path;

use belay_protocol::{FileQuery, FindFiles};

use super::Chat;
use super::dialogs::{Row, menu, moved};
use super::keys::Key;
use crate::chat::draw::Line;

const MOST_ROWS: usize = 8;
/// What may follow a mention in a sentence.
const PUNCTUATION: [char; 7] = [',', '.', ';', ':', '?', '!', ')'];

#[derive(Default)]
pub struct Completion {
    /// Where the word starts that a row replaces.
    start: usize,
    rows: Vec<Row>,
    chosen: usize,
    /// The rows are for `@`.
    files: bool,
    /// Mentions that were completed. They may hold spaces, or be on another computer.
    accepted: BTreeSet<String>,
    /// Words that came in a paste. Its author is not the user, and must not choose what is attached.
    pasted: BTreeSet<String>,
}

impl Completion {
    pub fn offer_files(&mut self, paths: Vec<String>) {
        self.rows = paths.into_iter().map(|path| Row::new(format!("@{path}"), "")).collect();
        self.chosen = 0;
    }

    pub fn note_paste(&mut self, text: &str) {
        self.pasted.extend(mentions(text).map(str::to_owned));
    }

    pub fn lines(&self) -> Vec<Line> {
        menu(&self.rows, self.chosen, MOST_ROWS)
    }
}

impl Chat<'_> {
    pub(super) fn suggest(&mut self) {
        let typed = if self.composer.is_recalling() { "" } else { self.composer.before_cursor() };
        let word = typed.rsplit(char::is_whitespace).next().unwrap_or_default();
        let (start, lower) = (typed.len() - word.len(), word.to_lowercase());
        self.lookup = word.strip_prefix('@').map(|query| {
            self.harness
                .rpc
                .call::<FindFiles>(FileQuery { session_id: self.session.id.clone(), query: query.to_owned() })
        });
        let files = self.lookup.is_some();
        let mut rows = match typed[..start].trim_end().strip_prefix('/') {
            // Until the answer comes, the last one stands.
            _ if files && self.completion.files => return self.completion.start = start,
            None if start == 0 && word.starts_with('/') => self.command_rows(),
            Some(name) => self.session.setting(name).map_or(Vec::new(), |setting| {
                setting
                    .options
                    .iter()
                    .map(|option| Row::new(&option.value, option.description.as_deref().unwrap_or_default()))
                    .collect()
            }),
            None => Vec::new(),
        };
        rows.retain(|row| !files && row.name.to_lowercase().contains(lower.trim_start_matches('/')));
        rows.sort_by_key(|row| (row.name != lower, !row.name.starts_with(&lower)));
        self.completion = Completion { start, rows, chosen: 0, files, ..std::mem::take(&mut self.completion) };
    }

    pub(super) fn close_completion(&mut self) {
        (self.completion.rows, self.lookup) = (Vec::new(), None);
    }

    /// Whether the key was for the list of completions.
    pub(super) fn complete_with(&mut self, key: &Key) -> bool {
        let completion = &mut self.completion;
        let (Some(row), count) = (completion.rows.get(completion.chosen), completion.rows.len()) else { return false };
        let is_typed_out = self.composer.before_cursor().get(completion.start..) == Some(&row.name);
        match key {
            Key::Up | Key::Down => completion.chosen = moved(completion.chosen, count, key),
            Key::Escape => self.close_completion(),
            // The rows are those of an earlier word.
            Key::Enter if self.lookup.is_some() || is_typed_out => return false,
            Key::Tab | Key::Enter => {
                let (files, opens_folder) = (completion.files, *key == Key::Tab && row.name.ends_with('/'));
                completion.accepted.extend(files.then(|| row.name.clone()));
                self.composer
                    .complete(completion.start, &format!("{}{}", row.name, if opens_folder { "" } else { " " }));
                self.suggest();
                return files || *key == Key::Tab;
            }
            _ => return false,
        }
        true
    }

    /// The absolute paths of the project's files that `text` names with `@`.
    pub(super) fn mentioned(&self, text: &str) -> Vec<String> {
        let in_project = |name: &str| Path::new(&self.session.folder).join(name);
        let ends_word =
            |rest: &str| rest.chars().next().is_none_or(|next| next.is_whitespace() || PUNCTUATION.contains(&next));
        let is_named = |mention: &&String| text.split(mention.as_str()).skip(1).any(ends_word);
        let completed = self.completion.accepted.iter().filter(is_named).map(|mention| &mention[1..]);
        let is_own = |name: &&str| !self.completion.pasted.contains(*name) && !self.session.is_remote();
        let typed = mentions(text).filter(is_own).filter(|name| in_project(name).exists());
        // A command's arguments are the shell's business.
        let names: BTreeSet<_> = completed.chain(typed).filter(|_| !text.starts_with('!')).collect();
        names.into_iter().map(|name| in_project(name).display().to_string()).collect()
    }
}

fn mentions(text: &str) -> impl Iterator<Item = &str> {
    let names = text.split_whitespace().filter_map(|word| word.strip_prefix('@'));
    names.map(|name| name.trim_end_matches(PUNCTUATION)).filter(|name| !name.is_empty())
}
