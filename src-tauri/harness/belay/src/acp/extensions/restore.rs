//! Checkpoints, changes, commits and storage.

use belay_agent::Error;
use belay_protocol::*;

super::routes! {
    link:
    ListCheckpoints(wanted) => CheckpointList { checkpoints: link.session(&wanted.session_id)?.checkpoints()? },
    PreviewRestore(request) => link.session(&request.session_id)?.preview(request).await?,
    DiffRestore(wanted) => link.session(&wanted.session_id)?.preview_diff(wanted).await?,
    ApplyRestore(request) => link.session(&request.session_id)?.restore(request).await?,
    RedoRestore(request) => {
        request.restore_id.as_ref().ok_or_else(|| Error::invalid("Give the restoreId to redo."))?;
        link.session(&request.session_id)?.restore(request).await?
    },
    RewindSession(wanted) => link.session(&wanted.session_id)?.rewind(wanted.checkpoint_id).await?,
    ListChanges(wanted) => link.session(&wanted.session_id)?.changes(wanted.most).await?,
    DiffChange(wanted) => link.session(&wanted.session_id)?.change_diff(wanted).await?,
    ListChangedFiles(wanted) => ChangedFiles { files: link.session(&wanted.session_id)?.changes_over(wanted).await? },
    ReadChangedFile(wanted) => Lines { lines: link.session(&wanted.change.session_id)?.change_lines(wanted).await? },
    RecallPrompt(wanted) => link.session(&wanted.session_id)?.recall(&wanted.checkpoint_id)?,
    ListUncommitted(wanted) => link.session(&wanted.session_id)?.uncommitted().await?,
    DraftCommit(wanted) => {
        CommitMessage { message: link.session(&wanted.session_id)?.draft_commit(wanted.paths, link.peer.clone()).await? }
    },
    MakeCommit(commit) => link.session(&commit.session_id)?.commit(commit).await?,
    GetStorage(_) => link.agent.storage().await?,
    CapStorage(cap) => link.agent.cap_storage(cap.cap_bytes).await?,
    ClearStorage(_) => link.agent.clear_storage().await?,
}
