//! What Belay itself says to the model.
//!
//! Requests are rebuilt from the journal with these words, so changing any that a fold uses
//! costs old sessions their prompt cache once.

use std::path::Path;

use belay_protocol::{Halt, StopCause};

use crate::entry::Prompt;

const MOST_PATHS_NAMED: usize = 30;

pub fn instructions(root: &Path) -> String {
    let git =
        if root.ancestors().any(|folder| folder.join(".git").exists()) { "in a git repository" } else { "no git" };
    format!(
        "{}\n# Environment\nProject folder: {} ({git}). Relative paths and commands start there.\nSystem: {}. Shell: {}.",
        include_str!("instructions.md"),
        root.display(),
        std::env::consts::OS,
        belay_tools::shell_name(),
    )
}

pub fn steering(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("\n\n# The project's instructions (AGENTS.md)\n{text}") }
}

pub fn new_steering(text: &str) -> String {
    if text.is_empty() {
        "AGENTS.md is gone, and its instructions no longer apply.".to_owned()
    } else {
        format!("AGENTS.md has changed. It now reads:\n{text}")
    }
}

pub fn prompt(news: &[String], prompt: &Prompt) -> String {
    let news = if news.is_empty() { String::new() } else { format!("<belay>\n{}\n</belay>\n\n", news.join("\n")) };
    format!("{news}{}{}", prompt.text, prompt.attached)
}

pub fn user_edited(paths: &[String], more: usize) -> String {
    format!("Changed outside this session, so read again before editing: {}.", list(paths, more))
}

pub fn stopped(cause: StopCause) -> &'static str {
    match cause {
        StopCause::Cancelled => "The user stopped your last turn before it was finished.",
        StopCause::OutputLimit => "Your last reply was cut off by the output limit.",
        _ => "Your last turn was interrupted before it was finished.",
    }
}

/// The result of a call that did not run to its end.
pub fn halted(halt: Halt, note: Option<&str>) -> String {
    match (halt, note) {
        (Halt::Denied, Some(note)) => format!("The user denied this call, so it did not run. Their note: {note}"),
        (Halt::Denied, None) => {
            "The user denied this call, so it did not run. Go on without it, or ask what they want.".into()
        }
        (Halt::NotStarted, _) => "This call never started: the turn was stopped first.".into(),
        (Halt::Interrupted | Halt::TimedOut, _) => {
            "This call was interrupted after it started, and may have done part of its work.".into()
        }
    }
}

pub const CUT_CALL: &str = "The output limit cut this call off, so it did not run. Send it again in smaller pieces.";

/// One line of news about some files, or nothing if there are none.
pub fn about_files(news: &str, paths: &[String]) -> Option<String> {
    let (named, rest) = paths.split_at(paths.len().min(MOST_PATHS_NAMED));
    (!paths.is_empty()).then(|| format!("{news}: {}.", list(named, rest.len())))
}

fn list(paths: &[String], more: usize) -> String {
    let named = paths.iter().map(|path| format!("{path:?}")).collect::<Vec<_>>().join(", ");
    if more == 0 { named } else { format!("{named} and {more} more") }
}

/// Such as "1 file" or "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first line of `text`, shortened at a word if it is long.
pub fn headline(text: &str) -> String {
    const MOST_BYTES: usize = 72;
    let line = text.trim().lines().next().unwrap_or_default().trim_end();
    if line.len() <= MOST_BYTES {
        return line.to_owned();
    }
    let start = &line[..line.floor_char_boundary(MOST_BYTES)];
    let words = start.rsplit_once(' ').map(|(words, _)| words).filter(|words| words.len() > MOST_BYTES / 2);
    format!("{}…", words.unwrap_or(start))
}
