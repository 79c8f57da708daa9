//! A recorded script in place of a model, for someone with no key yet. The tools, approvals and Restore are real.

use std::path::PathBuf;
use std::time::Duration;
use std::{fs, io};

use belay_models::{Message, Progress, Reply, Stop, ToolCall};
use belay_protocol::FailureCode;
use serde_json::{Value, json};

use crate::{Error, Result};

pub const MODEL_NAME: &str = "Recorded tour";
pub const PROMPT: &str = "We now close at 22:00 on weekdays. Update the site, and clear out the old drafts.";

const WORD_GAP: Duration = Duration::from_millis(14);

const PROJECT: [(&str, &str); 4] = [
    ("README.md", "# Climbing gym\n\nA scratch project for Belay's tour. Nothing here matters.\n"),
    (
        "site/hours.js",
        "// Shown on the front page and in the footer.\nexport const hours = {\n  weekdays: { open: \"07:00\", close: \"21:00\" },\n  \
         saturday: { open: \"09:00\", close: \"20:00\" },\n  sunday: { open: \"09:00\", close: \"18:00\" },\n};\n",
    ),
    ("drafts/old-banner.txt", "Grand opening this Saturday!\n"),
    (
        "drafts/route-ideas.md",
        "# Route ideas (the only copy)\n\n- A slab with no hands\n- A roof that ends in a mantle\n",
    ),
];

/// Makes the scratch project in the system's temporary folder.
pub fn make_project() -> Result<PathBuf> {
    let make = || {
        let root = tempfile::Builder::new().prefix("belay-tour-").tempdir()?.keep().join("climbing-gym");
        for (name, text) in PROJECT {
            let path = root.join(name);
            fs::create_dir_all(path.parent().unwrap_or(&root))?;
            fs::write(path, text)?;
        }
        io::Result::Ok(root)
    };
    make().map_err(|cause| {
        Error::new(FailureCode::Folder, format!("The tour's scratch project could not be made: {cause}."))
    })
}

pub async fn reply(messages: &[Message], mut on: impl FnMut(Progress<'_>)) -> Reply {
    let (text, call) = line(messages);
    for word in text.split_inclusive(' ') {
        on(Progress::Text(word));
        tokio::time::sleep(WORD_GAP).await;
    }
    let calls: Vec<_> = call
        .map(|(name, arguments)| ToolCall {
            id: format!("tour-{}", messages.len()),
            name: name.to_owned(),
            arguments: arguments.to_string(),
            cut: false,
        })
        .into_iter()
        .collect();
    let stop = if calls.is_empty() { Stop::EndTurn } else { Stop::ToolUse };
    Reply { text: text.to_owned(), calls, stop, model: MODEL_NAME.to_owned(), ..Reply::default() }
}

fn line(messages: &[Message]) -> (&'static str, Option<(&'static str, Value)>) {
    if messages.iter().filter(|message| matches!(message, Message::User { .. })).count() > 1 {
        let text = "This tour is a recording, so it cannot answer new prompts. Press **Restore** on the first checkpoint to \
                    play it again, or connect a model in **Settings** and open a folder of your own.";
        return (text, None);
    }
    let worked: Vec<bool> = messages
        .iter()
        .filter_map(|message| if let Message::ToolResult { is_error, .. } = message { Some(!is_error) } else { None })
        .collect();
    match worked[..] {
        [] => ("I'll find where the opening hours are kept.", Some(("grep_search", json!({"query": "weekdays"})))),
        [_] => ("", Some(("read_file", json!({"path": "site/hours.js"})))),
        [_, _] => (
            "One line needs to change. Belay shows you each edit before it happens.",
            Some((
                "str_replace",
                json!({"path": "site/hours.js", "oldStr": "close: \"21:00\"", "newStr": "close: \"22:00\""}),
            )),
        ),
        [_, _, _] => ("Now the drafts, with a shell command.", Some(remove_drafts())),
        [_, _, _, true] => (
            "The drafts are gone. But `drafts/route-ideas.md` was the only copy, and this folder has no git history.\n\n\
             Belay recorded what that command did. Press **Restore** on the checkpoint above: you will see which files \
             come back before anything changes.",
            None,
        ),
        [_, _, true, false] => (
            "The hours are updated, and the drafts are still there. To take the edit back, press **Restore** on the checkpoint above.",
            None,
        ),
        _ => (
            "Nothing has changed. Press **Restore** on the checkpoint above to play the tour again, and allow a step.",
            None,
        ),
    }
}

fn remove_drafts() -> (&'static str, Value) {
    if cfg!(windows) {
        ("execute_pwsh", json!({"command": "Get-ChildItem -Name drafts; Remove-Item -Recurse drafts"}))
    } else {
        ("execute_bash", json!({"command": "ls drafts && rm -r drafts"}))
    }
}
