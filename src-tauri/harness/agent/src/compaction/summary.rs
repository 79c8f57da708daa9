//! Has a model summarise messages, in pieces if they do not fit its window. Never returns an empty summary.

use std::collections::VecDeque;

use belay_models::{Effort, ErrorKind, Message, Model, Request};
use belay_protocol::FailureCode;

use crate::{Error, Result, Session, wording};

const MOST_RESULT_BYTES: usize = 2000;
const MOST_SUMMARY_BYTES: usize = 12_000;
/// Past this, the middle of the transcript is shed: each piece is a request.
const MOST_PIECES: usize = 8;
const MOST_HALVINGS: u32 = 3;

pub struct Limits {
    pub piece_bytes: usize,
    pub summary_bytes: usize,
}

pub async fn write(
    session: &Session,
    model: &Model,
    mut notes: String,
    messages: &[Message],
    limits: Limits,
) -> Result<String> {
    let Limits { mut piece_bytes, summary_bytes } = limits;
    let summary_bytes = summary_bytes.min(MOST_SUMMARY_BYTES);
    let system = include_str!("summarise.md").replace("{words}", &(summary_bytes / 8).to_string());
    let transcript = wording::shortened(&messages.iter().map(flatten).collect::<String>(), piece_bytes * MOST_PIECES);
    let mut lines: VecDeque<&str> = transcript.split_inclusive('\n').collect();
    let mut halvings = 0;
    while !lines.is_empty() {
        let mut bytes = 0;
        let fitting = lines.iter().take_while(|line| {
            bytes += line.len();
            bytes <= piece_bytes
        });
        let taken = fitting.count().max(1);
        let piece = wording::shortened(&lines.range(..taken).copied().collect::<String>(), piece_bytes);
        let earlier =
            if notes.is_empty() { String::new() } else { format!("<notes_so_far>\n{notes}\n</notes_so_far>\n\n") };
        let asked = [Message::user(format!("{earlier}<transcript>\n{piece}</transcript>\n\nWrite the notes now."))];
        match model
            .reply(Request { system: &system, tools: &[], messages: &asked, effort: Some(Effort::Low) }, |_| {})
            .await
        {
            Err(error) if error.kind() == ErrorKind::Overflow && halvings < MOST_HALVINGS => {
                (piece_bytes, halvings) = (piece.len() / 2, halvings + 1);
            }
            reply => {
                let reply = reply?;
                session.add_spend(&reply)?;
                if reply.text.trim().is_empty() {
                    return Err(Error::new(FailureCode::Model, "The model returned an empty summary."));
                }
                notes = wording::shortened(reply.text.trim(), summary_bytes);
                lines.drain(..taken);
            }
        }
    }
    Ok(notes)
}

/// As flat text, so that the model reads the conversation instead of continuing it.
fn flatten(message: &Message) -> String {
    match message {
        Message::User { text, images } => format!("[user]\n{text}{}\n\n", "\n(an image)".repeat(images.len())),
        Message::Assistant(reply) => {
            let calls = reply
                .calls
                .iter()
                .map(|call| format!("{} {}\n", call.name, wording::shortened(&call.arguments, MOST_RESULT_BYTES)));
            let text = Some(format!("{}\n", reply.text)).filter(|_| !reply.text.is_empty());
            format!("[agent]\n{}\n", text.into_iter().chain(calls).collect::<String>())
        }
        Message::ToolResult { text, is_error, .. } => {
            format!(
                "[{}]\n{}\n\n",
                if *is_error { "failed" } else { "result" },
                wording::shortened(text, MOST_RESULT_BYTES)
            )
        }
    }
}
