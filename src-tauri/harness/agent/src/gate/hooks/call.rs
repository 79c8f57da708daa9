//! A tool call between its hooks, which may block it, advise on it, rewrite it, and add to its result.

use belay_config::kiro::Trigger;
use belay_models::ToolCall;
use belay_protocol::Halt;
use serde_json::{Value, json};

use super::{About, Said};
use crate::entry::CallResult;
use crate::gate::catalogue::Parsed;
use crate::gate::{Passage, halted};
use crate::session::Driving;
use crate::{CallKind, CallState, Result, Turn, wording};

/// A call as hooks know it.
#[derive(Clone)]
pub struct HookedCall {
    id: String,
    tags: Vec<String>,
    input: Value,
}

/// No hook hears of a call that the rules deny.
pub async fn around(mut passage: Passage<'_>, mut call: ToolCall, mut parsed: Parsed) -> Result<CallResult> {
    let Passage { turn, driving, .. } = passage;
    if let Err(refusal) = passage.judge(&parsed.actions(), false).await {
        return Ok(*refusal);
    }
    let mut hooked = HookedCall::new(&call, &parsed);
    let said = hooked.fire(turn, driving, Trigger::PreToolUse, None).await?;
    if let Some(reason) = said.blocked {
        return Ok(passage.refuse(reason));
    } else if turn.cancel.is_cancelled() {
        passage.show(CallState::Pending);
        return Ok(halted(passage.view, Halt::NotStarted, None));
    }
    let mut notes = said.context;
    if let Some(input) = said.input {
        (call.arguments, hooked.input) = (input.to_string(), input.clone());
        notes.push(format!("A hook changed the arguments to: {}", wording::shortened(&call.arguments, 1000)));
        parsed = match parsed {
            Parsed::Mcp(written) => written.with_input(input).map_or_else(Parsed::Broken, Parsed::Mcp),
            _ => Parsed::new(&call, &turn.session, &turn.equipment()),
        };
        passage = Passage::new(turn, driving, parsed.view(&call));
    }
    (passage.advice, passage.hooked) = (said.advice, Some(hooked.clone()));

    let existed = passage.view.path.as_ref().is_some_and(|path| path.exists());
    let result = passage.run(&call, parsed).await?;

    let view = &result.view;
    if matches!(view.meta.halted, None | Some(Halt::TimedOut)) {
        notes.extend(hooked.fire(turn, driving, Trigger::PostToolUse, Some(&result)).await?.context);
    }
    let file_event = match view.kind {
        CallKind::Delete => Some(Trigger::PostFileDelete),
        CallKind::Edit => Some(if existed { Trigger::PostFileSave } else { Trigger::PostFileCreate }),
        _ => None,
    };
    if let Some(trigger) = file_event.filter(|_| view.state == CallState::Done) {
        let fields = || json!({"file_path": view.path});
        notes.extend(turn.fire(driving, trigger, About::Path(&view.meta.subject), fields).await?.context);
    }
    Ok(result.with_notes(&notes))
}

impl HookedCall {
    fn new(call: &ToolCall, parsed: &Parsed) -> Self {
        let (id, tags) = parsed.selector(call);
        let input = match parsed {
            Parsed::Mcp(call) => call.input(),
            _ => serde_json::from_str(&call.arguments).unwrap_or_default(),
        };
        Self { id, tags, input }
    }

    pub async fn fire(
        &self,
        turn: &Turn,
        driving: &Driving,
        trigger: Trigger,
        result: Option<&CallResult>,
    ) -> Result<Said> {
        let fields = || {
            let mut fields = json!({"tool_name": self.id, "tool_input": self.input});
            if let Some(result) = result {
                fields["tool_response"] = json!(result.text);
                fields["tool_success"] = json!(result.view.state == CallState::Done);
            }
            fields
        };
        let tags: Vec<&str> = self.tags.iter().map(String::as_str).collect();
        turn.fire(driving, trigger, About::Tool(&self.id, &tags), fields).await
    }
}
