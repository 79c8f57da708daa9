//! Reads from a task's last words whether it succeeded. When in doubt it has not, since a tick is never looked at again.

use belay_models::Message;

const DONE: &str = "TASK DONE";
const FAILED: &str = "TASK FAILED";

/// The report, or why the task failed. An agent that stops on a failed call or a question has to say that it is done.
pub fn verdict(messages: &[Message]) -> Result<String, String> {
    let said = if let Some(Message::Assistant(reply)) = messages.last() { reply.text.trim() } else { "" };
    let fails = said.contains(FAILED) || said.lines().any(|line| after(FAILED, line).is_some());
    let is_done =
        said.lines().any(|line| after(DONE, line).is_some() || line.trim_end_matches(is_mark).ends_with(DONE));
    let lines = said.lines().map(|line| after(DONE, line).or_else(|| after(FAILED, line)).unwrap_or(line));
    let report = lines.collect::<Vec<_>>().join("\n").trim().to_owned();
    let last_failed = matches!(messages, [.., Message::ToolResult { is_error: true, .. }, _]);
    match (fails, is_done) {
        (true, _) if report.is_empty() => Err("The agent gave it up.".to_owned()),
        (true, _) => Err(report),
        (false, false) if said.is_empty() => Err("The agent ended without a report.".to_owned()),
        (false, false) if last_failed => Err(format!("The agent's last call failed, and it then said: {report}")),
        (false, false) if said.ends_with(['?', '？']) => Err(format!("The agent ended with a question: {report}")),
        _ => Ok(report),
    }
}

/// The rest of a line that starts with `sign`, in any letter case and behind any bullet or emphasis.
fn after<'a>(sign: &str, line: &'a str) -> Option<&'a str> {
    let (start, rest) = line.trim_start_matches(is_mark).split_at_checked(sign.len())?;
    start.eq_ignore_ascii_case(sign).then(|| rest.trim_start_matches(['*', '_', '`', ':', '.', ' ']))
}

fn is_mark(character: char) -> bool {
    !character.is_alphanumeric()
}
