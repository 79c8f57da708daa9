//! macOS: a Seatbelt profile for each command. Paths are its parameters, and never part of its text.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::{fs, io};

use super::{Sandbox, variables};
use crate::environment::Variables;
use crate::platform::SHELL;

pub(super) const PROGRAM_FOLDERS: &[&str] = &["/usr/bin", "/usr/sbin"];

#[derive(Default)]
pub(super) struct Shared {
    /// Seatbelt has no private loopback. What listened before the session's first command is not the session's.
    host_ports: OnceLock<BTreeSet<u16>>,
}

impl Shared {
    pub(super) fn command(
        &self,
        sandbox: &Sandbox,
        scratch: &Path,
        line: &str,
        folder: &Path,
        variables: &Variables,
    ) -> io::Result<Command> {
        if self.host_ports.get().is_none() {
            let ports = listening_ports()?;
            variables::prepare_cache(variables, scratch)?;
            self.host_ports.get_or_init(|| ports);
        }
        let mut profile = Profile { text: include_str!("seatbelt.sb").into(), parameters: Vec::new() };
        profile.define("PROJECT", &sandbox.project);
        profile.define("TEMPORARY", scratch);
        profile.veil(sandbox);
        profile.rule("allow file-read-data", "subpath", scratch);
        profile.protect(sandbox);
        profile.rule("deny file-write-unlink", "literal", scratch);
        for port in self.host_ports.get().into_iter().flatten() {
            profile.text += &format!("(deny network-outbound (remote ip \"localhost:{port}\"))\n");
        }

        let mut command = Command::new("/usr/bin/sandbox-exec");
        command.args(["-p", &profile.text]).args(profile.parameters);
        command.arg("--").arg(&SHELL.program).args(["-c", "--", line]);
        command.current_dir(folder).env_clear().envs(variables::confined(variables, scratch));
        Ok(command)
    }

    pub(super) fn vacate(&self) {}

    pub(super) fn is_occupied(&self) -> bool {
        false
    }
}

pub(super) fn advice(error: &io::Error) -> String {
    format!("The sandbox could not start ({error}). It cannot when Belay itself runs in one: start Belay directly.")
}

struct Profile {
    text: String,
    parameters: Vec<OsString>,
}

impl Profile {
    fn veil(&mut self, sandbox: &Sandbox) {
        for folder in spellings(&sandbox.veiled) {
            self.rule("deny file-read-data", "subpath", &folder);
        }
        for path in sandbox.readable.iter().flat_map(fs::canonicalize) {
            self.rule("allow file-read-data", "subpath", &path);
        }
        // Programs list the folders above them, in search of settings.
        for folder in sandbox.project.ancestors() {
            self.rule("allow file-read-data", "literal", folder);
        }
    }

    fn protect(&mut self, sandbox: &Sandbox) {
        let (around, hidden): (Vec<_>, Vec<_>) =
            spellings(&sandbox.hidden).into_iter().partition(|path| sandbox.project.starts_with(path));
        for path in &around {
            self.rule("deny file-read-data", "subpath", path);
        }
        self.rule("allow file-read-data", "subpath", &sandbox.project);
        // Names and sizes stay in view, or listing the folder around a hidden file would fail.
        for path in &hidden {
            self.rule("deny file-read-data file-read-xattr file-write*", "subpath", path);
        }
        let read_only = spellings(&sandbox.read_only);
        for path in &read_only {
            self.rule("deny file-write*", "subpath", path);
        }
        // Renaming a folder would carry a protected path away from its name.
        let above = hidden.iter().chain(&read_only).flat_map(|path| path.ancestors().skip(1));
        let pins: BTreeSet<_> = above.filter(|folder| folder.starts_with(&sandbox.project)).collect();
        for folder in pins.into_iter().chain([sandbox.project.as_path()]) {
            self.rule("deny file-write-unlink", "literal", folder);
        }
    }

    fn rule(&mut self, effect: &str, filter: &str, path: &Path) {
        let name = format!("PATH{}", self.parameters.len());
        self.define(&name, path);
        self.text += &format!("({effect} ({filter} (param \"{name}\")))\n");
    }

    fn define(&mut self, name: &str, path: &Path) {
        let mut parameter = OsString::from(format!("-D{name}="));
        parameter.push(path);
        self.parameters.push(parameter);
    }
}

/// Seatbelt judges resolved paths, so a link needs a rule for itself and one for where it leads.
fn spellings(paths: &[PathBuf]) -> BTreeSet<PathBuf> {
    paths.iter().flat_map(fs::canonicalize).chain(paths.iter().cloned()).collect()
}

/// From lines such as `tcp4  0  0  127.0.0.1.5432  *.*  LISTEN`.
fn listening_ports() -> io::Result<BTreeSet<u16>> {
    let table = Command::new("/usr/sbin/netstat").args(["-an", "-p", "tcp"]).env_clear().output()?;
    // An empty list would open every one of the user's servers to the command.
    if !table.status.success() {
        return Err(io::Error::other("netstat cannot list the ports in use"));
    }
    let port = |line: &str| line.split_whitespace().nth(3)?.rsplit('.').next()?.parse().ok();
    let table = String::from_utf8_lossy(&table.stdout);
    Ok(table.lines().filter(|line| line.contains("LISTEN")).filter_map(port).collect())
}
