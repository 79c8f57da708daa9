//! The text being written, and the prompts before it.

use reedline::LineBuffer;
use unicode_segmentation::UnicodeSegmentation;

use super::keys::Key;
use super::screen::Frame;
use crate::chat::draw::{ACCENT, DIM, Line, PLAIN};

const MOST_ROWS: usize = 10;
/// Only the text this near the cursor is laid out.
const NEARBY_BYTES: usize = 8 << 10;

#[derive(Default)]
pub struct Composer {
    buffer: LineBuffer,
    history: Vec<String>,
    /// The place in the history, and the draft that it has displaced.
    recalled: Option<(usize, String)>,
}

impl Composer {
    pub fn text(&self) -> &str {
        self.buffer.get_buffer()
    }

    pub fn before_cursor(&self) -> &str {
        &self.text()[..self.buffer.insertion_point()]
    }

    pub fn take(&mut self) -> String {
        self.recalled = None;
        std::mem::take(&mut self.buffer).get_buffer().to_owned()
    }

    /// Puts `text` before whatever has been typed meanwhile.
    pub fn give_back(&mut self, text: &str) {
        let typed = self.take();
        self.buffer.set_buffer(if typed.is_empty() { text.to_owned() } else { format!("{text}\n{typed}") });
    }

    /// Replaces from `start` up to the cursor.
    pub fn complete(&mut self, start: usize, text: &str) {
        self.buffer.replace_range(start..self.buffer.insertion_point(), text);
        self.buffer.set_insertion_point(start + text.len());
    }

    pub fn remember(&mut self, prompt: &str) {
        if self.recalled.is_none() {
            self.history.retain(|earlier| earlier != prompt);
        }
        self.history.push(prompt.to_owned());
    }

    pub fn is_recalling(&self) -> bool {
        self.recalled.as_ref().is_some_and(|(place, _)| self.history[*place] == self.text())
    }

    pub fn edit(&mut self, key: Key) {
        let word_start = || self.before_cursor().unicode_word_indices().next_back().map_or(0, |(start, _)| start);
        let (cursor, word_start) = (self.buffer.insertion_point(), matches!(key, Key::WordLeft).then(word_start));
        let buffer = &mut self.buffer;
        match key {
            Key::Character(character) => buffer.insert_char(character),
            Key::Paste(text) => buffer.insert_str(&text.replace("\r\n", "\n").replace('\r', "\n")),
            Key::NewLine => buffer.insert_char('\n'),
            Key::Backspace => buffer.delete_left_grapheme(),
            Key::Delete | Key::EndOfInput => buffer.delete_right_grapheme(),
            Key::DeleteWord => buffer.delete_word_left(),
            Key::DeleteToEnd => buffer.clear_to_line_end(),
            Key::DeleteToStart => buffer.clear_range_safe(buffer.line_start_index()..cursor),
            Key::Left => buffer.move_left(),
            Key::Right => buffer.move_right(),
            Key::WordLeft => buffer.set_insertion_point(word_start.unwrap_or_default()),
            Key::WordRight => {
                let word = buffer.get_buffer()[cursor..].unicode_word_indices().next();
                buffer.set_insertion_point(word.map_or(buffer.len(), |(start, word)| cursor + start + word.len()));
            }
            Key::Home => buffer.move_to_line_start(),
            Key::End => buffer.move_to_line_end(),
            Key::Up if !buffer.is_cursor_at_first_line() => buffer.move_line_up(),
            Key::Down if !buffer.is_cursor_at_last_line() => buffer.move_line_down(),
            Key::Up => self.recall(-1),
            Key::Down => self.recall(1),
            _ => {}
        }
    }

    pub fn frame(&self, placeholder: &str, width: usize) -> Frame {
        let (text, cursor) = (self.text(), self.buffer.insertion_point());
        if text.is_empty() {
            return Frame { lines: vec![Line::new(ACCENT, "› ").and(DIM, placeholder)], cursor: Some((0, 2)) };
        }
        let start = text.ceil_char_boundary(cursor.saturating_sub(NEARBY_BYTES));
        let nearby = &text[start..text.floor_char_boundary(cursor + NEARBY_BYTES)];
        let (mut lines, mut row, mut column, mut at) = (Vec::new(), Line::new(ACCENT, "› "), 2, (0, 2));
        for (offset, cell) in nearby.grapheme_indices(true) {
            let shown = Line::new(PLAIN, cell);
            if cell == "\n" || column + shown.width() > width {
                lines.push(std::mem::replace(&mut row, Line::new(PLAIN, "  ")));
                column = 2;
            }
            if cell != "\n" {
                (row, column) = (row.then(&shown), column + shown.width());
            }
            if start + offset < cursor {
                at = (lines.len(), column);
            }
        }
        lines.push(row);
        let first = at.0.saturating_sub(MOST_ROWS - 1);
        Frame { lines: lines.into_iter().skip(first).take(MOST_ROWS).collect(), cursor: Some((at.0 - first, at.1)) }
    }

    fn recall(&mut self, step: isize) {
        let now = self.recalled.as_ref().map_or(self.history.len(), |(place, _)| *place);
        let Some(place) = now.checked_add_signed(step).filter(|place| *place <= self.history.len()) else { return };
        let draft = self.recalled.take().map_or_else(|| self.text().to_owned(), |(_, draft)| draft);
        self.buffer.set_buffer(self.history.get(place).unwrap_or(&draft).clone());
        self.recalled = (place < self.history.len()).then_some((place, draft));
    }
}
