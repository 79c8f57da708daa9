//! Drives the built `belay acp` from outside. Only the model is scripted.
#![cfg(unix)]
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod agents;
mod client;
#[cfg(target_os = "linux")]
mod cloud;
mod commands;
mod compaction;
mod composing;
mod connecting;
mod crashes;
mod editors;
#[cfg(target_os = "linux")]
mod faults;
mod headless;
mod history;
mod hooks;
mod library;
mod mcp;
mod permissions;
mod protocol;
mod restore;
mod review;
#[cfg(target_os = "linux")]
mod sandbox;
mod serve;
mod setup;
#[cfg(target_os = "linux")]
mod soak;
mod socket;
mod specs;
mod steering;
mod terminal;
mod turns;
mod web;
mod world;
