//! A request as one attempt sends it: what every API's encoder reads.

use std::borrow::Cow;

use crate::message::Kept;
use crate::{Image, Message, Provider, Reply, Request};

const IMAGE_NOTE: &str = "\n[An image was attached here, but it could not be shown to you. Say so if you need it.]";

#[derive(Clone, Copy)]
pub(crate) struct Ask<'a> {
    pub provider: Provider,
    pub model: &'a str,
    /// Its effort is one that the model takes.
    pub request: Request<'a>,
    pub window: Option<u64>,
    pub refused_images: &'a [Image],
    /// Leave out all earlier signed reasoning, which the server no longer accepts.
    pub restart: bool,
}

impl<'a> Ask<'a> {
    /// A user's message, with a note in place of each image that the server refused.
    pub fn user(&self, text: &'a str, images: &'a [Image]) -> (Cow<'a, str>, Vec<&'a Image>) {
        let shown: Vec<_> = images.iter().filter(|image| !self.refused_images.contains(image)).collect();
        match images.len() - shown.len() {
            0 => (text.into(), shown),
            refused => ((text.to_owned() + &IMAGE_NOTE.repeat(refused)).into(), shown),
        }
    }

    /// Each message that is sent, and what goes back verbatim with it.
    pub fn messages(&self) -> impl Iterator<Item = (&'a Message, Option<&'a Kept>)> + use<'a> {
        let (messages, model) = (self.request.messages, self.model);
        let kept = move |message: &'a Message| message.reply()?.kept_for(model);
        let last_restart = || messages.iter().rposition(|message| kept(message).is_some_and(Kept::restarts));
        let from = if self.restart { usize::MAX } else { last_restart().unwrap_or(0) };
        let sent = messages.iter().enumerate().filter(|(_, message)| !message.reply().is_some_and(Reply::is_empty));
        sent.map(move |(position, message)| (message, kept(message).filter(|_| position >= from)))
    }
}
