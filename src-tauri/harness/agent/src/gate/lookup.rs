//! Calls that only read.

use belay_permissions::Policy;
use belay_tools::{Call, Lookup, Output, ToolError};
use tokio_util::sync::CancellationToken;

use super::Passage;
use crate::entry::CallResult;
use crate::{CallState, Session, blocking};

pub async fn run(passage: &mut Passage<'_>, call: &Call, lookup: &Lookup) -> CallResult {
    if let Err(refusal) = passage.permit(&call.actions()).await {
        return *refusal;
    }
    passage.show(CallState::Running);
    let (session, lookup, cancel) = (passage.turn.session.clone(), lookup.clone(), passage.turn.cancel.clone());
    let delegate = passage.turn.delegate.clone();
    match blocking(move || session.look(&lookup, delegate.as_ref().map(|delegate| &delegate.policy), &cancel)).await {
        Ok(output) => {
            passage.view.meta.summary = Some(output.summary);
            CallResult { saw: output.saw, ..passage.finish(CallState::Done, output.text) }
        }
        Err(problem) => passage.fail(problem),
    }
}

impl Session {
    /// Leaves out of searches and listings what the session's rules hide, and `also` a subagent's. Blocks.
    pub(crate) fn look(
        &self,
        lookup: &Lookup,
        also: Option<&Policy>,
        cancel: &CancellationToken,
    ) -> Result<Output, ToolError> {
        let rules: Vec<_> = [&self.policy].into_iter().chain(also).map(Policy::snapshot).collect();
        let lookup = lookup.clone().over(|path| self.unsaved(path));
        lookup.run(&|path, seen| rules.iter().all(|rules| rules.shows(path, seen)), cancel)
    }
}
