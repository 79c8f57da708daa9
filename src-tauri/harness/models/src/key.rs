//! An API key, which leaves only as a request header. It cannot be printed or serialised.

use std::fmt;
use std::sync::Arc;

use reqwest::header::HeaderValue;

use crate::{Error, ErrorKind};

#[derive(Clone, PartialEq, Eq)]
pub struct Key(Arc<str>);

impl Key {
    /// Takes a key as people paste it: spaces, a line end, a byte order mark or quotes around it are dropped.
    pub fn new(text: &str) -> Result<Self, Error> {
        let key = unwrapped(text);
        let problem = if key.is_empty() {
            "The API key is empty."
        } else if key.len() > 8192 {
            "The API key is longer than 8,192 characters."
        } else if !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            "The API key has a space, a line break or a character outside ASCII in it."
        } else {
            return Ok(Self(key.into()));
        };
        Err(Error::new(ErrorKind::Settings, format!("{problem} Copy it again from the provider.")))
    }

    pub(crate) fn header(&self, prefix: &str) -> HeaderValue {
        let mut value = HeaderValue::try_from(format!("{prefix}{}", self.0)).expect("a key is visible ASCII");
        value.set_sensitive(true);
        value
    }

    /// Whether `word` repeats the key, or a part of it: servers echo keys whole, shortened, masked and escaped.
    pub(crate) fn shows_in(&self, word: &str) -> bool {
        match self.0.len() {
            ..4 => word.trim_matches(|c: char| c.is_ascii_punctuation()) == &*self.0,
            length => {
                let part = length.min(8);
                (0..=length - part).any(|start| word.contains(&self.0[start..start + part]))
            }
        }
    }
}

/// A setting without what copying and `.env` files leave around it.
pub(crate) fn unwrapped(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '"' | '\''))
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Key(hidden)")
    }
}
