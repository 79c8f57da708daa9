//! One request of the conversation, streamed to the session's clients.

use belay_models::{Progress, Reply};
use belay_protocol::Event;

use crate::connection::Picked;
use crate::outbox::Outbox;
use crate::{Turn, Update, timeline, tour};

/// A reply that did not come whole.
pub struct Unfinished {
    pub text: String,
    /// `None` if the user cancelled.
    pub error: Option<belay_models::Error>,
}

pub async fn ask(turn: &Turn, model: Option<&Picked>) -> Result<Reply, Unfinished> {
    let effort = turn.choice().1;
    let (context, entry) = {
        let conversation = turn.conversation();
        (conversation.context.clone(), conversation.head + 1)
    };
    let (outbox, mut message_id, mut streamed) = (Outbox::default(), timeline::message_id(entry, 0), String::new());
    let on_progress = |progress: Progress<'_>| match progress {
        Progress::Text(text) => {
            streamed.push_str(text);
            outbox.push(Update::Text { message_id: message_id.clone(), text: text.to_owned() });
        }
        Progress::Reasoning(text) => {
            outbox.push(Update::Thought { message_id: message_id.clone(), text: text.to_owned() })
        }
        Progress::CallStarted { .. } => {}
        Progress::Warning(message) => outbox.push(Update::Event(Event::Problem { message: message.to_owned() })),
        Progress::Retrying { attempt, wait, reason } => {
            streamed.clear();
            let message_id = std::mem::replace(&mut message_id, timeline::message_id(entry, attempt));
            let (wait_ms, reason) = (wait.as_millis() as u64, reason.to_string());
            outbox.push(Update::Event(Event::Retrying { message_id, attempt, wait_ms, reason }));
        }
    };
    let reply = async {
        match model {
            Some(picked) => picked.model.reply(context.request(effort), on_progress).await,
            None => Ok(tour::reply(&context.messages, on_progress).await),
        }
    };
    match outbox.deliver_during(turn, turn.cancel.run_until_cancelled(reply)).await {
        Some(Ok(reply)) => Ok(reply),
        failed => Err(Unfinished { text: streamed, error: failed.and_then(Result::err) }),
    }
}
