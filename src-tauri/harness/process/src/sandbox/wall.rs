//! Keeps every child of a session from the computer's credentials, even one that runs outside the sandbox.
//!
//! It is the sandbox again, but with the network, all of the project writable, and a home folder of the project's own.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use tokio::process::Command;

use super::{Enclosure, Reach, Sandbox, personal};
use crate::Environment;
use crate::environment::Variables;

/// They would lead a program back to the real home folder, or to git's credentials.
const DROPPED_STARTS: &[&str] = &["CARGO_HOME", "GIT_ASKPASS", "GIT_CONFIG", "GIT_SSH", "GOPATH", "SSH_", "XDG_"];
/// Version managers that look in the home folder unless they are told where to.
const INSTALLED_IN_HOME: &[(&str, &str)] =
    &[("ASDF_DATA_DIR", ".asdf"), ("PYENV_ROOT", ".pyenv"), ("RBENV_ROOT", ".rbenv"), ("RUSTUP_HOME", ".rustup")];

pub(crate) struct Wall {
    outside: Environment,
    bounds: Sandbox,
    home: PathBuf,
    enclosure: OnceLock<Arc<Enclosure>>,
}

impl Wall {
    pub(crate) fn new(outside: Environment, bounds: Sandbox, home: PathBuf) -> Self {
        Self { outside, bounds, home, enclosure: OnceLock::new() }
    }

    pub(crate) async fn variables(&self) -> Variables {
        let mut variables = self.outside.own_variables().await.clone();
        variables.retain(|name, _| {
            let name = name.to_string_lossy().to_uppercase();
            !personal::names_credential(&name) && !DROPPED_STARTS.iter().any(|start| name.starts_with(start))
        });
        let real = variables.insert("HOME".into(), self.home.clone().into());
        for (name, folder) in INSTALLED_IN_HOME {
            if let Some(folder) = real.as_ref().map(|real| Path::new(real).join(folder)).filter(|path| path.is_dir()) {
                variables.entry(name.into()).or_insert(folder.into());
            }
        }
        variables.extend(["TMPDIR", "TMP", "TEMP"].map(|name| (name.into(), "/tmp".into())));
        variables
    }

    /// `sandbox`, less all that the wall hides. Only the host says what else is in view: the project could lead anywhere.
    pub(crate) async fn around(&self, sandbox: &Sandbox) -> Sandbox {
        let hidden = [&sandbox.hidden[..], &self.bounds.hidden].concat();
        Sandbox { hidden, readable: Vec::new(), ..sandbox.clone() }.with_toolchains(self.outside.variables().await)
    }

    /// As [`Enclosure::enter`].
    pub(crate) async fn enter(
        &self,
        line: &str,
        folder: &Path,
        variables: Variables,
    ) -> io::Result<(Command, PathBuf)> {
        let mut bounds = self.bounds.with_toolchains(self.outside.variables().await);
        // It often leads into `/run`.
        bounds.readable.push("/etc/resolv.conf".into());
        Enclosure::enter(&self.enclosure, Reach::Network, bounds, line, folder, variables).await
    }
}

impl Drop for Wall {
    fn drop(&mut self) {
        if let Some(enclosure) = self.enclosure.take() {
            crate::jobs::in_background(move || drop(enclosure));
        }
    }
}
