//! A command that the user typed as `!LINE`. Nothing is asked, but a denial holds, and what it changes is checkpointed.

use belay_permissions::{Decision, Verdict};
use belay_protocol::{CallMeta, Mode};
use belay_tools::Call;
use serde_json::json;

use super::{Passage, shell};
use crate::entry::CallResult;
use crate::session::Driving;
use crate::{CallKind, CallView, Result, Turn, wording};

const TOOL: &str = if cfg!(windows) { "execute_pwsh" } else { "execute_bash" };
/// The most that any command gets. The user is there to stop it.
const SECONDS: u64 = 3600;

pub async fn run_typed(turn: &Turn, driving: &Driving, line: &str) -> Result<CallResult> {
    let session = &turn.session;
    let meta = CallMeta { tool: "own_command".to_owned(), subject: line.to_owned(), ..CallMeta::default() };
    let view = CallView::new(wording::headline(line), CallKind::Execute, meta);
    let mut passage = Passage::new(turn, driving, view);
    let call = match Call::parse(TOOL, &json!({"command": line, "timeout": SECONDS}).to_string(), session.root()) {
        Ok(call) => call,
        Err(problem) => return Ok(passage.fail(problem)),
    };
    let Call::Shell(command) = &call else { unreachable!("the shell tool's calls are commands") };
    let on_autopilot = session.state().choices.mode == Mode::Autopilot;
    let confined = on_autopilot && !session.policy.sandbox_settings().is_ok_and(|settings| !settings.required);
    match passage.judge(&call.actions(), !confined).await {
        Ok(decision) => {
            Ok(shell::attempt(&mut passage, command, &Decision { verdict: Verdict::Allow, ..decision }).await?.result)
        }
        Err(refusal) => Ok(*refusal),
    }
}
