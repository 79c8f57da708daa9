//! Restore, its kin and compaction as slash commands, for clients with no buttons for them. The model never sees one.

use crate::equipment::Equipment;
use belay_config::kiro::{Hook, Trigger};
use belay_protocol::{
    ApprovalMeta, CallMeta, Choice, FileAction, RestorePlan, RestoreRequest, Scope, StopCause, TrustState,
};

use crate::entry::{Entry, Restore};
use crate::session::Driving;
use crate::spec::Wish;
use crate::wording::{count, headline};
use crate::{Answer, Approval, CallKind, CallState, CallView, Ending, Error, Result, Session, Turn, Update};

const MOST_FILES_LISTED: usize = 200;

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
    pub async fn run(self, turn: &Turn, driving: &Driving) -> Result<Ending> {
        if self.command.name == "compact" {
            return turn.compact_now(driving).await;
        }
        let answer = if self.command.name == "spec" {
            match turn.read_spec_command(&self.line).await {
                Ok(Wish::Work(work)) => return turn.work_on_spec(driving, work).await,
                Ok(Wish::Resume(work)) => return turn.take_up_spec(driving, work).await,
                Ok(Wish::Undo(task)) => {
                    self.confirm_and_restore(turn, driving, task, self.line.ends_with(" force")).await
                }
                Ok(Wish::Text(text)) => Ok(text),
                Err(error) => Err(error),
            }
        } else {
            self.answer(turn, driving).await
        };
        let text = answer.unwrap_or_else(|error| error.message);
        turn.session.announce(&Update::Text { message_id: crate::new_id(), text });
        Ok(turn.cancel.is_cancelled().then_some(StopCause::Cancelled))
    }

    async fn answer(&self, turn: &Turn, driving: &Driving) -> Result<String> {
        let session = &turn.session;
        let checkpoints = session.checkpoints()?;
        let numbered = |word: &str| {
            let found = word.parse::<usize>().ok().and_then(|number| checkpoints.get(number.checked_sub(1)?));
            found
                .map(|checkpoint| checkpoint.id.clone())
                .ok_or_else(|| Error::invalid(format!("There is no checkpoint {word}. `/checkpoints` lists them.")))
        };
        let at =
            |id, scope| RestoreRequest { checkpoint_id: Some(id), scope: Some(scope), ..RestoreRequest::default() };
        let mut words: Vec<&str> = self.words.iter().map(String::as_str).collect();
        let force = words.pop_if(|word| *word == "force").is_some();
        let request = match (self.command.name, &words[..]) {
            ("trust", []) => {
                session.take_up_setup().await;
                turn.settle_trust(true).await?;
                return Ok(match session.setup.trust().state {
                    TrustState::NotNeeded => "This project has nothing that would run.",
                    TrustState::Trusted => "This project is trusted.",
                    TrustState::Declined | TrustState::Undecided => {
                        "This project's hooks, servers and allow rules are off."
                    }
                }
                .to_owned());
            }
            ("deliver", [] | [_]) => return turn.deliver_command(driving, words.first().copied()).await,
            ("mcp", words) => return session.mcp_command(words).await,
            ("checkpoints", []) => {
                let prompts = checkpoints
                    .iter()
                    .zip(1..)
                    .map(|(checkpoint, number)| format!("{number}. {}\n", headline(&checkpoint.prompt)));
                let restores = restores(session)?.into_iter().map(|Restore { marker, .. }| {
                    format!("\n- {}: `/redo {}` reverses that.", marker.title, marker.restore_id)
                });
                let listed: String = prompts.chain(restores).collect();
                return Ok(if listed.is_empty() {
                    "No checkpoints yet: each prompt makes one.".to_owned()
                } else {
                    listed
                });
            }
            ("rewind", [number]) => {
                let branch = session.rewind(numbered(number)?).await?;
                return Ok(format!(
                    "Session `{}` now branches before checkpoint {number}; open it from the list of sessions. Files stay as they are. \
                     The prompt was:\n\n{}",
                    branch.session_id, branch.prompt
                ));
            }
            ("restore", [number]) => at(numbered(number)?, Scope::All),
            ("restore", [number, "files"]) => at(numbered(number)?, Scope::Files),
            ("restore", [number, "conversation"]) => at(numbered(number)?, Scope::Conversation),
            ("undo", [number]) => at(numbered(number)?, Scope::Turn),
            ("undo", []) => {
                let last = session.changes().await?.turns.into_iter().rfind(|turn| force || !turn.undone);
                at(last.ok_or_else(|| Error::invalid("No turn has changes to take back."))?.checkpoint_id, Scope::Turn)
            }
            ("redo", [id]) => RestoreRequest { restore_id: Some((*id).to_owned()), ..RestoreRequest::default() },
            ("redo", []) => {
                let restores = restores(session)?;
                let redone = |id: &String| restores.iter().any(|later| later.redoes.as_ref() == Some(id));
                let last =
                    restores.iter().rfind(|restore| restore.redoes.is_none() && !redone(&restore.marker.restore_id));
                let id = last.ok_or_else(|| Error::invalid("There is no restore to redo."))?.marker.restore_id.clone();
                RestoreRequest { restore_id: Some(id), ..RestoreRequest::default() }
            }
            (name, _) => {
                return Err(Error::invalid(format!("Usage: `/{name} {}`", self.command.hint.unwrap_or_default())));
            }
        };
        self.confirm_and_restore(turn, driving, request, force).await
    }

    async fn confirm_and_restore(
        &self,
        turn: &Turn,
        driving: &Driving,
        request: RestoreRequest,
        force: bool,
    ) -> Result<String> {
        let session = &turn.session;
        let plan = session.preview(request.clone()).await?;
        if plan.files.is_empty() && plan.tasks.is_empty() && plan.turns_dropped + plan.turns_returned == 0 {
            return Ok(format!("There is nothing to take back.\n\n{}", describe(&plan, force)));
        }
        let description = describe(&plan, force);
        let plain_undo = self.command.name == "undo" && !force && plan.files.iter().all(|file| !file.doubtful);
        if !plain_undo && !self.confirm(turn, &description).await {
            return Ok("Nothing was changed.".to_owned());
        }
        let choices = force.then(|| plan.files.iter().map(|file| (file.path.clone(), Choice::Revert)).collect());
        let done =
            session.restore_while(driving, RestoreRequest { plan_id: Some(plan.plan_id), choices, ..request }).await?;
        let prompt = done.prompt.map(|prompt| format!("\nThe prompt was:\n\n{prompt}")).unwrap_or_default();
        Ok(format!("Done. `/redo {}` reverses this.\n\n{description}{prompt}", done.restore_id.unwrap_or_default()))
    }

    async fn confirm(&self, turn: &Turn, description: &str) -> bool {
        let title = format!("/{} {}", self.command.name, self.words.join(" ")).trim_end().to_owned();
        let mut view = CallView {
            id: crate::new_id(),
            meta: CallMeta { tool: self.command.name.to_owned(), subject: title.clone(), ..CallMeta::default() },
            title,
            kind: CallKind::Other,
            state: CallState::Pending,
            path: None,
            output: Some(description.to_owned()),
            texts: None,
        };
        turn.session.announce(&Update::Call { view: Box::new(view.clone()), first: true });
        let approval = Approval {
            view: view.clone(),
            meta: ApprovalMeta {
                reason: "A restore is shown before it happens.".to_owned(),
                ..ApprovalMeta::default()
            },
            answers: Vec::new(),
        };
        let allowed = matches!(turn.session.ask(&approval, &turn.cancel).await, Answer::Decided { allowed: true, .. });
        view.state = if allowed { CallState::Done } else { CallState::Failed };
        turn.session.announce(&Update::Call { view: Box::new(view), first: false });
        allowed
    }
}

/// Those of the present conversation, oldest first.
fn restores(session: &Session) -> Result<Vec<Restore>> {
    let head = session.state().conversation.head;
    let path = session.services.journal.path(session.id(), head)?.into_iter();
    Ok(path.filter_map(|saved| if let Entry::Restore(restore) = saved.body { Some(*restore) } else { None }).collect())
}

fn describe(plan: &RestorePlan, force: bool) -> String {
    let mut lines = Vec::new();
    for file in plan.files.iter().take(MOST_FILES_LISTED) {
        let action = match file.action {
            _ if file.suggested == Choice::Keep && !force => "left as it is (add `force` to take it back)",
            FileAction::Conflict => "overwrite the conflicting part",
            FileAction::Merge => "revert, keeping the other edits",
            FileAction::Revert => "revert",
            FileAction::Recreate => "bring back",
            FileAction::Delete => "delete",
        };
        let why = file.doubt.as_ref().map(|doubt| format!(" {}", doubt.why)).unwrap_or_default();
        lines.push(format!("`{}`: {action}. {}.{why}", file.path, file.story));
    }
    if plan.files.len() > MOST_FILES_LISTED {
        lines.push(format!("And {} more.", plan.files.len() - MOST_FILES_LISTED));
    }
    if plan.turns_dropped > 0 {
        lines.push(format!(
            "Leaving the conversation: {} ({}).",
            count(plan.turns_dropped, "turn"),
            count(plan.messages_dropped, "message")
        ));
    }
    if plan.turns_returned > 0 {
        lines.push(format!("Coming back: {}.", count(plan.turns_returned, "turn")));
    }
    lines.extend(plan.notes.iter().cloned());
    lines.extend(plan.uncovered.iter().take(10).map(|gap| format!("Not covered: `{}` ({}).", gap.path, gap.reason)));
    lines.iter().map(|line| format!("- {line}\n")).collect()
}
