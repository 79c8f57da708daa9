//! The hooks, servers and agents that count, given what the user has trusted. A project alone widens nothing.

use std::collections::BTreeSet;
use std::path::PathBuf;

use belay_config::Effect;
use belay_config::kiro::{CommandLine, CustomAgent, Hook, McpServer, Scope, ServerEdit, last_of_each};
use belay_permissions::Policy;

use super::trust::Runs;
use super::{Loaded, Setup};
use crate::{Error, Result};

impl Setup {
    /// The enabled ones, in the order in which they run: global, the project's, the agent's.
    pub fn hooks(&self, agent: Option<&str>) -> Vec<Hook> {
        let loaded = self.loaded();
        let agents = loaded.written(agent).into_iter().flat_map(|agent| loaded.displaced_by(agent).chain([agent]));
        let hooks = loaded.kiro.hooks.iter().chain(agents.flat_map(|agent| &agent.hooks));
        hooks.filter(|hook| hook.enabled && loaded.trusts(Runs::Hook(hook))).cloned().collect()
    }

    /// False once a script that it starts has changed since the user trusted it.
    pub fn trusts_hook(&self, hook: &Hook) -> bool {
        self.loaded().trusts(Runs::Hook(hook))
    }

    /// One of each name, the disabled ones included. A Power's come when it is activated.
    pub fn servers(&self, agent: Option<&str>) -> Vec<McpServer> {
        let loaded = self.loaded();
        let agent = loaded.written(agent);
        let shared =
            loaded.kiro.servers.iter().filter(|server| agent.is_none_or(|agent| agent.wants_server(&server.name)));
        let servers = shared.chain(agent.into_iter().flat_map(|agent| &agent.servers));
        let servers = servers.filter(|server| server.disabled || loaded.trusts(Runs::Server(server)));
        last_of_each(servers, |server| &server.name).into_iter().cloned().collect()
    }

    /// Those that a Power or a subagent could start.
    pub fn dormant_servers(&self) -> Vec<McpServer> {
        let of_powers: Vec<_> = self.loaded().kiro.powers.iter().flat_map(|power| &power.servers).cloned().collect();
        of_powers.into_iter().chain(self.agents().into_iter().flat_map(|agent| agent.servers)).collect()
    }

    /// An untrusted one has lost its allow rules, presets, hooks and servers.
    pub fn agents(&self) -> Vec<CustomAgent> {
        let loaded = self.loaded();
        last_of_each(&loaded.kiro.agents, |agent| &agent.name).into_iter().map(|agent| loaded.in_force(agent)).collect()
    }

    pub fn agent(&self, name: &str) -> Option<CustomAgent> {
        let loaded = self.loaded();
        loaded.written(Some(name)).map(|agent| loaded.in_force(agent))
    }

    /// The one that a new session starts with.
    pub fn default_agent(&self) -> Option<String> {
        self.loaded().kiro.default_agents.values().next_back().cloned()
    }

    /// The project's files that something outside the sandbox would run or read. A script need not exist yet.
    pub fn protected_paths(&self) -> Vec<PathBuf> {
        let (loaded, project) = (self.loaded(), &self.roots.project);
        let hooks = loaded.kiro.every_hook().filter(|hook| hook.enabled && hook.origin.scope == Scope::Global);
        let servers = loaded.kiro.every_server().chain(loaded.kiro.powers.iter().flat_map(|power| &power.servers));
        let servers = servers.filter(|server| !server.disabled && loaded.trusts(Runs::Server(server)));
        let lines = hooks.map(|hook| CommandLine::of_hook(hook, project));
        let lines = lines.chain(servers.map(|server| CommandLine::of_server(server, project)));
        let paths = lines
            .flat_map(|line| line.scripts.into_iter().chain(line.others.into_iter().filter(|path| path.is_file())));
        paths.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Changes a scope's `mcp.json`. An entry that the user adds is their own, and so is trusted.
    pub fn edit_servers(&self, scope: Scope, edit: &ServerEdit, policy: &Policy) -> Result<()> {
        let folder =
            self.roots.folder(scope).ok_or_else(|| Error::invalid("There is no home folder to keep servers in."))?;
        let file = folder.join("settings").join("mcp.json");
        if scope == Scope::Project
            && !belay_permissions::resolve(&file).is_ok_and(|real| real.starts_with(&self.roots.project))
        {
            return Err(Error::invalid(format!("{} links out of the project. Edit it by hand.", file.display())));
        }
        edit.apply(&file).map_err(Error::invalid)?;
        self.reload(policy);
        let loaded = self.loaded();
        let is_added = |server: &&McpServer| server.origin.path == file && server.name == edit.name();
        if let (Scope::Project, ServerEdit::Add { .. }, Some(server)) =
            (scope, edit, loaded.kiro.servers.iter().find(is_added))
        {
            self.save_answers([Runs::Server(server).digest(&loaded.kiro)], true, policy)?;
        }
        Ok(())
    }
}

impl Loaded {
    /// The agent as its file has it.
    pub(super) fn written(&self, name: Option<&str>) -> Option<&CustomAgent> {
        self.kiro.agents.iter().rfind(|agent| Some(&*agent.name) == name)
    }

    fn in_force(&self, written: &CustomAgent) -> CustomAgent {
        let mut agent = written.clone();
        if !self.trusts(Runs::Rules(written)) {
            agent.rules.rules.retain(|(_, rule)| rule.effect > Effect::Allow);
            agent.rules.presets.clear();
        }
        agent.hooks.retain(|hook| self.trusts(Runs::Hook(hook)));
        agent.servers.retain(|server| server.disabled || self.trusts(Runs::Server(server)));
        let limits = self.displaced_by(written).flat_map(|own| &own.rules.rules);
        agent.rules.rules.extend(limits.filter(|(_, rule)| rule.effect > Effect::Allow).cloned());
        agent.hooks.extend(self.displaced_by(written).flat_map(|own| &own.hooks).cloned());
        agent
    }

    /// The user's own agents whose place a project's agent takes. Their limits and their hooks stay.
    fn displaced_by<'a>(&'a self, agent: &'a CustomAgent) -> impl Iterator<Item = &'a CustomAgent> {
        let defaults = &self.kiro.default_agents;
        let default = defaults.get(&Scope::Global).filter(|_| defaults.get(&Scope::Project) == Some(&agent.name));
        let own = self
            .kiro
            .agents
            .iter()
            .filter(|own| own.origin.scope == Scope::Global && agent.origin.scope == Scope::Project);
        own.filter(move |own| own.name == agent.name || Some(&own.name) == default)
    }
}
