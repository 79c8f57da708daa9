//! Which `belay` the app runs: the one beside it, or one that the user chose.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use tauri::{AppHandle, Manager};
use tokio::process::Command;

use crate::preferences::Saved;
use crate::sidecar::Sidecar;
use crate::{platform, quit};

const VERSION_DEADLINE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub enum Program {
    Bundled(PathBuf),
    Chosen(PathBuf),
}

impl Program {
    pub fn new(chosen: Option<PathBuf>) -> io::Result<Self> {
        if let Some(path) = chosen {
            return Ok(Self::Chosen(path));
        }
        Ok(Self::Bundled(std::env::current_exe()?.with_file_name(format!("belay{}", std::env::consts::EXE_SUFFIX))))
    }

    pub fn command(&self) -> Command {
        let (Self::Bundled(path) | Self::Chosen(path)) = self;
        let mut command = Command::new(path);
        platform::hide_console(&mut command);
        crate::webkit::keep_from(command.as_std_mut());
        command
    }

    pub fn cannot_start(&self, error: &io::Error) -> String {
        match (self, error.kind()) {
            (Self::Bundled(path), io::ErrorKind::NotFound) => {
                format!("Its program is missing: there is no {}. Install Belay again.", path.display())
            }
            (Self::Bundled(path) | Self::Chosen(path), _) => {
                format!("Its program {} cannot be started: {error}.", path.display())
            }
        }
    }
}

/// Refuses a file that is no harness, before the running one is stopped for it.
pub async fn check(path: &Path) -> Result<(), String> {
    let mut command = Program::Chosen(path.to_owned()).command();
    let asked = command.arg("--version").stdin(Stdio::null()).kill_on_drop(true).output();
    match tokio::time::timeout(VERSION_DEADLINE, asked).await {
        Ok(Ok(output)) if output.stdout.starts_with(b"belay ") => Ok(()),
        Ok(Err(cause)) => Err(format!("Cannot run {}: {cause}.", path.display())),
        _ => Err(format!("{} is not the belay program: it did not answer --version as one.", path.display())),
    }
}

/// Starts `chosen`, or else the bundled one, and remembers that. The user may decline if it would stop work.
pub async fn switch(app: &AppHandle, chosen: Option<PathBuf>) -> Result<(), String> {
    let program = Program::new(chosen.clone()).map_err(|cause| format!("Cannot find the bundled program: {cause}."))?;
    let (done, outcome) = tokio::sync::oneshot::channel();
    quit::once_agreed(app, quit::Reason::Restart, move |app| {
        app.state::<Sidecar>().run(program);
        done.send(app.state::<Saved>().change(|preferences| preferences.harness = chosen)).ok();
    });
    outcome.await.unwrap_or(Ok(()))
}
