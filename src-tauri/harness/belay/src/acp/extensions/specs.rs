//! Specs, under Belay's names and Kiro's.

use belay_agent::Error;
use belay_protocol::*;

super::routes! {
    link:
    ListSpecs(wanted) => SpecList { specs: link.session(&wanted.session_id)?.specs().await },
    GetSpec(wanted) => link.session(&wanted.session_id)?.spec(&wanted.name, wanted.known).await?,
    ReadSpecDocument(wanted) => {
        SpecText { text: link.session(&wanted.session_id)?.spec_document(&wanted.name, wanted.file).await? }
    },
    WatchSpecs(watch) => SpecRevision { revision: link.session(&watch.session_id)?.watch_specs(watch).await? },
    StartSpecWork(start) => {
        let session = link.agent.session(&start.session_id).map_err(Error::withdrawing_prompt)?;
        link.follow(&session);
        session.begin_turn(link.peer.clone())?.run_spec(start.work).await.map(|_| Empty {})?
    },
    ResolveSpecSession(wanted) => SessionRef { session_id: link.agent.spec_session(&wanted)?.id().to_owned() },
    InvokeSpec(call) => {
        let session_id = call.session_id.clone();
        let execution_id = link.session(&session_id)?.invoke_spec(call, link.peer.clone()).await?;
        KiroExecution { session_id, execution_id }
    },
    GetTaskStatuses(wanted) => KiroTasks { tasks: link.agent.task_statuses(wanted).await? },
}
