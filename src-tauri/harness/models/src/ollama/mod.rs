//! Ollama's own API: the only one of its APIs on which the window can be set.

mod request;
mod stream;

pub(crate) use request::encode;
pub(crate) use stream::Stream;

/// What Ollama is asked for when nobody has chosen. Its own default can be 4,096 tokens, too few for real work.
pub const OLLAMA_WINDOW: u64 = 32_768;
