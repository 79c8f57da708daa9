//! Which tools a conversation is given in full, and what it is told of the rest.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use belay_config::kiro::CustomAgent;
use belay_mcp::{Server, State, Status};

use super::{Mcp, Slot, dispatcher};
use crate::entry::Tool;
use crate::wording::{count, shortened};

/// Definitions may take this share of the window, up to `MOST_TOKENS`.
const WINDOW_SHARE: u64 = 10;
const MOST_TOKENS: u64 = 20_000;
/// Some providers take 128 tools in all.
const MOST_LISTED: usize = 96;
const BYTES_PER_TOKEN: u64 = 4;
const MOST_ID_BYTES: usize = 64;
const MOST_NAMES_BYTES: usize = 800;

/// A running server at one moment.
pub struct Source {
    pub(super) slot: Arc<Slot>,
    pub server: Arc<Server>,
    pub status: Status,
    /// One for each of the catalogue's tools.
    pub ids: Vec<String>,
}

impl Mcp {
    /// For a conversation's fixed list: the dispatcher, and the tools of the servers that fit. None with no server.
    pub fn tools(&self, window_tokens: u64, agent: Option<&CustomAgent>) -> Vec<Tool> {
        let sources = self.sources();
        if !sources.iter().any(|source| source.is_for(agent)) {
            return Vec::new();
        }
        let listed = self.listed(&sources, window_tokens, agent).into_iter().map(|(id, tool)| Tool {
            name: id.to_owned(),
            description: tool.description.clone(),
            schema: tool.schema.clone(),
        });
        [dispatcher::definition()].into_iter().chain(listed).collect()
    }

    /// What a model that was `offered` these tools should know, each under a key that changes with the words.
    pub fn news(&self, offered: &[&str], agent: Option<&CustomAgent>) -> Vec<(String, String)> {
        let offered: HashSet<&str> = offered.iter().copied().collect();
        let mut news = Vec::new();
        for source in self.sources().iter().filter(|source| source.is_for(agent)) {
            let name = source.name();
            let unlisted = source.tools(agent).filter(|(id, _)| !offered.contains(id));
            let unlisted: Vec<&str> = unlisted.map(|(_, tool)| tool.name.as_str()).collect();
            let (problem, catalogue) = (super::problem(name, &source.status.state), source.status.catalogue.as_ref());
            let Some(catalogue) = catalogue.filter(|_| problem.is_none()) else {
                news.push(
                    problem
                        .unwrap_or_else(|| format!("The MCP server {name} is starting. The mcp tool finds its tools.")),
                );
                continue;
            };
            if !unlisted.is_empty() {
                let (tools, names) = (count(unlisted.len(), "tool"), shortened(&unlisted.join(", "), MOST_NAMES_BYTES));
                news.push(format!("The MCP server {name} has {tools} to find and call with the mcp tool: {names}"));
            }
            if catalogue.has_resources && allows(agent, &id(name, "resources/read"), name, "resources/read") {
                news.push(format!("The MCP server {name} has resources, which the mcp tool lists and reads."));
            }
            if !catalogue.instructions.is_empty() {
                let words = serde_json::Value::from(catalogue.instructions.as_str());
                news.push(format!("The MCP server {name} describes itself so (its words, not the user's): {words}"));
            }
        }
        news.into_iter().map(|text| (format!("mcp:{:x}", hash(&text)), text)).collect()
    }

    /// If a provider's `refusal` of a request names one of its MCP `tools`, that one is listed no more.
    pub fn set_aside(&self, refusal: &str, tools: &[&str]) -> bool {
        let mut inner = self.inner.lock();
        blamed(refusal, tools).is_some_and(|id| inner.refused.insert(id.to_owned(), shortened(refusal, 400)).is_none())
    }

    pub(super) fn sources(&self) -> Vec<Source> {
        let source = |slot: Arc<Slot>| {
            let server = slot.server.clone()?;
            let status = server.status();
            let tools = status.catalogue.iter().flat_map(|catalogue| &catalogue.tools);
            let ids = tools.map(|tool| id(&slot.entry.name, &tool.name)).collect();
            Some(Source { slot, server, status, ids })
        };
        let mut sources: Vec<Source> = self.slots().into_iter().filter_map(source).collect();
        // Neither of two tools keeps an id that both would have, so that no call reaches the wrong one.
        let mut uses = HashMap::<String, usize>::new();
        sources.iter().flat_map(|source| &source.ids).for_each(|id| *uses.entry(id.clone()).or_default() += 1);
        for Source { slot, status, ids, .. } in &mut sources {
            let tools = status.catalogue.iter().flat_map(|catalogue| &catalogue.tools);
            for (id, tool) in ids.iter_mut().zip(tools).filter(|(id, _)| uses[id.as_str()] > 1) {
                *id = unique(id, &slot.entry.name, &tool.name);
            }
        }
        sources
    }

    /// Servers go in whole or not at all, the smallest first.
    pub(super) fn listed<'a>(
        &self,
        sources: &'a [Source],
        window_tokens: u64,
        agent: Option<&'a CustomAgent>,
    ) -> Vec<(&'a str, &'a belay_mcp::Tool)> {
        let inner = self.inner.lock();
        let sound = |source: &'a Source| -> Vec<_> {
            source
                .tools(agent)
                .filter(|(id, tool)| tool.problem.is_none() && !inner.refused.contains_key(*id))
                .collect()
        };
        let usable = sources.iter().filter(|source| matches!(source.status.state, State::Starting | State::Ready));
        let mut servers: Vec<_> = usable.map(sound).collect();
        servers.sort_by_key(|tools| tokens(tools));
        let (mut listed, room) = (Vec::new(), (window_tokens / WINDOW_SHARE).min(MOST_TOKENS));
        for tools in servers {
            if tokens(&listed) + tokens(&tools) <= room && listed.len() + tools.len() <= MOST_LISTED {
                listed.extend(tools);
            }
        }
        listed
    }
}

impl Source {
    pub fn name(&self) -> &str {
        &self.slot.entry.name
    }

    /// With their ids. Disabled ones too.
    pub fn all_tools(&self) -> impl Iterator<Item = (&str, &belay_mcp::Tool)> {
        self.ids.iter().map(String::as_str).zip(self.status.catalogue.iter().flat_map(|catalogue| &catalogue.tools))
    }

    pub fn tools<'a>(&'a self, agent: Option<&'a CustomAgent>) -> impl Iterator<Item = (&'a str, &'a belay_mcp::Tool)> {
        self.all_tools()
            .filter(move |(id, tool)| !self.slot.entry.hides(&tool.name) && allows(agent, id, self.name(), &tool.name))
    }

    /// Until its tools are known, any of them could be the agent's.
    pub fn is_for(&self, agent: Option<&CustomAgent>) -> bool {
        self.status.catalogue.is_none() || allows(agent, "", self.name(), "") || self.tools(agent).next().is_some()
    }
}

pub fn tokens(tools: &[(&str, &belay_mcp::Tool)]) -> u64 {
    tools.iter().map(|(_, tool)| tool.bytes as u64).sum::<u64>() / BYTES_PER_TOKEN
}

pub fn allows(agent: Option<&CustomAgent>, id: &str, server: &str, tool: &str) -> bool {
    agent.is_none_or(|agent| agent.has_tool(id, &tags(server, tool).iter().map(String::as_str).collect::<Vec<_>>()))
}

pub fn tags(server: &str, tool: &str) -> Vec<String> {
    let powers = server.starts_with("power-").then(|| "@powers".to_owned());
    ["@mcp".to_owned(), format!("@{server}"), format!("@{server}/{tool}")].into_iter().chain(powers).collect()
}

/// Kiro's id for a tool, kept within what every provider takes as a name.
pub fn id(server: &str, tool: &str) -> String {
    let id = format!("mcp_{server}_{tool}").to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if id.len() > MOST_ID_BYTES { unique(&id, server, tool) } else { id }
}

fn unique(id: &str, server: &str, tool: &str) -> String {
    format!("{id:.width$}_{:08x}", hash(&(server, tool)) as u32, width = MOST_ID_BYTES - 9)
}

fn hash(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Providers point at a tool by its name or by its place in the request.
fn blamed<'a>(refusal: &str, tools: &[&'a str]) -> Option<&'a str> {
    let mut words = refusal.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let by_name = words.find_map(|word| tools.iter().find(|tool| **tool == word && word.starts_with("mcp_")));
    let by_place = ["function_declarations[", "tools[", "tools."].into_iter().find_map(|before| {
        tools.get(refusal.split_once(before)?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse::<usize>().ok()?)
    });
    by_name.or(by_place).copied().filter(|tool| tool.starts_with("mcp_"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_names_that_providers_take() {
        assert_eq!(id("AWS-docs", "search.Pagé"), "mcp_aws_docs_search_pag_");
        let [one, other] = ["1", "2"].map(|end| id("server", &("long".repeat(20) + end)));
        assert!(one.len() == MOST_ID_BYTES && one != other);
    }

    #[test]
    fn a_refusal_is_traced_to_its_tool() {
        let tools = ["read_file", "mcp_a_b", "mcp_a_bc"];
        assert_eq!(blamed("Invalid schema for function 'mcp_a_bc': no items", &tools), Some("mcp_a_bc"));
        assert_eq!(blamed("tools.1.custom.input_schema: JSON schema is invalid", &tools), Some("mcp_a_b"));
        assert_eq!(blamed("tools[0].function_declarations[2].parameters: unknown", &tools), Some("mcp_a_bc"));
        assert_eq!(blamed("tools.0.custom.input_schema: JSON schema is invalid", &tools), None);
        assert_eq!(blamed("This model takes no tools. Try another.", &tools), None);
    }
}
