//! Belay's own slash commands, for clients with no buttons for them. The model never sees one.

mod restore;

use belay_config::kiro::{Hook, Trigger};
use belay_protocol::{StopCause, TrustState};

use crate::equipment::Equipment;
use crate::session::Driving;
use crate::spec::Wish;
use crate::{Ending, Error, Result, Turn, Update};

pub struct Command {
    pub name: &'static str,
    pub description: &'static str,
    pub hint: Option<&'static str>,
}

pub const COMMANDS: [Command; 11] = [
    Command { name: "trust", description: "Decide again whether this project's hooks and servers may run", hint: None },
    Command { name: "hook", description: "Run a manual hook", hint: Some("NAME") },
    Command {
        name: "mcp",
        description: "Show the MCP servers, sign in to one, or restart it",
        hint: Some("[auth|logout|restart NAME]"),
    },
    Command {
        name: "spec",
        description: "Plan a feature or a bug fix as a spec, and run its tasks",
        hint: Some("[new|write|analyze|view|run|undo|resume] …"),
    },
    Command { name: "compact", description: "Summarise the older conversation to free the context window", hint: None },
    Command { name: "checkpoints", description: "List this session's checkpoints", hint: None },
    Command {
        name: "restore",
        description: "Go back to just before a prompt, keeping your own edits",
        hint: Some("NUMBER [files|conversation] [force]"),
    },
    Command { name: "undo", description: "Take back one turn's file changes", hint: Some("[NUMBER] [force]") },
    Command {
        name: "redo",
        description: "Reverse a restore or undo: the last one that stands, by default",
        hint: Some("[NUMBER] [force]"),
    },
    Command { name: "deliver", description: "Push the work, and open its pull request", hint: Some("[BRANCH]") },
    Command { name: "rewind", description: "Branch a new session just before a prompt", hint: Some("NUMBER") },
];

pub struct Invocation {
    command: &'static Command,
    words: Vec<String>,
    /// The words as they were written.
    line: String,
}

/// Any other text, such as a path that starts with a slash, is a prompt.
pub fn parse(text: &str) -> Option<Invocation> {
    let mut words = text.trim().strip_prefix('/')?.split_whitespace().map(str::to_owned);
    // A manual hook is a turn, with a checkpoint of its own.
    let name = words.next().map(|name| name.to_lowercase()).filter(|name| name != "hook")?;
    let command = COMMANDS.iter().find(|command| command.name == name)?;
    let line = text.trim().split_once(char::is_whitespace).unwrap_or_default().1.to_owned();
    Some(Invocation { command, words: words.collect(), line })
}

pub fn is_own(text: &str) -> bool {
    parse(text).is_some() || text.split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("/hook"))
}

/// The hook that a prompt of the form `/hook NAME` runs.
pub fn manual_hook(text: &str, equipment: &Equipment) -> Result<Option<Hook>> {
    let (command, name) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    if !command.eq_ignore_ascii_case("/hook") {
        return Ok(None);
    }
    let mut manual = equipment.hooks.iter().filter(|hook| hook.trigger == Trigger::Manual);
    let names: Vec<&str> = manual.clone().map(|hook| hook.name.as_str()).collect();
    let unknown = || {
        Error::invalid(format!(
            "No manual hook {:?} is in force. These are: {}.",
            name.trim(),
            if names.is_empty() { "none".to_owned() } else { names.join(", ") }
        ))
    };
    manual.find(|hook| hook.name.eq_ignore_ascii_case(name.trim())).cloned().map(Some).ok_or_else(unknown)
}

impl Invocation {
    /// Most commands answer with a text, and one that was `typed` does so when it fails too: a script needs the error.
    /// The others are work, which ends as a prompt's does.
    pub async fn run(self, turn: &Turn, driving: &Driving, typed: bool) -> Result<Ending> {
        let mut words: Vec<&str> = self.words.iter().map(String::as_str).collect();
        let force = words.pop_if(|word| *word == "force").is_some();
        let answer = match (self.command.name, &words[..]) {
            ("compact", _) => return turn.compact_now(driving).await,
            ("spec", _) => match turn.read_spec_command(&self.line).await {
                Ok(Wish::Work(work)) => return turn.work_on_spec(driving, work).await,
                Ok(Wish::Resume(work)) => return turn.take_up_spec(driving, work).await,
                Ok(Wish::Undo(task)) => self.confirm_and_restore(turn, driving, task, force).await,
                Ok(Wish::Text(text)) => Ok(text),
                Err(error) => Err(error),
            },
            ("trust", []) => ask_trust_again(turn).await,
            ("deliver", [] | [_]) => turn.deliver_command(driving, words.first().copied()).await,
            ("mcp", words) => turn.session.mcp_command(words).await,
            ("checkpoints", []) => restore::list(&turn.session),
            ("rewind", [number]) => restore::rewind(turn, number).await,
            ("restore" | "undo" | "redo", words) => self.take_back(turn, driving, words, force).await,
            _ => Err(self.usage()),
        };
        let text = answer.or_else(|error| if typed { Ok(error.message) } else { Err(error) })?;
        turn.session.announce(&Update::Text { message_id: crate::new_id(), text });
        Ok(turn.cancel.is_cancelled().then_some(StopCause::Cancelled))
    }

    fn usage(&self) -> Error {
        let hint = self.command.hint.map(|hint| format!(" {hint}")).unwrap_or_default();
        Error::invalid(format!("Usage: `/{}{hint}`", self.command.name))
    }
}

async fn ask_trust_again(turn: &Turn) -> Result<String> {
    turn.session.take_up_setup().await;
    turn.settle_trust(true).await?;
    let words = match turn.session.setup.trust().state {
        TrustState::NotNeeded => "This project has nothing that would run.",
        TrustState::Trusted => "This project is trusted.",
        TrustState::Declined | TrustState::Undecided => "This project's hooks, servers and allow rules are off.",
    };
    Ok(words.to_owned())
}
