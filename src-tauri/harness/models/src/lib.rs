//! One streaming interface to language models, over Messages, Responses, Chat Completions and Ollama's own API.
//!
//! Start at [`Model`]. No wire format leaves this crate, nothing async in it blocks the runtime, and it reads no
//! setting: the caller says where requests go. A key is sent to its [`Endpoint`]'s origin and shows nowhere else.

mod ask;
mod catalogue;
mod chat;
mod dialect;
mod discover;
mod draft;
mod effort;
mod endpoint;
mod error;
mod events;
mod exchange;
mod http;
mod image;
mod key;
mod listing;
mod message;
mod messages;
mod model;
mod ollama;
mod price;
mod provider;
mod refusal;
mod responses;
mod shortfall;
mod think;
mod written;

pub use catalogue::{Catalogued, catalogued};
pub use discover::{Candidate, LocalServer, discover};
pub use effort::{Effort, efforts};
pub use endpoint::Endpoint;
pub use error::{Error, ErrorKind};
pub use exchange::Limits;
pub use image::Image;
pub use key::Key;
pub use listing::{ModelInfo, list_models};
pub use message::{Message, Reply, Request, Stop, ToolCall, ToolDefinition, Usage, Verbatim};
pub use model::{Model, Progress};
pub use ollama::OLLAMA_WINDOW;
pub use price::{Price, Tariff};
pub use provider::{KEY_VARIABLES, Provider};
