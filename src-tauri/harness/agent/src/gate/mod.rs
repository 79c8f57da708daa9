//! The one path that every tool call takes: parse, judge, ask, observe, run, observe.
//!
//! A call that fails is a result for the model. Only a journal that cannot be written ends the turn.

mod approval;
mod edit;
mod lookup;
mod observe;
mod own;
mod shell;

use std::path::Path;

use belay_models::ToolCall;
use belay_permissions::Verdict;
use belay_protocol::{CallMeta, Halt};
use belay_tools::Call;
use futures::StreamExt;

use self::approval::Advice;
use self::own::OwnCall;
use crate::entry::{CallResult, Entry, Tool};
use crate::session::Driving;
use crate::{CallKind, CallState, CallView, Result, Turn, Update, wording};

const MOST_PARALLEL: usize = 8;
const LEAST_RESULT_BYTES: usize = 1000;

/// What came of a call, as far as the turn loop cares.
pub enum Effect {
    Looked,
    Acted,
    Failed,
}

enum Parsed {
    Tool(Call),
    Own(OwnCall),
    Broken(String),
}

/// One call on its way through the gate.
struct Passage<'a> {
    turn: &'a Turn,
    driving: &'a Driving,
    view: CallView,
    shown: bool,
    advice: Option<Advice>,
}

pub fn tools() -> Vec<Tool> {
    let tool = |tool: belay_tools::Definition| Tool {
        name: tool.name.to_owned(),
        description: tool.description.to_owned(),
        schema: tool.schema,
    };
    belay_tools::definitions().into_iter().chain(own::definitions()).map(tool).collect()
}

/// Records a result for each call in order, until the turn is cancelled.
pub async fn run_all(turn: &Turn, driving: &Driving, mut calls: &[ToolCall]) -> Result<Vec<Effect>> {
    let most_bytes = (turn.most_result_bytes() / calls.len().max(1)).max(LEAST_RESULT_BYTES);
    let mut effects = Vec::new();
    while !calls.is_empty() && !turn.cancel.is_cancelled() {
        // Each is parsed and judged only when its turn comes: an earlier call may change where a path leads.
        let together =
            if calls.len() > 1 { calls.iter().take_while(|call| runs_freely(turn, call)).count() } else { 0 };
        let batch;
        (batch, calls) = calls.split_at(together.max(1));
        let passages: Vec<_> = batch.iter().map(|call| pass(turn, driving, call)).collect();
        let mut results = futures::stream::iter(passages).buffered(MOST_PARALLEL);
        while let Some(result) = results.next().await {
            let mut result = result?;
            result.saw = result.saw.filter(|(path, _)| result.text.len() <= most_bytes && path.to_str().is_some());
            result.text = wording::fitted(result.text, most_bytes);
            effects.push(match (result.view.state, result.view.kind) {
                (CallState::Failed, _) => Effect::Failed,
                (_, CallKind::Edit | CallKind::Delete | CallKind::Execute) => Effect::Acted,
                _ => Effect::Looked,
            });
            turn.record(driving, Entry::Result(Box::new(result)))?;
        }
    }
    Ok(effects)
}

/// The result of a call that the turn never got to, or that a crash cut short.
pub fn unfinished(call: &ToolCall, root: &Path, halt: Halt) -> CallResult {
    halted(view_of(call, &parse(call, root)), halt, None)
}

fn parse(call: &ToolCall, root: &Path) -> Parsed {
    if call.cut {
        return Parsed::Broken(wording::CUT_CALL.to_owned());
    }
    match OwnCall::parse(&call.name, &call.arguments) {
        Some(own) => own.map_or_else(Parsed::Broken, Parsed::Own),
        None => Call::parse(&call.name, &call.arguments, root)
            .map_or_else(|error| Parsed::Broken(error.to_string()), Parsed::Tool),
    }
}

fn runs_freely(turn: &Turn, call: &ToolCall) -> bool {
    let session = &turn.session;
    matches!(parse(call, session.root()), Parsed::Tool(call @ Call::Lookup(_))
        if session.policy.decide(&call.actions(), &session.rules_mode(false)).verdict == Verdict::Allow)
}

async fn pass(turn: &Turn, driving: &Driving, call: &ToolCall) -> Result<CallResult> {
    let parsed = parse(call, turn.session.root());
    let mut passage = Passage { turn, driving, view: view_of(call, &parsed), shown: false, advice: None };
    match parsed {
        Parsed::Broken(problem) => Ok(passage.fail(problem)),
        Parsed::Own(own) => own::run(&mut passage, own).await,
        Parsed::Tool(parsed) => match &parsed {
            Call::Lookup(lookup) => Ok(lookup::run(&mut passage, &parsed, lookup).await),
            Call::Edit(edit) => edit::run(&mut passage, &parsed, edit).await,
            Call::Shell(shell) => shell::run(&mut passage, call, shell.clone()).await,
        },
    }
}

impl Passage<'_> {
    fn show(&mut self, state: CallState) {
        self.view.state = state;
        self.turn.show(Update::Call { view: Box::new(self.view.clone()), first: !self.shown });
        self.shown = true;
    }

    /// Saved before anything changes, so that after a crash the model knows that something may have.
    fn start(&mut self) -> Result<()> {
        if self.view.state != CallState::Running && self.view.meta.duration_ms.is_none() {
            self.turn.record(self.driving, Entry::Started)?;
        }
        self.show(CallState::Running);
        Ok(())
    }

    fn finish(&mut self, state: CallState, text: String) -> CallResult {
        if !self.shown {
            self.show(CallState::Running);
        }
        CallResult { text, view: CallView { state, ..self.view.clone() }, saw: None }
    }

    fn fail(&mut self, problem: impl ToString) -> CallResult {
        self.finish(CallState::Failed, problem.to_string())
    }
}

fn halted(mut view: CallView, halt: Halt, note: Option<String>) -> CallResult {
    let text = wording::halted(halt, note.as_deref());
    (view.state, view.meta.halted, view.meta.note) = (CallState::Failed, Some(halt), note);
    CallResult { text, view, saw: None }
}

fn view_of(call: &ToolCall, parsed: &Parsed) -> CallView {
    let tool = wording::headline(&call.name);
    let (kind, title, subject, path) = match parsed {
        Parsed::Broken(_) => (CallKind::Other, tool.clone(), String::new(), None),
        Parsed::Own(own) => (CallKind::Other, own.title(), own.subject(), None),
        Parsed::Tool(call) => {
            let kind = match call {
                Call::Lookup(lookup) if lookup.is_search() => CallKind::Search,
                Call::Lookup(_) => CallKind::Read,
                Call::Edit(edit) if edit.is_delete() => CallKind::Delete,
                Call::Edit(_) => CallKind::Edit,
                Call::Shell(_) => CallKind::Execute,
            };
            (
                kind,
                call.title(),
                call.subject().to_owned(),
                call.path().filter(|path| path.to_str().is_some()).map(Path::to_owned),
            )
        }
    };
    let meta = CallMeta { tool, subject, ..CallMeta::default() };
    CallView { id: call.id.clone(), title, kind, state: CallState::Pending, path, output: None, meta, texts: None }
}
