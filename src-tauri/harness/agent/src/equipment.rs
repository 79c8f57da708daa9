//! What an agent works with, given the project's `.kiro/`: its role, its tools and its hooks.

use std::sync::Arc;

use belay_config::kiro::{CustomAgent, Hook, McpServer};
use belay_config::{Capability, Effect, RuleText, RulesFile};
use belay_protocol::SetupProblem;

use crate::setup::SlashCommand;
use crate::{Session, Update, blocking, commands, wording};

/// One of the ids that Kiro keeps for its own agents, so no custom agent has it.
pub const DEFAULT_AGENT: &str = "vibe";

#[derive(Default)]
pub struct Equipment {
    pub role: Role,
    /// In running order.
    pub hooks: Vec<Hook>,
    /// A subagent never has a tool that its parent lacks.
    pub parent: Option<Arc<Equipment>>,
}

#[derive(Clone, Default)]
pub enum Role {
    #[default]
    General,
    /// The built-in subagent that only looks.
    Explore,
    Custom(Box<CustomAgent>),
}

/// How far a session's equipment has followed its setup.
#[derive(Default)]
pub struct Equipping {
    /// The setup has changed since it was last taken up.
    changed: bool,
    /// And since its problems were last looked at.
    unchecked: bool,
    /// The servers of the Powers and subagents in use.
    activated: Vec<McpServer>,
}

impl Equipment {
    pub fn custom(&self) -> Option<&CustomAgent> {
        if let Role::Custom(agent) = &self.role { Some(agent) } else { None }
    }

    pub fn name(&self) -> Option<&str> {
        self.custom().map(|agent| agent.name.as_str())
    }

    pub fn has_tool(&self, id: &str, tags: &[&str]) -> bool {
        let own = match &self.role {
            // A subagent has no plan panel, nobody to ask but its parent, and no subagents.
            _ if tags.contains(&"session") => return self.parent.is_none(),
            _ if tags.contains(&"subagent") && self.parent.is_some() => false,
            Role::General => true,
            Role::Explore => ["read", "web", "context"].iter().any(|tag| tags.contains(tag)),
            Role::Custom(agent) => agent.has_tool(id, tags),
        };
        own && self.parent.as_ref().is_none_or(|parent| parent.has_tool(id, tags))
    }

    pub fn instructions(&self, session: &Session) -> String {
        let role = self.custom().map(|agent| agent.prompt.trim()).filter(|prompt| !prompt.is_empty());
        let role = role.map(|prompt| format!("\n\n# Your role\n{prompt}")).unwrap_or_default();
        let part = if self.parent.is_some() { wording::SUBAGENT } else { "" };
        let limit = if let Role::Explore = self.role { wording::ONLY_LOOKS } else { "" };
        format!("{}{part}{limit}{role}", wording::instructions(session.root()))
    }

    /// The custom agent that limits its MCP tools: its own, or else its parent's.
    pub fn narrowest(&self) -> Option<&CustomAgent> {
        self.custom().or_else(|| self.parent.as_ref()?.custom())
    }

    pub fn may_use_mcp(&self) -> bool {
        !matches!(self.role, Role::Explore)
    }
}

impl Session {
    /// Reads `.kiro/` again. A running turn keeps its agent, rules and hooks; the next takes up the changes.
    pub(crate) async fn refresh_setup(self: &Arc<Self>) {
        if !self.is_busy() {
            return self.take_up_setup().await;
        }
        let session = self.clone();
        blocking(move || {
            if session.reload_setup() {
                let equipment = session.state().equipment.clone();
                session.start_servers(equipment.name());
            }
        })
        .await;
    }

    /// Takes up whatever has changed in `.kiro/`, in the trust given to it, or in the choice of agent.
    pub(crate) async fn take_up_setup(self: &Arc<Self>) {
        let session = self.clone();
        if blocking(move || session.equip()).await {
            self.announce_commands();
            self.announce_options();
        }
    }

    /// Returns whether anything has changed since the setup was last taken up. Blocks.
    pub(crate) fn reload_setup(&self) -> bool {
        let changed = self.setup.refresh(&self.policy);
        let mut state = self.state();
        state.equipping.changed |= changed;
        state.equipping.changed
    }

    /// The custom agent that should be at work, whether or not its file can be read.
    pub(crate) fn wanted_agent(&self) -> Option<String> {
        let chosen = self.state().choices.agent.clone();
        chosen.or_else(|| self.setup.default_agent()).filter(|name| name != DEFAULT_AGENT)
    }

    /// A file that was not read must not go unnoticed, on any surface. Said once for each change of the setup.
    pub(crate) async fn announce_setup_problems(self: &Arc<Self>) {
        if !std::mem::take(&mut self.state().equipping.unchecked) {
            return;
        }
        let session = self.clone();
        let problems = blocking(move || session.setup.report(&session.policy).problems).await;
        if let Some((SetupProblem { path, line, cause }, others)) = problems.split_first() {
            let line = line.map(|line| format!(", line {line}")).unwrap_or_default();
            let more = if others.is_empty() {
                String::new()
            } else {
                format!(" Project setup and `belay check` list {} more.", others.len())
            };
            self.announce_problem(format!("{path}{line}: {}.{more}", cause.trim_end_matches('.')));
        }
    }

    pub(crate) fn announce_commands(&self) {
        self.announce(&Update::Commands(self.commands()));
    }

    /// Adds a Power's or a subagent's servers, for the rest of the session.
    pub(crate) fn activate_servers(self: &Arc<Self>, servers: Vec<McpServer>) {
        if !servers.is_empty() {
            let equipment = {
                let mut state = self.state();
                state.equipping.activated.retain(|known| servers.iter().all(|server| server.name != known.name));
                state.equipping.activated.extend(servers);
                state.equipment.clone()
            };
            self.start_servers(equipment.name());
        }
    }

    fn start_servers(self: &Arc<Self>, agent: Option<&str>) {
        let activated = self.state().equipping.activated.clone();
        self.configure_mcp(activated.into_iter().chain(self.setup.servers(agent)).collect());
    }

    /// Every slash command: Belay's own, then the project's.
    pub fn commands(&self) -> Vec<SlashCommand> {
        let own =
            commands::COMMANDS.iter().filter(|command| command.name != "deliver" || self.is_cloud()).map(|command| {
                SlashCommand {
                    name: command.name.to_owned(),
                    description: command.description.to_owned(),
                    hint: command.hint.map(str::to_owned),
                }
            });
        let prompts =
            self.mcp.commands().into_iter().map(|(name, description, hint)| SlashCommand { name, description, hint });
        own.chain(self.setup.commands()).chain(prompts).collect()
    }

    /// Returns whether anything has changed. Blocks.
    fn equip(self: &Arc<Self>) -> bool {
        self.reload_setup();
        let (changed, former) = {
            let mut state = self.state();
            (std::mem::take(&mut state.equipping.changed), state.equipment.clone())
        };
        let agent = self.wanted_agent().and_then(|name| self.setup.agent(&name));
        let name = agent.as_ref().map(|agent| agent.name.as_str());
        if !changed && name == former.name() {
            return false;
        }
        // What runs outside the sandbox unasked must not be rewritten unasked.
        let protected: Vec<String> =
            self.setup.protected_paths().iter().map(|path| globset::escape(&path.to_string_lossy())).collect();
        let mut rules = agent.as_ref().map_or_else(RulesFile::default, |agent| agent.rules.clone());
        if !protected.is_empty() {
            rules.rules.push((
                0,
                RuleText {
                    capability: Capability::FsWrite,
                    effect: Effect::Ask,
                    patterns: protected,
                    exclude: Vec::new(),
                },
            ));
        }
        self.policy.set_agent_rules(
            &agent.as_ref().map_or_else(|| self.root().join(".kiro"), |agent| agent.origin.path.clone()),
            rules,
        );
        // A Power may have gone, or an agent lost its trust.
        let known = self.setup.dormant_servers();
        self.state().equipping.activated.retain(|server| known.contains(server));
        self.start_servers(name);
        let hooks = self.setup.hooks(name);
        let role = agent.map_or(Role::General, |agent| Role::Custom(Box::new(agent)));
        let mut state = self.state();
        state.equipment = Arc::new(Equipment { role, hooks, parent: None });
        state.equipping.unchecked |= changed;
        true
    }

    /// The model that an agent's file names, if the session's own connection has it: a repository never moves a request elsewhere.
    pub(crate) fn model_for(&self, agent: &CustomAgent) -> Option<String> {
        let (wanted, offered) = (agent.model.as_ref()?, self.services.connections.options());
        let chosen = Some(self.state().choices.model.clone()).filter(|model| !model.is_empty()).or(offered.default)?;
        let connection = &offered.options.iter().find(|model| model.id == chosen)?.connection;
        let plain = |name: &str| name.replace('.', "-").to_lowercase();
        let found = offered
            .options
            .iter()
            .find(|model| model.connection == *connection && plain(&model.label) == plain(wanted));
        found.map(|model| model.id.clone())
    }
}
