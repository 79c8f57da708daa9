//! The list of all sessions, search, export and moved projects.

use belay_protocol::*;

use crate::acp::{Link, Result};

super::routes! {
    link:
    WatchLibrary(_) => watch(link).map(|()| Empty {})?,
    SearchLibrary(query) => link.agent.search(query).await?,
    ArrangeSession(arrangement) => link.agent.arrange(arrangement)?,
    ExportSession(wanted) => link.agent.export(wanted.session_id).await?,
    FindProject(missing) => FoundProject { folder: link.agent.find_project(missing.folder).await? },
    MoveProject(moved) => ProjectRef { folder: link.agent.move_project(&moved.from, moved.to.as_ref())? },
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
