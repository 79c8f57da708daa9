//! One streaming interface to language models, over Anthropic Messages and OpenAI-compatible Chat Completions.
//!
//! Start at [`Model`]. No wire format leaves this crate, nothing in it blocks the runtime, and it reads no setting:
//! the caller says where requests go. A key is sent to its [`Endpoint`]'s origin and shows nowhere else.

mod chat;
mod discover;
mod draft;
mod endpoint;
mod error;
mod events;
mod http;
mod key;
mod listing;
mod message;
mod messages;
mod model;
mod provider;
mod refusal;

pub use discover::{Candidate, LocalServer, discover};
pub use endpoint::Endpoint;
pub use error::{Error, ErrorKind};
pub use key::Key;
pub use listing::{ModelInfo, list_models};
pub use message::{Message, Reply, Request, Stop, ToolCall, ToolDefinition, Usage, Verbatim};
pub use model::{Limits, Model, Progress};
pub use provider::{KEY_VARIABLES, Provider};
