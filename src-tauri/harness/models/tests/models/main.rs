//! The adapters against the scripted server, over real sockets.

#![cfg(test)]

mod certificates;
mod chat;
mod conversation;
mod failures;
mod images;
mod listing;
mod messages;
mod open_models;
mod responses;
mod settings;
mod world;
