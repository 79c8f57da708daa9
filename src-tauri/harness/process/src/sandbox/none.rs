//! Systems without a sandbox, Windows among them: nothing is ever started.

use std::io;
use std::path::Path;
use std::process::Command;

use super::Sandbox;
use crate::environment::Variables;

pub(super) const PROGRAM_FOLDERS: &[&str] = &[];

#[derive(Default)]
pub(super) struct Shared {}

impl Shared {
    pub(super) fn command(&self, _: &Sandbox, _: &Path, _: &str, _: &Path, _: &Variables) -> io::Result<Command> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub(super) fn vacate(&self) {}

    pub(super) fn is_occupied(&self) -> bool {
        false
    }
}

pub(super) fn advice(_: &io::Error) -> String {
    let system = if cfg!(windows) { "Windows" } else { std::env::consts::OS };
    format!("Belay has no sandbox on {system} yet. Allow the project's build and test commands to be asked less.")
}
