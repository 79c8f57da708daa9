//! Opens a connection in whichever generation of the protocol the server speaks, and makes requests on it.

use std::time::Duration;

use belay_config::kiro::Transport;
use belay_process::Piped;
use reqwest::header::AUTHORIZATION;
use rmcp::model::{
    CallToolRequestParams, GetPromptRequestParams, ListResourceTemplatesRequest, ListResourcesRequest, ProtocolVersion,
    ReadResourceRequestParams,
};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::auth::AuthClient;
use rmcp::transport::streamable_http_client::{StreamableHttpClientTransportConfig, StreamableHttpError};
use rmcp::transport::{DynamicTransportError, StreamableHttpClientTransport};
use rmcp::{RoleClient, ServiceError};
use serde_json::{Map, Value};
use tokio::time::timeout;

use crate::crowding::{CROWDED, Screened, TOO_LARGE, screened_lines};
use crate::exchange::Listener;
use crate::server::Shared;
use crate::{Failure, Output, catalogue, content, explain, http, launch};

/// How long an HTTP server has to answer the newer generation's greeting before the older one is tried.
const PROBE: Duration = Duration::from_secs(2);

pub(crate) type Connection = RunningService<RoleClient, Listener>;

#[derive(Clone, Debug)]
pub enum Request {
    Tool { name: String, arguments: Map<String, Value> },
    Prompt { name: String, arguments: Map<String, Value> },
    ListResources,
    ReadResource { uri: String },
}

/// A local server's process is left in `process`, however this ends.
pub(crate) async fn open(shared: &Shared, process: &mut Option<Piped>) -> Result<Connection, Failure> {
    let Shared { entry, variables, .. } = shared;
    let older = ClientLifecycleMode::Initialize;
    let newer = ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] };
    let listener = || Listener::new(&entry.name);
    match &entry.transport {
        // An older server may ignore a greeting that it does not know, or die of it. A newer one must refuse.
        Transport::Stdio { command, args, env, cwd } => {
            let mut refusal = None;
            for generation in [older, newer] {
                if let Some(refused) = process.take() {
                    refused.end().await;
                }
                let program = launch::program(variables, command, args, env, cwd.as_deref()).await?;
                let started = Piped::start(program, &variables.environment, shared.new_log()).await;
                let (child, output, input) = started.map_err(|cause| format!("It cannot be started: {cause}."))?;
                *process = Some(child);
                match listener().serve_with_lifecycle((screened_lines(output), input), generation).await {
                    Ok(connection) => return Ok(connection),
                    Err(error @ ClientInitializeError::JsonRpcError(_))
                        if refusal.is_none() && !entry.legacy_protocol =>
                    {
                        refusal = Some(error);
                    }
                    Err(error) => return Err(refusal.unwrap_or(error).into()),
                }
            }
            unreachable!("the second round returns")
        }
        Transport::Http { sse: true, .. } => Err(
            "Belay does not speak the retired SSE transport. Give the server's streamable HTTP address, often /mcp."
                .to_owned()
                .into(),
        ),
        Transport::Http { url, headers, oauth, .. } => {
            let url = http::address(variables, url).await?;
            let headers = http::headers(variables, headers).await?;
            let client = Screened(http::client(&url).await?);
            let signed_in = match headers.contains_key(&AUTHORIZATION) {
                true => None,
                false => shared.account(&url).resume(oauth, variables).await?,
            };
            let signed_in = signed_in.map(|manager| AuthClient::new(client.clone(), manager));
            shared.status.send_modify(|status| status.signed_in = signed_in.is_some());
            let config = StreamableHttpClientTransportConfig::with_uri(url.as_str()).custom_headers(headers);
            let greet = |generation| {
                let (signed_in, client, config) = (signed_in.clone(), client.clone(), config.clone());
                async move {
                    let opened = match signed_in {
                        Some(client) => {
                            let transport = StreamableHttpClientTransport::with_client(client, config);
                            listener().serve_with_lifecycle(transport, generation).await
                        }
                        None => {
                            let transport = StreamableHttpClientTransport::with_client(client, config);
                            listener().serve_with_lifecycle(transport, generation).await
                        }
                    };
                    opened.map_err(Failure::from)
                }
            };
            if entry.legacy_protocol {
                return greet(older).await;
            }
            match timeout(PROBE, greet(newer.clone())).await {
                Ok(Err(Failure::Other(_))) => greet(older).await,
                Ok(settled) => settled,
                Err(_) => match greet(older).await {
                    Err(Failure::Other(_)) => greet(newer).await,
                    settled => settled,
                },
            }
        }
    }
}

pub(crate) async fn send(connection: &Connection, request: Request) -> Result<Output, Failure> {
    Ok(match request {
        Request::Tool { name, arguments } => content::tool_result(
            connection.call_tool(CallToolRequestParams::new(name).with_arguments(arguments)).await?,
        ),
        Request::Prompt { name, arguments } => {
            content::prompt(connection.get_prompt(GetPromptRequestParams::new(name).with_arguments(arguments)).await?)
        }
        Request::ReadResource { uri } => {
            content::resources(connection.read_resource(ReadResourceRequestParams::new(uri)).await?.contents)
        }
        Request::ListResources => {
            let resources =
                catalogue::list(connection, "resources", |page| ListResourcesRequest::with_param(page).into());
            let templates = catalogue::list(connection, "resourceTemplates", |page| {
                ListResourceTemplatesRequest::with_param(page).into()
            });
            // Many servers do not know the request for templates.
            content::listing(resources.await?.into_iter().chain(templates.await.unwrap_or_default()))
        }
    })
}

impl From<ClientInitializeError> for Failure {
    fn from(error: ClientInitializeError) -> Self {
        if error.is_authorization_required() || error.auth_challenge().is_some() {
            return Self::Unauthorized(error.auth_challenge().map(str::to_owned));
        }
        match error {
            ClientInitializeError::TransportError { error, .. } => error.into(),
            ClientInitializeError::JsonRpcError(error) => format!("It refused to start: {}", error.message).into(),
            ClientInitializeError::ConnectionClosed(_) => "It closed the connection.".to_owned().into(),
            error => format!("It does not answer like an MCP server: {error}.").into(),
        }
    }
}

impl From<ServiceError> for Failure {
    fn from(error: ServiceError) -> Self {
        if error.is_authorization_required() || error.auth_challenge().is_some() {
            return Self::Unauthorized(error.auth_challenge().map(str::to_owned));
        }
        match error {
            ServiceError::TransportSend(error) => error.into(),
            ServiceError::McpError(error) if [CROWDED, TOO_LARGE].contains(&&*error.message) => {
                error.message.into_owned().into()
            }
            ServiceError::McpError(error) => format!("It answered with an error: {}", error.message).into(),
            ServiceError::TransportClosed => "It closed the connection.".to_owned().into(),
            ServiceError::ResponseTooLarge { .. } => TOO_LARGE.to_owned().into(),
            error => format!("Its answer cannot be used: {error}.").into(),
        }
    }
}

impl From<DynamicTransportError> for Failure {
    fn from(error: DynamicTransportError) -> Self {
        match error.error.downcast::<StreamableHttpError<reqwest::Error>>().map(|error| *error) {
            // The URL may hold a secret.
            Ok(StreamableHttpError::Client(error)) => {
                format!("It cannot be reached: {}.", explain(&error.without_url())).into()
            }
            Ok(StreamableHttpError::UnexpectedServerResponse(text)) if text.starts_with("HTTP 401") => {
                Self::Unauthorized(None)
            }
            Ok(StreamableHttpError::ResponseBodyTooLarge { .. }) => {
                "Its answer is over 4 MiB, the limit for one that is not streamed. Ask for less.".to_owned().into()
            }
            Ok(error) => format!("The request failed: {}.", explain(&error)).into(),
            Err(error) => format!("The request failed: {}.", explain(&*error)).into(),
        }
    }
}
