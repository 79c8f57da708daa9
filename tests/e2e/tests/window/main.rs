//! Stories played in the real window, with the real harness. Only the model is scripted.

#![cfg(test)]
#![cfg(target_os = "linux")]

mod approvals;
mod attaching;
mod bad_input;
mod crashes;
mod first_run;
mod launching;
mod long_sessions;
mod modes;
mod project_setup;
mod quitting;
mod scene;
mod settings;
mod steering;
mod story;
mod taking_back;
