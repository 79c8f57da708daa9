//! The adapters against the scripted server, over real sockets.

#![cfg(test)]

mod chat;
mod conversation;
mod failures;
mod listing;
mod messages;
mod settings;
mod world;
