//! OpenAI's Responses API, without state: nothing is stored on the server, and each request carries everything.

mod request;
mod stream;

pub(crate) use request::encode;
pub(crate) use stream::Stream;

/// The optional parts of a request that this server and model take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Dialect {
    /// OpenAI gives summaries of reasoning only to verified organisations.
    summary: bool,
    /// Older servers give encrypted reasoning only when asked, and refuse to for a model that has none.
    include: bool,
    cache_key: bool,
}

impl Dialect {
    pub fn of(model: &str) -> Self {
        let reasons = !crate::efforts(model).is_empty();
        Self { summary: reasons, include: reasons, cache_key: true }
    }

    /// The dialect to try after a refusal in these words.
    pub fn after(self, complaint: &str) -> Self {
        Self {
            summary: self.summary && !complaint.contains("summar"),
            include: self.include && !complaint.contains("include") && !complaint.contains("encrypted"),
            cache_key: self.cache_key && !complaint.contains("prompt_cache_key"),
        }
    }
}
