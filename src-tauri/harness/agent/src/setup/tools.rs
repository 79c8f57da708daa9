//! The tools `disclose_context` and `kiro_powers`, and the reading of what they point to.

use std::path::Path;

use belay_config::kiro::{Kiro, Power, Scope, Skill};
use belay_permissions::{Action, Capability, Decision, Exposure, Policy, Verdict, resolve};
use belay_tools::Definition;
use serde_json::{Value, json};

use super::context::{disclose, index_line};
use super::{Disclosed, Disclosure, Setup};

#[derive(Clone, Debug)]
pub enum SetupCall {
    Disclose { name: String },
    ListPowers,
    Activate { power: String },
    ReadGuide { power: String, guide: String },
}

impl SetupCall {
    /// `None` if it is neither of the two tools. The error is for the model.
    pub fn parse(tool: &str, arguments: &str) -> Option<Result<Self, String>> {
        let arguments: Value = serde_json::from_str(arguments).unwrap_or_default();
        let text =
            |key: &str| arguments[key].as_str().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned);
        Some(match (tool, text("powerName").or_else(|| text("name")), text("steeringFile")) {
            ("disclose_context", Some(name), _) => Ok(Self::Disclose { name }),
            ("disclose_context", None, _) => Err("Give the `name` of a skill or guide.".into()),
            ("kiro_powers", None, _) => Ok(Self::ListPowers),
            ("kiro_powers", Some(power), None) => Ok(Self::Activate { power }),
            ("kiro_powers", Some(power), Some(guide)) => Ok(Self::ReadGuide { power, guide }),
            _ => return None,
        })
    }

    pub fn title(&self) -> String {
        match self {
            Self::Disclose { name } => format!("Load {name}"),
            Self::ListPowers => "List Powers".into(),
            Self::Activate { power } => format!("Activate the Power {power}"),
            Self::ReadGuide { power, guide } => format!("Load {guide} of the Power {power}"),
        }
    }

    pub fn subject(&self) -> &str {
        match self {
            Self::Disclose { name } | Self::Activate { power: name } | Self::ReadGuide { power: name, .. } => name,
            Self::ListPowers => "",
        }
    }
}

impl Setup {
    /// Each only if it has something to give. Their words never change, so prompt caches hold.
    pub fn tools(&self, agent: Option<&str>) -> Vec<Definition> {
        let loaded = self.loaded();
        let has_guides = !loaded.skills(agent, &Default::default()).is_empty()
            || !loaded.auto_steering(agent).is_empty()
            || loaded.written(agent).is_some_and(|agent| agent.resources.iter().any(|resource| resource.is_skill));
        let disclose = has_guides.then(|| Definition {
            name: "disclose_context",
            description: "Load the full text of a skill or guide that your instructions list.",
            schema: json!({"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}),
        });
        let powers = (!loaded.powers(agent).is_empty()).then(|| Definition {
            name: "kiro_powers",
            description: "Activate a Power: load its instructions and start its MCP servers. With no powerName, list them.",
            schema: json!({"type": "object", "properties": {
                "powerName": {"type": "string"},
                "steeringFile": {"type": "string", "description": "Load this one of the Power's guides instead"},
            }}),
        });
        disclose.into_iter().chain(powers).collect()
    }

    /// What the rules judge. The name is the item's own, however the model spelled it.
    pub fn action(&self, call: &SetupCall) -> Action {
        let (kiro, name) = (self.loaded().kiro, call.subject().to_lowercase());
        let is_skill = kiro.skills.iter().any(|skill| skill.name == name);
        let steering = kiro.steering.iter().rfind(|steering| !is_skill && steering.names().any(|own| own == name));
        let (capability, resource) = match (call, steering) {
            (SetupCall::Disclose { .. }, Some(steering)) => (Capability::Context, steering.name.clone()),
            (SetupCall::Disclose { .. }, None) => (Capability::Skill, name),
            _ => (Capability::Power, name),
        };
        Action::Use { capability, resource }
    }

    /// The error is for the model.
    pub fn call(&self, call: &SetupCall, agent: Option<&str>, policy: &Policy) -> Result<Disclosed, String> {
        let (loaded, readable, name) = (self.loaded(), self.readable(policy), call.subject().to_lowercase());
        let (kiro, powers) = (&loaded.kiro, loaded.powers(agent));
        let power = || {
            let found = powers.iter().rfind(|power| power.name == name);
            found.ok_or_else(|| unknown("Power", &name, powers.iter().map(|power| &*power.name)))
        };
        Ok(match call {
            SetupCall::Disclose { .. } => {
                let resources = loaded.resources(agent, &readable);
                let (skills, auto) = (loaded.skills(agent, &resources), loaded.auto_steering(agent));
                let skill =
                    skills.iter().find(|skill| skill.name == name).map(|skill| open_skill(kiro, skill, &skill.body));
                let steering = || {
                    let steering = auto.iter().find(|steering| steering.names().any(|own| own == name))?;
                    Some(disclose(kiro, steering, "the model asked for it", &readable))
                };
                let known = skills.iter().map(|skill| &*skill.name).chain(auto.iter().map(|steering| &*steering.name));
                skill.or_else(steering).ok_or_else(|| unknown("skill or guide", &name, known))?.into()
            }
            SetupCall::ListPowers => {
                let lines: String = powers.iter().map(|power| index_line(&power.name, &power.description)).collect();
                Disclosure::new("The list of Powers".into(), format!("Installed Powers:\n{lines}")).into()
            }
            SetupCall::Activate { .. } => activate(power()?),
            SetupCall::ReadGuide { guide, .. } => {
                let guides = &power()?.guides;
                let found = guides.iter().find(|known| known.name.eq_ignore_ascii_case(guide.trim_end_matches(".md")));
                let found = found.ok_or_else(|| unknown("guide", guide, guides.iter().map(|known| &*known.name)))?;
                open_skill(kiro, found, &found.body).into()
            }
        })
    }

    /// Whether a call that asks only for lack of a rule can go ahead: using a skill or Power, or reading its own files.
    pub fn waives(&self, actions: &[Action], decision: &Decision, policy: &Policy) -> bool {
        let kiro = self.loaded().kiro;
        let is_own = |path: &Path| {
            let skills = kiro.skills.iter().filter(|skill| skill.origin.scope == Scope::Global);
            let folders = skills
                .filter_map(|skill| skill.origin.path.parent())
                .chain(kiro.powers.iter().map(|power| &*power.folder));
            resolve(path).is_ok_and(|real| {
                folders.filter_map(|folder| resolve(folder).ok()).any(|folder| real.starts_with(folder))
                    && policy.snapshot().exposure(&real, real.is_dir()) != Exposure::Hidden
            })
        };
        decision.verdict == Verdict::Ask
            && decision.parts.iter().all(|part| part.rule.is_none() && !part.explicit)
            && actions.iter().all(|action| match action {
                Action::Use { capability, .. } => matches!(capability, Capability::Skill | Capability::Power),
                Action::Read(path) => is_own(path),
                _ => false,
            })
    }
}

pub(super) fn open_skill(kiro: &Kiro, skill: &Skill, body: &str) -> Disclosure {
    let (name, folder) = (&skill.name, kiro.roots.shown(skill.origin.path.parent().unwrap_or(&skill.origin.path)));
    let text = format!("<skill name={name:?}>\nThe files that it names are in {folder}.\n\n{body}\n</skill>");
    Disclosure::new(format!("Skill {name}"), text)
}

pub(super) fn activate(power: &Power) -> Disclosed {
    let Power { name, description, instructions, folder, .. } = power;
    let servers: Vec<_> = power.servers.iter().filter(|server| !server.disabled).cloned().collect();
    let mut text =
        format!("<power name={name:?}>\n{description}\nIts files are in {}.\n\n{instructions}\n", folder.display());
    if !power.guides.is_empty() {
        text += "Its guides, for steeringFile:\n";
        text.extend(power.guides.iter().map(|guide| index_line(&guide.name, &guide.description)));
    }
    if !servers.is_empty() {
        let names: Vec<&str> = servers.iter().map(|server| &*server.name).collect();
        text += &format!("Its MCP servers: {}.\n", names.join(", "));
        if let Err(error) = std::fs::create_dir_all(&power.data_folder) {
            text += &format!("Their data folder could not be made: {error}.\n");
        }
    }
    Disclosed { disclosure: Disclosure::new(format!("Power {name}"), text + "</power>"), servers }
}

fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    match known.collect::<Vec<_>>().join(", ") {
        known if known.is_empty() => format!("There is no {kind} {name:?}, nor any other."),
        known => format!("There is no {kind} {name:?}. There are: {known}."),
    }
}
