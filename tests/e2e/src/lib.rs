//! Drives the built desktop app from outside, on a Linux desktop that each test sets up for itself.
//!
//! The window, the harness, the tray and the keychain are real. Nothing touches the desktop that runs the tests.

#![cfg(target_os = "linux")]

mod app;
mod desktop;
mod harness;
mod isolation;
mod notifications;
mod page;
mod phone;
mod process;
mod tray;
mod wait;

pub use app::{App, program};
pub use desktop::Desktop;
pub use harness::Harness;
pub use isolation::isolated;
pub use notifications::{Notification, Notifications};
pub use page::{Page, Part};
pub use phone::Phone;
pub use process::{Process, kill, running};
pub use tray::Tray;
pub use wait::{wait_for, wait_until};
