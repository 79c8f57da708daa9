//! An MCP call: judged as `server/tool`, and observed like a command, since a server can write anywhere.

use base64::prelude::{BASE64_STANDARD, Engine};
use belay_mcp::{Output, Question, Request, Step};
use belay_models::Image;
use belay_permissions::{Action, Capability};
use belay_protocol::{ApprovalMeta, Halt};

use super::approval::Advice;
use super::{Passage, halted};
use crate::entry::CallResult;
use crate::mcp::{Mcp, McpCall, Use};
use crate::{Answer, Approval, CallState, Result, blocking};

/// A client that allows all it is asked would otherwise be asked for a required field without end.
const MOST_WRONG_ANSWERS: usize = 10;

pub async fn run(passage: &mut Passage<'_>, mcp: &Mcp, call: McpCall) -> Result<CallResult> {
    // What the user is asked about must be what is sent, also after a hook has rewritten it.
    passage.view.meta.subject = call.subject();
    match call {
        McpCall::Use(call) => request(passage, call).await,
        McpCall::Find(search) => {
            passage.show(CallState::Running);
            Ok(match passage.turn.cancel.run_until_cancelled(mcp.find(&search)).await {
                Some(found) => passage.finish(CallState::Done, found),
                None => halted(passage.view.clone(), Halt::NotStarted, None),
            })
        }
    }
}

async fn request(passage: &mut Passage<'_>, call: Use) -> Result<CallResult> {
    let (cancel, resource) = (passage.turn.cancel.clone(), call.resource());
    if call.is_auto_approved() {
        passage.advice.get_or_insert(Advice::Allow);
    }
    // Any client shows a call's content, and a plain one draws it as Markdown. No line of JSON can end a fence.
    passage.view.output = Some(format!("```json\n{}\n```", passage.view.meta.subject));
    let permitted = passage.permit(&[Action::Use { capability: Capability::Mcp, resource: resource.clone() }]).await;
    passage.view.output = None;
    if let Err(refusal) = permitted {
        return Ok(*refusal);
    }

    passage.start()?;
    let failed = |cause: String| format!("The MCP server {} failed. {cause}", call.name());
    let catalogue = match cancel.run_until_cancelled(call.server.ready()).await {
        Some(Ok(catalogue)) => catalogue,
        Some(Err(cause)) => return Ok(passage.fail(failed(cause))),
        None => return Ok(halted(passage.view.clone(), Halt::NotStarted, None)),
    };
    // Only the very name that was judged is sent: a server might take another spelling for a tool that a rule denies.
    if matches!(&call.request, Request::Tool { name, .. } if !catalogue.tools.iter().any(|tool| tool.name == *name)) {
        return Ok(passage.fail(format!("There is no tool {resource}. The mcp tool finds those that there are.")));
    }

    let observation = match passage.observe(&resource, false).await {
        Ok(observation) => observation,
        Err(refusal) => return Ok(*refusal),
    };
    let outcome = exchange(passage, &call).await;
    passage.observed(observation, false).await;
    Ok(match outcome {
        Some(Ok(Output { text, images, failed })) => {
            let text = if text.is_empty() { "(no output)".to_owned() } else { text };
            let (images, problems) = blocking(move || decoded(&images)).await;
            let result = passage.finish(if failed { CallState::Failed } else { CallState::Done }, text);
            CallResult { images, ..result.with_notes(&problems) }
        }
        Some(Err(cause)) => passage.fail(failed(cause)),
        None => halted(passage.view.clone(), Halt::Interrupted, None),
    })
}

/// Also says why each of the others cannot be shown.
fn decoded(encoded: &[String]) -> (Vec<Image>, Vec<String>) {
    let (mut images, mut problems) = (Vec::new(), Vec::new());
    for (number, data) in (1..).zip(encoded) {
        let bytes = BASE64_STANDARD.decode(data).map_err(|_| "It is not valid base64.".to_owned());
        match bytes.and_then(|bytes| Image::new(&bytes).map_err(|error| error.to_string())) {
            Ok(image) => images.push(image),
            Err(why) => problems.push(format!("Image {number} is not shown. {why}")),
        }
    }
    (images, problems)
}

/// None if the turn was cancelled.
async fn exchange(passage: &Passage<'_>, call: &Use) -> Option<std::result::Result<Output, String>> {
    let mut exchange = match call.server.request(call.request.clone()) {
        Ok(exchange) => exchange,
        Err(cause) => return Some(Err(cause)),
    };
    loop {
        match passage.turn.cancel.run_until_cancelled(exchange.step()).await? {
            Step::Done(outcome) => return Some(outcome),
            Step::Question(question) => ask(passage, *question).await,
        }
    }
}

async fn ask(passage: &Passage<'_>, mut question: Question) {
    let (turn, mut reason) = (passage.turn, String::new());
    for _ in 0..MOST_WRONG_ANSWERS {
        let meta = ApprovalMeta { reason, form: Some(question.form.clone()), ..ApprovalMeta::default() };
        let approval = Approval { view: passage.view.clone(), meta, answers: Vec::new() };
        match turn.session.ask(&approval, &turn.cancel).await {
            Answer::Decided { allowed: true, details, .. } => {
                match question.accept(&details.values.unwrap_or_default()) {
                    Ok(()) => return,
                    Err(mistake) => reason = mistake,
                }
            }
            Answer::Decided { .. } | Answer::Chose(_) | Answer::Unanswered => return question.decline(),
            Answer::Cancelled => return turn.cancel.cancel(),
        }
    }
    let server = &question.form.server;
    turn.session.announce_problem(format!(
        "A question from the MCP server {server} was dismissed after {MOST_WRONG_ANSWERS} answers that did not fit. {reason}"
    ));
}
