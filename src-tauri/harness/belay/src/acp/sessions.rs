//! ACP's own session methods.

use std::path::Path;
use std::sync::Arc;

use agent_client_protocol::RequestCancellation;
use agent_client_protocol::v1::schema::*;
use belay_agent::{Client, Error, Session};
use belay_protocol::{DeleteMeta, FailureCode, NewSessionMeta, OpenedMeta, RuleScope, StopCause};
use serde::Deserialize;

use super::{Link, Refusal, Result, from_meta, mcp, meta, prompt, updates};

impl Link {
    pub(super) async fn new_session(self, request: NewSessionRequest) -> Result<NewSessionResponse> {
        let session = self.agent.new_session(&request.cwd)?;
        if let Err(error) = apply_presets(&session, request.meta.as_ref()) {
            self.agent.delete(session.id()).await?;
            return Err(error.into());
        }
        if from_meta::<NewSessionMeta>(request.meta.as_ref()).keep {
            self.agent.keep(session.id())?;
        }
        self.agent.tidy();
        self.note_paging(request.meta.as_ref());
        let (options, meta) = self.open(&session, &request.cwd, false, request.mcp_servers).await?;
        Ok(NewSessionResponse::new(session.id().to_owned()).config_options(options).meta(meta))
    }

    pub(super) async fn load(self, request: LoadSessionRequest) -> Result<LoadSessionResponse> {
        let session = self.agent.session(&request.session_id.0)?;
        apply_presets(&session, request.meta.as_ref())?;
        self.note_paging(request.meta.as_ref());
        let (options, meta) = self.open(&session, &request.cwd, true, request.mcp_servers).await?;
        Ok(LoadSessionResponse::new().config_options(options).meta(meta))
    }

    pub(super) async fn resume(self, request: ResumeSessionRequest) -> Result<ResumeSessionResponse> {
        let session = self.agent.session(&request.session_id.0)?;
        apply_presets(&session, request.meta.as_ref())?;
        let (options, meta) = self.open(&session, &request.cwd, false, request.mcp_servers).await?;
        Ok(ResumeSessionResponse::new().config_options(options).meta(meta))
    }

    pub(super) async fn list(self, request: ListSessionsRequest) -> Result<ListSessionsResponse> {
        let page = self.agent.sessions(request.cwd.as_deref(), request.cursor.as_deref())?;
        let sessions = page.sessions.into_iter().map(|session| {
            SessionInfo::new(session.id.clone(), &session.project)
                .title(session.title.clone())
                .updated_at(jiff::Timestamp::from_millisecond(session.updated_at).ok().map(|time| time.to_string()))
                .meta(meta(session))
        });
        Ok(ListSessionsResponse::new(sessions.collect()).next_cursor(page.next_cursor))
    }

    pub(super) async fn close(self, request: CloseSessionRequest) -> Result<CloseSessionResponse> {
        let client: Arc<dyn Client> = self.peer.clone();
        match self.agent.session(&request.session_id.0) {
            // One client's leaving must not stop what others are following.
            Ok(session) if session.has_others_than(&client) => session.detach(&client),
            _ => self.agent.close(&request.session_id.0).await,
        }
        Ok(CloseSessionResponse::new())
    }

    pub(super) async fn delete(self, request: DeleteSessionRequest) -> Result<DeleteSessionResponse> {
        let DeleteMeta { discard_work } = from_meta(request.meta.as_ref());
        if !discard_work {
            self.agent.check_delivered(&request.session_id.0).await?;
        }
        self.agent.delete_with_worktree(&request.session_id.0, discard_work).await?;
        Ok(DeleteSessionResponse::new())
    }

    pub(super) async fn set_option(
        self,
        request: SetSessionConfigOptionRequest,
    ) -> Result<SetSessionConfigOptionResponse> {
        let SessionConfigOptionValue::ValueId { value } = request.value else {
            return Err(Error::invalid("None of Belay's options is a boolean.").into());
        };
        let session = self.session(&request.session_id.0)?;
        let says =
            |flag: &str| request.meta.as_ref().and_then(|meta| meta.get("belay")).is_some_and(|own| own[flag] == true);
        if says("confined") {
            session.confine();
        }
        let choose = if says("sessionOnly") { Session::choose_for_session } else { Session::choose };
        choose(&session, &request.config_id.0, &value.0)?;
        Ok(SetSessionConfigOptionResponse::new(updates::options(&session.options())))
    }

    /// The turn begins before this returns, so that a cancel right behind the prompt finds it.
    pub(super) fn prompt(
        self,
        request: PromptRequest,
        withdrawn: RequestCancellation,
    ) -> Result<impl Future<Output = Result<PromptResponse>> + use<>> {
        let draft = prompt::read(request.prompt, !self.peer.takes_events()).map_err(Error::withdrawing_prompt)?;
        let session = self.agent.session(&request.session_id.0).map_err(Error::withdrawing_prompt)?;
        self.follow(&session);
        let turn = session.begin_turn(self.peer.clone())?;
        self.peer.set_prompting(session.id(), true);
        Ok(async move {
            let on_withdrawal = async {
                withdrawn.cancelled().await;
                session.cancel();
                std::future::pending().await
            };
            let ending = tokio::select! {
                ending = turn.run(draft) => ending,
                never = on_withdrawal => never,
            };
            self.peer.set_prompting(session.id(), false);
            let ending = ending.map_err(|error| match error.code {
                FailureCode::NoModel | FailureCode::Key if self.peer.logs_in() => Refusal::asking_to_log_in(error),
                _ => error.into(),
            });
            Ok(PromptResponse::new(match ending? {
                None => StopReason::EndTurn,
                Some(StopCause::OutputLimit) => StopReason::MaxTokens,
                Some(StopCause::RequestLimit | StopCause::Looping) => StopReason::MaxTurnRequests,
                Some(StopCause::Refused) => StopReason::Refusal,
                Some(StopCause::Cancelled | StopCause::Interrupted | StopCause::Failed) => StopReason::Cancelled,
            }))
        })
    }

    fn note_paging(&self, meta: Option<&Meta>) {
        if super::from_meta::<belay_protocol::OpenMeta>(meta).paged {
            self.peer.send_pages();
        }
    }

    async fn open(
        &self,
        session: &Arc<Session>,
        cwd: &Path,
        with_history: bool,
        servers: Vec<McpServer>,
    ) -> Result<(Vec<SessionConfigOption>, Meta)> {
        if self.peer.editor().is_some() {
            self.peer.spellings.note(session.root(), cwd);
        }
        session.attach(self.peer.clone(), with_history).await?;
        // A client that only joins leaves the servers of those who were here.
        if !servers.is_empty() || !session.has_others_than(&(self.peer.clone() as _)) {
            session.pass_mcp_servers(mcp::servers(servers));
        }
        let (peer, opened) = (self.peer.clone(), session.clone());
        // After the answer: until then, the client of a new session does not know its id.
        tokio::spawn(async move {
            peer.send(opened.id(), updates::commands(&opened.commands()));
        });
        let opened = OpenedMeta { folder: session.root().display().to_string(), tour: session.is_tour() };
        Ok((updates::options(&session.options()), meta(opened)))
    }
}

/// Kiro's `policyPreset` turns presets on for the session.
fn apply_presets(session: &Session, meta: Option<&Meta>) -> belay_agent::Result<()> {
    let Some(presets) = meta.and_then(|meta| meta.get("kiro")?.get("policyPreset")) else { return Ok(()) };
    let ids = Vec::<String>::deserialize(presets)
        .map_err(|_| Error::invalid("policyPreset must be a list of preset ids."))?;
    for (index, id) in ids.iter().enumerate() {
        if let Err(error) = session.choose_preset(id, RuleScope::Session, true) {
            ids[..index].iter().try_for_each(|id| session.choose_preset(id, RuleScope::Session, false))?;
            return Err(error);
        }
    }
    Ok(())
}
