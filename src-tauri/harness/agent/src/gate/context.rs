//! Calls that load a skill, a steering file or a Power.

use super::{Advice, Passage};
use crate::entry::CallResult;
use crate::setup::SetupCall;
use crate::{CallState, blocking};

pub async fn run(passage: &mut Passage<'_>, call: SetupCall) -> CallResult {
    let (session, agent) = (passage.turn.session.clone(), passage.turn.equipment().name().map(str::to_owned));
    // The user put it there to be used, and a Power's tools are judged one by one.
    passage.advice.get_or_insert(Advice::Allow);
    if let Err(refusal) = passage.permit(&[session.setup.action(&call)]).await {
        return *refusal;
    }
    match blocking(move || session.setup.call(&call, agent.as_deref(), &session.policy)).await {
        Ok(disclosed) => {
            passage.turn.session.activate_servers(disclosed.servers);
            passage.finish(CallState::Done, disclosed.disclosure.text)
        }
        Err(problem) => passage.fail(problem),
    }
}
