//! The calls of one reply: which of them run together, and how much of each result the model reads.

use std::path::PathBuf;

use belay_models::ToolCall;
use belay_permissions::Verdict;
use belay_tools::Call;
use futures::StreamExt;
use serde_json::Value;

use super::catalogue::Parsed;
use super::{pass, subagent};
use crate::entry::{CallResult, Entry};
use crate::session::Driving;
use crate::{CallKind, CallState, CallView, Result, Turn, wording};

const MOST_PARALLEL: usize = 8;
const LEAST_RESULT_BYTES: usize = 1000;

/// What came of a call, as far as the turn loop cares.
pub enum Effect {
    Looked(Option<PathBuf>),
    Acted(Option<PathBuf>),
    Failed,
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
            let mut result = fitted(results.next().await.expect("each call has its passage")?, call, most_bytes);
            effects.push(effect(&result.view));
            images.append(&mut result.images);
            turn.record(driving, Entry::Result(Box::new(result)))?;
        }
    }
    if calls.is_empty() && !images.is_empty() {
        turn.record(driving, Entry::Images(images))?;
    }
    Ok(effects)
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

fn fitted(mut result: CallResult, call: &ToolCall, most_bytes: usize) -> CallResult {
    result.saw = result.saw.filter(|(path, _)| result.text.len() <= most_bytes && path.to_str().is_some());
    result.text = if call.name == "read_file" && result.text.len() > most_bytes {
        let offset = serde_json::from_str::<Value>(&call.arguments).ok().and_then(|input| input["offset"].as_u64());
        wording::first_lines(result.text, most_bytes, offset.unwrap_or(0) as usize)
    } else {
        wording::fitted(result.text, most_bytes)
    };
    result
}

fn effect(view: &CallView) -> Effect {
    match (view.state, view.kind) {
        (CallState::Failed, _) => Effect::Failed,
        (_, CallKind::Edit | CallKind::Delete | CallKind::Execute | CallKind::Other) => {
            Effect::Acted(view.path.clone())
        }
        _ => Effect::Looked(view.path.clone().filter(|_| view.meta.tool == "read_file")),
    }
}
