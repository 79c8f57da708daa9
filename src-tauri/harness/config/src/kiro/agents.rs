//! Custom agents: `agents/**/*.json` and `agents/**/*.md`, current and 2.x.

use std::path::PathBuf;

use serde_json::{Map, Value, json};
use wildmatch::WildMatch;

use super::files::Files;
use super::node::{Fault, Node, Shape};
use super::patterns::{modern, selects};
use super::{Found, Hook, McpServer, Origin, Resource, Roots, hooks, older_rules, resources, servers, skills};
use crate::RulesFile;
use crate::slashed;

#[derive(Clone, Debug)]
pub struct CustomAgent {
    pub name: String,
    pub description: String,
    pub origin: Origin,
    pub prompt: String,
    /// Its `permissions`, and what 2.x said in `allowedTools` and `toolsSettings`.
    pub rules: RulesFile,
    pub resources: Vec<Resource>,
    pub hooks: Vec<Hook>,
    pub servers: Vec<McpServer>,
    pub include_mcp_json: bool,
    pub include_powers: bool,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub welcome_message: Option<String>,
    /// Selectors.
    pub tools: Vec<String>,
    excluded_tools: Vec<String>,
    /// If not empty, the only agents that it may call.
    callable: Vec<String>,
}

impl CustomAgent {
    pub fn has_tool(&self, id: &str, tags: &[&str]) -> bool {
        let calls = |selector: &String| id == "invoke_sub_agent" && selector.starts_with("subagent/");
        // The index of skills is of no use without the tool that opens them.
        let implied = id == "disclose_context" && !self.tools.is_empty() || id == "kiro_powers" && self.include_powers;
        (implied || self.tools.iter().any(|selector| selects(selector, id, tags) || calls(selector)))
            && !self.excluded_tools.iter().any(|selector| selects(selector, id, tags))
    }

    /// Whether it gets this server of `mcp.json`: it takes them all, or its tools name it.
    pub fn wants_server(&self, name: &str) -> bool {
        let mut named = self.tools.iter().filter_map(|selector| selector.strip_prefix('@')?.split('/').next());
        self.include_mcp_json || named.any(|server| server == name || server == "mcp")
    }

    pub fn may_call(&self, subagent: &str) -> bool {
        let tags = ["subagent", "@builtin", &format!("subagent/{subagent}")];
        let names = |list: &[String]| list.iter().any(|selector| selects(selector, "invoke_sub_agent", &tags));
        let is_callable = self.callable.iter().any(|name| WildMatch::new(name).matches(subagent));
        names(&self.tools) && !names(&self.excluded_tools) && (is_callable || self.callable.is_empty())
    }
}

pub(super) fn in_folder(files: &mut Files<'_>, kiro: &Found, roots: &Roots) -> Vec<CustomAgent> {
    let (mut agents, mut bare, mut prompts) = (Vec::new(), Vec::new(), Vec::new());
    for file in files.below(kiro, "agents") {
        let (fields, body) = if file.has_extension("json") {
            let Some(fields) = files.json(&file) else { continue };
            (fields, String::new())
        } else if file.has_extension("md") {
            let Some(text) = files.prose(&file) else { continue };
            match files.keep(&file, Node::front_matter(&text)) {
                Some((fields, body)) if fields.is_map() => (fields, body.trim().to_owned()),
                parsed => {
                    bare.extend(parsed.map(|_| file));
                    continue;
                }
            }
        } else {
            continue;
        };
        let mut reading = Reading { files, kiro, roots, file: &file, fields: &fields, prompts: &mut prompts };
        let agent = reading.agent(body).map_err(|fault| fault.costing("the agent is skipped"));
        agents.extend(files.keep(&file, agent));
    }
    for file in bare.iter().filter(|file| !prompts.contains(&file.real) && !file.stem().eq_ignore_ascii_case("README"))
    {
        files.report(&file.path, Some(1), "it has no front matter, so it is not an agent");
    }
    agents
}

struct Reading<'a, 'f> {
    files: &'a mut Files<'f>,
    kiro: &'a Found,
    roots: &'a Roots,
    file: &'a Found,
    fields: &'a Node,
    /// The files that are some agent's prompt.
    prompts: &'a mut Vec<PathBuf>,
}

impl Reading<'_, '_> {
    /// A fault in what restricts the agent costs the whole agent, which would otherwise be freer than was meant.
    fn agent(&mut self, body: String) -> Result<CustomAgent, Fault> {
        let (file, fields) = (self.file, self.fields);
        if !fields.is_map() {
            return Err(fields.fault("it is not a JSON object"));
        }
        if let Some(fault) = fields.repeated_key() {
            return Err(fault);
        }
        let tools = fields.names_of(if fields.get("tools").is_some() { "tools" } else { "allowedTools" })?;
        let is_2x = fields.any(&["allowedTools", "toolsSettings"]).is_some()
            || fields.get("hooks").is_some_and(Node::is_map)
            || tools.iter().any(|name| name == "fs_read");
        let selectors = |names: Vec<String>| names.iter().map(|name| modern(name, is_2x).to_owned()).collect();
        let mut rules = fields.get("permissions").map(|block| self.permissions(block)).transpose()?.unwrap_or_default();
        rules.rules.extend(older_rules::translate(self.files, file, fields)?);
        let below = file.path.strip_prefix(self.kiro.path.join("agents")).unwrap_or(&file.path);
        let subagents = fields.get("toolsSettings").and_then(|settings| settings.any(&["subagent", "use_subagent"]));
        Ok(CustomAgent {
            name: fields.text_of("name").unwrap_or_else(|| slashed(&below.with_extension(""))),
            description: skills::description(fields).unwrap_or_default(),
            origin: file.origin(None),
            prompt: if body.is_empty() { self.prompt()? } else { body },
            rules,
            resources: resources::in_agent(self.files, file, fields),
            hooks: fields.get("hooks").map(|list| hooks::in_list(self.files, file, list)).unwrap_or_default(),
            servers: fields.get("mcpServers").map(|map| servers::in_map(self.files, file, map)).unwrap_or_default(),
            include_mcp_json: fields
                .flag_of("includeMcpJson")?
                .or(fields.flag_of("useLegacyMcpJson")?)
                .unwrap_or(false),
            include_powers: fields.flag_of("includePowers")?.unwrap_or(false),
            model: fields.text_of("model"),
            effort: fields.text_of("effortLevel"),
            welcome_message: fields.text_of("welcomeMessage"),
            tools: selectors(tools),
            excluded_tools: selectors(fields.names_of("excludedTools")?),
            callable: subagents.map(|settings| settings.names_of("availableAgents")).transpose()?.unwrap_or_default(),
        })
    }

    fn prompt(&mut self) -> Result<String, Fault> {
        let Some(prompt) = self.fields.get("prompt") else { return Ok(String::new()) };
        let text = prompt.exact().ok_or_else(|| prompt.fault("`prompt` must be a string"))?.trim();
        let Some(target) = text.strip_prefix("file://") else { return Ok(text.into()) };
        let bases = [self.file.path.parent(), Some(&*self.kiro.path), self.kiro.path.parent()];
        let found = bases
            .into_iter()
            .flatten()
            .find_map(|base| self.files.find(&self.roots.absolute(base, target), self.file.scope));
        let found = found.ok_or_else(|| prompt.fault(format!("its prompt, {target}, does not exist")))?;
        self.prompts.push(found.real.clone());
        let text =
            self.files.prose(&found).ok_or_else(|| prompt.fault(format!("its prompt, {target}, cannot be read")))?;
        Ok(text.trim().into())
    }

    /// Each rule goes through the reader of `permissions.yaml`, so that the two cannot come to differ.
    fn permissions(&mut self, block: &Node) -> Result<RulesFile, Fault> {
        let list = if block.is_map() { block.get("rules") } else { Some(block) };
        if list.is_none() && block.get("policies").is_none() && !block.fields().is_empty() {
            return Err(block.fault("`permissions` has no `rules`"));
        }
        let presets = block.names_of("policies")?.into_iter().map(|id| (block.line, id)).collect();
        let mut all = RulesFile { presets, ..RulesFile::default() };
        for rule in list.map_or(&[][..], Node::items) {
            if rule.get("capability").is_none() || rule.get("effect").is_none() {
                return Err(rule.fault("a rule needs a `capability` and an `effect`"));
            }
            let one = RulesFile::parse(&self.file.path, &json!({"rules": [plain(rule)]}).to_string());
            let one = one.map_err(|problem| rule.fault(problem.cause))?;
            all.rules.extend(one.rules.into_iter().map(|(_, text)| (rule.line, text)));
            one.skipped
                .into_iter()
                .for_each(|problem| self.files.report(&self.file.path, Some(rule.line), problem.cause));
        }
        Ok(all)
    }
}

/// Remarks are dropped. Any other unknown key is refused, since a mistyped `match` would mean everything.
fn plain(node: &Node) -> Value {
    match &node.shape {
        Shape::Null => Value::Null,
        Shape::Text(text) => text.as_str().into(),
        Shape::List(items) => items.iter().map(plain).collect(),
        Shape::Map(fields) => {
            let is_remark = |key: &str| ["comment", "description", "name", "note", "reason"].contains(&key);
            let kept = fields.iter().filter(|(key, _)| !is_remark(key));
            kept.map(|(key, value)| (key.to_lowercase(), plain(value))).collect::<Map<_, _>>().into()
        }
    }
}
