//! Restore, Undo and Rewind: choose a prompt, see what would happen to each file, then decide.

use std::collections::BTreeMap;

use belay_protocol::{
    ApplyRestore, CheckpointRef, Choice, DiffRestore, FailureCode, FileAction, ListChanges, ListCheckpoints,
    PlannedFile, PlannedFileRef, PreviewRestore, RestorePlan, RestoreRequest, RewindSession, Scope,
};

use super::Chat;
use super::dialogs::{Row, menu, moved};
use super::keys::Key;
use super::screen::Frame;
use crate::chat::draw::{self, BOLD, DIM, Line, PLAIN, WARNING, counted, paragraph};
use crate::chat::rpc::{Failed, Result};

const MOST_FILES: usize = 10;
const MOST_UNCOVERED: usize = 3;

/// A checkpoint, with its number from 1.
struct Point {
    id: String,
    number: usize,
}

enum Decision {
    Apply(BTreeMap<String, Choice>),
    NextScope,
    Leave,
}

impl Chat<'_> {
    pub(super) async fn restore(&mut self, words: &str) -> Result<()> {
        let (number, scope) = match words.split_whitespace().collect::<Vec<_>>()[..] {
            [] => ("", Scope::All),
            [number] => (number, Scope::All),
            [number, "files"] => (number, Scope::Files),
            [number, "conversation"] => (number, Scope::Conversation),
            _ => return Err(Failed::new("Usage: /restore [NUMBER [files|conversation]]")),
        };
        match self.point("Go back to just before", number).await? {
            Some(point) => self.take_back_to(&point, scope).await,
            None => Ok(()),
        }
    }

    pub(super) async fn undo(&mut self, number: &str) -> Result<()> {
        let mut number = number.to_owned();
        if number.is_empty() {
            let turns = self.wait(self.harness.rpc.call::<ListChanges>(self.session.all_changes())).await?.turns;
            let all = self.wait(self.harness.rpc.call::<ListCheckpoints>(self.session.named())).await?.checkpoints;
            let last = turns.iter().rfind(|turn| !turn.undone);
            let place = last.and_then(|last| all.iter().position(|checkpoint| checkpoint.id == last.checkpoint_id));
            number = (place.ok_or_else(|| Failed::new("No turn has changes to take back."))? + 1).to_string();
        }
        match self.point("", &number).await? {
            Some(point) => self.take_back_to(&point, Scope::Turn).await,
            None => Ok(()),
        }
    }

    pub(super) async fn rewind(&mut self, number: &str) -> Result<()> {
        if self.is_busy() {
            return Err(Failed::new("The agent is still working. Esc stops it."));
        }
        let Some(point) = self.point("Branch a new session just before", number).await? else { return Ok(()) };
        let wanted = CheckpointRef { session_id: self.session.id.clone(), checkpoint_id: point.id };
        let branch = self.wait(self.harness.rpc.call::<RewindSession>(wanted)).await?;
        self.switch(Some(&branch.session_id)).await?;
        self.timeline.note("This session branches here. Files stay as they are.");
        self.composer.give_back(&branch.prompt);
        Ok(())
    }

    /// The one with this `number`, or else the user's pick.
    async fn point(&mut self, title: &str, number: &str) -> Result<Option<Point>> {
        let all = self.wait(self.harness.rpc.call::<ListCheckpoints>(self.session.named())).await?.checkpoints;
        let index = if all.is_empty() {
            return Err(Failed::new("There is no checkpoint yet: each prompt makes one."));
        } else if number.is_empty() {
            let first_line =
                |prompt: &str| prompt.lines().next().unwrap_or_default().chars().take(300).collect::<String>();
            let rows = all
                .iter()
                .zip(1..)
                .map(|(point, number)| Row::new(format!("{number}. {}", first_line(&point.prompt)), ""));
            self.pick(title, &rows.collect::<Vec<_>>(), all.len() - 1).await?
        } else {
            let index = number
                .parse::<usize>()
                .ok()
                .and_then(|number| number.checked_sub(1))
                .filter(|index| *index < all.len());
            Some(
                index
                    .ok_or_else(|| Failed::new(format!("There is no checkpoint {number}. /checkpoints lists them.")))?,
            )
        };
        Ok(index.map(|index| Point { id: all[index].id.clone(), number: index + 1 }))
    }

    async fn take_back_to(&mut self, point: &Point, mut scope: Scope) -> Result<()> {
        loop {
            let (session_id, checkpoint_id) = (self.session.id.clone(), Some(point.id.clone()));
            let request = RestoreRequest { session_id, checkpoint_id, scope: Some(scope), ..RestoreRequest::default() };
            self.show_waiting("Looking at what has changed…");
            let plan = self.wait(self.harness.rpc.call::<PreviewRestore>(request.clone())).await?;
            let is_plain = |file: &PlannedFile| !file.doubtful && file.action != FileAction::Conflict;
            let choices = match scope {
                Scope::Turn if plan.files.is_empty() => return Err(Failed::new("That turn has nothing to take back.")),
                Scope::Turn if !self.is_busy() && plan.files.iter().all(is_plain) => BTreeMap::new(),
                _ => match self.decide(point, scope, &plan).await? {
                    Decision::Apply(choices) => choices,
                    Decision::Leave => return Ok(()),
                    Decision::NextScope => {
                        scope = match scope {
                            Scope::All => Scope::Files,
                            Scope::Files => Scope::Conversation,
                            _ => Scope::All,
                        };
                        continue;
                    }
                },
            };
            let request = RestoreRequest { plan_id: Some(plan.plan_id), choices: Some(choices), ..request };
            self.show_waiting("Restoring…");
            match self.wait(self.harness.rpc.call::<ApplyRestore>(request)).await {
                Err(failed)
                    if failed.failure.as_ref().is_some_and(|failure| failure.code == FailureCode::StalePlan) =>
                {
                    self.timeline
                        .warn("Something changed after the preview, so nothing was restored. Here it is anew.");
                }
                done => return done.map(|done| done.prompt.iter().for_each(|prompt| self.composer.give_back(prompt))),
            }
        }
    }

    fn show_waiting(&mut self, words: &str) {
        self.dialog = Some(Frame { lines: vec![Line::new(DIM, words)], cursor: None });
    }

    async fn decide(&mut self, point: &Point, scope: Scope, plan: &RestorePlan) -> Result<Decision> {
        let (mut choices, mut chosen) = (plan.files.iter().map(|file| file.suggested).collect::<Vec<_>>(), 0);
        loop {
            let lines = preview(point.number, scope, plan, &choices, chosen, self.is_busy());
            match (self.dialog_key(Frame { lines, cursor: None }).await?, plan.files.get(chosen)) {
                (Key::Enter, _) => {
                    return Ok(Decision::Apply(plan.files.iter().map(|file| file.path.clone()).zip(choices).collect()));
                }
                (Key::Escape | Key::Interrupt, _) => return Ok(Decision::Leave),
                (Key::Tab, _) if scope != Scope::Turn => return Ok(Decision::NextScope),
                (Key::Character(' '), Some(file)) => choices[chosen] = next(file, choices[chosen]),
                (Key::Character('g'), Some(PlannedFile { doubt: Some(doubt), .. })) => {
                    let choice = if choices[chosen] == Choice::Keep { Choice::Revert } else { Choice::Keep };
                    for (file, own) in plan.files.iter().zip(&mut choices) {
                        let is_alike = file.doubt.as_ref().is_some_and(|other| other.group == doubt.group);
                        // A conflict is only ever forced by itself.
                        if is_alike && (choice == Choice::Keep || file.action != FileAction::Conflict) {
                            *own = choice;
                        }
                    }
                }
                (Key::Character('d'), Some(file)) => {
                    let choice = if choices[chosen] == Choice::Keep { Choice::Revert } else { choices[chosen] };
                    let (session_id, plan_id) = (self.session.id.clone(), plan.plan_id.clone());
                    let wanted = PlannedFileRef { session_id, plan_id, path: file.path.clone(), choice };
                    let diff = self.wait(self.harness.rpc.call::<DiffRestore>(wanted)).await?;
                    self.show_diff(
                        Line::new(BOLD, &file.path).and(DIM, " · if it is taken back; = marks your lines"),
                        &diff,
                    );
                }
                (key, _) => chosen = moved(chosen, plan.files.len(), &key),
            }
        }
    }
}

fn next(file: &PlannedFile, choice: Choice) -> Choice {
    match choice {
        Choice::Keep if file.partial => Choice::Partial,
        Choice::Keep | Choice::Partial => Choice::Revert,
        Choice::Revert => Choice::Keep,
    }
}

fn preview(
    number: usize,
    scope: Scope,
    plan: &RestorePlan,
    choices: &[Choice],
    chosen: usize,
    is_busy: bool,
) -> Vec<Line> {
    let (width, margin) = (draw::width(), Line::new(PLAIN, "  "));
    let title = match scope {
        Scope::All => format!("Restore files and conversation to just before prompt {number}"),
        Scope::Files => format!("Restore only the files to just before prompt {number}"),
        Scope::Conversation => format!("Restore only the conversation to just before prompt {number}"),
        Scope::Turn => format!("Undo the file changes of turn {number}"),
    };
    let mut lines = paragraph(BOLD, &title, width, &Line::default());
    let row = |(file, choice): (&PlannedFile, &Choice)| {
        let (mark, action) = match (choice, file.action) {
            (Choice::Keep, FileAction::Conflict) => (' ', "conflict"),
            (Choice::Keep, _) => (' ', "keep"),
            (Choice::Partial, _) => ('~', "in part"),
            (_, FileAction::Conflict) => ('x', "overwrite"),
            (_, FileAction::Revert) => ('x', "revert"),
            (_, FileAction::Merge) => ('x', "merge"),
            (_, FileAction::Recreate) => ('x', "recreate"),
            (_, FileAction::Delete) => ('x', "delete"),
        };
        let doubt = if file.doubtful { "In doubt. " } else { "" };
        Row::new(format!("[{mark}] {action:9} {}", file.path), format!("{doubt}{}", file.story))
    };
    lines.extend(menu(&plan.files.iter().zip(choices).map(row).collect::<Vec<_>>(), chosen, MOST_FILES));
    let doubt = plan.files.get(chosen).and_then(|file| file.doubt.as_ref());
    let warnings =
        doubt.map(|doubt| format!("{}: {}", doubt.command, doubt.why)).into_iter().chain(plan.notes.iter().cloned());
    let warnings = warnings.chain(is_busy.then(|| "The agent is stopped first.".to_owned()));
    lines.extend(warnings.flat_map(|words| paragraph(WARNING, &words, width, &margin)));
    let mut facts = Vec::from_iter(plan.files.is_empty().then(|| "No file changes.".to_owned()));
    facts.extend(
        (plan.turns_dropped > 0).then(|| format!("Leaving the conversation: {}.", counted(plan.turns_dropped, "turn"))),
    );
    if !plan.uncovered.is_empty() {
        let named: Vec<_> = plan.uncovered.iter().take(MOST_UNCOVERED).map(|gap| gap.path.as_str()).collect();
        let more = plan.uncovered.len() - named.len();
        facts.push(format!(
            "Not covered: {}{}.",
            named.join(", "),
            if more > 0 { format!(" and {more} more") } else { String::new() }
        ));
    }
    lines.extend(paragraph(PLAIN, &facts.join(" "), width, &margin));
    let keys = [
        Some("Enter restores"),
        (!plan.files.is_empty()).then_some("Space keeps or takes back · d diff"),
        doubt.map(|_| "g its whole group"),
        (scope != Scope::Turn).then_some("Tab scope"),
        Some("Esc"),
    ];
    lines.extend(paragraph(DIM, &keys.into_iter().flatten().collect::<Vec<_>>().join(" · "), width, &margin));
    lines
}
