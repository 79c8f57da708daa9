//! Sorts out the reasoning that a model writes between `<think>` tags. Only a tag that opens the reply counts.

use crate::Error;
use crate::draft::Draft;

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";

#[derive(Default)]
pub(crate) struct ThinkTags {
    place: Place,
    /// What may turn out to be the start of a tag.
    held: String,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Start,
    Inside,
    /// In the blank lines that follow the reasoning.
    After,
    Text,
}

impl ThinkTags {
    pub fn take(&mut self, piece: &str, draft: &mut Draft<'_>) -> Result<(), Error> {
        if self.place == Place::Text {
            return draft.text(piece);
        }
        let joined = std::mem::take(&mut self.held) + piece;
        let mut rest = joined.as_str();
        if self.place == Place::Start {
            match rest.trim_start().strip_prefix(OPEN) {
                Some(inside) => (self.place, rest) = (Place::Inside, inside),
                None if rest.len() < 64 && OPEN.starts_with(rest.trim_start()) => {
                    self.held = joined;
                    return Ok(());
                }
                None => self.place = Place::Text,
            }
        }
        if self.place == Place::Inside {
            let Some((reasoning, after)) = rest.split_once(CLOSE) else {
                let tag = rest.rfind('<').filter(|&at| CLOSE.starts_with(&rest[at..])).unwrap_or(rest.len());
                rest[tag..].clone_into(&mut self.held);
                return draft.reasoning(&rest[..tag]);
            };
            draft.reasoning(reasoning)?;
            (self.place, rest) = (Place::After, after);
        }
        if self.place == Place::After {
            rest = rest.trim_start();
            self.place = if rest.is_empty() { Place::After } else { Place::Text };
        }
        draft.text(rest)
    }

    pub fn finish(self, draft: &mut Draft<'_>) -> Result<(), Error> {
        if self.place == Place::Inside { draft.reasoning(&self.held) } else { draft.text(&self.held) }
    }
}
