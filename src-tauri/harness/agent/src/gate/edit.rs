//! Calls that change one file. The tool proposes, the user sees the diff, and checkpoints write.

use std::path::Path;
use std::sync::Arc;

use belay_permissions::{Action, Verdict};
use belay_protocol::Halt;
use belay_tools::{Call, Edit, Proposal, display_text};

use super::{Passage, halted};
use crate::entry::CallResult;
use crate::{CallState, CallView, Error, Result, Session, blocking, diff};

/// Past this, a client that draws its own diffs is sent ours.
const MOST_WHOLE_TEXT_BYTES: usize = 1 << 20;

pub async fn run(passage: &mut Passage<'_>, call: &Call, edit: &Edit) -> Result<CallResult> {
    let session = passage.turn.session.clone();
    // An edit can reveal what a file holds, by how it fails.
    let reading = edit.path().exists().then(|| Action::Read(edit.path().to_owned()));
    let actions: Vec<Action> = call.actions().into_iter().chain(reading).collect();
    let decision = match passage.judge(&actions, false).await {
        Ok(decision) => decision,
        Err(refusal) => return Ok(*refusal),
    };
    let mut proposed = propose(passage, edit).await;
    // A failed match quotes the file, so it is as good as a read.
    if decision.verdict != Verdict::Allow && (proposed.is_ok() || !session.policy.reads_unasked(edit.path())) {
        if let Err(refusal) = passage.approve(&actions, &decision, None).await {
            return Ok(*refusal);
        }
        // The user may have saved the file while the question waited.
        proposed = match proposed {
            Ok(approved) => propose(passage, edit).await.and_then(|now| {
                let differs = now.path != approved.path || (now.after.is_none() && now.before != approved.before);
                let changed = format!(
                    "{} is not what the user was shown, so it was left alone. Read it again.",
                    passage.view.meta.subject
                );
                if differs { Err(Error::invalid(changed)) } else { Ok(now) }
            }),
            failed => failed,
        };
    }
    let proposal = match proposed {
        Ok(proposal) => proposal,
        Err(problem) => return Ok(passage.fail(problem)),
    };
    let _alone = session.acting.lock().await;
    if passage.turn.cancel.is_cancelled() {
        passage.show(CallState::Pending);
        return Ok(halted(passage.view.clone(), Halt::NotStarted, None));
    }
    passage.start()?;
    let (writer, label) = (session.clone(), session.label(Some(&passage.view.id), None));
    Ok(match blocking(move || writer.approved(|| write(&writer, &label, &proposal)).map(|()| proposal)).await {
        Ok(Proposal { path, message, fingerprint, .. }) => {
            session.announce_changes();
            let saw = fingerprint.map(|fingerprint| (path, fingerprint));
            CallResult { saw, ..passage.finish(CallState::Done, message) }
        }
        Err(problem) => passage.fail(format!("Nothing was written: {problem}")),
    })
}

/// Also puts the proposal's diff on the call.
async fn propose(passage: &mut Passage<'_>, edit: &Edit) -> Result<Proposal> {
    let seen = passage.turn.conversation().seen(edit.path());
    let (session, edit, mut view) = (passage.turn.session.clone(), edit.clone(), passage.view.clone());
    let (proposal, view) = blocking(move || {
        // The gate has judged the reading only of a file that is on disk.
        let unsaved =
            |path: &Path| (path.exists() || session.policy.reads_unasked(path)).then(|| session.unsaved(path))?;
        let proposal = edit.over(unsaved).propose(seen.as_ref()).map_err(Error::invalid)?;
        describe(&proposal, &mut view);
        Result::Ok((proposal, view))
    })
    .await?;
    passage.view = view;
    Ok(proposal)
}

fn describe(proposal: &Proposal, view: &mut CallView) {
    let (before, after) = (proposal.before.as_deref().map(display_text), proposal.after.as_deref().map(display_text));
    view.meta.diff =
        Some(diff::diff(&view.meta.subject, before.as_deref().map(str::as_bytes), after.as_deref().map(str::as_bytes)));
    let bytes: usize = [&before, &after].into_iter().flatten().map(String::len).sum();
    view.texts = (bytes <= MOST_WHOLE_TEXT_BYTES).then(|| (before, after.unwrap_or_default()));
}

fn write(session: &Arc<Session>, label: &str, proposal: &Proposal) -> Result<()> {
    if session.write_in_editor(label, proposal)? {
        return Ok(());
    }
    let (folder, path) = (session.folder()?, &proposal.path);
    match &proposal.after {
        None if proposal.removes_link => folder.remove_link(session.id(), label, path)?,
        after => folder.write(session.id(), label, path, proposal.before.as_deref(), after.as_deref())?,
    };
    Ok(())
}
