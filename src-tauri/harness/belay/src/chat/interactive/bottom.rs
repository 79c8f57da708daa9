//! The frame at the bottom: what is under way, what waits, the composer, and the status line with the meter.

use std::io;

use super::Chat;
use super::screen::Frame;
use crate::chat::draw::{self, ACCENT, DIM, Line, PLAIN, WARNING, tokens};
use crate::chat::news::Usage;

const SPINNER: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];
const METER_CELLS: u64 = 8;
const MOST_QUEUED_SHOWN: usize = 4;

impl Chat<'_> {
    pub(super) fn draw(&mut self) -> io::Result<()> {
        let (width, worked) = (draw::width(), self.live.working_since.map(|since| since.elapsed()).unwrap_or_default());
        let spinner = SPINNER[(worked.as_millis() / super::FRAME.as_millis()) as usize % SPINNER.len()];
        let mut lines = self.timeline.unfinished(spinner, width);
        if self.is_working() {
            let doing = if self.live.compacting { "Summarising" } else { "Working" };
            lines
                .push(Line::new(ACCENT, spinner).and(DIM, format!(" {doing} · {} s · Esc stops it", worked.as_secs())));
        }
        for message in self.live.queue.iter().rev().take(MOST_QUEUED_SHOWN).rev() {
            let when = match message.after_turn {
                _ if !self.is_busy() => "not sent; Up takes it back",
                true => "after this turn",
                false => "at the next step",
            };
            lines.push(
                Line::new(DIM, format!("↳ {when}: "))
                    .and(PLAIN, &message.text[..message.text.floor_char_boundary(1000)]),
            );
        }
        let own = self.dialog.clone().unwrap_or_else(|| self.composing(width));
        let cursor = own.cursor.map(|(row, column)| (row + lines.len(), column));
        lines.extend(own.lines);
        self.screen.draw(&self.timeline.take_finished(), &Frame { lines, cursor })
    }

    fn composing(&self, width: usize) -> Frame {
        let (asked, is_typing) = (self.live.questions.front(), !self.composer.text().is_empty());
        let placeholder = match asked {
            Some(asked) => asked.placeholder(),
            None if self.is_busy() => "Steer the agent",
            None => "Ask for anything; @ attaches a file, / lists commands",
        };
        let help = match asked {
            Some(asked) => Some(asked.help(is_typing)),
            None => (self.is_busy() && is_typing).then_some("Enter steers this turn · Tab queues it for afterwards"),
        };
        let (mut lines, composer) =
            (asked.map(|asked| asked.lines(is_typing)).unwrap_or_default(), self.composer.frame(placeholder, width));
        let cursor = composer.cursor.map(|(row, column)| (row + lines.len(), column));
        lines.extend(composer.lines);
        match (self.completion.lines(), self.hint.or(help)) {
            (completions, _) if !completions.is_empty() => lines.extend(completions),
            (_, Some(help)) => lines.push(Line::new(DIM, format!("  {help}"))),
            (_, None) => lines.push(self.status(width)),
        }
        Frame { lines, cursor }
    }

    /// The meter keeps its place when names must give way.
    fn status(&self, width: usize) -> Line {
        let mut chosen = Line::new(PLAIN, "  ");
        for setting in &self.session.settings {
            let (is_mode, value) = (setting.id == "mode", &*setting.current_value);
            if is_mode {
                chosen.push(if value == "supervised" { DIM } else { WARNING }, value);
            } else if !setting.current_name().starts_with("Default ") {
                chosen.push(DIM, &format!(" · {}", setting.current_name()));
            }
        }
        if self.options.trust_all_tools {
            chosen.push(WARNING, " · all tools trusted");
        }
        let meter = self.live.usage.as_ref().filter(|usage| usage.used > 0).map(meter).unwrap_or_default();
        chosen.clipped(width.saturating_sub(meter.width()).max(12)).then(&meter)
    }
}

fn meter(Usage { used, size, meta }: &Usage) -> Line {
    let (about, percent) = (&meta.belay, used.saturating_mul(100).div_ceil((*size).max(1)));
    let filled = percent.saturating_mul(METER_CELLS).div_ceil(100).min(METER_CELLS) as usize;
    let style = if percent.saturating_add(10) >= about.compacts_at.map_or(100, u64::from) { WARNING } else { DIM };
    let bar = "▰".repeat(filled) + &"▱".repeat(METER_CELLS as usize - filled);
    let cost = about.spend.cost.map(|dollars| format!(" · ${dollars:.2}")).unwrap_or_default();
    let roughly = if about.estimated { "~" } else { "" };
    Line::new(DIM, " · ").and(style, format!("{bar} {roughly}{percent}% of {}", tokens(*size))).and(DIM, cost)
}
