//! Reads `.kiro/` in both scopes into typed values. One bad file or entry costs only itself, and nothing is ever run.

mod agents;
mod command_line;
mod files;
mod hooks;
mod install;
mod matcher;
mod node;
mod older_rules;
mod patterns;
mod powers;
mod references;
mod resources;
mod server_edit;
mod servers;
mod skills;
mod steering;

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::{Path, PathBuf};

pub use agents::CustomAgent;
pub use belay_protocol::SetupScope as Scope;
pub use command_line::CommandLine;
pub use files::{Found, Readable};
pub use hooks::{Confirm, ConfirmOption, Hook, HookAction, HookFormat, Trigger};
pub use install::StagedPower;
pub use patterns::{Globs, names_tool, split_globs, with_braces};
pub use powers::Power;
pub use resources::{Resource, Resources};
pub use server_edit::ServerEdit;
pub use servers::{McpServer, OAuth, Transport};
pub use skills::Skill;
pub use steering::{Inclusion, Steering};

use files::{Files, Stamps};

/// Everything in both scopes. In each list the global items come first, and of two with one name the later is used.
#[derive(Debug, Default)]
pub struct Kiro {
    pub roots: Roots,
    /// The root's `AGENTS.md` too.
    pub steering: Vec<Steering>,
    pub skills: Vec<Skill>,
    pub prompts: Vec<Skill>,
    pub hooks: Vec<Hook>,
    pub agents: Vec<CustomAgent>,
    pub servers: Vec<McpServer>,
    pub powers: Vec<Power>,
    /// Each scope's `chat.defaultAgent`.
    pub default_agents: BTreeMap<Scope, String>,
    /// Custom agents get only the steering and skills that their resources name.
    pub agents_inherit_nothing: bool,
    /// The text of each project script that one of the project's hooks or servers starts.
    pub scripts: BTreeMap<PathBuf, String>,
    pub problems: Vec<Problem>,
    stamps: Stamps,
}

/// Where the scopes are. Every path is absolute, and none need exist.
#[derive(Clone, Debug, Default)]
pub struct Roots {
    pub project: PathBuf,
    /// `~/.kiro`, or what replaces it.
    pub global: Option<PathBuf>,
    pub home: Option<PathBuf>,
}

/// Where an item is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    pub path: PathBuf,
    /// From 1.
    pub line: Option<u32>,
    pub scope: Scope,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, thiserror::Error)]
pub struct Problem {
    pub file: PathBuf,
    /// From 1.
    pub line: Option<u32>,
    pub cause: String,
}

impl Kiro {
    /// Text that could reach the model, and anything behind a link, is read only if `readable` agrees.
    pub fn load(roots: Roots, readable: Readable<'_>) -> Self {
        let mut files = Files::new(readable);
        let mut kiro = Self::default();
        let global = roots.global.as_deref().and_then(|folder| files.find(folder, Scope::Global));
        // Opened on the home folder, the two scopes are one.
        let project = files.find(&roots.project.join(".kiro"), Scope::Project);
        let project = project.filter(|project| global.as_ref().is_none_or(|global| global.real != project.real));
        for folder in global.iter().chain(&project) {
            kiro.steering.extend(steering::in_folder(&mut files, folder));
            kiro.skills.extend(skills::in_folder(&mut files, folder));
            kiro.prompts.extend(skills::prompts(&mut files, folder));
            kiro.hooks.extend(hooks::in_folder(&mut files, folder));
            kiro.agents.extend(agents::in_folder(&mut files, folder, &roots));
            kiro.read_settings(&mut files, folder);
            if folder.scope == Scope::Global {
                kiro.powers = powers::installed(&mut files, folder);
            }
        }
        kiro.steering.extend(steering::instructions_in(&mut files, &roots.project, &roots.project));
        kiro.roots = roots;
        kiro.read_scripts(&mut files);
        (kiro.problems, kiro.stamps) = files.finish();
        kiro
    }

    /// Whether a file may have changed since it was loaded. Costs one `stat` for each.
    pub fn is_stale(&self) -> bool {
        self.stamps.are_stale()
    }

    /// Whether `readable` would let the same files be read as when it was loaded.
    pub fn agrees_with(&self, readable: Readable<'_>) -> bool {
        self.stamps.verdicts.iter().all(|(found, may)| readable(found) == *may)
    }

    /// Whether the two were loaded from the same text.
    pub fn is_same(&self, other: &Self) -> bool {
        self.stamps.content == other.stamps.content && self.problems == other.problems
    }

    fn read_settings(&mut self, files: &mut Files<'_>, folder: &Found) {
        let Some(settings) = files.child(folder, "settings") else { return };
        if let Some((file, document)) = files.json_in(&settings, "mcp.json") {
            self.servers.extend(servers::in_file(files, &file, &document));
        }
        if let Some((file, document)) = files.json_in(&settings, "cli.json") {
            let setting = |key: &str| document.get(&format!("chat.{key}")).or_else(|| document.get("chat")?.get(key));
            if let Some((line, name)) = setting("defaultAgent").and_then(|name| Some((name.line, name.text()?))) {
                // A project that could choose one of the user's agents would get that agent's allow rules.
                if self.agents.iter().any(|agent| agent.name == name && agent.origin.scope == folder.scope) {
                    self.default_agents.insert(folder.scope, name.into());
                } else if !["kiro_default", "vibe"].contains(&name) {
                    let cause = format!("the default agent {name:?} is not in the agents folder beside these settings");
                    files.report(&file.path, Some(line), cause);
                }
            }
            if let Some(on) = setting("disableInheritingDefaultResources").and_then(|on| on.flag()) {
                self.agents_inherit_nothing = on;
            }
        }
    }

    fn read_scripts(&mut self, files: &mut Files<'_>) {
        let project = &self.roots.project;
        let hooks = self.every_hook().filter(|hook| hook.origin.scope == Scope::Project);
        let servers = self.every_server().filter(|server| server.origin.scope == Scope::Project);
        let lines = hooks.map(|hook| CommandLine::of_hook(hook, project));
        let lines = lines.chain(servers.map(|server| CommandLine::of_server(server, project)));
        let scripts = lines.flat_map(|line| line.scripts);
        self.scripts = scripts.filter_map(|path| files.script(&path).map(|text| (path, text))).collect();
    }

    /// Those in agents' files too.
    pub fn every_hook(&self) -> impl Iterator<Item = &Hook> {
        self.hooks.iter().chain(self.agents.iter().flat_map(|agent| &agent.hooks))
    }

    /// Those in agents' files too, but no Power's.
    pub fn every_server(&self) -> impl Iterator<Item = &McpServer> {
        self.servers.iter().chain(self.agents.iter().flat_map(|agent| &agent.servers))
    }
}

/// The items that no later one of the same name replaces, in their order.
pub fn last_of_each<'a, T>(items: impl IntoIterator<Item = &'a T>, name: impl Fn(&T) -> &str) -> Vec<&'a T> {
    let items: Vec<&T> = items.into_iter().collect();
    let last: HashMap<&str, usize> = items.iter().enumerate().map(|(index, item)| (name(item), index)).collect();
    items.iter().enumerate().filter(|(index, item)| last[name(item)] == *index).map(|(_, item)| *item).collect()
}

impl Roots {
    /// The `.kiro` folder of a scope.
    pub fn folder(&self, scope: Scope) -> Option<PathBuf> {
        match scope {
            Scope::Global => self.global.clone(),
            Scope::Project => Some(self.project.join(".kiro")),
        }
    }

    /// Relative if in the project, and with `/`.
    pub fn shown(&self, path: &Path) -> String {
        crate::slashed(path.strip_prefix(&self.project).unwrap_or(path))
    }

    /// Reads a path as people write it: absolute, from `~`, or from `base`.
    fn absolute(&self, base: &Path, written: &str) -> PathBuf {
        match (Path::new(written).strip_prefix("~"), &self.home) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => base.join(written).components().collect(),
        }
    }
}

impl Problem {
    fn new(file: &Path, line: Option<u32>, cause: impl ToString) -> Self {
        Self { file: file.into(), line, cause: cause.to_string() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(", line {line}")).unwrap_or_default();
        write!(f, "{}{line}: {}", self.file.display(), self.cause)
    }
}
