//! What the user has chosen for a session, and what it has cost. A restore takes back neither.

use belay_models::{Effort, Reply};
use belay_permissions::{EditError, Policy, RuleText};
use belay_protocol::{Mode, Spend};
use serde::{Deserialize, Serialize};

use super::Session;
use crate::equipment::DEFAULT_AGENT;
use crate::{Error, Result, Update, tour};

const MODES: [(Mode, &str, &str, &str); 3] = [
    (Mode::Supervised, "supervised", "Supervised", "Asks before edits and commands that no rule allows"),
    (Mode::Autopilot, "autopilot", "Autopilot", "Edits the project and runs commands in a sandbox without asking"),
    (Mode::Plan, "plan", "Plan", "Reads and proposes a plan; changes nothing"),
];
const DEFAULT_EFFORT: &str = "default";

/// Stored for good.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Choices {
    pub mode: Mode,
    /// Empty for the default, which follows the settings.
    pub model: String,
    pub effort: Option<Effort>,
    /// `None` follows Kiro's `chat.defaultAgent`.
    pub agent: Option<String>,
    /// The session's rules that deny or ask. What it allows ends with the process, as a headless run's trust must.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub restrictions: Vec<RuleText>,
}

/// Something that the user can choose, and among what.
#[derive(Clone, Debug)]
pub struct SessionOption {
    /// `mode`, `agent`, `model` or `effort`.
    pub id: &'static str,
    pub name: &'static str,
    pub current: String,
    pub values: Vec<OptionValue>,
}

#[derive(Clone, Debug)]
pub struct OptionValue {
    pub id: String,
    pub name: String,
    pub description: Option<String>,
}

impl Session {
    pub fn options(&self) -> Vec<SessionOption> {
        let choices = self.state().choices.clone();
        let value = |id: &str, name: &str, description: &str| OptionValue {
            id: id.to_owned(),
            name: name.to_owned(),
            description: Some(description.to_owned()).filter(|text| !text.is_empty()),
        };
        let option = |id, name, current: &str, values| SessionOption { id, name, current: current.to_owned(), values };
        let mode = MODES.iter().find(|(mode, ..)| *mode == choices.mode).expect("every mode is listed").1;
        let mut options =
            vec![option("mode", "Mode", mode, MODES.map(|(_, id, name, about)| value(id, name, about)).into())];
        if self.tour {
            options.push(option(
                "model",
                "Model",
                tour::MODEL_NAME,
                vec![value(tour::MODEL_NAME, tour::MODEL_NAME, "")],
            ));
            return options;
        }
        let (agents, current) = (self.setup.agents(), self.wanted_agent());
        if !agents.is_empty() || current.is_some() {
            let missing = current.iter().filter(|name| agents.iter().all(|agent| agent.name != **name));
            let custom = agents.iter().map(|agent| value(&agent.name, &agent.name, &agent.description));
            let custom = custom.chain(missing.map(|name| value(name, name, "Its file is gone or cannot be read")));
            let values = [value(DEFAULT_AGENT, "Default agent", "")].into_iter().chain(custom).collect();
            options.push(option("agent", "Agent", current.as_deref().unwrap_or(DEFAULT_AGENT), values));
        }
        let offered = self.services.connections.options();
        let Some(current) = Some(choices.model).filter(|model| !model.is_empty()).or(offered.default) else {
            return options;
        };
        let mut models: Vec<_> =
            offered.options.iter().map(|model| value(&model.id, &model.label, &model.connection)).collect();
        let chosen = offered.options.iter().find(|model| model.id == current);
        models.extend(chosen.is_none().then(|| value(&current, &current, "No longer set up")));
        options.push(option("model", "Model", &current, models));
        if let Some(efforts) = chosen.map(|model| model.efforts).filter(|efforts| !efforts.is_empty()) {
            let current = choices.effort.filter(|effort| efforts.contains(effort)).map_or(DEFAULT_EFFORT, Effort::id);
            let levels = efforts.iter().map(|effort| value(effort.id(), effort.label(), ""));
            options.push(option(
                "effort",
                "Effort",
                current,
                [value(DEFAULT_EFFORT, "Default effort", "")].into_iter().chain(levels).collect(),
            ));
        }
        options
    }

    /// It holds from the next call or request, in mid-turn too. An agent holds from the next prompt.
    /// The mode is also remembered for the project.
    pub fn choose(&self, option: &str, value: &str) -> Result<()> {
        self.choose_for_session(option, value)?;
        if option == "mode" {
            let mode = self.state().choices.mode;
            self.services.journal.set_project_choices(&self.id, &Choices { mode, ..Choices::default() })?;
        }
        Ok(())
    }

    pub fn choose_for_session(&self, option: &str, value: &str) -> Result<()> {
        let offered = self.options().into_iter().find(|offered| offered.id == option);
        let offered = offered.ok_or_else(|| Error::invalid(format!("This session has no option {option:?}.")))?;
        if !offered.values.iter().any(|offered| offered.id == value) {
            let ids: Vec<_> = offered.values.into_iter().map(|value| value.id).collect();
            return Err(Error::invalid(format!(
                "The {option} cannot be {value:?}. Choose one of: {}.",
                ids.join(", ")
            )));
        }
        let mut choices = self.state().choices.clone();
        match (option, MODES.iter().find(|(_, id, ..)| *id == value)) {
            ("mode", Some((mode, ..))) => choices.mode = *mode,
            ("agent", _) => {
                choices.agent = Some(value.to_owned());
                if let Some(agent) = self.setup.agent(value) {
                    choices.model = self.model_for(&agent).unwrap_or(choices.model);
                    choices.effort = agent.effort.as_deref().and_then(Effort::from_id).or(choices.effort);
                    agent
                        .welcome_message
                        .into_iter()
                        .for_each(|text| self.announce(&Update::Text { message_id: crate::new_id(), text }));
                }
            }
            ("model", _) => choices.model = value.to_owned(),
            _ => choices.effort = Effort::from_id(value),
        }
        self.services.journal.set_choices(&self.id, &choices)?;
        self.state().choices = choices;
        self.announce_options();
        Ok(())
    }

    pub(crate) fn edit_rules(&self, edit: impl FnOnce(&Policy) -> std::result::Result<(), EditError>) -> Result<()> {
        self.follow_choices()?;
        edit(&self.policy).map_err(Error::invalid)?;
        let choices = &mut self.state().choices;
        choices.restrictions = self.policy.session_restrictions();
        Ok(self.services.journal.set_choices(&self.id, choices)?)
    }

    /// Another process may have changed them.
    pub(super) fn follow_choices(&self) -> Result<()> {
        let (choices, spend): (Choices, _) = self.services.journal.choices_and_spend(&self.id)?;
        self.policy.set_session_restrictions(choices.restrictions.clone());
        let former = {
            let mut state = self.state();
            state.spend = spend;
            std::mem::replace(&mut state.choices, choices.clone())
        };
        if former != choices {
            self.announce_options();
        }
        Ok(())
    }

    /// The agent that a new session starts with brings its model and effort, as a chosen one does.
    pub(crate) fn adopt_default_agent(&self) -> Result<()> {
        let untouched = {
            let state = self.state();
            state.choices.agent.is_none() && state.choices.model.is_empty() && state.conversation.turns.is_empty()
        };
        self.wanted_agent().filter(|_| untouched).map_or(Ok(()), |name| self.choose("agent", &name))
    }

    /// A session that has begun keeps its model: the settings' next default may be on another server.
    pub(crate) fn keep_default_model(&self) -> Result<()> {
        let unchosen = !self.tour && self.state().choices.model.is_empty();
        let Some(model) = unchosen.then(|| self.services.connections.lasting_default()).flatten() else {
            return Ok(());
        };
        let choices = &mut self.state().choices;
        choices.model = model;
        Ok(self.services.journal.set_choices(&self.id, choices)?)
    }

    pub(crate) fn announce_options(&self) {
        self.measure_window();
        self.announce(&Update::Options(self.options()));
        self.announce_usage();
    }

    pub(super) fn measure_window(&self) {
        let model = {
            let state = self.state();
            let on_auto = state.choices.model == crate::connection::AUTO;
            state.conversation.model.clone().filter(|_| on_auto).unwrap_or_else(|| state.choices.model.clone())
        };
        let window = self.services.connections.window(&model);
        self.state().window = window;
    }

    pub(crate) fn add_spend(&self, reply: &Reply) -> Result<()> {
        let Some(more) = spend_of(reply) else { return Ok(()) };
        let spend = &mut self.state().spend;
        *spend = Spend {
            input: spend.input.saturating_add(more.input),
            cached: spend.cached.saturating_add(more.cached),
            output: spend.output.saturating_add(more.output),
            cost: spend.cost.into_iter().chain(more.cost).reduce(|sum, cost| sum + cost),
        };
        Ok(self.services.journal.set_spend(&self.id, spend)?)
    }
}

pub(crate) fn spend_of(reply: &Reply) -> Option<Spend> {
    reply.usage.map(|usage| Spend { input: usage.input, cached: usage.cached, output: usage.output, cost: reply.cost })
}
