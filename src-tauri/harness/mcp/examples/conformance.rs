//! The client that the MCP conformance tool drives. It uses all that a server offers, and plays the user's browser.

use std::sync::Arc;

use belay_config::kiro::{McpServer, OAuth, Origin, Scope, Transport};
use belay_mcp::{Request, Server, Servers, State, Step};
use belay_process::Environment;
use serde_json::{Map, Value, json};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The user's patience with a server that keeps asking for another sign-in.
const MOST_SIGN_INS: usize = 3;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let url = std::env::args().next_back().ok_or("give the server's URL")?;
    let context: Value =
        std::env::var("MCP_CONFORMANCE_CONTEXT").map_or(Ok(json!({})), |text| serde_json::from_str(&text))?;
    let oauth = OAuth {
        client_id: context["client_id"].as_str().map(str::to_owned),
        client_secret: context["client_secret"].as_str().map(str::to_owned),
        client_metadata_url: Some("https://conformance-test.local/client-metadata.json".to_owned()),
        ..OAuth::default()
    };
    let folder = tempfile::tempdir()?;
    let origin = Origin { path: folder.path().to_owned(), line: None, scope: Scope::Global };
    let entry =
        McpServer::new("peer".to_owned(), origin, Transport::Http { url, headers: [].into(), oauth, sse: false });
    let server = Servers::new(folder.path(), Environment::new([""; 0])).get(&entry, folder.path());

    for _ in 0..MOST_SIGN_INS {
        match use_all(&server, &context).await {
            Err(_) if server.status().state == State::NeedsSignIn => sign_in(&server).await?,
            outcome => return outcome,
        }
    }
    use_all(&server, &context).await
}

async fn use_all(server: &Arc<Server>, context: &Value) -> Result<()> {
    let status = server.settled().await;
    let catalogue = status.catalogue.filter(|_| status.state == State::Ready).ok_or(format!("{:?}", status.state))?;
    for tool in &catalogue.tools {
        let scripted = context["toolCalls"].as_array().into_iter().flatten().find(|call| call["name"] == tool.name);
        let arguments = match tool.name.as_str() {
            "add_numbers" => json!({"a": 2, "b": 3}),
            "json_schema_echo" => json!({"schema": catalogue.tools[0].schema}),
            _ => scripted.map_or(json!({}), |call| call["arguments"].clone()),
        };
        send(server, Request::Tool { name: tool.name.clone(), arguments: serde_json::from_value(arguments)? }).await?;
    }
    for prompt in &catalogue.prompts {
        send(server, Request::Prompt { name: prompt.name.clone(), arguments: Map::new() }).await?;
    }
    if catalogue.has_resources {
        for uri in send(server, Request::ListResources).await?.lines().filter_map(|line| line.split(" | ").next()) {
            send(server, Request::ReadResource { uri: uri.to_owned() }).await?;
        }
    }
    Ok(())
}

async fn send(server: &Server, request: Request) -> Result<String> {
    let mut exchange = server.request(request)?;
    loop {
        match exchange.step().await {
            Step::Done(output) => return Ok(output?.text),
            Step::Question(mut question) => {
                let unanswered = question.form.fields.iter().filter(|field| field.required && field.default.is_null());
                question.accept(&unanswered.map(|field| (field.name.clone(), json!(true))).collect())?;
            }
        }
    }
}

async fn sign_in(server: &Server) -> Result<()> {
    let mut changes = server.changes();
    reqwest::get(server.sign_in().await?).await?;
    changes.changed().await?;
    match server.status() {
        status if status.state == State::NeedsSignIn && status.warning.is_some() && !status.signed_in => {
            Err(status.warning.unwrap_or_default().into())
        }
        _ => Ok(()),
    }
}
