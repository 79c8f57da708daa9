//! Linux: each command is a bubblewrap with its own view of the files, inside its session's network and process list.

mod anchor;
mod mounts;
mod sockets;
mod syscalls;

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use parking_lot::Mutex;
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::{getgid, getuid};

use super::{Reach, Sandbox, variables};
use crate::environment::Variables;
use crate::platform::SHELL;
use anchor::Anchor;

/// Never `PATH`, which may lead into the project.
pub(super) const PROGRAM_FOLDERS: &[&str] = &["/usr/bin", "/bin", "/usr/local/bin", "/run/current-system/sw/bin"];

pub(super) struct Shared {
    reach: Reach,
    anchor: Mutex<Option<Anchor>>,
}

impl Shared {
    pub(super) fn new(reach: Reach) -> Self {
        Self { reach, anchor: Mutex::default() }
    }

    pub(super) fn command(
        &self,
        sandbox: &Sandbox,
        scratch: &Path,
        line: &str,
        folder: &Path,
        variables: &Variables,
    ) -> io::Result<Command> {
        let mut anchor = self.anchor.lock();
        if mounts::prepare(scratch)? {
            variables::prepare_cache(variables, &scratch.join("tmp"))?;
        }
        anchor.take_if(|anchor| !anchor.serves(&sandbox.project));
        let anchor = match &mut *anchor {
            Some(anchor) => anchor,
            none => none.insert(Anchor::start(&sandbox.project, scratch, self.reach)?),
        };

        // A user namespace for each command keeps it out of the others' memory and views of the files.
        let mut options = Options::default();
        options.add(["--unshare-user", "--cap-drop", "ALL"]);
        options.add(["--uid", &getuid().as_raw().to_string(), "--gid", &getgid().as_raw().to_string()]);
        mounts::add(&mut options, sandbox, scratch)?;
        options.add([OsStr::new("--chdir"), folder.as_ref()]);
        let variables = match self.reach {
            Reach::Loopback => variables::confined(variables, Path::new("/tmp")),
            Reach::Network => variables.clone(),
        };
        // As options, variables such as LD_PRELOAD do not act on the programs that build the sandbox.
        for (name, value) in variables {
            let value = if name == "PATH" { reachable_path(&value) } else { value };
            options.add([OsStr::new("--setenv"), &name, &value]);
        }

        let mut command = anchor.enter(self.reach)?;
        command.arg(program("bwrap")?).env_clear();
        pass(&mut command, "--args", in_memory(&options.0)?);
        pass(&mut command, "--seccomp", in_memory(syscalls::filter()?)?);
        command.arg("--").arg(&SHELL.program).args(["-c", "--", line]);
        Ok(command)
    }

    pub(super) fn vacate(&self) {
        self.anchor.lock().take();
    }

    pub(super) fn is_occupied(&self) -> bool {
        self.anchor.lock().as_ref().is_some_and(Anchor::is_occupied)
    }
}

pub(super) fn advice(error: &io::Error) -> String {
    let setting = |name: &str| fs::read_to_string(Path::new("/proc/sys").join(name)).unwrap_or_default();
    if program("bwrap").is_err() {
        "The sandbox needs bubblewrap. Install your system's bubblewrap package and restart Belay.".into()
    } else if program("nsenter").is_err() {
        "The sandbox needs nsenter. Install your system's util-linux package and restart Belay.".into()
    } else if setting("kernel/apparmor_restrict_unprivileged_userns").trim() == "1" {
        format!(
            "AppArmor restricts the user namespaces that the sandbox needs ({error}). \
             Give bwrap a profile that allows them, and restart Belay."
        )
    } else {
        format!(
            "The sandbox could not start ({error}). It needs unprivileged user namespaces, \
             which containers and some systems turn off. Allow them and restart Belay."
        )
    }
}

/// Bubblewrap's options, as `--args` reads them.
#[derive(Default)]
struct Options(Vec<u8>);

impl Options {
    fn add(&mut self, words: impl IntoIterator<Item = impl AsRef<OsStr>>) {
        for word in words {
            self.0.extend(word.as_ref().as_encoded_bytes());
            self.0.push(0);
        }
    }
}

fn program(name: &str) -> io::Result<PathBuf> {
    let found = PROGRAM_FOLDERS.iter().map(|folder| Path::new(folder).join(name)).find(|path| path.is_file());
    found.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, format!("{name} is not installed")))
}

/// Version managers such as fnm put links in `/run` on the `PATH`, and `/run` is hidden.
fn reachable_path(path: &OsStr) -> OsString {
    let resolve = |folder: PathBuf| match folder.starts_with("/run") {
        true => fs::canonicalize(&folder).unwrap_or(folder),
        false => folder,
    };
    std::env::join_paths(std::env::split_paths(path).map(resolve)).unwrap_or_else(|_| path.into())
}

fn in_memory(bytes: &[u8]) -> io::Result<OwnedFd> {
    let mut file = File::from(memfd_create("sandbox", MemfdFlags::CLOEXEC)?);
    file.write_all(bytes)?;
    file.rewind()?;
    Ok(file.into())
}

/// Hands `file` to this one child, as the value of `option`.
fn pass(command: &mut Command, option: &str, file: OwnedFd) {
    command.args([option, &file.as_raw_fd().to_string()]);
    #[expect(unsafe_code, reason = "`fcntl` is one system call, and safe between fork and exec")]
    unsafe {
        command.pre_exec(move || Ok(fcntl_setfd(&file, FdFlags::empty())?));
    }
}
