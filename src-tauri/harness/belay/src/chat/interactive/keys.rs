//! What each key does while the composer is shown.

use belay_protocol::{EditQueue, Method, QueueEdit, SteerSession, Steered};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use serde_json::json;

use super::Chat;
use crate::chat::rpc::Result;

const LEAVE_HINT: &str = "Press Ctrl+C again to leave";

pub const KEYS: &[(&str, &str)] = &[
    ("Enter", "Send. While the agent works, the message steers its turn"),
    ("Tab", "Complete. While the agent works, queue the message for after its turn"),
    ("Alt+Enter, Ctrl+J", "Start a new line. So does Enter after a backslash"),
    ("@", "Attach a file, folder or image"),
    ("!", "At the start: run a command of your own, and show the agent its output"),
    ("Esc", "Stop the agent"),
    ("Up", "Take back a waiting message, or recall a prompt"),
    ("Shift+Tab", "Switch between supervised, autopilot and plan"),
    ("Ctrl+O", "Show all of the latest shortened output or diff"),
    ("Ctrl+C twice, Ctrl+D", "Leave"),
];

#[derive(Clone, PartialEq, Eq)]
pub enum Key {
    Character(char),
    Paste(String),
    Enter,
    NewLine,
    Tab,
    BackTab,
    Escape,
    Interrupt,
    EndOfInput,
    Suspend,
    Redraw,
    Expand,
    Up,
    Down,
    Left,
    Right,
    WordLeft,
    WordRight,
    Home,
    End,
    Backspace,
    Delete,
    DeleteWord,
    DeleteToStart,
    DeleteToEnd,
    Other,
}

impl From<KeyEvent> for Key {
    fn from(KeyEvent { code, modifiers, .. }: KeyEvent) -> Self {
        let (control, alt) = (modifiers.contains(KeyModifiers::CONTROL), modifiers.contains(KeyModifiers::ALT));
        match code {
            // Windows reports AltGr as both.
            KeyCode::Char(character) if control == alt => Self::Character(character),
            KeyCode::Char('b') if alt => Self::WordLeft,
            KeyCode::Char('f') if alt => Self::WordRight,
            KeyCode::Char(letter) if control => match letter {
                'a' => Self::Home,
                'b' => Self::Left,
                'c' => Self::Interrupt,
                'd' => Self::EndOfInput,
                'e' => Self::End,
                'f' => Self::Right,
                'h' => Self::Backspace,
                'j' => Self::NewLine,
                'k' => Self::DeleteToEnd,
                'l' => Self::Redraw,
                'n' => Self::Down,
                'o' => Self::Expand,
                'p' => Self::Up,
                'u' => Self::DeleteToStart,
                'w' => Self::DeleteWord,
                'z' => Self::Suspend,
                _ => Self::Other,
            },
            KeyCode::Enter if modifiers.is_empty() => Self::Enter,
            KeyCode::Enter => Self::NewLine,
            KeyCode::Backspace if control || alt => Self::DeleteWord,
            KeyCode::Left if control || alt => Self::WordLeft,
            KeyCode::Right if control || alt => Self::WordRight,
            KeyCode::Backspace => Self::Backspace,
            KeyCode::Delete => Self::Delete,
            KeyCode::Left => Self::Left,
            KeyCode::Right => Self::Right,
            KeyCode::Up => Self::Up,
            KeyCode::Down => Self::Down,
            KeyCode::Home => Self::Home,
            KeyCode::End => Self::End,
            KeyCode::Tab => Self::Tab,
            KeyCode::BackTab => Self::BackTab,
            KeyCode::Esc => Self::Escape,
            _ => Self::Other,
        }
    }
}

impl Chat<'_> {
    pub(super) async fn press(&mut self, key: Key) -> Result<()> {
        let is_second_interrupt = self.hint.take() == Some(LEAVE_HINT);
        self.timeline.acknowledge();
        if self.complete_with(&key) || self.answer_with(&key).await? {
            return Ok(());
        }
        let is_empty = self.composer.text().is_empty();
        match key {
            Key::Enter if self.composer.before_cursor().ends_with('\\') => {
                self.composer.complete(self.composer.before_cursor().len() - 1, "\n");
            }
            Key::Enter => self.submit(false).await?,
            Key::Tab if self.is_busy() => self.submit(true).await?,
            Key::BackTab => self.next_mode().await?,
            Key::Interrupt if !is_empty => {
                let draft = self.composer.take();
                self.composer.remember(&draft);
            }
            Key::Interrupt if is_second_interrupt => self.ending = Some(Ok(())),
            Key::Interrupt | Key::Escape if self.is_busy() => {
                self.harness.cancel(&self.session.id);
                self.hint = (key == Key::Interrupt).then_some(LEAVE_HINT);
            }
            Key::Interrupt => self.hint = Some(LEAVE_HINT),
            Key::EndOfInput if is_empty => self.ending = Some(Ok(())),
            Key::Up if is_empty && !self.live.queue.is_empty() => self.take_back().await?,
            Key::Expand => self.timeline.show_abridged(),
            Key::Redraw => self.screen.clear()?,
            Key::Suspend => self.screen.suspend()?,
            Key::Paste(text) => {
                self.completion.note_paste(&text);
                self.composer.edit(Key::Paste(text));
                self.close_completion();
                return Ok(());
            }
            key => self.composer.edit(key),
        }
        self.suggest();
        Ok(())
    }

    async fn submit(&mut self, after_turn: bool) -> Result<()> {
        if self.composer.text().trim().is_empty() {
            return Ok(());
        }
        let text = self.composer.take();
        self.suggest();
        self.send(text, after_turn).await
    }

    /// What cannot be sent returns to the composer.
    pub(super) async fn send(&mut self, text: String, after_turn: bool) -> Result<()> {
        let (text, paths) = (text.trim_end(), self.mentioned(&text));
        if let Some(outcome) = self.run_command(text).await {
            return outcome;
        } else if self.is_busy() {
            let attachments: Vec<_> = paths.iter().map(|path| json!({"kind": "path", "path": path})).collect();
            let steer = json!({"sessionId": self.session.id, "message": text, "afterTurn": after_turn, "attachments": attachments});
            let steered = self.wait(self.harness.rpc.request::<Steered>(SteerSession::NAME, steer)).await;
            if steered.inspect_err(|_| self.composer.give_back(text))?.queued {
                return Ok(());
            }
        }
        (self.live.turn, self.live.sent) = (Some(self.harness.prompt(&self.session.id, text, &paths)), text.to_owned());
        Ok(())
    }

    async fn take_back(&mut self) -> Result<()> {
        let Some(last) = self.live.queue.last().cloned() else { return Ok(()) };
        let edit = QueueEdit { session_id: self.session.id.clone(), message_id: last.id, text: None, after_turn: None };
        self.wait(self.harness.rpc.call::<EditQueue>(edit)).await?;
        self.composer.give_back(&last.text);
        Ok(())
    }
}
