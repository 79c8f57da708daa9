//! Runs the hooks of one event, and gathers what they say. Each run shows in the timeline and is checkpointed.

mod call;
mod said;

use std::time::Duration;

use belay_config::kiro::{Confirm, Hook, HookAction, HookFormat, Scope, Trigger};
use belay_process::{Command, Ending, HookOutcome};
use belay_protocol::{ApprovalMeta, CallMeta, HookRun, Mode};
use serde::Deserialize;
use serde_json::{Value, json};

pub(super) use self::call::{HookedCall, around};
use self::said::Said;
use super::Passage;
use crate::entry::Entry;
use crate::session::Driving;
use crate::{Answer, Approval, CallKind, CallState, CallView, Result, Turn, blocking};

const NO_LIMIT: Duration = Duration::from_secs(24 * 3600);

/// What an event is about, for the hooks' matchers.
#[derive(Clone, Copy)]
pub enum About<'a> {
    Nothing,
    Prompt(&'a str),
    Tool(&'a str, &'a [&'a str]),
    Path(&'a str),
    /// One hook, by its id.
    Hook(&'a str),
}

impl Turn {
    pub(crate) fn hooks_for(&self, trigger: Trigger, about: About<'_>) -> Vec<Hook> {
        let matches = |hook: &&Hook| match about {
            About::Nothing => true,
            About::Prompt(text) => hook.matches_prompt(text),
            About::Tool(id, tags) => hook.matches_tool(id, tags),
            About::Path(path) => hook.matches_path(path),
            About::Hook(id) => hook.id() == id,
        };
        self.equipment().hooks.iter().filter(|hook| hook.trigger == trigger).filter(matches).cloned().collect()
    }

    /// All of them run, even after one has blocked. `fields` gives the event's own part of their input.
    pub(crate) async fn fire(
        &self,
        driving: &Driving,
        trigger: Trigger,
        about: About<'_>,
        fields: impl FnOnce() -> Value,
    ) -> Result<Said> {
        let (hooks, mut said) = (self.hooks_for(trigger, about), Said::default());
        if hooks.is_empty() {
            return Ok(said);
        }
        let fields = fields();
        for hook in hooks {
            if self.cancel.is_cancelled() {
                break;
            }
            let (kind, subject) = match &hook.action {
                HookAction::Command(line) => (CallKind::Execute, line),
                HookAction::Agent(prompt) => (CallKind::Other, prompt),
            };
            // Or a hook that asks for an edit would be set off by that edit for ever.
            let occasion = format!("{} {} {}", hook.id(), fields["tool_input"], fields["file_path"]);
            if kind == CallKind::Other && !self.heeded.lock().insert(occasion) {
                continue;
            }
            let run = Some(HookRun { name: hook.name.clone(), trigger: trigger.id().to_owned() });
            let meta = CallMeta { tool: "hook".to_owned(), subject: subject.clone(), hook: run, ..CallMeta::default() };
            let view = CallView::new(format!("Hook {}", hook.name), kind, meta);
            let mut passage = Passage::new(self, driving, view);
            let (state, shown) = match &hook.action {
                HookAction::Agent(prompt) => {
                    said.hear_prompt(&hook, prompt);
                    (CallState::Done, String::new())
                }
                HookAction::Command(line) => passage.run_hook(&hook, line, &fields, &mut said).await,
            };
            self.session.record(driving, Entry::Aside(Box::new(passage.finish(state, shown))))?;
        }
        Ok(said)
    }
}

impl Passage<'_> {
    async fn run_hook(&mut self, hook: &Hook, line: &str, fields: &Value, said: &mut Said) -> (CallState, String) {
        if let Some(confirm) = &hook.confirm
            && !self.confirmed(hook, confirm.clone(), fields, said).await
        {
            return (CallState::Done, "Skipped.".to_owned());
        }
        match self.hook_command(hook, line, fields).await {
            Ok(outcome) => {
                said.hear_command(hook, &outcome);
                let state = if outcome.ending == Ending::Exited(0) { CallState::Done } else { CallState::Failed };
                (state, format!("{}{}", outcome.stdout, outcome.stderr))
            }
            Err(problem) => {
                said.block(hook, &format!("It could not run: {problem}"));
                (CallState::Failed, problem)
            }
        }
    }

    async fn confirmed(&mut self, hook: &Hook, mut confirm: Confirm, fields: &Value, said: &mut Said) -> bool {
        if let Some(line) = confirm.confirm_command.clone()
            && let Ok(outcome) = self.hook_command(hook, &line, fields).await
            && let (Ending::Exited(0), Ok(printed)) = (outcome.ending, said::printed(&outcome))
        {
            if printed["skip"] == true {
                return false;
            }
            confirm = Confirm::deserialize(printed).unwrap_or(confirm);
        }
        self.show(CallState::Pending);
        let meta = ApprovalMeta { reason: confirm.question, question: true, ..ApprovalMeta::default() };
        let answers = confirm.options.iter().map(|option| option.label.clone()).collect();
        let Answer::Chose(index) =
            self.turn.session.ask(&Approval { view: self.view.clone(), meta, answers }, &self.turn.cancel).await
        else {
            return false;
        };
        let chosen = confirm.options.get(index);
        said.context.extend(chosen.and_then(|option| option.continue_reason.clone()));
        chosen.is_some_and(|option| option.run)
    }

    async fn hook_command(
        &mut self,
        hook: &Hook,
        line: &str,
        fields: &Value,
    ) -> std::result::Result<HookOutcome, String> {
        let (session, root) = (&self.turn.session, self.turn.session.root().to_string_lossy());
        let mut event = json!({"session_id": session.id(), "hook_event_name": hook.event_name(), "cwd": root});
        event.as_object_mut().expect("it was just made one").extend(fields.as_object().cloned().unwrap_or_default());
        let legacy = legacy_event(fields).replace('\0', "");
        let mut variables = vec![("KIRO_SESSION_ID", session.id()), ("WORKSPACE_ROOT", &*root)];
        variables.extend((hook.format == HookFormat::Legacy).then_some(("USER_PROMPT", legacy.as_str())));
        variables.extend(fields["file_path"].as_str().map(|path| ("KIRO_FILE_PATH", path)));
        let line = with_variables(line);

        // On autopilot, a sandboxed command could have rewritten whatever a project's hook runs.
        let (asker, confined) =
            (session.clone(), hook.origin.scope == Scope::Project && session.state().choices.mode == Mode::Autopilot);
        let sandboxed = confined && blocking(move || asker.sandbox_availability().is_ok()).await;
        if !sandboxed && hook.origin.scope == Scope::Project {
            let (checker, hook) = (session.clone(), hook.clone());
            if blocking(move || checker.reload_setup() && !checker.setup.trusts_hook(&hook)).await {
                return Err(
                    "Its script has changed since the project was trusted. The next prompt asks again.".to_owned()
                );
            }
        }
        self.show(CallState::Running);
        let observation =
            self.observe(&format!("the hook {}", hook.name), sandboxed).await.map_err(|refusal| refusal.text)?;
        let (time_limit, sandbox) = (hook.timeout.unwrap_or(NO_LIMIT), observation.sandbox.as_ref());
        let command = Command { line: &line, folder: session.root(), time_limit, keep_running: false, sandbox };
        let ran = session.jobs.run_hook(command, event.to_string().as_bytes(), &variables, &self.turn.cancel).await;
        self.observed(observation, ran.as_ref().is_ok_and(|outcome| outcome.left_running)).await;
        let outcome = ran.map_err(|error| error.to_string())?;
        self.note_ending(outcome.ending);
        Ok(outcome)
    }
}

/// What `.kiro.hook` files read from `USER_PROMPT`.
fn legacy_event(fields: &Value) -> String {
    match &fields["tool_name"] {
        Value::Null => fields["prompt"].as_str().unwrap_or_default().to_owned(),
        name => json!({"toolName": name, "toolArgs": fields["tool_input"], "toolResult": fields["tool_response"], "toolSuccess": fields["tool_success"]}).to_string(),
    }
}

/// Placeholders become variables, never text spliced in, so that a file's name is never run.
fn with_variables(line: &str) -> String {
    let (root, file) = if cfg!(windows) {
        ("${env:WORKSPACE_ROOT}", "${env:KIRO_FILE_PATH}")
    } else {
        ("${WORKSPACE_ROOT}", "${KIRO_FILE_PATH}")
    };
    let line = ["\"{{filePath}}\"", "'{{filePath}}'"]
        .iter()
        .fold(line.to_owned(), |line, quoted| line.replace(quoted, "{{filePath}}"));
    let mut pieces = line.split("{{filePath}}");
    let first = pieces.next().unwrap_or_default().to_owned();
    let line = pieces.fold(first, |line, piece| {
        let quote = if line.matches('"').count() % 2 == 0 { "\"" } else { "" };
        format!("{line}{quote}{file}{quote}{piece}")
    });
    line.replace("${WORKSPACE_ROOT}", root)
}
