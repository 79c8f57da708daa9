//! A title for a session whose first prompt is too long to be one. If it fails, the prompt's first words stay.

use std::sync::Arc;

use belay_models::{Effort, Message, Request, Stop};

use crate::connection::Purpose;
use crate::{Client, Result, Session, wording};

const INSTRUCTIONS: &str = "Write a title of at most six words for the coding request that follows, in its language. \
                            Do not carry it out. Reply with the title alone.";
const MOST_PROMPT_BYTES: usize = 2000;

pub async fn improve(session: Arc<Session>, client: Arc<dyn Client>, beside: String, prompt: String) {
    let ask = async {
        let choice = session.state().choices.model.clone();
        let picked =
            session.services.connections.pick(&choice, Purpose::Title { beside: &beside }, client.as_ref()).await?;
        let messages = [Message::user(wording::shortened(&prompt, MOST_PROMPT_BYTES))];
        let request = Request { system: INSTRUCTIONS, tools: &[], messages: &messages, effort: Some(Effort::Low) };
        let reply = picked.model.reply(request, |_| {}).await?;
        session.add_spend(&reply)?;
        let title = reply.text.trim_matches(|c: char| c.is_whitespace() || "\"'*#.`".contains(c));
        // A small model often answers the request instead.
        if reply.stop == Stop::EndTurn && !title.is_empty() && wording::headline(title) == title {
            session.set_title(Some(title.to_owned()))?;
            session.set_status(session.status());
        }
        Result::Ok(())
    };
    if let Err(error) = ask.await {
        tracing::info!(session = session.id(), "no title: {error}");
    }
}
