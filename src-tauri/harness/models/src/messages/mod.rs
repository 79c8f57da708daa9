//! Anthropic's Messages API.

mod dialect;
mod request;
mod stream;

pub(crate) use dialect::Dialect;
pub(crate) use request::encode;
pub(crate) use stream::Stream;
