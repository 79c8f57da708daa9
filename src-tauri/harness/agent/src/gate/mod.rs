//! The one path that every tool call takes: parse, judge, ask, observe, run, observe.
//!
//! A call that fails is a result for the model. Only a journal that cannot be written ends the turn.

mod edit;
mod lookup;
mod shell;

use std::path::Path;

use belay_models::ToolCall;
use belay_permissions::{Decision, Verdict};
use belay_protocol::{CallMeta, Halt};
use belay_tools::Call;
use futures::StreamExt;

use crate::entry::{CallResult, Entry};
use crate::session::Driving;
use crate::{Answer, Approval, CallKind, CallState, CallView, Result, Turn, Update, wording};

const MOST_PARALLEL: usize = 8;

/// One call on its way through the gate.
struct Passage<'a> {
    turn: &'a Turn,
    driving: &'a Driving,
    view: CallView,
    shown: bool,
}

/// Records a result for each call in order, until the turn is cancelled.
pub async fn run_all(turn: &Turn, driving: &Driving, mut calls: &[ToolCall]) -> Result<()> {
    let session = &turn.session;
    while !calls.is_empty() && !turn.cancel.is_cancelled() {
        // Each is parsed and judged only when its turn comes: an earlier call may change where a path leads.
        let together =
            if calls.len() > 1 { calls.iter().take_while(|call| runs_freely(turn, call)).count() } else { 0 };
        let batch;
        (batch, calls) = calls.split_at(together.max(1));
        let passages: Vec<_> = batch.iter().map(|call| pass(turn, driving, call)).collect();
        let mut results = futures::stream::iter(passages).buffered(MOST_PARALLEL);
        while let Some(result) = results.next().await {
            session.record(driving, Entry::Result(Box::new(result?)))?;
        }
    }
    Ok(())
}

/// The result of a call that the turn never got to, or that a crash cut short.
pub fn unfinished(call: &ToolCall, root: &Path, halt: Halt) -> CallResult {
    halted(view_of(call, &parse(call, root)), halt, None)
}

type Parsed = std::result::Result<Call, String>;

fn parse(call: &ToolCall, root: &Path) -> Parsed {
    if call.cut {
        return Err(wording::CUT_CALL.to_owned());
    }
    Call::parse(&call.name, &call.arguments, root).map_err(|error| error.to_string())
}

fn runs_freely(turn: &Turn, call: &ToolCall) -> bool {
    matches!(parse(call, turn.session.root()), Ok(call @ Call::Lookup(_)) if judge(turn, &call).verdict == Verdict::Allow)
}

/// The strictest verdict on anything that the call would touch.
fn judge(turn: &Turn, call: &Call) -> Decision {
    let decisions = call.actions().into_iter().rev().map(|action| turn.session.policy.judge(&action));
    decisions.max_by_key(|decision| decision.verdict).expect("every call touches something")
}

async fn pass(turn: &Turn, driving: &Driving, call: &ToolCall) -> Result<CallResult> {
    let parsed = parse(call, turn.session.root());
    let mut passage = Passage { turn, driving, view: view_of(call, &parsed), shown: false };
    let call = match parsed {
        Ok(call) => call,
        Err(problem) => return Ok(passage.fail(problem)),
    };
    let decision = judge(turn, &call);
    if decision.verdict == Verdict::Deny {
        return Ok(passage.fail(format!("Refused: {}", decision.reason)));
    }
    match call {
        Call::Lookup(lookup) => Ok(lookup::run(&mut passage, lookup, decision).await),
        Call::Edit(edit) => edit::run(&mut passage, edit, decision).await,
        Call::Shell(shell) => shell::run(&mut passage, shell, decision).await,
    }
}

impl Passage<'_> {
    fn show(&mut self, state: CallState) {
        self.view.state = state;
        self.turn.session.show(Update::Call { view: Box::new(self.view.clone()), first: !self.shown });
        self.shown = true;
    }

    /// Asks if the decision says to. Returns the call's result if it is not to run.
    async fn refusal(&mut self, decision: Decision) -> Option<CallResult> {
        if decision.verdict == Verdict::Allow {
            return None;
        }
        self.show(CallState::Pending);
        let approval = Approval { view: self.view.clone(), reason: decision.reason };
        match self.turn.session.ask(&approval, &self.turn.cancel).await {
            Answer::Allow => None,
            Answer::Deny { note } => Some(halted(self.view.clone(), Halt::Denied, note)),
            Answer::Cancelled => {
                self.turn.cancel.cancel();
                Some(halted(self.view.clone(), Halt::NotStarted, None))
            }
        }
    }

    /// Saved before anything changes, so that after a crash the model knows that something may have.
    fn start(&mut self) -> Result<()> {
        self.turn.session.record(self.driving, Entry::Started)?;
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
    let parsed = parsed.as_ref().ok();
    let kind = match parsed {
        Some(Call::Lookup(lookup)) if lookup.is_search() => CallKind::Search,
        Some(Call::Lookup(_)) => CallKind::Read,
        Some(Call::Edit(edit)) if edit.is_delete() => CallKind::Delete,
        Some(Call::Edit(_)) => CallKind::Edit,
        Some(Call::Shell(_)) => CallKind::Execute,
        None => CallKind::Other,
    };
    let tool = wording::headline(&call.name);
    CallView {
        id: call.id.clone(),
        title: parsed.map_or_else(|| tool.clone(), Call::title),
        kind,
        state: CallState::Pending,
        path: parsed.and_then(Call::path).map(Path::to_owned).filter(|path| path.to_str().is_some()),
        output: None,
        meta: CallMeta {
            tool,
            subject: parsed.map(Call::subject).unwrap_or_default().to_owned(),
            ..CallMeta::default()
        },
        texts: None,
    }
}
