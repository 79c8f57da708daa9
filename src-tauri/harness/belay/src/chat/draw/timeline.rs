//! Folds updates into lines that are finished, and so can scroll away, and those that still change.
//!
//! A terminal cannot take back what has scrolled, so of a replay only what is new is shown.

use std::collections::HashSet;

use belay_protocol::{Coverage, CoverageState, Event, FileDiff, PromptMeta, RestoreMarker, StopCause};

use super::line::*;
use super::markdown::Markdown;
use super::{calls, counted, tokens};
use crate::chat::news::{Call, Question, Step, Update};

const MOST_REPLAYED_LINES: usize = 2000;
const MOST_PROMPT_LINES: usize = 40;
const TAIL_BYTES: usize = 2000;
const TAIL_LINES: usize = 4;

#[derive(Default)]
pub struct Timeline {
    finished: Vec<Line>,
    /// What the last finished line belongs to.
    last: Block,
    /// The message that is streaming, by its id.
    message: Option<(String, Markdown)>,
    thought: String,
    /// With the end of each one's output.
    running: Vec<(Call, String)>,
    /// The latest call of which something was left out.
    abridged: Option<Call>,
    asked_diff: Option<FileDiff>,
    last_warning: String,
    /// The present turn's checkpoint, within which the keys in `shown` are unique.
    turn: String,
    shown: HashSet<String>,
    replaying: bool,
}

/// A blank line parts two of different kinds.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Block {
    #[default]
    Blank,
    Quiet,
    Prose,
    /// Stands apart from its own kind too.
    Card,
}

impl Timeline {
    pub fn update(&mut self, update: Update) {
        match update {
            Update::UserMessageChunk { content, meta } => self.prompt(&content.text, &meta.belay),
            Update::AgentMessageChunk { content, message_id } => self.text(message_id, &content.text),
            Update::AgentThoughtChunk { content } if !self.replaying => keep_end(&mut self.thought, &content.text),
            Update::ToolCall(call) => self.call(*call),
            Update::Plan { entries } => self.plan(&entries),
            _ => {}
        }
    }

    pub fn event(&mut self, event: &Event) {
        let (style, text) = match event {
            Event::Reset => {
                self.end_turn();
                (self.replaying, self.turn) = (true, String::new());
                return;
            }
            Event::Replayed => return self.end_replay(),
            Event::Output { tool_call_id, text } => {
                let running = self.running.iter_mut().find(|(call, _)| call.tool_call_id == *tool_call_id);
                return running.map_or((), |(_, tail)| keep_end(tail, text));
            }
            Event::Retrying { wait_ms, reason, .. } => {
                (WARNING, format!("{reason} The answer starts again in {} s.", wait_ms.div_ceil(1000)))
            }
            Event::Stopped { cause: StopCause::Cancelled, message } => (DIM, message.clone()),
            Event::Stopped { message, .. } | Event::Problem { message } => (WARNING, message.clone()),
            Event::McpMoved { problem: Some(problem) } => (WARNING, problem.clone()),
            Event::RuleProblems { problems } if !problems.is_empty() => (WARNING, problems.join("\n")),
            Event::Coverage(Coverage { state: CoverageState::Reduced | CoverageState::Failed, reason, .. }) => (
                WARNING,
                format!("Checkpoints may miss what commands change here. {}", reason.as_deref().unwrap_or_default()),
            ),
            Event::UserEdited { paths, more } => {
                let more = if *more > 0 { format!(" and {more} more") } else { String::new() };
                (DIM, format!("You edited {}{more}", paths.join(", ")))
            }
            Event::Restored(marker) => (ACCENT, restored(marker)),
            Event::ModelChosen { model, why: Some(why) } => (DIM, format!("{model} answers. {why}")),
            Event::Loaded { label } => (DIM, label.clone()),
            Event::Compacted { before, after, .. } => (
                DIM,
                format!(
                    "The older conversation was summarised, from {} tokens to about {}.",
                    tokens(*before),
                    tokens(*after)
                ),
            ),
            _ => return,
        };
        if !self.is_new(&serde_json::json!(event).to_string()) {
        } else if style == WARNING {
            self.warn(&text);
        } else if style == ACCENT {
            self.card(Line::new(PLAIN, text).wrapped(width(), &Line::new(ACCENT, "↶ "), &Line::new(PLAIN, "  ")));
        } else {
            self.note(&text);
        }
    }

    pub fn ask(&mut self, question: &Question) {
        self.card(calls::question(question, width()));
        self.asked_diff.clone_from(&question.tool_call.about().diff);
    }

    pub fn card(&mut self, lines: Vec<Line>) {
        self.add(Block::Card, lines);
    }

    pub fn note(&mut self, text: &str) {
        self.marked(Line::new(DIM, "· "), DIM, text);
    }

    /// The same words twice in a row are one warning: a failure comes both as an event and as the prompt's answer.
    pub fn warn(&mut self, text: &str) {
        if self.last_warning != text {
            self.marked(Line::new(WARNING.bold(), "! "), WARNING, text);
            text.clone_into(&mut self.last_warning);
        }
    }

    /// Lets the last warning be given again.
    pub fn acknowledge(&mut self) {
        self.last_warning.clear();
    }

    pub fn show_abridged(&mut self) {
        match self.abridged.take() {
            Some(call) => self.card(calls::ended(&call, width(), true, false).0),
            None => self.note("Nothing was left out of the latest calls."),
        }
    }

    pub fn end_message(&mut self) {
        self.thought.clear();
        if let Some((_, markdown)) = self.message.take() {
            self.write(Block::Prose, markdown.finish(width()));
        }
    }

    pub fn end_turn(&mut self) {
        self.end_message();
        self.running.clear();
    }

    pub fn take_finished(&mut self) -> Vec<Line> {
        if self.replaying { Vec::new() } else { std::mem::take(&mut self.finished) }
    }

    /// What is under way, behind `spinner`. It ends in a blank line if anything is above it.
    pub fn unfinished(&self, spinner: &str, width: usize) -> Vec<Line> {
        let mut lines = self.message.as_ref().map(|(_, markdown)| markdown.preview(width)).unwrap_or_default();
        lines = lines.iter().flat_map(|line| line.wrapped(width, &Line::default(), &Line::default())).collect();
        let continues = if lines.is_empty() { Block::Quiet } else { Block::Prose };
        let margin = Line::new(PLAIN, "  ");
        let last = |lines: Vec<Line>| {
            lines.into_iter().filter(|line| line.width() > 2).rev().take(TAIL_LINES).collect::<Vec<_>>()
        };
        lines.extend(last(paragraph(DIM.italic(), &self.thought, width, &margin)).into_iter().rev());
        for (call, tail) in self.running.iter().filter(|(call, _)| call.status == "in_progress") {
            let nested = if call.about().parent.is_some() { "  " } else { "" };
            lines.push(Line::new(ACCENT, format!("{nested}{spinner} ")).and(PLAIN, &call.title));
            let output = tail.lines().map(|line| margin.clone().and(DIM, calls::last_state(line)));
            lines.extend(last(output.collect()).into_iter().rev());
        }
        if !lines.is_empty() && ![Block::Blank, continues].contains(&self.last) {
            lines.insert(0, Line::default());
        }
        lines.extend((!lines.is_empty() || self.last != Block::Blank).then(Line::default));
        lines
    }

    fn prompt(&mut self, text: &str, about: &PromptMeta) {
        self.turn.clone_from(&about.checkpoint_id);
        if !self.is_new("") {
            return;
        }
        let (mark, margin) = (Line::new(ACCENT, if about.steered { "↳ " } else { "› " }), Line::new(PLAIN, "  "));
        let mut lines = Vec::new();
        for line in text.lines().take(MOST_PROMPT_LINES) {
            lines.extend(Line::new(BOLD, line).wrapped(
                width(),
                if lines.is_empty() { &mark } else { &margin },
                &margin,
            ));
        }
        let more = text.lines().count().saturating_sub(MOST_PROMPT_LINES);
        lines.extend((more > 0).then(|| margin.clone().and(DIM, format!("… {}", counted(more, "more line")))));
        lines.extend(
            about.attachments.iter().map(|attached| margin.clone().and(DIM, format!("attached {}", attached.name))),
        );
        self.card(lines);
    }

    fn text(&mut self, id: String, text: &str) {
        if self.message.as_ref().is_none_or(|(streaming, _)| *streaming != id) {
            self.end_message();
            // A replay does not say which attempt it was that succeeded.
            if !self.is_new(id.split('.').next().unwrap_or_default()) {
                return;
            }
            self.write(Block::Card, vec![Line::default()]);
        }
        self.thought.clear();
        let lines = self.message.get_or_insert((id, Markdown::default())).1.push(text, width());
        self.write(Block::Prose, lines);
    }

    fn call(&mut self, mut call: Call) {
        self.end_message();
        // Its line is just above, as the prompt.
        if call.about().tool == "own_command" {
            "Your command".clone_into(&mut call.title);
        }
        let known = self.running.iter().position(|(running, _)| running.tool_call_id == call.tool_call_id);
        if !call.has_ended() {
            return match known {
                Some(index) => self.running[index].0 = call,
                None => self.running.push((call, String::new())),
            };
        }
        known.map(|index| self.running.remove(index));
        if !self.is_new(&call.tool_call_id) || call.name == "update_plan" && call.status == "completed" {
            return;
        }
        let diff_was_shown = self.asked_diff.take().is_some_and(|asked| call.about().diff.as_ref() == Some(&asked));
        let (lines, is_abridged) = calls::ended(&call, width(), false, diff_was_shown);
        self.add(if lines.len() > 1 { Block::Card } else { Block::Quiet }, lines);
        if is_abridged {
            self.abridged = Some(call);
        }
    }

    fn plan(&mut self, steps: &[Step]) {
        let row = |step: &Step| {
            let (mark, style) = match &*step.status {
                "completed" => ("  [x] ", DIM),
                "in_progress" => ("  [>] ", BOLD),
                _ => ("  [ ] ", PLAIN),
            };
            Line::new(style, &step.content).wrapped(width(), &Line::new(style, mark), &Line::default().padded(6))
        };
        let key: String = steps.iter().flat_map(|step| [&*step.status, &step.content]).collect();
        if self.is_new(&key) {
            self.card([Line::new(BOLD, "Plan")].into_iter().chain(steps.iter().flat_map(row)).collect());
        }
    }

    fn end_replay(&mut self) {
        self.replaying = false;
        let earlier = self.finished.len().saturating_sub(MOST_REPLAYED_LINES);
        if earlier > 0 {
            let gap =
                Line::new(DIM, format!("… {} (`belay sessions export` has them)", counted(earlier, "earlier line")));
            self.finished.splice(..earlier, [gap]);
        }
    }

    fn is_new(&mut self, key: &str) -> bool {
        self.shown.insert(format!("{} {key}", self.turn)) || !self.replaying
    }

    fn marked(&mut self, mark: Line, style: anstyle::Style, text: &str) {
        let rows = |line| Line::new(style, line).wrapped(width(), &mark, &Line::new(PLAIN, "  "));
        self.add(Block::Quiet, text.lines().flat_map(rows).collect());
    }

    fn add(&mut self, block: Block, lines: Vec<Line>) {
        self.end_message();
        self.write(block, lines);
    }

    fn write(&mut self, block: Block, lines: Vec<Line>) {
        for (index, line) in lines.into_iter().enumerate() {
            let parts = line.is_empty() || index == 0 && (block != self.last || block == Block::Card);
            if parts && self.last != Block::Blank {
                self.finished.push(Line::default());
            }
            self.last = if line.is_empty() { Block::Blank } else { block };
            self.finished.extend(Some(line).filter(|line| !line.is_empty()));
            self.last_warning.clear();
        }
    }
}

fn restored(marker: &RestoreMarker) -> String {
    let mut facts = vec![counted(marker.files, "file")];
    facts.extend((!marker.dropped.is_empty()).then(|| format!("{} dropped", counted(marker.dropped.len(), "turn"))));
    facts.extend((!marker.conflicts.is_empty()).then(|| format!("left in conflict: {}", marker.conflicts.join(", "))));
    format!("{} ({}). /redo {} reverses it.", marker.title, facts.join(", "), marker.restore_id)
}

fn keep_end(text: &mut String, more: &str) {
    text.push_str(more);
    text.drain(..text.ceil_char_boundary(text.len().saturating_sub(TAIL_BYTES)));
}
