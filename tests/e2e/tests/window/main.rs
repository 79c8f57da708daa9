//! Stories played in the real window, with the real harness. Only the model is scripted.

#![cfg(test)]
#![cfg(target_os = "linux")]

mod access;
mod approvals;
mod attaching;
mod bad_input;
mod cloud;
mod composing;
mod crashes;
mod elsewhere;
mod first_run;
mod habits;
mod inert;
mod launching;
mod library;
mod long_sessions;
mod modes;
mod native;
mod phone;
mod project_setup;
mod quitting;
mod reading;
mod replacing;
mod reviewing;
mod scene;
mod settings;
mod specs;
mod steering;
mod story;
mod taking_back;
