//! Stories played in the real window, with the real harness. Only the model is scripted.

#![cfg(test)]
#![cfg(target_os = "linux")]

mod bad_input;
mod crashes;
mod first_run;
mod launching;
mod quitting;
mod scene;
mod story;
mod taking_back;
