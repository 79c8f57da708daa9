//! The one tool whose definition never changes, and through which every other can be found and called.

use std::cmp::Reverse;
use std::time::Duration;

use belay_config::kiro::CustomAgent;
use belay_mcp::State;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Mcp;
use super::offer::Source;
use crate::entry::Tool;

pub const DISPATCHER: &str = "mcp";
const MOST_FOUND: usize = 6;
const MOST_NAMED: usize = 200;
/// How long a search waits for servers whose tools are not known yet.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Input {
    Find { query: Option<String>, server: Option<String> },
    Call { server: Option<String>, tool: String, arguments: Option<Value> },
    ListResources { server: String },
    ReadResource { server: String, uri: String },
}

/// A search among the tools that an agent has.
#[derive(Clone)]
pub struct Search {
    pub query: String,
    pub server: Option<String>,
    pub agent: Option<CustomAgent>,
}

pub fn definition() -> Tool {
    let text = |description: &str| json!({"type": "string", "description": description});
    Tool {
        name: DISPATCHER.to_owned(),
        description: "Reach the user's MCP servers. `find` gives the definitions of tools that are not in your list; \
                      `call` runs one; `list_resources` and `read_resource` give a server's documents and data."
            .to_owned(),
        schema: json!({
            "type": "object",
            "properties": {
                "action": {"type": "string", "enum": ["find", "call", "list_resources", "read_resource"]},
                "server": text("The server's name. Optional for find."),
                "query": text("find: a tool's name, or words for what it does."),
                "tool": text("call: the tool's name."),
                "arguments": text("call: the tool's input, as a JSON object."),
                "uri": text("read_resource: the resource's URI."),
            },
            "required": ["action"],
        }),
    }
}

impl Mcp {
    /// The best matches in full, the others by name, and the servers that could not be searched.
    pub async fn find(&self, search: &Search) -> String {
        let Search { query, server, agent } = search;
        let searched = || {
            let is_wanted = |source: &Source| server.as_ref().is_none_or(|name| name == source.name());
            self.sources().into_iter().filter(move |source| is_wanted(source) && source.is_for(agent.as_ref()))
        };
        let unknown = searched().filter(|source| source.status.catalogue.is_none());
        let starts = unknown.map(|source| async move { source.server.settled().await });
        _ = tokio::time::timeout(PATIENCE, futures::future::join_all(starts)).await;

        let (sources, query): (Vec<_>, _) = (searched().collect(), query.to_lowercase());
        let tools =
            sources.iter().flat_map(|source| source.tools(agent.as_ref()).map(move |(id, tool)| (source, id, tool)));
        let mut tools: Vec<_> =
            tools.map(|(source, id, tool)| (score(&query, id, tool), source.name(), tool)).collect();
        tools.sort_by_key(|(score, ..)| Reverse(*score));
        let (found, others) =
            tools.split_at(tools.iter().take(MOST_FOUND).take_while(|(score, ..)| *score > 0).count());

        let define = |(_, server, tool): &(usize, &str, &belay_mcp::Tool)| {
            json!({"server": server, "tool": tool.name, "description": tool.description, "input": tool.schema})
                .to_string()
        };
        let mut lines: Vec<String> = found.iter().map(define).collect();
        if found.is_empty() {
            lines.push("No tool matches.".to_owned());
        }
        if !others.is_empty() {
            let names: Vec<_> =
                others.iter().take(MOST_NAMED).map(|(_, server, tool)| format!("{server}/{}", tool.name)).collect();
            lines.push(format!("{} more, among them: {}", others.len(), names.join(", ")));
        }
        lines.extend(sources.iter().filter_map(|source| match &source.status.state {
            State::Starting if source.status.catalogue.is_none() => {
                Some(format!("{} is still starting.", source.name()))
            }
            state => super::problem(source.name(), state),
        }));
        lines.join("\n")
    }
}

/// With no query, every tool matches.
fn score(query: &str, id: &str, tool: &belay_mcp::Tool) -> usize {
    let description = tool.description.to_lowercase();
    let words = query.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let by_words: usize =
        words.map(|word| 3 * usize::from(id.contains(word)) + usize::from(description.contains(word))).sum();
    by_words + 100 * usize::from(query.is_empty() || tool.name.eq_ignore_ascii_case(query))
}
