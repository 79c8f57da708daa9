//! `invoke_sub_agent`: a task done in a context of its own, inside the parent's turn and with no more than its rights.

use std::sync::Arc;

use belay_config::kiro::Trigger;
use belay_models::{Effort, Message};
use belay_permissions::{Action, Capability, Places, Policy};
use belay_protocol::{Halt, StopCause};
use futures::FutureExt;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::json;

use super::{About, Passage, halted};
use crate::entry::{CallResult, Entry, Prompt, Tool};
use crate::equipment::{Equipment, Role};
use crate::session::Driving;
use crate::turn::{Delegate, Exchange};
use crate::{CallState, Result, Session, Turn, wording};

pub const NAME: &str = "invoke_sub_agent";

const BUILT_IN: [(&str, &str); 2] = [
    ("explore", "reads and searches, to answer a question about the code"),
    ("general", "can also edit and run commands"),
];
const MOST_LISTED: usize = 50;

#[derive(Deserialize)]
pub struct Task {
    pub name: String,
    pub prompt: String,
    #[serde(skip)]
    role: Role,
}

/// `None` if the agent may call no subagent.
pub fn definition(session: &Session, caller: &Equipment) -> Option<Tool> {
    let agents: String = callable(session, caller)
        .iter()
        .take(MOST_LISTED)
        .map(|(name, about)| format!("\n- {name}: {about}"))
        .collect();
    (!agents.is_empty()).then(|| Tool {
        name: NAME.to_owned(),
        description: format!(
            "Give a self-contained task to a subagent, which sees nothing of this conversation and returns one report. \
             Worth it for wide searches and separate pieces of work; several in one reply run in parallel. Agents:{agents}"
        ),
        schema: json!({"type": "object", "properties": {"name": {"type": "string"}, "prompt": {"type": "string"}}, "required": ["name", "prompt"]}),
    })
}

impl Task {
    pub fn parse(arguments: &str, session: &Session, caller: &Equipment) -> std::result::Result<Self, String> {
        let mut task: Self = serde_json::from_str(arguments)
            .map_err(|cause| format!("The JSON arguments do not fit {NAME}: {cause}."))?;
        let names: Vec<String> = callable(session, caller).into_iter().map(|(name, _)| name).collect();
        if !names.contains(&task.name) {
            return Err(format!("There is no subagent {:?}. Use one of: {}.", task.name, names.join(", ")));
        }
        task.role = match session.setup.agent(&task.name) {
            Some(agent) => Role::Custom(Box::new(agent)),
            None if task.name == "explore" => Role::Explore,
            None => Role::General,
        };
        Ok(task)
    }

    pub fn action(&self) -> Action {
        Action::Use { capability: Capability::Subagent, resource: self.name.clone() }
    }
}

pub async fn run(passage: &mut Passage<'_>, task: Task) -> Result<CallResult> {
    // Starting one touches nothing: each of its calls is judged.
    passage.advice.get_or_insert(super::Advice::Allow);
    if let Err(refusal) = passage.permit(&[task.action()]).await {
        return Ok(*refusal);
    }
    passage.start()?;
    let (turn, name) = (passage.turn, task.name.clone());
    let child = delegate(turn, passage.view.id.clone(), task.role);
    let result = match work(&child, passage.driving, task.prompt).await {
        _ if turn.cancel.is_cancelled() => halted(passage.view.clone(), Halt::Interrupted, None),
        Ok(None) => passage.finish(CallState::Done, report(&child)),
        Ok(Some((_, why))) => passage.fail(format!("{}\n[The subagent did not finish. {why}]", report(&child))),
        Err(error) => passage.fail(format!("The subagent failed, and may have done part of its work: {error}")),
    };
    let fields = || json!({"agent_name": name, "assistant_response": result.text});
    let said = turn.fire(passage.driving, Trigger::SubagentStop, About::Nothing, fields).await?;
    Ok(result.with_notes(&said.context))
}

/// Boxed, since the turn loop is in turn waiting for this.
pub fn work<'a>(
    child: &'a Turn,
    driving: &'a Driving,
    task: String,
) -> BoxFuture<'a, Result<Option<(StopCause, String)>>> {
    async move {
        let model = child.pick_model().await?;
        child.record_instructions(driving, false).await?;
        child.record_mode(driving)?;
        child.record(driving, Entry::Prompt(Prompt { text: task, ..Prompt::default() }))?;
        Exchange::new(child, driving, model).run().await
    }
    .boxed()
}

pub fn delegate(parent: &Turn, call: String, role: Role) -> Turn {
    let (session, inherited) = (&parent.session, parent.equipment());
    let mut equipment = Equipment { role, hooks: inherited.hooks.clone(), parent: Some(inherited) };
    let (policy, (mut model, mut effort)) =
        (Policy::open(Places::new(session.root(), &session.services.data_folder)), parent.choice());
    if let Role::Custom(agent) = &equipment.role {
        policy.set_agent_rules(&agent.origin.path, agent.rules.clone());
        model = session.model_for(agent).unwrap_or(model);
        effort = agent.effort.as_deref().and_then(Effort::from_id).or(effort);
        let known: Vec<String> = equipment.hooks.iter().map(|hook| hook.id()).collect();
        equipment.hooks.extend(agent.hooks.iter().filter(|hook| hook.enabled && !known.contains(&hook.id())).cloned());
        session.activate_servers(agent.servers.clone());
    }
    let window = Mutex::new(*parent.window());
    let delegate = Delegate {
        call,
        equipment: Arc::new(equipment),
        policy,
        model,
        effort,
        conversation: Mutex::default(),
        window,
    };
    let child = Turn::new(session.clone(), parent.cancel.clone(), parent.client.clone(), Some(Arc::new(delegate)));
    child.fence.lock().clone_from(&parent.fence.lock());
    child
}

fn report(child: &Turn) -> String {
    match child.conversation().context.messages.last() {
        Some(Message::Assistant(reply)) if !reply.text.trim().is_empty() => reply.text.clone(),
        _ => "[It gave no report.]".to_owned(),
    }
}

/// Names and descriptions. A custom agent takes the place of a built-in one of its name.
fn callable(session: &Session, caller: &Equipment) -> Vec<(String, String)> {
    let custom: Vec<_> = session
        .setup
        .agents()
        .into_iter()
        .map(|agent| (agent.name, wording::shortened(&agent.description, 400).replace('\n', " ")))
        .collect();
    let built_in = BUILT_IN.iter().filter(|(name, _)| custom.iter().all(|(taken, _)| taken != name));
    let all: Vec<_> = built_in.map(|(name, about)| (name.to_string(), about.to_string())).collect();
    all.into_iter().chain(custom).filter(|(name, _)| caller.custom().is_none_or(|agent| agent.may_call(name))).collect()
}
