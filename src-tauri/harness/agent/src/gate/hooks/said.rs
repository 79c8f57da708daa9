//! Reads what a hook means from its exit code and what it printed.

use belay_config::kiro::{Hook, Trigger};
use belay_json::{MOST_VALUES, has_more_values};
use belay_process::{Ending, HookOutcome};
use serde_json::Value;

use crate::gate::Advice;
use crate::wording;

const MOST_SAID_BYTES: usize = 10_000;

/// What the hooks of one event said, together.
#[derive(Default)]
pub struct Said {
    /// Why the prompt, call or compaction must not go ahead.
    pub blocked: Option<String>,
    /// For the model to read. After `Stop`, it starts another round.
    pub context: Vec<String>,
    pub(in crate::gate) advice: Option<Advice>,
    /// Arguments in place of the call's own.
    pub(super) input: Option<Value>,
}

impl Said {
    pub(super) fn hear_prompt(&mut self, hook: &Hook, prompt: &str) {
        if hook.trigger == Trigger::PreToolUse {
            self.block(hook, &format!("Do this first, then make the same call again if it still stands: {prompt}"));
        } else {
            self.tell(hook, prompt);
        }
    }

    pub(super) fn hear_command(&mut self, hook: &Hook, outcome: &HookOutcome) {
        let (printed, excess) = match printed(outcome) {
            Ok(printed) => (printed, None),
            Err(excess) => (Value::Null, Some(excess)),
        };
        let words = if outcome.stderr.trim().is_empty() { &outcome.stdout } else { &outcome.stderr };
        match (hook.trigger, outcome.ending) {
            (_, Ending::Cancelled) => {}
            (Trigger::Stop, Ending::Exited(0)) if printed["decision"] == "block" => {
                self.tell(hook, printed["reason"].as_str().unwrap_or("Go on."))
            }
            (Trigger::Stop, Ending::Exited(1)) => self.tell(hook, &format!("It failed. {words}")),
            (Trigger::Stop, _) => {}
            (Trigger::PreToolUse | Trigger::PermissionRequest, Ending::Exited(0)) => match excess {
                Some(limit) => {
                    self.block(hook, &format!("It printed more than {limit}, so its decision was not read."))
                }
                None => self.hear_decision(hook, &printed),
            },
            (_, Ending::Exited(0)) => self.tell(hook, &outcome.stdout),
            (_, Ending::Exited(2)) if can_block(hook.trigger) => self.block(hook, words),
            // A guard that gave no answer has not agreed.
            (_, Ending::TimedOut) => self.block(hook, "It did not answer in time."),
            (_, ending) if can_block(hook.trigger) => {
                if let Some(cause) = breakdown(ending) {
                    self.block(hook, &format!("{cause}. {words}"));
                }
            }
            _ => self.tell(hook, &format!("It failed. {words}")),
        }
    }

    /// Kiro documents no one shape, so each that hooks print is taken.
    fn hear_decision(&mut self, hook: &Hook, printed: &Value) {
        let places = [&printed["hookSpecificOutput"]["decision"], &printed["hookSpecificOutput"], printed];
        let field = |names: &[&str]| {
            places
                .iter()
                .flat_map(|place| names.iter().map(|name| &place[name]))
                .find(|value| value.is_string())?
                .as_str()
        };
        let reason = field(&["permissionDecisionReason", "reason", "message"]).unwrap_or("It gave no reason.");
        match field(&["permissionDecision", "behavior", "decision"]) {
            Some("deny" | "block") => self.block(hook, reason),
            Some("ask") => self.advice = Some(Advice::Ask(format!("The hook {} asks. {reason}", hook.name))),
            Some("allow") => drop(self.advice.get_or_insert(Advice::Allow)),
            _ => {}
        }
        self.input = places
            .iter()
            .map(|place| &place["updatedInput"])
            .find(|input| input.is_object())
            .cloned()
            .or(self.input.take());
    }

    pub(super) fn block(&mut self, hook: &Hook, reason: &str) {
        if can_block(hook.trigger) {
            let reason =
                format!("Blocked by the hook {}. {}", hook.name, wording::shortened(reason.trim(), MOST_SAID_BYTES));
            self.blocked =
                Some(self.blocked.take().map_or_else(|| reason.clone(), |earlier| format!("{earlier}\n{reason}")));
        }
    }

    fn tell(&mut self, hook: &Hook, text: &str) {
        if !text.trim().is_empty() {
            self.context.push(format!(
                "The user's hook {} says: {}",
                hook.name,
                wording::shortened(text.trim(), MOST_SAID_BYTES)
            ));
        }
    }
}

/// The object that a hook printed, or null if it printed something else. The error is the limit that it passed.
pub(super) fn printed(outcome: &HookOutcome) -> Result<Value, &'static str> {
    let text = outcome.answer.as_deref().ok_or("16 MB")?.trim_start_matches('\u{feff}').trim_start();
    if !text.starts_with('{') {
        Ok(Value::Null)
    } else if has_more_values(text.as_bytes(), MOST_VALUES) {
        Err("250,000 JSON values")
    } else {
        Ok(serde_json::from_str(text).unwrap_or_default())
    }
}

/// Why a hook gave no answer, if its ending is the shell's or the system's word rather than its own.
fn breakdown(ending: Ending) -> Option<String> {
    Some(match ending {
        Ending::Exited(126) => "It could not run: its command is not executable".into(),
        // The second is `cmd`'s.
        Ending::Exited(127 | 9009) => "It could not run: its command was not found".into(),
        Ending::Signalled(signal) => format!("It was ended by signal {signal}"),
        // How a shell or the sandbox reports the same of its child.
        Ending::Exited(code @ 129..=192) => format!("It was ended by signal {} (exit code {code})", code - 128),
        // Windows gives the status of the fault.
        Ending::Exited(code @ ..-1) => format!("It crashed with status {code:#X}"),
        _ => return None,
    })
}

fn can_block(trigger: Trigger) -> bool {
    matches!(
        trigger,
        Trigger::UserPromptSubmit
            | Trigger::PreToolUse
            | Trigger::PermissionRequest
            | Trigger::PreCompact
            | Trigger::PreTaskExec
    )
}
