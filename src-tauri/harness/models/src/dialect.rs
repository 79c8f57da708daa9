//! The form of request that one server and model take. It departs from the plain one only after a refusal.

use crate::http::Http;
use crate::provider::Api;
use crate::{Effort, Error, ErrorKind, Image, Message, Request, chat, efforts, messages, responses};

const IMAGE_SIGNS: &[&str] = &["image", "multimodal", "multi-modal", " vision"];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Dialect {
    pub wire: Wire,
    /// Lowest first.
    efforts: &'static [Effort],
    pub refused_images: Vec<Image>,
    /// See [`crate::ask::Ask::restart`]. It holds for one conversation, whose next reply remembers it.
    pub restart: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Wire {
    Messages(messages::Dialect),
    Responses(responses::Dialect),
    Chat(chat::Dialect),
    Ollama,
}

impl Dialect {
    pub fn of(api: Api, model: &str) -> Self {
        let wire = match api {
            Api::Messages => Wire::Messages(messages::Dialect::of(model)),
            Api::Responses => Wire::Responses(responses::Dialect::of(model)),
            Api::Chat => Wire::Chat(chat::Dialect::default()),
            Api::Ollama => Wire::Ollama,
        };
        Self { wire, efforts: efforts(model), refused_images: Vec::new(), restart: false }
    }

    /// The highest level that the model takes, up to the wanted one.
    pub fn effort(&self, wanted: Option<Effort>) -> Option<Effort> {
        self.efforts.iter().copied().rfind(|effort| Some(*effort) <= wanted)
    }

    /// Changes what the server objects to. Returns whether there was anything left to change.
    pub async fn reword(&mut self, error: &Error, request: Request<'_>, http: &Http, model: &str) -> bool {
        let says = |signs: &[&str]| signs.iter().any(|sign| error.complaint.contains(sign));
        let about_form = matches!(error.kind(), ErrorKind::Rejected | ErrorKind::Server);
        // OpenRouter says "not found" of a model that takes no images.
        let not_found = matches!(error.kind(), ErrorKind::ModelNotFound | ErrorKind::BadResponse);
        if (about_form || not_found) && says(IMAGE_SIGNS) && self.refuse_images(request.messages) {
            return true;
        }
        if !about_form {
            return false;
        }
        let signed = matches!(self.wire, Wire::Messages(_) | Wire::Responses(_)) && !self.restart;
        // Signatures cover the instructions and the tools, and encrypted reasoning belongs to one account.
        if signed
            && (says(&["different conversation", "encrypted content", "required following item", "item with id"])
                || (says(&["thinking"]) && says(&["signature", "modified"])))
        {
            self.restart = true;
            return true;
        }
        if let Some(sent) = self.effort(request.effort)
            && says(&["effort", "output_config", "think value"])
        {
            let kept = if sent > Effort::High { self.efforts.partition_point(|effort| *effort < sent) } else { 0 };
            self.efforts = &self.efforts[..kept];
            return true;
        }
        let wire = match self.wire {
            Wire::Messages(old) => Wire::Messages(old.after(&error.complaint, http, model).await),
            Wire::Responses(old) => Wire::Responses(old.after(&error.complaint)),
            Wire::Chat(old) => Wire::Chat(old.after(&error.complaint)),
            Wire::Ollama => Wire::Ollama,
        };
        // Many servers refuse an image in words that only name the shape of the message.
        std::mem::replace(&mut self.wire, wire) != wire
            || (error.kind() == ErrorKind::Rejected && self.refuse_images(request.messages))
    }

    /// Blames the images that no reply has followed yet and, once those are out, all others.
    fn refuse_images(&mut self, messages: &[Message]) -> bool {
        let unanswered = messages.iter().rposition(|message| message.reply().is_some()).unwrap_or(0);
        let before = self.refused_images.len();
        for suspects in [&messages[unanswered..], messages] {
            for image in suspects.iter().flat_map(Message::images) {
                if !self.refused_images.contains(image) {
                    self.refused_images.push(image.clone());
                }
            }
            if self.refused_images.len() > before {
                return true;
            }
        }
        false
    }
}
