//! Reads pages and searches the web. Judges nothing: it says where each request would go, and the caller decides.
//!
//! An error is a sentence for the model and the user.

mod address;
mod api;
mod fetch;
mod html;
mod http;
mod markdown;
mod page;
mod search;
mod service;

pub use address::Target;
pub use api::{call_api, open_socket};
pub use fetch::{Fetch, Fetched, Route};
pub use page::Page;
pub use reqwest::Upgraded;
pub use service::{Service, save_search, search_settings};

type Result<T> = std::result::Result<T, String>;
