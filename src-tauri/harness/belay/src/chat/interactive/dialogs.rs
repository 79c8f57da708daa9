//! A list to pick from, or a line to write, in place of the composer. The session goes on behind it.

use super::Chat;
use super::composer::Composer;
use super::keys::Key;
use super::screen::{self, Frame};
use crate::chat::draw::{self, ACCENT, BOLD, DIM, Line, PLAIN};
use crate::chat::rpc::Result;

const MOST_ROWS: usize = 12;

#[derive(Clone)]
pub struct Row {
    pub name: String,
    pub detail: String,
}

impl Row {
    pub fn new(name: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { name: name.into(), detail: detail.into() }
    }
}

/// At most `most` rows, with the chosen one among them.
pub fn menu(rows: &[Row], chosen: usize, most: usize) -> Vec<Line> {
    let most = most.min(screen::height().saturating_sub(6)).max(1);
    let shown = rows.iter().enumerate().skip((chosen + 1).saturating_sub(most)).take(most);
    let widest = shown.clone().map(|(_, row)| Line::new(PLAIN, &row.name).width()).max().unwrap_or(0);
    let column = widest.min(draw::width() * 3 / 5);
    let line = |(index, row): (usize, &Row)| {
        let (mark, style) = if index == chosen { ("❯ ", ACCENT) } else { ("  ", PLAIN) };
        let name = Line::new(style, mark).and(style, &row.name);
        if row.detail.is_empty() { name } else { name.clipped(column + 2).padded(column + 4).and(DIM, &row.detail) }
    };
    let place = (rows.len() > most).then(|| Line::new(DIM, format!("  {} of {}", chosen + 1, rows.len())));
    shown.map(line).chain(place).collect()
}

/// Where an arrow key leads in a list of `count` rows.
pub fn moved(chosen: usize, count: usize, key: &Key) -> usize {
    match key {
        _ if count == 0 => 0,
        Key::Up => (chosen + count - 1) % count,
        Key::Down => (chosen + 1) % count,
        _ => chosen,
    }
}

impl Chat<'_> {
    /// Shows `frame` until a key is pressed. Keys that were pressed before it could be seen do not count.
    pub(super) async fn dialog_key(&mut self, frame: Frame) -> Result<Key> {
        self.dialog = Some(frame);
        self.typed_ahead.clear();
        self.key().await
    }

    /// Typing narrows the list. `None` if the user backs out.
    pub(super) async fn pick(&mut self, title: &str, rows: &[Row], mut chosen: usize) -> Result<Option<usize>> {
        let mut filter = String::new();
        loop {
            let fits =
                |(_, row): &(usize, Row)| format!("{} {}", row.name, row.detail).to_lowercase().contains(&filter);
            let (indices, shown): (Vec<_>, Vec<_>) = rows.iter().cloned().enumerate().filter(fits).unzip();
            let mut lines = vec![Line::new(BOLD, title).and(ACCENT, format!(" {filter}"))];
            lines.extend(menu(&shown, chosen, MOST_ROWS));
            lines.extend(shown.is_empty().then(|| Line::new(DIM, "  Nothing matches.")));
            lines.push(Line::new(DIM, "  Enter chooses · type to narrow · Esc goes back"));
            match self.dialog_key(Frame { lines, cursor: None }).await? {
                Key::Enter if !indices.is_empty() => return Ok(Some(indices[chosen])),
                Key::Escape | Key::Interrupt => return Ok(None),
                Key::Character(character) => (_, chosen) = (filter.extend(character.to_lowercase()), 0),
                Key::Backspace => (_, chosen) = (filter.pop(), 0),
                key => chosen = moved(chosen, shown.len(), &key),
            }
        }
    }

    /// `None` if the user backs out.
    pub(super) async fn ask_for(&mut self, title: &str, text: &str) -> Result<Option<String>> {
        let mut field = Composer::default();
        field.give_back(text);
        loop {
            let Frame { lines, cursor } = field.frame("", draw::width());
            let help = Line::new(DIM, "  Enter confirms · Esc goes back");
            let lines = [Line::new(BOLD, title)].into_iter().chain(lines).chain([help]).collect();
            match self.dialog_key(Frame { lines, cursor: cursor.map(|(row, column)| (row + 1, column)) }).await? {
                Key::Enter => return Ok(Some(field.take())),
                Key::Escape | Key::Interrupt => return Ok(None),
                key => field.edit(key),
            }
        }
    }
}
