//! The `_belay/` methods, each handed to the agent.

use agent_client_protocol as acp;
use belay_agent::{Client, Error};
use belay_protocol::*;
use serde_json::Value;

use super::{Link, Refusal, Result, Work, parse, work};

impl Link {
    pub(super) fn extension(self, method: &str, params: Value) -> Result<Work> {
        macro_rules! route {
            ($($method:ident($params:pat) => $answer:expr,)*) => {
                match method {
                    $($method::NAME => {
                        let $params = parse::<<$method as Method>::Params>(params)?;
                        Ok(work::<<$method as Method>::Result>(async move { Ok($answer) }))
                    })*
                    _ => Err(Refusal(acp::Error::new(-32601, format!("Belay has no method {method:?}.")))),
                }
            };
        }
        route! {
            ListCheckpoints(wanted) => CheckpointList { checkpoints: self.session(&wanted.session_id)?.checkpoints()? },
            PreviewRestore(request) => self.session(&request.session_id)?.preview(request).await?,
            DiffRestore(wanted) => self.session(&wanted.session_id)?.preview_diff(wanted).await?,
            ApplyRestore(request) => self.session(&request.session_id)?.restore(request).await?,
            RedoRestore(request) => {
                request.restore_id.as_ref().ok_or_else(|| Error::invalid("Give the restoreId to redo."))?;
                self.session(&request.session_id)?.restore(request).await?
            },
            RewindSession(wanted) => self.session(&wanted.session_id)?.rewind(wanted.checkpoint_id).await?,
            ListChanges(wanted) => self.session(&wanted.session_id)?.changes().await?,
            DiffChange(wanted) => self.session(&wanted.session_id)?.change_diff(wanted).await?,
            ListJobs(wanted) => JobList { commands: self.session(&wanted.session_id)?.background_commands() },
            StopJobs(wanted) => {
                let session = self.session(&wanted.session_id)?;
                session.stop_background_commands().await?;
                JobList { commands: session.background_commands() }
            },
            GetStorage(_) => self.agent.storage().await?,
            CapStorage(cap) => self.agent.cap_storage(cap.cap_bytes).await?,
            ClearStorage(_) => self.agent.clear_storage().await?,
            GetSettings(_) => self.agent.connections().settings(),
            DiscoverServers(_) => ServerList { servers: self.agent.connections().discover().await },
            TestConnection(test) => self.agent.connections().test(test, &|account| self.peer.key(account)).await?,
            SaveConnection(connection) => self.agent.change_connections(|saved| saved.save(connection))?,
            RemoveConnection(wanted) => self.agent.change_connections(|saved| saved.remove(wanted))?,
            PreferModels(preferences) => self.agent.change_connections(|saved| saved.prefer(preferences))?,
            StartTour(_) => self.agent.start_tour()?,
        }
    }
}
