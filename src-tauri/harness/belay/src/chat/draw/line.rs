//! One line of styled text. Whatever is put into it is made harmless on the way in.

use std::fmt::Write as _;
use std::io::{self, IsTerminal, Write};
use std::sync::LazyLock;

use anstyle::{AnsiColor, Style};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

// The terminal's own palette, so that they suit a light theme and a dark one.
pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const ACCENT: Style = AnsiColor::Magenta.on_default().bold();
pub const CODE: Style = AnsiColor::Cyan.on_default();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const WARNING: Style = AnsiColor::Yellow.on_default();

pub static COLOUR: LazyLock<bool> = LazyLock::new(|| std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()));

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Line(Vec<(Style, String)>);

impl Line {
    pub fn new(style: Style, text: impl AsRef<str>) -> Self {
        Self::default().and(style, text)
    }

    #[must_use]
    pub fn and(mut self, style: Style, text: impl AsRef<str>) -> Self {
        self.push(style, text.as_ref());
        self
    }

    pub fn push(&mut self, style: Style, text: &str) {
        self.push_checked(style, &harmless(text).replace('\t', "    ").replace('\n', "↵"));
    }

    #[must_use]
    pub fn then(mut self, more: &Self) -> Self {
        more.0.iter().for_each(|(style, text)| self.push_checked(*style, text));
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn width(&self) -> usize {
        self.0.iter().map(|(_, text)| text.width()).sum()
    }

    /// Broken between words where it can be, with `first` before its first row and `rest` before the others.
    pub fn wrapped(&self, width: usize, first: &Self, rest: &Self) -> Vec<Self> {
        let room = width.saturating_sub(first.width().max(rest.width())).max(8);
        let cells: Vec<_> = self.cells().collect();
        let (mut rows, mut left) = (Vec::new(), &cells[..]);
        loop {
            let mut end = fitting(left, room).max(1).min(left.len());
            if left.get(end).is_some_and(|(_, next)| *next != " ") {
                let space = left[..end].iter().rposition(|(_, cell)| *cell == " ");
                end = space.filter(|space| *space > end / 4).map_or(end, |space| space + 1);
            }
            let mut row = if rows.is_empty() { first.clone() } else { rest.clone() };
            left[..end].iter().for_each(|(style, cell)| row.push_checked(*style, cell));
            rows.push(row);
            left = &left[end + usize::from(left.get(end).is_some_and(|(_, next)| *next == " "))..];
            if left.is_empty() {
                return rows;
            }
        }
    }

    #[must_use]
    pub fn clipped(&self, width: usize) -> Self {
        if self.width() <= width {
            return self.clone();
        }
        let cells: Vec<_> = self.cells().take(2 * width).collect();
        let mut row = Self::default();
        cells[..fitting(&cells, width.saturating_sub(1))]
            .iter()
            .for_each(|(style, cell)| row.push_checked(*style, cell));
        row.and(DIM, "…")
    }

    #[must_use]
    pub fn padded(self, width: usize) -> Self {
        let room = width.saturating_sub(self.width());
        self.and(PLAIN, " ".repeat(room))
    }

    pub fn to_plain(&self) -> String {
        self.0.iter().map(|(_, text)| text.as_str()).collect()
    }

    pub fn paint(&self, into: &mut String, styled: bool) {
        for (style, text) in &self.0 {
            let style = if styled { style.fg_color(style.get_fg_color().filter(|_| *COLOUR)) } else { PLAIN };
            write!(into, "{style}{text}{style:#}").expect("a string takes any text");
        }
    }

    fn cells(&self) -> impl Iterator<Item = (Style, &str)> {
        self.0.iter().flat_map(|(style, text)| text.graphemes(true).map(|cell| (*style, cell)))
    }

    fn push_checked(&mut self, style: Style, text: &str) {
        match self.0.last_mut() {
            _ if text.is_empty() => {}
            Some((last, so_far)) if *last == style => so_far.push_str(text),
            _ => self.0.push((style, text.to_owned())),
        }
    }
}

/// Each line of `text`, wrapped behind `margin`.
pub fn paragraph(style: Style, text: &str, width: usize, margin: &Line) -> Vec<Line> {
    text.lines().flat_map(|line| Line::new(style, line).wrapped(width, margin, margin)).collect()
}

/// Styled only on a terminal.
pub fn print(to: &mut (impl Write + IsTerminal), lines: &[Line]) -> io::Result<()> {
    if lines.is_empty() {
        return Ok(());
    }
    let (styled, mut text) =
        (to.is_terminal() && std::env::var_os("TERM").is_none_or(|kind| kind != "dumb"), String::new());
    for line in lines {
        line.paint(&mut text, styled);
        text.push('\n');
    }
    to.write_all(text.as_bytes())
}

/// The columns to fill: one less than there are, since terminals disagree about the last.
pub fn width() -> usize {
    let columns = io::stdout().is_terminal().then(crossterm::terminal::size).and_then(Result::ok);
    columns.map(|(columns, _)| usize::from(columns)).filter(|columns| *columns > 1).map_or(119, |columns| columns - 1)
}

/// Keeps line ends and tabs, and spells out what a terminal would obey or what would reorder the text around it.
pub fn harmless(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.replace("\r\n", "\n").chars() {
        match character {
            '\n' | '\t' => shown.push(character),
            ..' ' => shown.extend(char::from_u32(0x2400 + u32::from(character))),
            _ if is_unsafe(character) => shown.extend(character.escape_unicode()),
            _ => shown.push(character),
        }
    }
    shown
}

/// The same value. JSON itself escapes only the first 32 of the control characters.
pub fn harmless_json(value: &serde_json::Value) -> String {
    let mut text = String::new();
    for character in value.to_string().chars() {
        match is_unsafe(character) {
            true => write!(text, "\\u{:04x}", u32::from(character)).expect("a string takes any text"),
            false => text.push(character),
        }
    }
    text
}

fn is_unsafe(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn fitting(cells: &[(Style, &str)], room: usize) -> usize {
    let mut used = 0;
    let fits = |(_, cell): &&(Style, &str)| {
        used += cell.width();
        used <= room
    };
    cells.iter().take_while(fits).count()
}
