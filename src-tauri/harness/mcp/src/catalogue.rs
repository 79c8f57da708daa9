//! What a server offers. One malformed tool or prompt costs only itself.

use std::collections::HashSet;

use belay_json::MOST_VALUES;
use rmcp::model::{ClientRequest, ListPromptsRequest, ListToolsRequest, PaginatedRequestParams};
use rmcp::{Peer, RoleClient};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Failure, clipped, schema};

const MOST_ITEMS: usize = 2000;
const MOST_PAGES: usize = 200;
const MOST_BYTES: usize = 16 << 20;
const MOST_NAME_BYTES: usize = 128;
const MOST_DESCRIPTION_BYTES: usize = 4096;
const MOST_INSTRUCTION_BYTES: usize = 2048;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Catalogue {
    /// The server's advice to the model.
    pub instructions: String,
    pub tools: Vec<Tool>,
    pub prompts: Vec<Prompt>,
    pub has_resources: bool,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub schema: Value,
    /// Why model providers would refuse its definition.
    pub problem: Option<String>,
    /// Of the definition.
    pub bytes: usize,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Prompt {
    pub name: String,
    pub description: String,
    pub arguments: Vec<PromptArgument>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct PromptArgument {
    pub name: String,
    pub required: bool,
}

pub(crate) async fn fetch(peer: &Peer<RoleClient>) -> Result<Catalogue, Failure> {
    let Some(info) = peer.peer_info() else { return Ok(Catalogue::default()) };
    let mut catalogue = Catalogue {
        instructions: clipped(info.instructions.as_deref().unwrap_or_default().trim(), MOST_INSTRUCTION_BYTES),
        has_resources: info.capabilities.resources.is_some(),
        ..Catalogue::default()
    };
    // Some servers have tools without saying so.
    match list(peer, "tools", |page| ListToolsRequest::with_param(page).into()).await {
        Ok(tools) => catalogue.tools = named(tools).map(|(name, listed)| tool(name, listed)).collect(),
        Err(Failure::Other(_)) if info.capabilities.tools.is_none() => {}
        Err(failure) => return Err(failure),
    }
    if info.capabilities.prompts.is_some() {
        // Its tools are of use even if this fails.
        let prompts = list(peer, "prompts", |page| ListPromptsRequest::with_param(page).into()).await;
        catalogue.prompts = named(prompts.unwrap_or_default()).map(|(name, listed)| prompt(name, &listed)).collect();
    }
    Ok(catalogue)
}

/// The items under `key` of every page, as plain JSON.
pub(crate) async fn list(
    peer: &Peer<RoleClient>,
    key: &str,
    request: fn(PaginatedRequestParams) -> ClientRequest,
) -> Result<Vec<Value>, Failure> {
    let (mut items, mut bytes, mut values, mut cursor) = (Vec::new(), 0, 0, None);
    let mut seen = HashSet::new();
    for _ in 0..MOST_PAGES {
        let mut page = json!(peer.send_request(request(PaginatedRequestParams::default().with_cursor(cursor))).await?);
        let text = page.to_string();
        // An empty cursor is a cursor, but some servers mean the end by it, and answer it with their first page.
        if !seen.insert(blake3::hash(text.as_bytes())) {
            return Ok(items);
        }
        bytes += text.len();
        values += belay_json::values(text.as_bytes());
        cursor = page["nextCursor"].as_str().map(str::to_owned);
        items.extend(page.get_mut(key).and_then(Value::as_array_mut).map(std::mem::take).unwrap_or_default());
        if items.len() > MOST_ITEMS || bytes > MOST_BYTES || values > MOST_VALUES {
            break;
        }
        if cursor.is_none() {
            return Ok(items);
        }
    }
    Err(format!(
        "It lists more {key} than Belay takes: {MOST_ITEMS}, in {MOST_PAGES} pages, 16 MiB and 250,000 values."
    )
    .into())
}

/// Leaves out what has no usable name, and repeats.
fn named(items: Vec<Value>) -> impl Iterator<Item = (String, Value)> {
    let mut seen = HashSet::new();
    items.into_iter().filter_map(move |item| {
        let name = item["name"].as_str()?.to_owned();
        let usable = (1..=MOST_NAME_BYTES).contains(&name.len()) && !name.contains(char::is_control);
        (usable && seen.insert(name.clone())).then_some((name, item))
    })
}

fn description(listed: &Value) -> String {
    clipped(
        listed["description"].as_str().or(listed["title"].as_str()).unwrap_or_default().trim(),
        MOST_DESCRIPTION_BYTES,
    )
}

fn tool(name: String, mut listed: Value) -> Tool {
    let mut schema = listed["inputSchema"].take();
    // A tool without inputs often leaves these out, and some providers insist on them.
    if schema.is_null() {
        schema = json!({});
    }
    if let Some(keywords) = schema.as_object_mut() {
        keywords.entry("type").or_insert(json!("object"));
        keywords.entry("properties").or_insert(json!({}));
    }
    let description = description(&listed);
    let bytes = name.len() + description.len() + schema.to_string().len();
    Tool { name, description, problem: schema::problem(&schema), schema, bytes }
}

fn prompt(name: String, listed: &Value) -> Prompt {
    let arguments = named(listed["arguments"].as_array().cloned().unwrap_or_default())
        .map(|(name, argument)| PromptArgument { name, required: argument["required"] == true });
    Prompt { name, description: description(listed), arguments: arguments.collect() }
}
