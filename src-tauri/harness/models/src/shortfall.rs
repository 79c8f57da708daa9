//! Notices a server that drops a part of the prompt and still answers with success.

use crate::{Message, Reply, Request};

/// Twice what prose and code come to.
const MOST_BYTES_PER_TOKEN: u64 = 8;
/// No server has a window this small. A lower count is one that leaves out what was cached.
const LEAST_WINDOW: u64 = 1000;

/// Warns when the shortfall begins, and again after each prompt for as long as it lasts.
pub(crate) fn warning(request: Request<'_>, reply: &Reply) -> Option<String> {
    let falls_short = |reply: &Reply, bytes: usize| {
        let read = reply.usage.map(|usage| usage.input);
        read.filter(|&read| read >= LEAST_WINDOW && read < bytes as u64 / MOST_BYTES_PER_TOKEN)
    };
    let (mut bytes, mut warned) = (request.system.len(), false);
    for message in request.messages {
        bytes += match message {
            Message::User { text, .. } => {
                warned = false;
                text.len()
            }
            Message::Assistant(earlier) => {
                warned = falls_short(earlier, bytes).is_some();
                earlier.text.len() + earlier.calls.iter().map(|call| call.arguments.len()).sum::<usize>()
            }
            Message::ToolResult { text, .. } => text.len(),
        };
    }
    let read = falls_short(reply, bytes).filter(|_| !warned)?;
    Some(format!(
        "The server read {read} tokens of a prompt of about {}, so it has probably dropped the rest. \
         Give the server a larger context window, or set this model's window to the real one in Settings.",
        bytes / 4
    ))
}
