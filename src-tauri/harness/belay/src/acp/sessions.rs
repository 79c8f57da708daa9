//! ACP's own session methods.

use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use agent_client_protocol::RequestCancellation;
use agent_client_protocol::v1::schema::*;
use belay_agent::{Error, Prompt, Session};
use belay_protocol::{OpenedMeta, SessionMeta, StopCause};

use super::{Link, Result, meta, updates};

impl Link {
    pub(super) async fn new_session(self, request: NewSessionRequest) -> Result<NewSessionResponse> {
        let session = self.agent.new_session(&request.cwd)?;
        let (options, meta) = self.open(&session, false, &request.mcp_servers).await?;
        Ok(NewSessionResponse::new(session.id().to_owned()).config_options(options).meta(meta))
    }

    pub(super) async fn load(self, request: LoadSessionRequest) -> Result<LoadSessionResponse> {
        let (options, meta) =
            self.open(&self.agent.session(&request.session_id.0)?, true, &request.mcp_servers).await?;
        Ok(LoadSessionResponse::new().config_options(options).meta(meta))
    }

    pub(super) async fn resume(self, request: ResumeSessionRequest) -> Result<ResumeSessionResponse> {
        let (options, meta) =
            self.open(&self.agent.session(&request.session_id.0)?, false, &request.mcp_servers).await?;
        Ok(ResumeSessionResponse::new().config_options(options).meta(meta))
    }

    pub(super) async fn list(self, request: ListSessionsRequest) -> Result<ListSessionsResponse> {
        let page = self.agent.sessions(request.cwd.as_deref(), request.cursor.as_deref())?;
        let sessions = page.sessions.into_iter().map(|(record, status)| {
            let folder_missing = !Path::new(&record.folder).is_dir();
            SessionInfo::new(record.id, record.folder)
                .title(record.title)
                .updated_at(jiff::Timestamp::from_millisecond(record.updated).ok().map(|time| time.to_string()))
                .meta(meta(SessionMeta { status, origin: record.origin, folder_missing }))
        });
        Ok(ListSessionsResponse::new(sessions.collect()).next_cursor(page.next_cursor))
    }

    pub(super) async fn close(self, request: CloseSessionRequest) -> Result<CloseSessionResponse> {
        self.agent.close(&request.session_id.0).await;
        Ok(CloseSessionResponse::new())
    }

    pub(super) async fn delete(self, request: DeleteSessionRequest) -> Result<DeleteSessionResponse> {
        self.agent.delete(&request.session_id.0).await?;
        Ok(DeleteSessionResponse::new())
    }

    pub(super) async fn set_option(
        self,
        request: SetSessionConfigOptionRequest,
    ) -> Result<SetSessionConfigOptionResponse> {
        let model = self.session(&request.session_id.0)?.model_name();
        match request.value {
            SessionConfigOptionValue::ValueId { value }
                if &*request.config_id.0 == "model" && model.as_deref() == Some(&value.0) =>
            {
                Ok(SetSessionConfigOptionResponse::new(updates::options(model.as_deref())))
            }
            _ => Err(Error::invalid(format!("{:?} does not offer that value.", request.config_id.0)).into()),
        }
    }

    /// The turn begins before this returns, so that a cancel right behind the prompt finds it.
    pub(super) fn prompt(
        self,
        request: PromptRequest,
        withdrawn: RequestCancellation,
    ) -> Result<impl Future<Output = Result<PromptResponse>> + use<>> {
        let prompt = read_prompt(request.prompt).map_err(Error::withdrawing_prompt)?;
        let session = self.agent.session(&request.session_id.0).map_err(Error::withdrawing_prompt)?;
        session.inform(self.peer.clone());
        let turn = session.begin_turn()?;
        Ok(async move {
            let on_withdrawal = async {
                withdrawn.cancelled().await;
                session.cancel();
                std::future::pending().await
            };
            let ending = tokio::select! {
                ending = turn.run(prompt, self.peer.as_ref()) => ending?,
                never = on_withdrawal => never,
            };
            Ok(PromptResponse::new(match ending {
                None => StopReason::EndTurn,
                Some(StopCause::OutputLimit) => StopReason::MaxTokens,
                Some(StopCause::RequestLimit) => StopReason::MaxTurnRequests,
                Some(StopCause::Refused) => StopReason::Refusal,
                Some(StopCause::Cancelled | StopCause::Interrupted | StopCause::Failed) => StopReason::Cancelled,
            }))
        })
    }

    async fn open(
        &self,
        session: &Arc<Session>,
        with_history: bool,
        servers: &[McpServer],
    ) -> Result<(Vec<SessionConfigOption>, Meta)> {
        session.attach(self.peer.clone(), with_history).await?;
        let (peer, id, unconnected) = (self.peer.clone(), session.id().to_owned(), !servers.is_empty());
        // After the answer: until then, the client of a new session does not know its id.
        tokio::spawn(async move {
            peer.send(&id, updates::commands());
            if unconnected {
                peer.notice(&id, "Belay does not connect to MCP servers yet, so their tools are not available.");
            }
        });
        let opened = OpenedMeta { folder: session.root().display().to_string(), tour: session.is_tour() };
        Ok((updates::options(session.model_name().as_deref()), meta(opened)))
    }
}

/// A link becomes its path in the text. Embedded text follows the prompt, for the model alone.
fn read_prompt(blocks: Vec<ContentBlock>) -> belay_agent::Result<Prompt> {
    let name = |uri: String| {
        let path =
            url::Url::parse(&uri).ok().filter(|url| url.scheme() == "file").and_then(|url| url.to_file_path().ok());
        path.map_or(uri, |path| path.display().to_string())
    };
    let (mut parts, mut attached) = (Vec::<String>::new(), String::new());
    for block in blocks {
        parts.push(match block {
            ContentBlock::Text(text) => text.text,
            ContentBlock::ResourceLink(link) => name(link.uri),
            ContentBlock::Resource(EmbeddedResource {
                resource: EmbeddedResourceResource::TextResourceContents(file),
                ..
            }) => {
                let name = name(file.uri);
                write!(attached, "\n\n<attached source={name:?}>\n{}\n</attached>", file.text)
                    .expect("a string takes any text");
                name
            }
            ContentBlock::Resource(EmbeddedResource {
                resource: EmbeddedResourceResource::BlobResourceContents(file),
                ..
            }) => name(file.uri),
            _ => return Err(Error::invalid("A prompt can hold text and files, but not images or sound.")),
        });
    }
    let text = parts.into_iter().reduce(|text, part| {
        let apart = text.ends_with(char::is_whitespace) || part.starts_with(char::is_whitespace);
        text + if apart { "" } else { " " } + &part
    });
    Ok(Prompt { text: text.unwrap_or_default(), attached })
}
