//! Everything that was loaded: from where, why it is or is not active, what it costs, and what is wrong.

use std::collections::HashMap;
use std::path::Path;

use belay_config::kiro::{
    CustomAgent, Hook, HookAction, Inclusion, McpServer, Origin, Power, Problem, Readable, Scope, Skill, Steering,
    Trigger,
};
use belay_permissions::{Places, Policy};
use belay_protocol::SetupState::{Active, Disabled, OnDemand, Replaced, Untrusted};
use belay_protocol::{FailureCode, SetupHook, SetupItem, SetupProblem, SetupReport, SetupState};

use super::context::index_line;
use super::trust::Runs;
use super::{Loaded, Setup};
use crate::{Error, Result, spec};

const WAITS: &str = "Waits until you trust this project";

/// The report for a folder, with no session. Runs nothing and writes nothing.
pub fn check_setup(folder: &Path, data_folder: &Path) -> Result<SetupReport> {
    let refuse =
        |cause: String| Error::new(FailureCode::Folder, format!("{} cannot be checked: {cause}", folder.display()));
    let project = dunce::canonicalize(folder).map_err(|error| refuse(error.to_string()))?;
    if !project.is_dir() {
        return Err(refuse("it is a file. Name the folder that holds the project".into()));
    }
    let places = Places::new(&project, data_folder);
    let (policy, setup) = (Policy::open(places.clone()), Setup::new(places));
    setup.refresh(&policy);
    let mut report = setup.report(&policy);
    for (path, summary) in spec::checked(spec::Project { root: &project, policy: &policy }) {
        let origin = Origin { path, line: None, scope: Scope::Project };
        report.specs.push(item(&summary.name, "", &origin, OnDemand, &spec::standing(&summary)));
        report.problems.extend(summary.problems);
    }
    Ok(report)
}

impl Setup {
    pub fn report(&self, policy: &Policy) -> SetupReport {
        let (loaded, readable) = (self.loaded(), self.readable(policy));
        let (kiro, mut problems) = (&loaded.kiro, loaded.kiro.problems.clone());
        let mut steering: Vec<_> =
            kiro.steering.iter().map(|one| loaded.steering_item(one, &readable, &mut problems)).collect();
        for nested in self.nested.lock().values().filter(|nested| nested.origin.path.exists()) {
            let found = loaded.steering_item(nested, &readable, &mut problems);
            let why = "When a file in its folder is worked on".into();
            steering.push(SetupItem { state: OnDemand, why, tokens: 0, tokens_on_use: found.tokens, ..found });
        }
        let agents = replacing(kiro.agents.iter().map(|agent| loaded.agent_item(agent, &readable, &mut problems)));
        let in_agents = kiro
            .agents
            .iter()
            .flat_map(|agent| agent.servers.iter().map(|server| loaded.server_item(server, Some(agent))));
        let hooks = kiro.agents.iter().flat_map(|agent| agent.hooks.iter().map(move |hook| (hook, Some(agent))));
        let hooks = kiro.hooks.iter().map(|hook| (hook, None)).chain(hooks);
        problems.extend(policy.problems().into_iter().map(|found| Problem {
            file: found.file,
            line: found.line,
            cause: found.cause,
        }));
        problems.sort();
        problems.dedup();
        SetupReport {
            project: self.roots.project.display().to_string(),
            global_folder: self.roots.global.as_ref().map(|folder| folder.display().to_string()),
            steering,
            skills: replacing(kiro.skills.iter().map(skill_item)),
            prompts: replacing(kiro.prompts.iter().map(prompt_item)),
            agents,
            hooks: hooks.map(|(hook, agent)| loaded.hook_item(hook, agent)).collect(),
            mcp_servers: replacing(kiro.servers.iter().map(|server| loaded.server_item(server, None)))
                .into_iter()
                .chain(in_agents)
                .collect(),
            powers: replacing(kiro.powers.iter().map(power_item)),
            specs: Vec::new(),
            problems: problems.iter().map(problem).collect(),
            trust: self.trust(),
            tokens: self.context(self.default_agent().as_deref(), policy).iter().map(|part| tokens(&part.text)).sum(),
        }
    }
}

impl Loaded {
    fn steering_item(&self, steering: &Steering, readable: Readable<'_>, problems: &mut Vec<Problem>) -> SetupItem {
        let Steering { name, description, origin, .. } = steering;
        let (text, found) = self.kiro.expand(&[steering], readable);
        problems.extend(found);
        let cost = tokens(&text.concat());
        let (why, listed) = match &steering.inclusion {
            Inclusion::Always => {
                return SetupItem { tokens: cost, ..item(name, description, origin, Active, "Always included") };
            }
            Inclusion::FileMatch(globs) => (format!("When a file matches {}", globs.written().join(", ")), 0),
            Inclusion::Manual => (format!("When you type #{name} or /{name}"), 0),
            Inclusion::Auto => (asked_for(name), tokens(&index_line(name, description))),
        };
        SetupItem { tokens: listed, tokens_on_use: cost, ..item(name, description, origin, OnDemand, &why) }
    }

    fn agent_item(&self, agent: &CustomAgent, readable: Readable<'_>, problems: &mut Vec<Problem>) -> SetupItem {
        let resources = self.kiro.resources(agent, readable);
        problems.extend(resources.problems);
        let (state, why) = if !self.trusts(Runs::Rules(agent)) {
            (Untrusted, "Can be used, but its allow rules wait until you trust this project")
        } else if agent.tools.is_empty() {
            (OnDemand, "When you choose it or the agent calls it. It lists no tools, so it has none")
        } else if self.kiro.default_agents.values().next_back() == Some(&agent.name) {
            (Active, "New sessions start with it")
        } else {
            (OnDemand, "When you choose it or the agent calls it")
        };
        let tokens_on_use = tokens(&agent.prompt) + resources.files.iter().map(|file| tokens(&file.text)).sum::<u64>();
        SetupItem { tokens_on_use, ..item(&agent.name, &agent.description, &agent.origin, state, why) }
    }

    fn hook_item(&self, hook: &Hook, agent: Option<&CustomAgent>) -> SetupHook {
        let manual = hook.trigger == Trigger::Manual;
        let matcher = hook.matcher().map(|matcher| format!(" for {matcher}")).unwrap_or_default();
        let when = if manual { "When you run it".into() } else { format!("On {}{matcher}", hook.trigger.id()) };
        let (state, why) = self.standing(Runs::Hook(hook), hook.enabled, when, agent);
        let state = if manual && state == Active { OnDemand } else { state };
        let (runs, tokens_on_use) = match &hook.action {
            HookAction::Command(line) => (line, 0),
            HookAction::Agent(prompt) => (prompt, tokens(prompt)),
        };
        let item = SetupItem {
            runs: Some(runs.clone()),
            tokens_on_use,
            ..item(&hook.name, &hook.description, &hook.origin, state, &why)
        };
        SetupHook { item, id: hook.id(), trigger: hook.trigger.id().into(), manual }
    }

    fn server_item(&self, server: &McpServer, agent: Option<&CustomAgent>) -> SetupItem {
        let (state, why) =
            self.standing(Runs::Server(server), !server.disabled, "Starts in the background".into(), agent);
        SetupItem { runs: Some(server.line()), ..item(&server.name, "", &server.origin, state, &why) }
    }

    fn standing(
        &self,
        thing: Runs<'_>,
        enabled: bool,
        when: String,
        agent: Option<&CustomAgent>,
    ) -> (SetupState, String) {
        match agent {
            _ if !enabled => (Disabled, "Switched off in its file".into()),
            _ if !self.trusts(thing) => (Untrusted, WAITS.into()),
            Some(agent) => (OnDemand, format!("{when}, with the agent {}", agent.name)),
            None => (Active, when),
        }
    }
}

fn skill_item(skill: &Skill) -> SetupItem {
    SetupItem {
        tokens: tokens(&index_line(&skill.name, &skill.description)),
        why: asked_for(&skill.name),
        ..prompt_item(skill)
    }
}

fn prompt_item(Skill { name, description, origin, body }: &Skill) -> SetupItem {
    SetupItem {
        tokens_on_use: tokens(body),
        ..item(name, description, origin, OnDemand, &format!("When you type /{name}"))
    }
}

fn power_item(power: &Power) -> SetupItem {
    let lines: Vec<String> = power.servers.iter().filter(|server| !server.disabled).map(McpServer::line).collect();
    let keywords =
        if power.keywords.is_empty() { String::new() } else { format!(". Keywords: {}", power.keywords.join(", ")) };
    SetupItem {
        tokens: tokens(&power.name),
        tokens_on_use: tokens(&power.instructions) + tokens(&power.description),
        runs: (!lines.is_empty()).then(|| lines.join("\n")),
        ..item(&power.name, &power.description, &power.origin, OnDemand, &(asked_for(&power.name) + &keywords))
    }
}

fn asked_for(name: &str) -> String {
    format!("When the model finds it relevant, or you type /{name}")
}

/// Marks each item that a later one of the same name takes the place of.
fn replacing(items: impl Iterator<Item = SetupItem>) -> Vec<SetupItem> {
    let (mut items, mut used) = (items.collect::<Vec<_>>(), HashMap::new());
    for item in items.iter_mut().rev() {
        if let Some(path) = used.get(&item.name) {
            (item.state, item.why, item.tokens) = (Replaced, format!("Replaced by {path}"), 0);
        } else if item.state != Untrusted || item.runs.is_none() {
            // An untrusted agent is used all the same, but an untrusted server is not.
            used.insert(item.name.clone(), item.path.clone());
        }
    }
    items
}

fn item(name: &str, description: &str, origin: &Origin, state: SetupState, why: &str) -> SetupItem {
    SetupItem {
        name: name.into(),
        description: description.into(),
        path: origin.path.display().to_string(),
        line: origin.line,
        scope: origin.scope,
        state,
        why: why.into(),
        tokens: 0,
        tokens_on_use: 0,
        runs: None,
    }
}

pub(super) fn problem(problem: &Problem) -> SetupProblem {
    SetupProblem { path: problem.file.display().to_string(), line: problem.line, cause: problem.cause.clone() }
}

fn tokens(text: &str) -> u64 {
    (text.len() as f64 / crate::meter::USUAL_BYTES_PER_TOKEN).ceil() as u64
}
