//! Commands: in the sandbox or out of it, as the model wrote them or as the user edited them.

use std::time::Instant;

use belay_models::ToolCall;
use belay_permissions::{Decision, Verdict};
use belay_process::Ending;
use belay_protocol::{Event, Halt, Mode};
use belay_tools::{Call, Shell};

use super::Passage;
use super::approval::Refusal;
use crate::entry::CallResult;
use crate::outbox::Outbox;
use crate::{CallState, Error, Result, Update};

/// One run of a command.
pub struct Attempt {
    pub result: CallResult,
    /// How the sandbox seems to have been in its way.
    obstacle: Option<String>,
}

pub async fn run(passage: &mut Passage<'_>, written: &ToolCall, mut shell: Shell) -> Result<CallResult> {
    passage.view.meta.folder = shell.folder().map(str::to_owned);
    let (original, on_autopilot) =
        (shell.command().to_owned(), passage.turn.session.state().choices.mode == Mode::Autopilot);
    let policy = &passage.turn.session.policy;
    let may_leave = on_autopilot && policy.sandbox_settings().is_ok_and(|settings| !settings.required);
    let leaving =
        (shell.outside_sandbox() && may_leave).then(|| "The agent asks to run this outside the sandbox.".to_owned());
    let decision = match permit(passage, written, &mut shell, leaving).await {
        Ok(decision) => decision,
        Err(refusal) => return Ok(*refusal),
    };
    let Attempt { mut result, obstacle } = attempt(passage, &shell, &decision).await?;

    if let Some(obstacle) = obstacle.filter(|_| may_leave && !passage.turn.cancel.is_cancelled()) {
        passage.view.output = Some(result.text.clone());
        let reason = format!("It failed in the sandbox: {obstacle}. Outside, it has your rights.");
        match permit(passage, written, &mut shell, Some(reason)).await {
            Ok(decision) => {
                passage.view.output = None;
                result = attempt(passage, &shell, &decision).await?.result;
                result.text.insert_str(0, &format!("[It failed in the sandbox: {obstacle}. The user ran it again outside. Set outside_sandbox for such a command.]\n"));
            }
            Err(refusal) => {
                let note =
                    refusal.view.meta.note.as_ref().map(|note| format!(" Their note: {note}")).unwrap_or_default();
                result.text.push_str(&format!("\n[The user did not let it run outside the sandbox.{note}]"));
                result.view.meta.note = refusal.view.meta.note;
            }
        }
    }
    if shell.command() != original {
        result.text.insert_str(0, &format!("[The user changed the command to: {}]\n", shell.command()));
    }
    Ok(result)
}

/// Puts the user's own line in `shell` if they edit it. `leaving` says why it would run outside the sandbox.
async fn permit(
    passage: &mut Passage<'_>,
    written: &ToolCall,
    shell: &mut Shell,
    leaving: Option<String>,
) -> std::result::Result<Decision, Refusal> {
    let actions = Call::Shell(shell.clone()).actions();
    let decision = passage.judge(&actions, leaving.is_some()).await?;
    let Some(line) = passage.approve(&actions, &decision, leaving).await? else { return Ok(decision) };

    let mut arguments: serde_json::Map<_, _> = serde_json::from_str(&written.arguments).unwrap_or_default();
    arguments.insert("command".to_owned(), line.into());
    let edited =
        Call::parse(&written.name, &serde_json::Value::from(arguments).to_string(), passage.turn.session.root());
    let edited = edited.map_err(|problem| {
        Box::new(passage.fail(format!("The user edited the command, and it cannot run: {problem}")))
    })?;
    (passage.view.title, passage.view.meta.subject) = (edited.title(), edited.subject().to_owned());
    // The user wrote it, so only a denial can stop it.
    let decision = passage.judge(&edited.actions(), true).await?;
    if let Call::Shell(edited) = edited {
        *shell = edited;
    }
    Ok(Decision { verdict: Verdict::Allow, ..decision })
}

pub async fn attempt(passage: &mut Passage<'_>, shell: &Shell, decision: &Decision) -> Result<Attempt> {
    let ended = |result| Ok(Attempt { result, obstacle: None });
    passage.view.meta.sandboxed = decision.sandboxed;
    passage.start()?;
    let mut observation = None;
    if decision.sandboxed || !decision.read_only {
        match passage.observe(shell.command(), decision.sandboxed).await {
            Ok(opened) => observation = Some(opened),
            Err(refusal) => return ended(*refusal),
        }
    }
    let (turn, outbox, start, id) = (passage.turn, Outbox::default(), Instant::now(), &passage.view.id);
    let on_output =
        |text: &str| outbox.push(Update::Event(Event::Output { tool_call_id: id.clone(), text: text.to_owned() }));
    let sandbox = observation.as_ref().and_then(|observation| observation.sandbox.as_ref());
    let in_editor = if sandbox.is_none() { turn.session.run_in_editor(shell, id, &turn.cancel).await } else { None };
    let ran = match in_editor {
        Some(ran) => ran,
        None => {
            let running = shell.run(&turn.session.jobs, sandbox, on_output, &turn.cancel);
            outbox.deliver_during(turn, running).await.map_err(Error::invalid)
        }
    };
    passage.view.meta.duration_ms = Some(start.elapsed().as_millis() as u64);
    let set_aside = match observation {
        Some(observation) => passage.observed(observation, ran.as_ref().is_ok_and(|output| output.left_running)).await,
        None => Vec::new(),
    };
    let output = match ran {
        Ok(output) => output,
        Err(problem) => return ended(passage.fail(problem)),
    };
    passage.note_ending(output.ending);
    let succeeded = matches!(output.ending, Ending::Exited(0) | Ending::Running) && set_aside.is_empty();
    let obstacle = output.obstacle.map(|obstacle| obstacle.to_string());
    let text = set_aside.iter().fold(output.text, |text, sentence| format!("{text}\n[{sentence}]"));
    Ok(Attempt { result: passage.finish(if succeeded { CallState::Done } else { CallState::Failed }, text), obstacle })
}

impl Passage<'_> {
    pub(super) fn note_ending(&mut self, ending: Ending) {
        self.view.meta.exit_code = ending.exit_code();
        self.view.meta.halted = match ending {
            Ending::TimedOut => Some(Halt::TimedOut),
            Ending::Cancelled => Some(Halt::Interrupted),
            _ => None,
        };
    }
}
