//! Drives the built `belay acp` from outside. Only the model is scripted.
#![cfg(unix)]
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod client;
mod commands;
mod connecting;
mod crashes;
mod protocol;
mod restore;
mod turns;
mod world;
