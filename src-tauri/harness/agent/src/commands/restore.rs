//! Restore and its kin as commands. The preview becomes a question, and the outcome a text.

use belay_protocol::{ApprovalMeta, CallMeta, Choice, FileAction, RestorePlan, RestoreRequest, Scope};

use super::Invocation;
use crate::entry::{Entry, Restore};
use crate::session::Driving;
use crate::wording::{count, headline};
use crate::{Answer, Approval, CallKind, CallState, CallView, Error, Result, Session, Turn, Update};

const MOST_FILES_LISTED: usize = 200;

impl Invocation {
    /// `/restore`, `/undo` or `/redo`.
    pub(super) async fn take_back(
        &self,
        turn: &Turn,
        driving: &Driving,
        words: &[&str],
        force: bool,
    ) -> Result<String> {
        let session = &turn.session;
        let at =
            |id, scope| RestoreRequest { checkpoint_id: Some(id), scope: Some(scope), ..RestoreRequest::default() };
        let redo = |id| RestoreRequest { restore_id: Some(id), ..RestoreRequest::default() };
        let request = match (self.command.name, words) {
            ("restore", [number]) => at(numbered(session, number)?, Scope::All),
            ("restore", [number, "files"]) => at(numbered(session, number)?, Scope::Files),
            ("restore", [number, "conversation"]) => at(numbered(session, number)?, Scope::Conversation),
            ("undo", [number]) => at(numbered(session, number)?, Scope::Turn),
            ("undo", []) => {
                let last = session.changes(None).await?.turns.into_iter().rfind(|turn| force || !turn.undone);
                at(last.ok_or_else(|| Error::invalid("No turn has changes to take back."))?.checkpoint_id, Scope::Turn)
            }
            ("redo", [id]) => redo((*id).to_owned()),
            ("redo", []) => redo(last_standing(session)?),
            _ => return Err(self.usage()),
        };
        self.confirm_and_restore(turn, driving, request, force).await
    }

    pub(super) async fn confirm_and_restore(
        &self,
        turn: &Turn,
        driving: &Driving,
        request: RestoreRequest,
        force: bool,
    ) -> Result<String> {
        let session = &turn.session;
        let plan = session.preview(request.clone()).await?;
        let description = describe(&plan, force);
        if plan.files.is_empty() && plan.tasks.is_empty() && plan.turns_dropped + plan.turns_returned == 0 {
            return Ok(format!("There is nothing to take back.\n\n{description}"));
        }
        let plain_undo = self.command.name == "undo" && !force && plan.files.iter().all(|file| !file.doubtful);
        if !plain_undo && !self.confirm(turn, &description).await {
            return Ok("Nothing was changed.".to_owned());
        }
        let choices = force.then(|| plan.files.iter().map(|file| (file.path.clone(), Choice::Revert)).collect());
        let done =
            session.apply_restore(driving, RestoreRequest { plan_id: Some(plan.plan_id), choices, ..request }).await?;
        let prompt = done.prompt.map(|prompt| format!("\nThe prompt was:\n\n{prompt}")).unwrap_or_default();
        Ok(format!("Done. `/redo {}` reverses this.\n\n{description}{prompt}", done.restore_id.unwrap_or_default()))
    }

    async fn confirm(&self, turn: &Turn, description: &str) -> bool {
        let title = format!("/{} {}", self.command.name, self.words.join(" ")).trim_end().to_owned();
        let meta = CallMeta { tool: self.command.name.to_owned(), subject: title.clone(), ..CallMeta::default() };
        let mut view = CallView { output: Some(description.to_owned()), ..CallView::new(title, CallKind::Other, meta) };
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

pub fn list(session: &Session) -> Result<String> {
    let prompts = (1..)
        .zip(session.checkpoints()?)
        .map(|(number, checkpoint)| format!("{number}. {}\n", headline(&checkpoint.prompt)));
    let restores = restores(session)?
        .into_iter()
        .map(|Restore { marker, .. }| format!("\n- {}: `/redo {}` reverses that.", marker.title, marker.restore_id));
    let listed: String = prompts.chain(restores).collect();
    Ok(if listed.is_empty() { "No checkpoints yet: each prompt makes one.".to_owned() } else { listed })
}

pub async fn rewind(turn: &Turn, number: &str) -> Result<String> {
    let branch = turn.session.rewind(numbered(&turn.session, number)?).await?;
    Ok(format!(
        "Session `{}` now branches before checkpoint {number}; open it from the list of sessions. \
         Files stay as they are. The prompt was:\n\n{}",
        branch.session_id, branch.prompt
    ))
}

/// The id of the checkpoint that `/checkpoints` lists under this number.
fn numbered(session: &Session, word: &str) -> Result<String> {
    let checkpoints = session.checkpoints()?;
    let found = word.parse::<usize>().ok().and_then(|number| checkpoints.get(number.checked_sub(1)?));
    let unknown = || Error::invalid(format!("There is no checkpoint {word}. `/checkpoints` lists them."));
    Ok(found.ok_or_else(unknown)?.id.clone())
}

/// The id of the last restore that is no redo, and has not been redone.
fn last_standing(session: &Session) -> Result<String> {
    let restores = restores(session)?;
    let redone = |id: &String| restores.iter().any(|later| later.redoes.as_ref() == Some(id));
    let last = restores.iter().rfind(|restore| restore.redoes.is_none() && !redone(&restore.marker.restore_id));
    Ok(last.ok_or_else(|| Error::invalid("There is no restore to redo."))?.marker.restore_id.clone())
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
