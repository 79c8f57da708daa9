//! Brings one server up and keeps its catalogue current. One that fails stays down until it is asked for again.

use std::convert::Infallible;
use std::future::pending;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use belay_process::Piped;
use rmcp::model::SubscriptionFilter;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use crate::connection::{self, Connection};
use crate::server::{Shared, State, Status};
use crate::{Catalogue, Failure, blocking, cache, catalogue, launch};

/// How long a server that has lost its connection gets to exit by itself, which says more than the loss does.
const LAST_WORDS: Duration = Duration::from_millis(200);
/// Keeps a server that announces changes without end from taking a whole core.
const BETWEEN_LISTINGS: Duration = Duration::from_millis(100);
/// A starting server takes a core, so a prompt that is on its way to the model goes first.
const HEAD_START: Duration = Duration::from_millis(100);
/// For telling a remote server that its session is over.
const FAREWELL: Duration = Duration::from_secs(1);

/// On a thread of its own, so that however much a server writes, it holds up nothing else.
pub fn spawn(shared: Arc<Shared>) -> io::Result<()> {
    let supervise = move || match tokio::runtime::Builder::new_current_thread().enable_all().build() {
        Ok(runtime) => runtime.block_on(run(&shared)),
        Err(cause) => shared.abandon(&cause),
    };
    std::thread::Builder::new().name("mcp".to_owned()).spawn(supervise).map(drop)
}

async fn run(shared: &Shared) {
    let mut restarts = shared.restarts.subscribe();
    _ = timeout(HEAD_START, shared.awaited.notified()).await;
    while !shared.closed.is_cancelled() {
        let mut process = None;
        restarts.mark_unchanged();
        let attempt = restarts.clone();
        let failed = tokio::select! {
            biased;
            () = interrupted(shared, &mut restarts) => false,
            failure = live(shared, &attempt, &mut process) => {
                let state = shared.state_after(failure);
                publish(shared, &attempt, |status| {
                    status.disconnect();
                    status.state = state;
                });
                true
            }
        };
        if let Some(process) = process {
            process.end().await;
        }
        if failed {
            interrupted(shared, &mut restarts).await;
        }
    }
    shared.status.send_modify(Status::disconnect);
    sleep(FAREWELL).await;
}

async fn interrupted(shared: &Shared, restarts: &mut watch::Receiver<()>) {
    shared.closed.run_until_cancelled(restarts.changed()).await;
}

/// Does nothing if a restart has been asked for since `attempt` began. That happens under the same lock.
fn publish(shared: &Shared, attempt: &watch::Receiver<()>, change: impl FnOnce(&mut Status)) {
    shared.status.send_modify(|status| {
        if matches!(attempt.has_changed(), Ok(false)) {
            change(status);
        }
    });
}

async fn live(shared: &Shared, attempt: &watch::Receiver<()>, process: &mut Option<Piped>) -> Failure {
    let limit = shared.entry.timeout;
    let start = async {
        let connection = connection::open(shared, process).await?;
        Ok((catalogue::fetch(&connection).await, Arc::new(connection)))
    };
    let (catalogue, connection) = match timeout(limit, start).await {
        Ok(Ok((Ok(catalogue), connection))) => (catalogue, connection),
        // The connection is still open here. Closing it would end the server, and that would be taken for the cause.
        Ok(Ok((Err(failure), _)) | Err(failure)) => return timeout(LAST_WORDS, exit(process)).await.unwrap_or(failure),
        Err(_) => return format!("It did not start within {limit:?}. The entry's timeout sets that limit.").into(),
    };
    let catalogue = remember(shared, catalogue).await;
    publish(shared, attempt, |status| {
        (status.state, status.catalogue, status.connection) = (State::Ready, Some(catalogue), Some(connection.clone()));
    });
    tokio::select! {
        failure = exit(process) => failure,
        never = follow_lists(shared, &connection) => match never {},
        never = subscribe(&connection) => match never {},
    }
}

async fn exit(process: &mut Option<Piped>) -> Failure {
    match process {
        Some(process) => launch::ended(process.wait().await).into(),
        None => pending().await,
    }
}

async fn follow_lists(shared: &Shared, connection: &Connection) -> Infallible {
    loop {
        connection.service().lists_changed.notified().await;
        if let Ok(Ok(catalogue)) = timeout(shared.entry.request_timeout, catalogue::fetch(connection)).await
            && shared.status.borrow().catalogue.as_deref() != Some(&catalogue)
        {
            let catalogue = remember(shared, catalogue).await;
            shared.status.send_modify(|status| status.catalogue = Some(catalogue));
        }
        sleep(BETWEEN_LISTINGS).await;
    }
}

/// The newer generation announces changes only to those who ask.
async fn subscribe(connection: &Connection) -> Infallible {
    if let Some(info) = connection.peer_info().filter(|info| !info.protocol_version.has_initialize()) {
        let mut filter = SubscriptionFilter::new();
        filter.tools_list_changed = info.capabilities.tools.as_ref().and_then(|tools| tools.list_changed);
        filter.prompts_list_changed = info.capabilities.prompts.as_ref().and_then(|prompts| prompts.list_changed);
        if [filter.tools_list_changed, filter.prompts_list_changed].contains(&Some(true))
            && let Ok(mut subscription) = connection.listen(filter).await
        {
            while let Ok(Some(_)) = subscription.next().await {
                connection.service().lists_changed.notify_one();
            }
        }
    }
    pending().await
}

async fn remember(shared: &Shared, catalogue: Catalogue) -> Arc<Catalogue> {
    let path = shared.cache.clone();
    blocking(move || {
        if let Err(error) = cache::write(&path, &catalogue) {
            tracing::warn!(%error, "cannot save an MCP server's list of tools");
        }
        Arc::new(catalogue)
    })
    .await
}
