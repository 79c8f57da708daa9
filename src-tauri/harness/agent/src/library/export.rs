//! A session's present conversation as Markdown. Holds what the timeline shows, and nothing that only the model read.

use std::sync::Arc;

use belay_protocol::{Event, Export, Halt};

use super::one_line;
use crate::{Agent, CallKind, CallState, CallView, Result, Update, blocking, timeline, unified};

const MOST_NAME_CHARACTERS: usize = 50;

impl Agent {
    pub async fn export(self: &Arc<Self>, id: String) -> Result<Export> {
        let agent = self.clone();
        blocking(move || {
            let (record, journal) = (agent.saved(&id)?, &agent.services.journal);
            let title = record.title.as_deref().unwrap_or("New session");
            let mut blocks = vec![format!("# {}", escaped(title)), format!("Project: {}", escaped(&record.project))];
            let mut user_spoke_last = false;
            for update in journal.path(&id, journal.head(&id)?)?.iter().flat_map(|saved| timeline::updates(saved, true))
            {
                let Some(block) = block(&update) else { continue };
                if matches!(update, Update::Prompt { .. }) {
                    user_spoke_last = true;
                    blocks.push("## You".to_owned());
                } else if std::mem::take(&mut user_spoke_last) {
                    blocks.push("## Belay".to_owned());
                }
                blocks.push(block);
            }
            Ok(Export { file_name: file_name(title), markdown: blocks.join("\n\n") + "\n" })
        })
        .await
    }
}

fn block(update: &Update) -> Option<String> {
    let aside = |text: &str| format!("*{}*", escaped(text));
    Some(match update {
        Update::Prompt { text, meta, .. } => {
            let attached = meta.attachments.iter().map(|attachment| aside(&format!("Attached: {}", attachment.name)));
            let words = (!text.trim().is_empty()).then(|| closed(text));
            words.into_iter().chain(attached).collect::<Vec<_>>().join("\n\n")
        }
        Update::Text { text, .. } => closed(text),
        Update::Call { view, .. } => call(view),
        Update::Event(Event::Stopped { message, .. }) => aside(message),
        Update::Event(Event::Restored(marker)) => aside(&marker.title),
        Update::Event(Event::ModelChosen { model, .. }) => aside(&format!("Model: {model}")),
        Update::Event(Event::Compacted { .. }) => aside("The conversation so far was summarised for the model."),
        _ => return None,
    })
}

fn call(view: &CallView) -> String {
    let meta = &view.meta;
    let outcome = match (meta.halted, view.state) {
        (Some(Halt::Denied | Halt::Refused), _) => Some("denied"),
        (Some(_), _) => Some("not finished"),
        (None, CallState::Failed) => Some("failed"),
        (None, _) => meta.summary.as_deref(),
    };
    let outcome = outcome.map(|outcome| format!(" ({})", escaped(outcome))).unwrap_or_default();
    let is_command = view.kind == CallKind::Execute;
    let parts = [
        Some(format!("**{}**{outcome}", escaped(if is_command { "Command" } else { &view.title }))),
        is_command.then(|| fenced("sh", &meta.subject)),
        meta.diff.as_ref().map(|diff| fenced("diff", &unified(diff))),
        view.output.as_deref().filter(|output| !output.trim().is_empty()).map(|output| fenced("", output)),
        meta.note.as_deref().map(|note| format!("You: {}", escaped(note))),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}

/// A code block that nothing in `text` can end.
pub fn fenced(language: &str, text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end_matches('\n'))
}

/// A message that was cut off inside a code block would swallow all that follows it.
fn closed(markdown: &str) -> String {
    let mut open: Option<&str> = None;
    for line in markdown.lines() {
        let Some(mark) = line.chars().next().filter(|mark| "`~".contains(*mark)) else { continue };
        let (fence, rest) = line.split_at(line.len() - line.trim_start_matches(mark).len());
        match open {
            None if fence.len() >= 3 && !(mark == '`' && rest.contains('`')) => open = Some(fence),
            Some(opening) if fence.starts_with(opening) && rest.trim().is_empty() => open = None,
            _ => {}
        }
    }
    [markdown.trim_end()].into_iter().chain(open).collect::<Vec<_>>().join("\n")
}

/// One line that Markdown shows as it is.
fn escaped(text: &str) -> String {
    let line = one_line(text);
    line.trim().chars().flat_map(|c| "\\`*_[]<>&~#".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

/// Valid on every system. The prefix keeps clear of Windows' reserved names.
fn file_name(title: &str) -> String {
    let start: String = title.to_lowercase().chars().take(MOST_NAME_CHARACTERS).collect();
    let words = start.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    ["belay"].into_iter().chain(words).collect::<Vec<_>>().join("-") + ".md"
}
