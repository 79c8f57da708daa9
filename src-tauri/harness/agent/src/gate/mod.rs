//! The one path that every tool call takes: parse, rules, hooks, rules, the user, observe, run, observe, hooks.
//!
//! A call that fails is a result for the model. Only a journal that cannot be written ends the turn.

mod approval;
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

use std::path::PathBuf;

use belay_config::kiro::Trigger;
use belay_models::ToolCall;
use belay_permissions::Verdict;
use belay_protocol::Halt;
use belay_tools::Call;
use futures::StreamExt;
use serde_json::{Value, json};

use self::approval::Advice;
use self::catalogue::Parsed;
pub use self::catalogue::tools;
pub use self::fence::Fence;
pub use self::hooks::About;
pub use self::subagent::{delegate, work};
pub use self::typed::run_typed;
use crate::entry::{CallResult, Entry};
use crate::session::Driving;
use crate::{CallKind, CallState, CallView, Result, Session, Turn, Update, wording};

const MOST_PARALLEL: usize = 8;
const LEAST_RESULT_BYTES: usize = 1000;

/// What came of a call, as far as the turn loop cares.
pub enum Effect {
    Looked(Option<PathBuf>),
    Acted(Option<PathBuf>),
    Failed,
}

/// One call on its way through the gate.
struct Passage<'a> {
    turn: &'a Turn,
    driving: &'a Driving,
    view: CallView,
    shown: bool,
    started: bool,
    advice: Option<Advice>,
    /// For `PermissionRequest` hooks: the tool's id, its groups and its arguments.
    identity: Option<(String, Vec<String>, Value)>,
}

/// Records a result for each call in order, until the turn is cancelled.
pub async fn run_all(turn: &Turn, driving: &Driving, mut calls: &[ToolCall]) -> Result<Vec<Effect>> {
    let most_bytes = (turn.most_result_bytes() / calls.len().max(1)).max(LEAST_RESULT_BYTES);
    let (mut effects, mut images) = (Vec::new(), Vec::new());
    while !calls.is_empty() && !turn.cancel.is_cancelled() {
        // Each is parsed and judged only when its turn comes: an earlier call may change where a path leads.
        let batch;
        (batch, calls) = calls.split_at(run_together(turn, calls));
        let passages: Vec<_> = batch.iter().map(|call| pass(turn, driving, call.clone())).collect();
        let mut results = futures::stream::iter(passages).buffered(MOST_PARALLEL);
        for call in batch {
            let mut result = results.next().await.expect("each call has its passage")?;
            result.saw = result.saw.filter(|(path, _)| result.text.len() <= most_bytes && path.to_str().is_some());
            result.text = if call.name == "read_file" && result.text.len() > most_bytes {
                let offset =
                    serde_json::from_str::<Value>(&call.arguments).ok().and_then(|input| input["offset"].as_u64());
                wording::first_lines(result.text, most_bytes, offset.unwrap_or(0) as usize)
            } else {
                wording::fitted(result.text, most_bytes)
            };
            let view = &result.view;
            effects.push(match (view.state, view.kind) {
                (CallState::Failed, _) => Effect::Failed,
                (_, CallKind::Edit | CallKind::Delete | CallKind::Execute | CallKind::Other) => {
                    Effect::Acted(view.path.clone())
                }
                _ => Effect::Looked(view.path.clone().filter(|_| view.meta.tool == "read_file")),
            });
            images.append(&mut result.images);
            turn.record(driving, Entry::Result(Box::new(result)))?;
        }
    }
    if calls.is_empty() && !images.is_empty() {
        turn.record(driving, Entry::Images(images))?;
    }
    Ok(effects)
}

/// The result of a call that the turn never got to, or that a crash cut short.
pub fn unfinished(call: &ToolCall, session: &Session, halt: Halt) -> CallResult {
    let equipment = session.state().equipment.clone();
    halted(Parsed::new(call, session, &equipment).view(call), halt, None)
}

/// How many of the first calls run in parallel: reads that ask nothing, or subagents.
fn run_together(turn: &Turn, calls: &[ToolCall]) -> usize {
    let (session, equipment) = (&turn.session, turn.equipment());
    let reads_freely = |call: &&ToolCall| {
        matches!(Parsed::new(call, session, &equipment), Parsed::Tool(call @ Call::Lookup(_))
            if session.policy.decide(&call.actions(), &session.rules_mode(false)).verdict == Verdict::Allow)
    };
    match calls {
        [_] => 1,
        _ if calls[0].name == subagent::NAME => calls.iter().take_while(|call| call.name == subagent::NAME).count(),
        _ => calls.iter().take_while(reads_freely).count().max(1),
    }
}

async fn pass(turn: &Turn, driving: &Driving, mut call: ToolCall) -> Result<CallResult> {
    let (session, equipment) = (&turn.session, turn.equipment());
    turn.cancel.run_until_cancelled(session.mcp.settle(&call.name)).await;
    let mut parsed = Parsed::new(&call, session, &equipment);
    let mut passage = Passage::new(turn, driving, parsed.view(&call));
    if equipment.hooks.is_empty() || matches!(parsed, Parsed::Broken(_)) {
        return passage.run(&call, parsed).await;
    }

    let (id, tags) = parsed.selector(&call);
    let groups: Vec<&str> = tags.iter().map(String::as_str).collect();
    let mut input = if let Parsed::Mcp(call) = &parsed {
        call.input()
    } else {
        serde_json::from_str(&call.arguments).unwrap_or_default()
    };
    if let Err(refusal) = passage.judge(&parsed.actions(), false).await {
        return Ok(*refusal);
    }
    let said = turn
        .fire(driving, Trigger::PreToolUse, About::Tool(&id, &groups), || json!({"tool_name": id, "tool_input": input}))
        .await?;
    if let Some(reason) = said.blocked {
        return Ok(passage.refuse(reason));
    } else if turn.cancel.is_cancelled() {
        passage.show(CallState::Pending);
        return Ok(halted(passage.view, Halt::NotStarted, None));
    }
    let mut notes = said.context;
    if let Some(rewritten) = said.input {
        (call.arguments, input) = (rewritten.to_string(), rewritten);
        notes.push(format!("A hook changed the arguments to: {}", wording::shortened(&call.arguments, 1000)));
        parsed = match parsed {
            Parsed::Mcp(written) => written.with_input(input.clone()).map_or_else(Parsed::Broken, Parsed::Mcp),
            _ => Parsed::new(&call, session, &equipment),
        };
        passage = Passage::new(turn, driving, parsed.view(&call));
    }
    (passage.advice, passage.identity) = (said.advice, Some((id.clone(), tags.clone(), input.clone())));

    let existed = passage.view.path.as_ref().is_some_and(|path| path.exists());
    let result = passage.run(&call, parsed).await?;
    let view = &result.view;
    if matches!(view.meta.halted, None | Some(Halt::TimedOut)) {
        let succeeded = view.state == CallState::Done;
        let fields =
            || json!({"tool_name": id, "tool_input": input, "tool_response": result.text, "tool_success": succeeded});
        notes.extend(turn.fire(driving, Trigger::PostToolUse, About::Tool(&id, &groups), fields).await?.context);
    }
    let file_event = match view.kind {
        CallKind::Delete => Some(Trigger::PostFileDelete),
        CallKind::Edit => Some(if existed { Trigger::PostFileSave } else { Trigger::PostFileCreate }),
        _ => None,
    };
    if let Some(trigger) = file_event.filter(|_| view.state == CallState::Done) {
        notes.extend(
            turn.fire(driving, trigger, About::Path(&view.meta.subject), || json!({"file_path": view.path}))
                .await?
                .context,
        );
    }
    Ok(result.with_notes(&notes))
}

impl<'a> Passage<'a> {
    fn new(turn: &'a Turn, driving: &'a Driving, mut view: CallView) -> Self {
        if let Some(delegate) = &turn.delegate {
            // Another conversation's server may have numbered its calls the same way.
            (view.id, view.meta.parent) = (format!("{}/{}", delegate.call, view.id), Some(delegate.call.clone()));
        }
        Self { turn, driving, view, shown: false, started: false, advice: None, identity: None }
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

fn halted(mut view: CallView, halt: Halt, note: Option<String>) -> CallResult {
    let text = wording::halted(halt, note.as_deref());
    (view.state, view.meta.halted, view.meta.note) = (CallState::Failed, Some(halt), note);
    CallResult { text, view, saw: None, images: Vec::new() }
}
