//! The one path that every tool call takes: parse, rules, hooks, rules, the user, observe, run, observe, hooks.
//!
//! A call that fails is a result for the model. Only a journal that cannot be written ends the turn.

mod approval;
mod batch;
mod catalogue;
mod context;
mod edit;
mod fence;
mod hooks;
mod lookup;
mod mcp;
mod observe;
mod own;
mod shell;
mod subagent;
mod typed;
mod web;

use belay_models::ToolCall;
use belay_protocol::Halt;
use belay_tools::Call;

use self::approval::Advice;
pub use self::batch::{Effect, run_all};
use self::catalogue::Parsed;
pub use self::catalogue::{selects_tool, tools};
pub use self::fence::Fence;
pub use self::hooks::About;
use self::hooks::HookedCall;
pub use self::subagent::{delegate, work};
pub use self::typed::run_typed;
use crate::entry::{CallResult, Entry};
use crate::session::Driving;
use crate::{CallState, CallView, Result, Session, Turn, Update, wording};

/// One call on its way through the gate.
struct Passage<'a> {
    turn: &'a Turn,
    driving: &'a Driving,
    view: CallView,
    shown: bool,
    started: bool,
    advice: Option<Advice>,
    /// For `PermissionRequest` hooks.
    hooked: Option<HookedCall>,
}

async fn pass(turn: &Turn, driving: &Driving, call: ToolCall) -> Result<CallResult> {
    let (session, equipment) = (&turn.session, turn.equipment());
    turn.cancel.run_until_cancelled(session.mcp.settle(&call.name)).await;
    let parsed = Parsed::new(&call, session, &equipment);
    let mut passage = Passage::new(turn, driving, parsed.view(&call));
    if equipment.hooks.is_empty() || matches!(parsed, Parsed::Broken(_)) {
        passage.run(&call, parsed).await
    } else {
        hooks::around(passage, call, parsed).await
    }
}

impl<'a> Passage<'a> {
    fn new(turn: &'a Turn, driving: &'a Driving, mut view: CallView) -> Self {
        if let Some(delegate) = &turn.delegate {
            // Another conversation's server may have numbered its calls the same way.
            (view.id, view.meta.parent) = (format!("{}/{}", delegate.call, view.id), Some(delegate.call.clone()));
        }
        Self { turn, driving, view, shown: false, started: false, advice: None, hooked: None }
    }

    async fn run(&mut self, call: &ToolCall, parsed: Parsed) -> Result<CallResult> {
        if let Some(reason) = self.out_of_bounds(&parsed).await {
            return Ok(self.refuse(reason));
        }
        let session = &self.turn.session;
        match parsed {
            Parsed::Broken(problem) => Ok(self.fail(problem)),
            Parsed::Own(own) => own::run(self, own).await,
            Parsed::Context(call) => Ok(context::run(self, call).await),
            Parsed::Web(call) => Ok(web::run(self, call).await),
            Parsed::Subagent(task) => subagent::run(self, task).await,
            Parsed::Mcp(call) => mcp::run(self, &session.mcp, call).await,
            Parsed::Tool(parsed) => match &parsed {
                Call::Lookup(lookup) => Ok(lookup::run(self, &parsed, lookup).await),
                Call::Edit(edit) => edit::run(self, &parsed, edit).await,
                Call::Shell(shell) => shell::run(self, call, shell.clone()).await,
            },
        }
    }

    fn show(&mut self, state: CallState) {
        self.view.state = state;
        self.turn.show(Update::Call { view: Box::new(self.view.clone()), first: !self.shown });
        self.shown = true;
    }

    /// Saved before anything changes, so that after a crash the model knows that something may have.
    fn start(&mut self) -> Result<()> {
        if !std::mem::replace(&mut self.started, true) {
            self.turn.record(self.driving, Entry::Started)?;
        }
        self.show(CallState::Running);
        Ok(())
    }

    fn finish(&mut self, state: CallState, text: String) -> CallResult {
        if !self.shown {
            self.show(CallState::Running);
        }
        CallResult { text, view: CallView { state, ..self.view.clone() }, saw: None, images: Vec::new() }
    }

    fn fail(&mut self, problem: impl ToString) -> CallResult {
        self.finish(CallState::Failed, problem.to_string())
    }

    fn refuse(&mut self, reason: String) -> CallResult {
        self.view.meta.halted = Some(Halt::Refused);
        self.fail(reason)
    }
}

/// The result of a call that the turn never got to, or that a crash cut short.
pub fn unfinished(call: &ToolCall, session: &Session, halt: Halt) -> CallResult {
    let equipment = session.state().equipment.clone();
    halted(Parsed::new(call, session, &equipment).view(call), halt, None)
}

fn halted(mut view: CallView, halt: Halt, note: Option<String>) -> CallResult {
    let text = wording::halted(halt, note.as_deref());
    (view.state, view.meta.halted, view.meta.note) = (CallState::Failed, Some(halt), note);
    CallResult { text, view, saw: None, images: Vec::new() }
}
