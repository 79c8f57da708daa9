//! The list of all sessions, search, export, moved projects and worktrees.

use belay_protocol::*;

use crate::acp::{Link, Result};

super::routes! {
    link:
    WatchLibrary(_) => watch(link).map(|()| Empty {})?,
    SearchLibrary(query) => link.agent.search(query).await?,
    ArrangeSession(arrangement) => link.agent.arrange(arrangement)?,
    ExportSession(wanted) => link.agent.export(wanted.session_id).await?,
    ReadBranch(wanted) => GitBranch { name: link.agent.git_branch(&wanted.session_id)? },
    FindProject(missing) => FoundProject { folder: link.agent.find_project(missing.folder).await? },
    MoveProject(moved) => ProjectRef { folder: link.agent.move_project(&moved.from, moved.to.as_ref()).await? },
    OfferWorktree(project) => link.agent.worktree_offer(project.folder.as_ref()).await?,
    CreateWorktree(wanted) => link.agent.new_worktree_session(wanted).await?,
    InspectWorktree(wanted) => link.agent.worktree_status(wanted.session_id).await?,
    PreviewMerge(request) => link.agent.preview_merge(request).await?,
    DiffMerge(wanted) => link.agent.merge_diff(wanted).await?,
    ApplyMerge(request) => link.agent.apply_merge(request).await?,
}

/// A second watch replaces the first, and the last ends with the client's [`Peer`](crate::acp::peer::Peer).
fn watch(Link { agent, peer, .. }: Link) -> Result<()> {
    let (mut watch, listener) = (agent.watch()?, std::sync::Arc::downgrade(&peer));
    let mut task = tokio::task::JoinSet::new();
    task.spawn(async move {
        loop {
            let change = watch.next().await;
            if !listener.upgrade().is_some_and(|peer| peer.notify(LIBRARY_CHANGED, change)) {
                return;
            }
        }
    });
    *peer.library_watch.lock() = task;
    Ok(())
}
