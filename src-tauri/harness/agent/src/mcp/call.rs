//! A model's call, traced to its server and tool. It has the same name and rights whether direct or dispatched.

use std::sync::Arc;

use belay_config::kiro::CustomAgent;
use belay_mcp::{Request, Server};
use serde_json::{Map, Value, json};

use super::dispatcher::{DISPATCHER, Input, Search};
use super::offer::{self, Source};
use super::{Mcp, Slot};

#[derive(Clone)]
pub enum McpCall {
    Find(Box<Search>),
    Use(Use),
}

/// A request to one server.
#[derive(Clone)]
pub struct Use {
    id: String,
    slot: Arc<Slot>,
    pub server: Arc<Server>,
    pub request: Request,
}

impl Mcp {
    /// Waits for a server that has never connected, if `name` could be one of its tools.
    pub async fn settle(&self, name: &str) {
        if !name.starts_with("mcp_") {
            return;
        }
        let is_unknown =
            |source: &Source| source.status.catalogue.is_none() && name.starts_with(&offer::id(source.name(), ""));
        for source in self.sources().into_iter().filter(is_unknown) {
            source.server.settled().await;
        }
    }

    /// None if `name` is no MCP tool's. The error is for the model.
    pub fn resolve(&self, name: &str, arguments: &str, agent: Option<&CustomAgent>) -> Option<Result<McpCall, String>> {
        ((name == DISPATCHER || name.starts_with("mcp_")) && self.is_active()).then(|| {
            let (sources, arguments) = (self.sources(), object(arguments.into())?);
            let call = if name == DISPATCHER {
                dispatched(&sources, arguments, agent)?
            } else {
                direct(&sources, name, arguments)?
            };
            match &call {
                McpCall::Use(call)
                    if call.slot.entry.hides(call.tool())
                        || !offer::allows(agent, &call.id, call.name(), call.tool()) =>
                {
                    Err(format!("{} is not among your tools.", call.resource()))
                }
                _ => Ok(call),
            }
        })
    }
}

impl McpCall {
    /// `mcp_<server>_<tool>`, as hooks and agents know it.
    pub fn id(&self) -> &str {
        match self {
            Self::Find(_) => DISPATCHER,
            Self::Use(call) => &call.id,
        }
    }

    pub fn tags(&self) -> Vec<String> {
        match self {
            Self::Find(_) => Vec::new(),
            Self::Use(call) => offer::tags(call.name(), call.tool()),
        }
    }

    pub fn title(&self) -> String {
        match self {
            Self::Find(_) => "Find MCP tools".to_owned(),
            Self::Use(call) => format!("{}: {}", call.name(), call.tool()),
        }
    }

    /// All of its arguments.
    pub fn subject(&self) -> String {
        match self {
            Self::Find(search) => search.query.clone(),
            Self::Use(_) => format!("{:#}", self.input()),
        }
    }

    pub fn input(&self) -> Value {
        match self {
            Self::Find(search) => json!({"action": "find", "query": search.query, "server": search.server}),
            Self::Use(call) => match &call.request {
                Request::Tool { arguments, .. } | Request::Prompt { arguments, .. } => arguments.clone().into(),
                Request::ListResources => json!({}),
                Request::ReadResource { uri } => json!({"uri": uri}),
            },
        }
    }

    /// The same tool with other arguments.
    pub fn with_input(mut self, input: Value) -> Result<Self, String> {
        let input = object(input)?;
        let text =
            |key| input.get(key).and_then(Value::as_str).map(str::to_owned).ok_or(format!("The input has no {key}."));
        match &mut self {
            Self::Find(search) => search.query = text("query")?,
            Self::Use(call) => match &mut call.request {
                Request::Tool { arguments, .. } | Request::Prompt { arguments, .. } => *arguments = input,
                Request::ListResources => {}
                Request::ReadResource { uri } => *uri = text("uri")?,
            },
        }
        Ok(self)
    }
}

impl Use {
    fn of(source: &Source, request: Request) -> McpCall {
        let mut call = Self { id: String::new(), slot: source.slot.clone(), server: source.server.clone(), request };
        let known = source.all_tools().find(|(_, tool)| tool.name == call.tool());
        call.id = known.map_or_else(|| offer::id(call.name(), call.tool()), |(id, _)| id.to_owned());
        McpCall::Use(call)
    }

    /// The server's.
    pub fn name(&self) -> &str {
        &self.slot.entry.name
    }

    /// What rules call it.
    pub fn resource(&self) -> String {
        format!("{}/{}", self.name(), self.tool())
    }

    pub fn is_auto_approved(&self) -> bool {
        self.slot.entry.approves(self.tool())
    }

    fn tool(&self) -> &str {
        match &self.request {
            Request::Tool { name, .. } | Request::Prompt { name, .. } => name,
            Request::ListResources => "resources/list",
            Request::ReadResource { .. } => "resources/read",
        }
    }
}

fn direct(sources: &[Source], id: &str, arguments: Map<String, Value>) -> Result<McpCall, String> {
    for source in sources {
        if let Some((_, tool)) = source.all_tools().find(|(known, _)| *known == id) {
            return Ok(Use::of(source, Request::Tool { name: tool.name.clone(), arguments }));
        }
    }
    let mut owners = sources.iter().filter(|source| id.starts_with(&offer::id(source.name(), "")));
    let problem = owners.find_map(|source| super::problem(source.name(), &source.status.state));
    Err(problem.unwrap_or_else(|| format!("There is no tool {id} now. The mcp tool finds those that there are.")))
}

fn dispatched(sources: &[Source], input: Map<String, Value>, agent: Option<&CustomAgent>) -> Result<McpCall, String> {
    let named = |name: &str| {
        sources.iter().find(|source| source.name() == name).ok_or_else(|| {
            let names: Vec<_> = sources.iter().filter(|source| source.is_for(agent)).map(Source::name).collect();
            format!("There is no MCP server {name:?}. There are: {}.", names.join(", "))
        })
    };
    match serde_json::from_value(input.into()).map_err(|cause| format!("The input is not valid: {cause}."))? {
        Input::Find { query, server } => {
            let server = server.filter(|name| !name.is_empty());
            server.as_deref().map(named).transpose()?;
            Ok(McpCall::Find(Box::new(Search { query: query.unwrap_or_default(), server, agent: agent.cloned() })))
        }
        Input::Call { server, tool, arguments } => {
            let arguments = object(arguments.unwrap_or_default())?;
            if sources
                .iter()
                .any(|source| source.ids.contains(&tool) && server.as_ref().is_none_or(|name| name == source.name()))
            {
                return direct(sources, &tool, arguments);
            }
            let (server, name) = match &server {
                Some(server) => (server.as_str(), tool.strip_prefix(&format!("{server}/")).unwrap_or(&tool)),
                None => tool.rsplit_once('/').ok_or("Give the tool's server too.")?,
            };
            Ok(Use::of(named(server)?, Request::Tool { name: name.to_owned(), arguments }))
        }
        Input::ListResources { server } => Ok(Use::of(named(&server)?, Request::ListResources)),
        Input::ReadResource { server, uri } => Ok(Use::of(named(&server)?, Request::ReadResource { uri })),
    }
}

/// An object, its JSON text, or nothing.
fn object(input: Value) -> Result<Map<String, Value>, String> {
    match input {
        Value::String(text) if text.trim().is_empty() => Ok(None),
        Value::String(text) => serde_json::from_str(&text),
        other => serde_json::from_value(other),
    }
    .map(Option::unwrap_or_default)
    .map_err(|cause: serde_json::Error| format!("The arguments must be a JSON object: {cause}."))
}
