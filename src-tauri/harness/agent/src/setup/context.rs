//! What the model is told unasked: at the start, when it works on a path, and when a prompt names something.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use belay_config::kiro::{Inclusion, Kiro, Power, Readable, Resources, Skill, Steering, last_of_each};
use belay_permissions::{Policy, resolve};

use super::{Disclosure, Loaded, Setup};

impl Setup {
    /// Always-on steering, `AGENTS.md`, the agent's resources, and an index of what can be asked for.
    pub fn context(&self, agent: Option<&str>, policy: &Policy) -> Vec<Disclosure> {
        let (loaded, readable) = (self.loaded(), self.readable(policy));
        let resources = loaded.resources(agent, &readable);
        let always = loaded.steering(agent).iter().filter(|steering| matches!(steering.inclusion, Inclusion::Always));
        let always: Vec<&Steering> = always.chain(&resources.files).collect();
        let texts = always.iter().zip(loaded.kiro.expand(&always, &readable).0);
        let parts = texts.filter(|(_, text)| !text.is_empty());
        let parts = parts.map(|(steering, text)| framed(&loaded.kiro, steering, &text, "always included"));
        parts.chain(loaded.index(agent, &resources)).collect()
    }

    /// The steering that matches these absolute paths, and each `AGENTS.md` on the way down to them.
    pub fn for_paths(&self, paths: &[PathBuf], policy: &Policy) -> Vec<Disclosure> {
        let project = &self.roots.project;
        let paths = paths.iter().filter_map(|path| resolve(path).ok()).filter(|path| path.starts_with(project));
        let paths: Vec<PathBuf> = paths.collect();
        if paths.is_empty() {
            return Vec::new();
        }
        let (kiro, readable) = (self.loaded().kiro, self.readable(policy));
        let shown: Vec<String> = paths.iter().map(|path| self.roots.shown(path)).collect();
        let matched = kiro.steering.iter().filter_map(|steering| {
            let Inclusion::FileMatch(globs) = &steering.inclusion else { return None };
            let path = shown.iter().find(|path| globs.matches(path))?;
            Some(disclose(&kiro, steering, &format!("{path} matches {}", globs.written().join(", ")), &readable))
        });
        // A dependency's instructions are for its own authors.
        let is_own = |folder: &&Path| {
            !folder.strip_prefix(project).is_ok_and(|rest| rest.iter().any(|name| name == "node_modules"))
        };
        let folders = paths.iter().flat_map(|path| path.ancestors().take_while(|folder| folder != project));
        let folders: BTreeSet<&Path> = folders.filter(is_own).filter(|folder| folder.is_dir()).collect();
        let nested = folders.into_iter().filter_map(|folder| {
            let steering = kiro.instructions_in(folder, &readable)?;
            let disclosure =
                disclose(&kiro, &steering, &format!("for work in {}", self.roots.shown(folder)), &readable);
            self.nested.lock().insert(steering.origin.path.clone(), steering);
            Some(disclosure)
        });
        matched.chain(nested).collect()
    }

    /// The steering that the prompt names as `#name`, and a pointer to each Power whose keyword it holds.
    pub fn for_prompt(&self, prompt: &str, agent: Option<&str>, policy: &Policy) -> Vec<Disclosure> {
        let loaded = self.loaded();
        let words = prompt.split(|c: char| c.is_whitespace() || "([\"'`,".contains(c));
        let names = words.filter_map(|word| word.strip_prefix('#'));
        let names = names.map(|name| name.trim_end_matches(|c: char| !c.is_alphanumeric()).to_lowercase());
        let names: HashSet<String> = names.collect();
        let named = last_of_each(&loaded.kiro.steering, |steering| &steering.name).into_iter().filter(|steering| {
            !matches!(steering.inclusion, Inclusion::Always) && steering.names().any(|name| names.contains(&name))
        });
        let named = named.map(|steering| disclose(&loaded.kiro, steering, "you named it", &self.readable(policy)));
        let pointer = |Power { name, description, .. }: &Power| {
            let text = format!("The Power {name:?} may help here; activate it with kiro_powers if so. {description}");
            Disclosure::new(format!("Power {name}: the prompt holds one of its keywords"), text)
        };
        named.chain(loaded.powers(agent).iter().filter(|power| power.is_touched_by(prompt)).map(pointer)).collect()
    }
}

impl Loaded {
    pub(super) fn steering(&self, agent: Option<&str>) -> &[Steering] {
        if self.inherits(agent) { &self.kiro.steering } else { &[] }
    }

    pub(super) fn skills<'a>(&'a self, agent: Option<&str>, resources: &'a Resources) -> Vec<&'a Skill> {
        let inherited = self.kiro.skills.iter().filter(|_| self.inherits(agent));
        last_of_each(resources.skills.iter().chain(inherited), |skill| &skill.name)
    }

    pub(super) fn auto_steering(&self, agent: Option<&str>) -> Vec<&Steering> {
        let auto = self.steering(agent).iter().filter(|steering| matches!(steering.inclusion, Inclusion::Auto));
        last_of_each(auto, |steering| &steering.name)
    }

    pub(super) fn powers(&self, agent: Option<&str>) -> &[Power] {
        if self.written(agent).is_none_or(|agent| agent.include_powers) { &self.kiro.powers } else { &[] }
    }

    pub(super) fn resources(&self, agent: Option<&str>, readable: Readable<'_>) -> Resources {
        self.written(agent).map(|agent| self.kiro.resources(agent, readable)).unwrap_or_default()
    }

    fn inherits(&self, agent: Option<&str>) -> bool {
        !self.kiro.agents_inherit_nothing || self.written(agent).is_none()
    }

    fn index(&self, agent: Option<&str>, resources: &Resources) -> Option<Disclosure> {
        let skills = self.skills(agent, resources).into_iter().map(|skill| index_line(&skill.name, &skill.description));
        let steering = self.auto_steering(agent).into_iter().map(|auto| index_line(&auto.name, &auto.description));
        let mut text: String = skills.chain(steering).collect();
        if !text.is_empty() {
            text.insert_str(
                0,
                "Skills and guides. When one fits the task, load it with disclose_context before you start:\n",
            );
        }
        let powers: Vec<&str> = self.powers(agent).iter().map(|power| &*power.name).collect();
        if !powers.is_empty() {
            text += &format!("Powers, for kiro_powers: {}.", powers.join(", "));
        }
        (!text.is_empty()).then(|| Disclosure::new("The index of skills and Powers".into(), text.trim_end().into()))
    }
}

pub(super) fn index_line(name: &str, description: &str) -> String {
    format!("- {name}: {description}\n")
}

pub(super) fn disclose(kiro: &Kiro, steering: &Steering, why: &str, readable: Readable<'_>) -> Disclosure {
    framed(kiro, steering, &kiro.expand(&[steering], readable).0.concat(), why)
}

fn framed(kiro: &Kiro, steering: &Steering, text: &str, why: &str) -> Disclosure {
    let path = kiro.roots.shown(&steering.origin.path);
    Disclosure::new(
        format!("Steering {}: {why}", steering.name),
        format!("<steering path={path:?}>\n{text}\n</steering>"),
    )
}
