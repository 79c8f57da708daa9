//! Bytes by content, whether stored or just made.

use std::{borrow::Cow, collections::HashMap};

use crate::{
    Conflict, Content, Result,
    merge::merge,
    store::{contents::Reader, db::Db},
};

/// Contents that are not in the store: merged texts, and what an edit is about to write.
pub type Made = HashMap<Content, Vec<u8>>;

pub struct Texts<'a> {
    store: Reader<'a>,
    pub made: Cow<'a, Made>,
}

impl<'a> Texts<'a> {
    pub fn new(db: &'a Db, made: &'a Made) -> Texts<'a> {
        Texts { store: Reader::new(db), made: Cow::Borrowed(made) }
    }

    pub fn stored(db: &'a Db) -> Texts<'a> {
        Texts { store: Reader::new(db), made: Cow::default() }
    }

    pub fn read(&mut self, content: Content) -> Result<Vec<u8>> {
        self.made.get(&content).map_or_else(|| self.store.read(content), |bytes| Ok(bytes.clone()))
    }

    pub fn merge(&mut self, base: Content, ours: Content, theirs: Content) -> Result<(Content, Option<Conflict>)> {
        let (bytes, conflict) = merge(&self.read(base)?, &self.read(ours)?, &self.read(theirs)?);
        let content = Content::of(&bytes);
        if content != theirs {
            self.made.to_mut().insert(content, bytes);
        }
        Ok((content, conflict))
    }
}
