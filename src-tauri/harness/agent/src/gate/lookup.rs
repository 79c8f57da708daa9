//! Calls that only read.

use belay_permissions::Decision;
use belay_tools::Lookup;

use super::Passage;
use crate::entry::CallResult;
use crate::{CallState, blocking};

pub async fn run(passage: &mut Passage<'_>, lookup: Lookup, decision: Decision) -> CallResult {
    if let Some(refusal) = passage.refusal(decision).await {
        return refusal;
    }
    passage.show(CallState::Running);
    let (session, cancel) = (passage.turn.session.clone(), passage.turn.cancel.clone());
    let run = move || {
        let rules = session.policy.snapshot();
        lookup.run(&|path, seen| rules.shows(path, seen), &cancel)
    };
    match blocking(run).await {
        Ok(output) => {
            passage.view.meta.summary = Some(output.summary);
            CallResult {
                saw: output.saw.filter(|(path, _)| path.to_str().is_some()),
                ..passage.finish(CallState::Done, output.text)
            }
        }
        Err(problem) => passage.fail(problem),
    }
}
