//! The terminal, in raw mode for as long as this lives. Finished lines are printed once; the frame below is redrawn.

use std::io::{self, Write};

use crossterm::cursor::{Hide, MoveTo, MoveToColumn, MoveUp, Show};
use crossterm::event::{DisableBracketedPaste, EnableBracketedPaste, Event};
use crossterm::style::Print;
use crossterm::terminal::{self, BeginSynchronizedUpdate, Clear, ClearType, EndSynchronizedUpdate};
use crossterm::{execute, queue};
use tokio::sync::mpsc;

use crate::chat::draw::{self, Line};

#[derive(Default)]
pub struct Screen {
    drawn: Frame,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Frame {
    pub lines: Vec<Line>,
    /// Row and column. Hidden if absent.
    pub cursor: Option<(usize, usize)>,
}

/// Ends when the terminal goes away.
pub fn read_input() -> mpsc::UnboundedReceiver<Event> {
    let (pressed, input) = mpsc::unbounded_channel();
    std::thread::spawn(move || while crossterm::event::read().is_ok_and(|event| pressed.send(event).is_ok()) {});
    input
}

/// The rows that a frame may have.
pub fn height() -> usize {
    terminal::size().map_or(0, |(_, rows)| usize::from(rows)).checked_sub(1).filter(|rows| *rows > 0).unwrap_or(23)
}

impl Screen {
    pub fn take() -> io::Result<Self> {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            give_back();
            report(panic);
        }));
        make_raw().map(|()| Self::default())
    }

    /// Of a frame that is too tall, the end is shown.
    pub fn draw(&mut self, finished: &[Line], frame: &Frame) -> io::Result<()> {
        let (width, hidden) = (draw::width(), frame.lines.len().saturating_sub(height()));
        let frame = Frame {
            lines: frame.lines[hidden..].iter().map(|line| line.clipped(width)).collect(),
            cursor: frame.cursor.and_then(|(row, column)| Some((row.checked_sub(hidden)?, column.min(width)))),
        };
        if finished.is_empty() && frame == self.drawn {
            return Ok(());
        }
        let (mut output, mut text) = (io::BufWriter::with_capacity(64 << 10, io::stdout().lock()), String::new());
        queue!(output, BeginSynchronizedUpdate, Hide, MoveToColumn(0))?;
        move_up(&mut output, self.rows_above_cursor(width + 1))?;
        for line in finished.iter().chain(&frame.lines) {
            line.paint(&mut text, true);
            text += "\r\n";
        }
        let text = if frame.lines.is_empty() { &text } else { text.strip_suffix("\r\n").unwrap_or_default() };
        // Cleared from its very corner, the screen would be copied into tmux's history.
        queue!(output, Clear(ClearType::CurrentLine), MoveToColumn(1), Clear(ClearType::FromCursorDown))?;
        queue!(output, MoveToColumn(0), Print(text), MoveToColumn(0))?;
        if let Some((row, column)) = frame.cursor {
            move_up(&mut output, frame.lines.len() - 1 - row)?;
            queue!(output, MoveToColumn(column as u16), Show)?;
        }
        self.drawn = frame;
        execute!(output, EndSynchronizedUpdate)
    }

    pub fn clear(&mut self) -> io::Result<()> {
        self.drawn = Frame::default();
        execute!(io::stdout(), Clear(ClearType::All), MoveTo(0, 0))
    }

    pub fn ring(&self) {
        execute!(io::stdout(), Print('\u{7}')).ok();
    }

    /// Returns to the shell, as Ctrl+Z does outside raw mode.
    pub fn suspend(&mut self) -> io::Result<()> {
        #[cfg(unix)]
        {
            self.draw(&[], &Frame::default())?;
            give_back();
            rustix::process::kill_current_process_group(rustix::process::Signal::TSTP)?;
            make_raw()?;
        }
        Ok(())
    }

    /// A terminal that has become narrower has wrapped the lines that were drawn.
    fn rows_above_cursor(&self, columns: usize) -> usize {
        let (row, column) = self.drawn.cursor.unwrap_or((self.drawn.lines.len().saturating_sub(1), 0));
        self.drawn.lines[..row].iter().map(|line| line.width().div_ceil(columns).max(1)).sum::<usize>()
            + column / columns
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        give_back();
    }
}

fn make_raw() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    // An old Windows console has no such mode, and works without.
    execute!(io::stdout(), EnableBracketedPaste).ok();
    Ok(())
}

fn give_back() {
    execute!(io::stdout(), Show, DisableBracketedPaste).ok();
    terminal::disable_raw_mode().ok();
}

/// To a terminal, zero rows would mean one.
fn move_up(output: &mut impl Write, rows: usize) -> io::Result<()> {
    if rows == 0 { Ok(()) } else { queue!(output, MoveUp(rows as u16)) }
}
