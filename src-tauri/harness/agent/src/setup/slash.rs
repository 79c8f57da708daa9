//! Skills, saved prompts, steering and Powers as slash commands.

use belay_config::kiro::{Inclusion, Kiro, Power, Skill, Steering, last_of_each};
use belay_permissions::Policy;

use super::context::disclose;
use super::tools::{activate, open_skill};
use super::{Disclosed, Disclosure, Setup};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SlashCommand {
    pub name: String,
    pub description: String,
    pub hint: Option<String>,
}

#[derive(Clone, Copy)]
enum Target<'a> {
    DraftSteering,
    Power(&'a Power),
    Steering(&'a Steering),
    Skill(&'a Skill),
    Prompt(&'a Skill),
}

impl Setup {
    /// None has the name of one of [`crate::commands::COMMANDS`].
    pub fn commands(&self) -> Vec<SlashCommand> {
        let command = |(name, target)| {
            let (description, hint) = match target {
                Target::DraftSteering => ("Draft this project's steering: product.md, tech.md and structure.md", None),
                Target::Power(power) => (&*power.description, Some("request")),
                Target::Steering(steering) if steering.description.is_empty() => ("Steering", Some("request")),
                Target::Steering(steering) => (&*steering.description, Some("request")),
                Target::Skill(skill) | Target::Prompt(skill) => (&*skill.description, Some("arguments")),
            };
            SlashCommand { name, description: description.into(), hint: hint.map(str::to_owned) }
        };
        targets(&self.loaded().kiro).into_iter().map(command).collect()
    }

    /// What to send after a line that starts with one of these commands.
    pub fn expand(&self, line: &str, policy: &Policy) -> Option<Disclosed> {
        let line = line.trim().strip_prefix('/')?;
        let (typed, arguments) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let (kiro, typed, arguments) = (self.loaded().kiro, typed.to_lowercase(), arguments.trim());
        let (name, target) = targets(&kiro).into_iter().find(|(name, _)| *name == typed)?;
        Some(match target {
            Target::DraftSteering => {
                Disclosure::new(format!("Prompt {name}"), include_str!("draft-steering.md").into()).into()
            }
            Target::Power(power) => activate(power),
            Target::Steering(steering) => disclose(&kiro, steering, "you named it", &self.readable(policy)).into(),
            Target::Skill(skill) => open_skill(&kiro, skill, &skill.filled(arguments)).into(),
            Target::Prompt(prompt) => Disclosure::new(format!("Prompt {name}"), prompt.filled(arguments)).into(),
        })
    }
}

/// Of two with one name, the later kind wins.
fn targets(kiro: &Kiro) -> Vec<(String, Target<'_>)> {
    let by_name =
        kiro.steering.iter().filter(|steering| matches!(steering.inclusion, Inclusion::Manual | Inclusion::Auto));
    let all = [("init", Target::DraftSteering)]
        .into_iter()
        .chain(kiro.powers.iter().map(|power| (&*power.name, Target::Power(power))))
        .chain(by_name.map(|steering| (&*steering.name, Target::Steering(steering))))
        .chain(kiro.skills.iter().map(|skill| (&*skill.name, Target::Skill(skill))))
        .chain(kiro.prompts.iter().map(|prompt| (&*prompt.name, Target::Prompt(prompt))))
        .map(|(name, target)| (name.to_lowercase().replace(char::is_whitespace, "-"), target));
    let free: Vec<_> =
        all.filter(|(name, _)| crate::commands::COMMANDS.iter().all(|taken| taken.name != name)).collect();
    last_of_each(&free, |(name, _)| name).into_iter().cloned().collect()
}
