//! Every kind of call that a model can make: how it is offered, parsed, named and selected.

use std::path::Path;

use belay_models::ToolCall;
use belay_permissions::Action;
use belay_protocol::CallMeta;
use belay_tools::{Call, Definition};

use super::own::{self, OwnCall};
use super::subagent::{self, Task};
use super::web::{self, WebCall};
use crate::entry::Tool;
use crate::equipment::Equipment;
use crate::mcp::McpCall;
use crate::setup::SetupCall;
use crate::{CallKind, CallState, CallView, Session, wording};

pub enum Parsed {
    Tool(Call),
    Own(OwnCall),
    Context(SetupCall),
    Web(WebCall),
    Subagent(Task),
    Mcp(McpCall),
    /// With the reason, for the model.
    Broken(String),
}

/// The agent's tools, but for MCP's, whose list changes by itself.
pub fn tools(session: &Session, equipment: &Equipment) -> Vec<Tool> {
    let tool = |Definition { name, description, schema }| Tool {
        name: name.to_owned(),
        description: description.to_owned(),
        schema,
    };
    let defined =
        belay_tools::definitions().into_iter().chain(own::definitions()).chain(session.setup.tools(equipment.name()));
    let all = defined.map(tool).chain(web::definitions(session)).chain(subagent::definition(session, equipment));
    all.filter(|tool| equipment.has_tool(&tool.name, tags(&tool.name))).collect()
}

/// The groups by which hooks and agents select a built-in tool. Empty for any other name.
fn tags(name: &str) -> &'static [&'static str] {
    match name {
        "read_file" | "list_directory" | "file_search" | "grep_search" => &["read", "@builtin"],
        "fs_write" | "str_replace" | "delete_file" => &["write", "@builtin"],
        "execute_bash" | "execute_pwsh" | "control_process" => &["shell", "@builtin"],
        "web_fetch" | "remote_web_search" => &["web", "@builtin"],
        "disclose_context" | "kiro_powers" => &["context", "@builtin"],
        subagent::NAME => &["subagent", "@builtin"],
        "update_plan" | "ask_user" => &["session", "@builtin"],
        _ => &[],
    }
}

/// Whether `name`, as agents and hooks write them, covers the tool with this `id`. An MCP tool also has its server and its own name.
pub fn selects_tool(name: &str, id: &str, mcp: Option<(&str, &str)>) -> bool {
    let of_server = mcp.map(|(server, tool)| crate::mcp::tags(server, tool)).unwrap_or_default();
    let groups: Vec<&str> = tags(id).iter().copied().chain(of_server.iter().map(String::as_str)).collect();
    belay_config::kiro::names_tool(name, id, &groups)
}

impl Parsed {
    pub fn new(call: &ToolCall, session: &Session, equipment: &Equipment) -> Self {
        let (name, arguments) = (call.name.as_str(), call.arguments.as_str());
        let parsed = if call.cut {
            Err(wording::CUT_CALL.to_owned())
        } else if let Some(call) = session.mcp.resolve(name, arguments, equipment.narrowest()) {
            call.map(Self::Mcp)
        } else if tags(name).is_empty() || !equipment.has_tool(name, tags(name)) {
            let names: Vec<String> = tools(session, equipment).into_iter().map(|tool| tool.name).collect();
            Err(format!("You have no tool {:?}. Yours are: {}.", wording::headline(name), names.join(", ")))
        } else if name == subagent::NAME {
            Task::parse(arguments, session, equipment).map(Self::Subagent)
        } else {
            (OwnCall::parse(name, arguments).map(|call| call.map(Self::Own)))
                .or_else(|| SetupCall::parse(name, arguments).map(|call| call.map(Self::Context)))
                .or_else(|| WebCall::parse(name, arguments).map(|call| call.map(Self::Web)))
                .unwrap_or_else(|| {
                    Call::parse(name, arguments, session.root()).map(Self::Tool).map_err(|error| error.to_string())
                })
        };
        match parsed {
            Ok(parsed @ Self::Mcp(_)) => {
                let (id, tags) = parsed.selector(call);
                let allowed = id == crate::mcp::DISPATCHER
                    || equipment.has_tool(&id, &tags.iter().map(String::as_str).collect::<Vec<_>>());
                if allowed { parsed } else { Self::Broken(format!("You may not use {id}.")) }
            }
            parsed => parsed.unwrap_or_else(Self::Broken),
        }
    }

    /// The id and the groups that hooks and agents know it by.
    pub fn selector(&self, call: &ToolCall) -> (String, Vec<String>) {
        match self {
            Self::Mcp(call) => (call.id().to_owned(), call.tags()),
            _ => (call.name.clone(), tags(&call.name).iter().map(|tag| (*tag).to_owned()).collect()),
        }
    }

    /// What it would touch, as far as that is known before it runs.
    pub fn actions(&self) -> Vec<Action> {
        match self {
            Self::Tool(call) => call.actions(),
            Self::Web(call) => call.actions(),
            Self::Subagent(task) => vec![task.action()],
            Self::Own(_) | Self::Context(_) | Self::Mcp(_) | Self::Broken(_) => Vec::new(),
        }
    }

    pub fn view(&self, call: &ToolCall) -> CallView {
        let tool = wording::headline(&self.selector(call).0);
        let (kind, title, subject) = match self {
            Self::Broken(_) => (CallKind::Other, tool.clone(), String::new()),
            Self::Own(call) => (CallKind::Other, call.title(), call.subject()),
            Self::Context(call) => (CallKind::Read, call.title(), call.subject().to_owned()),
            Self::Web(call) => (CallKind::Fetch, call.title(), call.subject()),
            Self::Subagent(task) => (CallKind::Other, format!("Subagent {}", task.name), task.prompt.clone()),
            Self::Mcp(call) => (CallKind::Other, call.title(), call.subject()),
            Self::Tool(call) => {
                let kind = match call {
                    Call::Lookup(lookup) if lookup.is_search() => CallKind::Search,
                    Call::Lookup(_) => CallKind::Read,
                    Call::Edit(edit) if edit.is_delete() => CallKind::Delete,
                    Call::Edit(_) => CallKind::Edit,
                    Call::Shell(_) => CallKind::Execute,
                };
                (kind, call.title(), call.subject().to_owned())
            }
        };
        let path = if let Self::Tool(call) = self {
            call.path().filter(|path| path.to_str().is_some()).map(Path::to_owned)
        } else {
            None
        };
        let meta = CallMeta { tool, subject, ..CallMeta::default() };
        CallView { id: call.id.clone(), title, kind, state: CallState::Pending, path, output: None, meta, texts: None }
    }
}
