//! Tools that act on the session itself, not on the machine, and so need no permission.

use belay_protocol::{ApprovalMeta, Halt};
use belay_tools::Definition;
use serde::Deserialize;
use serde_json::json;

use super::{Passage, halted};
use crate::entry::{CallResult, Entry, Step};
use crate::{Answer, Approval, CallState, Result};

const MOST_STEPS: usize = 50;
const MOST_ANSWERS: usize = 8;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum OwnCall {
    UpdatePlan {
        steps: Vec<Step>,
    },
    AskUser {
        question: String,
        #[serde(default)]
        options: Vec<String>,
    },
    ControlProcess {
        id: u32,
        action: JobAction,
    },
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JobAction {
    Output,
    Stop,
}

const NAMES: [&str; 3] = ["update_plan", "ask_user", "control_process"];

pub fn definitions() -> [Definition; 3] {
    let object =
        |properties, required: &[&str]| json!({"type": "object", "properties": properties, "required": required});
    let step = json!({"text": {"type": "string"}, "status": {"type": "string", "enum": ["pending", "in_progress", "completed"]}});
    [
        Definition {
            name: NAMES[0],
            description: "Show the user your steps for a task of three or more. Send the whole list again as each is finished.",
            schema: object(json!({"steps": {"type": "array", "items": object(step, &["text", "status"])}}), &["steps"]),
        },
        Definition {
            name: NAMES[1],
            description: "Ask the user one question that only they can settle, and wait. They may pick an option or write their own answer.",
            schema: object(
                json!({"question": {"type": "string"}, "options": {"type": "array", "items": {"type": "string"}}}),
                &["question"],
            ),
        },
        Definition {
            name: NAMES[2],
            description: "Read the latest output of a background job, or stop it.",
            schema: object(
                json!({"id": {"type": "integer"}, "action": {"type": "string", "enum": ["output", "stop"]}}),
                &["id", "action"],
            ),
        },
    ]
}

impl OwnCall {
    /// `None` if `name` is another tool's.
    pub fn parse(name: &str, arguments: &str) -> Option<std::result::Result<Self, String>> {
        NAMES.contains(&name).then(|| {
            let parsed = serde_json::from_str::<serde_json::Value>(arguments)
                .and_then(|arguments| serde_json::from_value(json!({name: arguments})));
            match parsed.map_err(|cause| format!("The JSON arguments do not fit {name}: {cause}."))? {
                Self::UpdatePlan { steps } if steps.len() > MOST_STEPS => {
                    Err(format!("A plan can have {MOST_STEPS} steps at most."))
                }
                Self::AskUser { options, .. } if options.len() > MOST_ANSWERS => {
                    Err(format!("Offer {MOST_ANSWERS} options at most."))
                }
                call => Ok(call),
            }
        })
    }

    pub fn title(&self) -> String {
        match self {
            Self::UpdatePlan { .. } => "Update the plan".to_owned(),
            Self::AskUser { question, .. } => question.clone(),
            Self::ControlProcess { id, action: JobAction::Output } => format!("Read the output of job {id}"),
            Self::ControlProcess { id, action: JobAction::Stop } => format!("Stop job {id}"),
        }
    }

    pub fn subject(&self) -> String {
        match self {
            Self::UpdatePlan { .. } => String::new(),
            Self::AskUser { question, .. } => question.clone(),
            Self::ControlProcess { id, .. } => format!("job {id}"),
        }
    }
}

pub async fn run(passage: &mut Passage<'_>, call: OwnCall) -> Result<CallResult> {
    let session = &passage.turn.session;
    Ok(match call {
        OwnCall::UpdatePlan { steps } => {
            passage.turn.record(passage.driving, Entry::Plan(steps))?;
            passage.finish(CallState::Done, "The user sees the plan.".to_owned())
        }
        OwnCall::AskUser { question, options } => ask(passage, question, options).await,
        OwnCall::ControlProcess { id, action } => {
            let done = match action {
                JobAction::Output => session.job_output(id),
                JobAction::Stop => session.stop_job(id).await.map(|()| format!("Job {id} is no longer running.")),
            };
            match done {
                Ok(text) => passage.finish(CallState::Done, text),
                Err(problem) => passage.fail(problem),
            }
        }
    })
}

async fn ask(passage: &mut Passage<'_>, question: String, answers: Vec<String>) -> CallResult {
    passage.show(CallState::Pending);
    let meta = ApprovalMeta { reason: question, question: true, ..ApprovalMeta::default() };
    let approval = Approval { view: passage.view.clone(), meta, answers };
    passage.view.meta.note = match passage.turn.session.ask(&approval, &passage.turn.cancel).await {
        Answer::Chose(index) => approval.answers.get(index).cloned(),
        Answer::Decided { details, .. } => details.note,
        Answer::Unanswered => None,
        Answer::Cancelled => {
            passage.turn.cancel.cancel();
            return halted(passage.view.clone(), Halt::NotStarted, None);
        }
    };
    let text = match &passage.view.meta.note {
        Some(answer) => format!("The user answered: {answer}"),
        None => "The user gave no answer. Go on with your best guess and say so, or end your turn with the question."
            .to_owned(),
    };
    passage.finish(CallState::Done, text)
}
