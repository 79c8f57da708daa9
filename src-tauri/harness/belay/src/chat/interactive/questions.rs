//! Approvals and questions. One never takes keys that were meant for a message.

use std::time::{Duration, Instant};

use belay_protocol::{AnswerMeta, FieldKind, FormField};
use serde_json::Value;

use super::Chat;
use super::dialogs::{Row, moved};
use super::keys::Key;
use crate::chat::consent::{self, Consent};
use crate::chat::draw::{self, ACCENT, DIM, Line, PLAIN};
use crate::chat::news::Question;
use crate::chat::rpc::Result;

/// A key that comes sooner was pressed before the question could be read.
const ARMING: Duration = Duration::from_millis(400);
/// This client's own choice, beside the harness's.
const EDIT: &str = "edit";

pub struct Asked {
    question: Question,
    /// Each one's id and words.
    choices: Vec<(String, String)>,
    chosen: usize,
    since: Instant,
    /// The composer held a message when it came, so that message is no reply to it.
    interrupts: bool,
}

impl Asked {
    pub fn is_armed(&self) -> bool {
        self.since.elapsed() >= ARMING
    }

    pub fn lines(&self, is_typing: bool) -> Vec<Line> {
        let is_active = self.is_armed() && !is_typing;
        let row = |(index, (_, words)): (usize, &(String, String))| {
            let (mark, style) = match is_active {
                true if index == self.chosen => ("❯", ACCENT),
                true => (" ", PLAIN),
                false => (" ", DIM),
            };
            let number = Line::new(style, format!("{mark} {}. ", index + 1));
            Line::new(style, words).wrapped(draw::width(), &number, &Line::default().padded(5))
        };
        self.choices.iter().enumerate().flat_map(row).chain([Line::default()]).collect()
    }

    pub fn placeholder(&self) -> &'static str {
        match self.question.about() {
            about if about.question => "Choose above, or write your own answer",
            about if about.trust.is_some() || about.form.is_some() => "Choose above",
            _ => "Choose above, or deny it and say what to do instead",
        }
    }

    pub fn help(&self, is_typing: bool) -> &'static str {
        match is_typing {
            false => "A number or Enter chooses · Esc stops the agent",
            true if !self.takes_words() => "Enter sends your message; the question waits",
            true if self.question.about().question => "Enter answers",
            true => "Enter denies it, with these words",
        }
    }

    fn takes_words(&self) -> bool {
        !self.interrupts && self.question.about().trust.is_none() && self.question.about().form.is_none()
    }
}

impl Chat<'_> {
    pub(super) fn receive(&mut self, question: Question) {
        match consent::of(self.options, &question) {
            // Trust in the agent's tools is no reason to skip a preview that the user has asked for.
            _ if question.tool_call.name == "redo" => {}
            Consent::Given => return question.allow(&self.harness.rpc, &AnswerMeta::default()),
            Consent::Withheld(why) => return question.deny(&self.harness.rpc, Some(why.to_owned())),
            Consent::Open => {}
        }
        let offered = question.options.iter().map(|option| (option.option_id.clone(), option.name.clone()));
        let edit = (question.tool_call.kind == "execute").then(|| (EDIT.to_owned(), "Edit the command".to_owned()));
        let choices: Vec<_> = offered.chain(edit).collect();
        // Trust lasts, so it is never what a stray Enter gives.
        let chosen = question.about().trust.as_ref().and_then(|_| choices.iter().position(|(id, _)| id == "deny"));
        let asked = Asked { question, choices, chosen: chosen.unwrap_or(0), since: Instant::now(), interrupts: false };
        self.live.questions.push_back(asked);
        if self.live.questions.len() == 1 {
            self.put_first();
        }
    }

    /// Also for one that has been answered here.
    pub(super) fn withdraw(&mut self, id: &Value) {
        let place = self.live.questions.iter().position(|asked| asked.question.id == *id);
        place.and_then(|place| self.live.questions.remove(place));
        if place == Some(0) {
            self.put_first();
        }
    }

    fn put_first(&mut self) {
        let Some(asked) = self.live.questions.front_mut() else { return };
        (asked.since, asked.interrupts) = (Instant::now(), !self.composer.text().is_empty());
        self.timeline.ask(&asked.question);
        self.screen.ring();
    }

    /// Whether the key was for the question.
    pub(super) async fn answer_with(&mut self, key: &Key) -> Result<bool> {
        let (Some(asked), draft) = (self.live.questions.front_mut(), self.composer.text()) else { return Ok(false) };
        let question = asked.question.clone();
        if !draft.is_empty() {
            let is_reply =
                *key == Key::Enter && asked.takes_words() && !draft.starts_with('/') && !draft.ends_with('\\');
            if is_reply {
                question.deny(&self.harness.rpc, Some(self.composer.take()));
                self.withdraw(&question.id);
                self.suggest();
            } else if *key == Key::Enter {
                asked.since = Instant::now();
            }
            return Ok(is_reply);
        }
        asked.interrupts = !asked.is_armed();
        let index = match key {
            Key::Up | Key::Down => {
                asked.chosen = moved(asked.chosen, asked.choices.len(), key);
                return Ok(true);
            }
            _ if !asked.is_armed() => None,
            Key::Enter => Some(asked.chosen),
            Key::Character(digit) => digit.to_digit(10).and_then(|number| (number as usize).checked_sub(1)),
            _ => None,
        };
        let Some((id, _)) = index.and_then(|index| asked.choices.get(index)).cloned() else { return Ok(false) };
        let mut details = AnswerMeta::default();
        if id == EDIT {
            let Some(line) = self.ask_for("Run this instead", &question.tool_call.about().subject).await? else {
                return Ok(true);
            };
            details.edited_command = Some(line);
        } else if let Some(form) = question.about().form.as_ref().filter(|_| id == "allow") {
            for field in &form.fields {
                let Some(value) = self.fill(field).await? else { return Ok(true) };
                details.values.get_or_insert_default().extend((!value.is_null()).then(|| (field.name.clone(), value)));
            }
        }
        question.answer(&self.harness.rpc, if id == EDIT { "allow" } else { &id }, &details);
        self.withdraw(&question.id);
        Ok(true)
    }

    /// Null leaves the field out. The harness checks each value, and asks again with what was wrong.
    async fn fill(&mut self, field: &FormField) -> Result<Option<Value>> {
        let title = field.description.as_ref().map_or(field.label.clone(), |about| format!("{}: {about}", field.label));
        let choices: Vec<(Value, &str)> = match field.kind {
            FieldKind::Boolean => vec![(true.into(), "Yes"), (false.into(), "No")],
            FieldKind::One => {
                field.choices.iter().map(|(value, label)| (value.as_str().into(), label.as_str())).collect()
            }
            FieldKind::Several => {
                let values: Vec<_> = field.choices.iter().map(|(value, _)| value.as_str()).collect();
                let typed = self.ask_for(&format!("{title} (any of {}, with commas)", values.join(", ")), "").await?;
                return Ok(
                    typed.map(|typed| typed.split(',').map(str::trim).filter(|value| !value.is_empty()).collect())
                );
            }
            FieldKind::Text | FieldKind::Number | FieldKind::Integer => {
                let default =
                    field.default.as_str().map(str::to_owned).or(field.default.as_number().map(ToString::to_string));
                return Ok(self.ask_for(&title, &default.unwrap_or_default()).await?.map(|typed| {
                    match typed.trim().parse() {
                        _ if typed.is_empty() => Value::Null,
                        Ok(number) if field.kind != FieldKind::Text => Value::Number(number),
                        _ => typed.into(),
                    }
                }));
            }
        };
        let rows: Vec<_> = choices.iter().map(|(_, label)| Row::new(*label, "")).collect();
        let default = choices.iter().position(|(value, _)| *value == field.default).unwrap_or(0);
        Ok(self.pick(&title, &rows, default).await?.map(|index| choices[index].0.clone()))
    }
}
