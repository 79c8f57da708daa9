//! Checkpoints, changes and their storage.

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
    ListChanges(wanted) => link.session(&wanted.session_id)?.changes().await?,
    DiffChange(wanted) => link.session(&wanted.session_id)?.change_diff(wanted).await?,
    GetStorage(_) => link.agent.storage().await?,
    CapStorage(cap) => link.agent.cap_storage(cap.cap_bytes).await?,
    ClearStorage(_) => link.agent.clear_storage().await?,
}
