//! Brings one server up and keeps its catalogue current. One that fails stays down until it is asked for again.

use std::convert::Infallible;
use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use belay_process::Piped;
use rmcp::model::SubscriptionFilter;
use tokio::time::{sleep, timeout};

use crate::connection::{self, Connection};
use crate::server::{Shared, State};
use crate::{Catalogue, Failure, blocking, cache, catalogue, launch};

/// How long a server that has lost its connection gets to exit by itself, which says more than the loss does.
const LAST_WORDS: Duration = Duration::from_millis(200);
/// Keeps a server that announces changes without end from taking a whole core.
const BETWEEN_LISTINGS: Duration = Duration::from_millis(100);

pub async fn run(shared: Arc<Shared>) {
    let mut restarts = shared.restarts.subscribe();
    loop {
        let mut process = None;
        restarts.mark_unchanged();
        let failed = tokio::select! {
            biased;
            _ = restarts.changed() => false,
            failure = live(&shared, &mut process) => {
                shared.disconnect();
                shared.status.send_modify(|status| status.state = shared.state_after(failure));
                true
            }
        };
        if let Some(process) = process {
            process.end().await;
        }
        if failed {
            _ = restarts.changed().await;
        }
    }
}

async fn live(shared: &Shared, process: &mut Option<Piped>) -> Failure {
    let limit = shared.entry.timeout;
    let start = async {
        let connection = connection::open(shared, process).await?;
        Ok((catalogue::fetch(&connection).await?, Arc::new(connection)))
    };
    let (catalogue, connection) = match timeout(limit, start).await {
        Ok(Ok(started)) => started,
        Ok(Err(failure)) => return timeout(LAST_WORDS, exit(process)).await.unwrap_or(failure),
        Err(_) => return format!("It did not start within {limit:?}. The entry's timeout sets that limit.").into(),
    };
    let catalogue = remember(shared, catalogue).await;
    shared.status.send_modify(|status| {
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
