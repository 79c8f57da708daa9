//! The extension methods, each handed to the agent.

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
            ListJobs(wanted) => JobList { jobs: self.session(&wanted.session_id)?.job_list() },
            ReadJob(job) => JobOutput { text: self.session(&job.session_id)?.job_output(job.job_id)? },
            StopJob(job) => {
                let session = self.session(&job.session_id)?;
                session.stop_job(job.job_id).await?;
                JobList { jobs: session.job_list() }
            },
            FindFiles(wanted) => FileMatches { paths: self.session(&wanted.session_id)?.find_files(wanted.query).await? },
            SteerSession(steer) => {
                let message_id = self.session(&steer.session_id)?.steer(steer).await?;
                Steered { queued: message_id.is_some(), message_id }
            },
            ClearSteering(wanted) => SteeringCleared { cleared: true, message_ids: self.session(&wanted.session_id)?.clear_queue() },
            EditQueue(edit) => self.session(&edit.session_id)?.edit_queue(edit).map(|()| Empty {})?,
            CompactSession(wanted) => {
                self.session(&wanted.session_id)?.compact(self.peer.clone()).await?;
                Compacted { success: true }
            },
            ListRules(wanted) => RuleList { rules: self.session(&wanted.session_id)?.rules(wanted.scope.as_deref()) },
            ExplainCall(call) => self.session(&call.session_id)?.explain(call.capability, call.resource).await?,
            GetPermissions(wanted) => self.session(&wanted.session_id)?.permissions().await,
            AddRules(new) => {
                let session = self.session(&new.session_id)?;
                session.add_rules(&new)?;
                session.permissions().await
            },
            RevokeRule(rule) => {
                let session = self.session(&rule.session_id)?;
                session.revoke_rule(&rule.rule_id)?;
                session.permissions().await
            },
            ChoosePreset(choice) => {
                let session = self.session(&choice.session_id)?;
                session.choose_preset(&choice.preset, choice.scope, choice.on)?;
                session.permissions().await
            },
            ListMcpServers(wanted) => self.session(&wanted.session_id)?.mcp_servers(),
            AddMcpServer(new) => self.session(&new.session_id)?.add_mcp_server(new).await?,
            SwitchMcpServer(switch) => self.session(&switch.session_id)?.switch_mcp_server(switch.name, switch.on).await?,
            RestartMcpServer(server) => self.session(&server.session_id)?.restart_mcp_server(&server.name)?,
            SignInMcpServer(server) => McpSignIn { url: self.session(&server.session_id)?.sign_in_to_mcp_server(&server.name).await? },
            SignOutMcpServer(server) => self.session(&server.session_id)?.sign_out_of_mcp_server(&server.name).await?,
            GetSetup(wanted) => self.session(&wanted.session_id)?.setup_report().await,
            AnswerTrust(answer) => self.session(&answer.session_id)?.answer_trust(answer.digest, answer.trusted).await?,
            PreviewPower(power) => self.session(&power.session_id)?.preview_power(&power.source).await?,
            InstallPower(power) => self.session(&power.session_id)?.install_power(power.preview_id).await?,
            RemovePower(power) => self.session(&power.session_id)?.remove_power(power.name).await?,
            GetStorage(_) => self.agent.storage().await?,
            CapStorage(cap) => self.agent.cap_storage(cap.cap_bytes).await?,
            ClearStorage(_) => self.agent.clear_storage().await?,
            GetSettings(_) => self.agent.connections().settings(),
            DiscoverServers(_) => ServerList { servers: self.agent.connections().discover().await },
            TestConnection(test) => self.agent.connections().test(test, &|account| self.peer.key(account)).await?,
            SaveConnection(connection) => self.agent.change_connections(|saved| saved.save(connection))?,
            RemoveConnection(wanted) => self.agent.change_connections(|saved| saved.remove(wanted))?,
            PreferModels(preferences) => self.agent.change_connections(|saved| saved.prefer(preferences))?,
            GetSearch(_) => self.agent.search_settings(),
            SaveSearch(choice) => self.agent.save_search(choice).await?,
            StartTour(_) => self.agent.start_tour()?,
        }
    }
}
