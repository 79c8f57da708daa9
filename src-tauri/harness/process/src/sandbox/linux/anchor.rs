//! An idle shell that holds a session's namespaces, so that one command can reach and stop the last one's server.
//!
//! It is their first process: when the harness goes, it goes, and the kernel ends all the others.

use std::fs;
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use super::{PROGRAM_FOLDERS, Reach, pass, program};

/// Says that it is ready, and reaps orphans until its input ends. Then it gives the rest a moment to clean up.
///
/// Commands cannot kill a first process, but they can kill its reader, which is then started again.
const SCRIPT: &str = "[ $$ = 1 ] || exit; trap '' HUP INT PIPE TERM; echo; until (read -r line; exit 0); do :; done; \
                      kill -TERM -1 && sleep 0.5";
/// The shell and its reader.
const OWN_PROCESSES: usize = 2;

pub(super) struct Anchor {
    bubblewrap: Child,
    shell: u64,
    /// Device and inode: a folder made anew under the same name is not the one that was mounted.
    project: (u64, u64),
}

impl Anchor {
    pub(super) fn start(project: &Path, scratch: &Path, reach: Reach) -> io::Result<Self> {
        let (info, info_writer) = io::pipe()?;
        let identity = identity(project)?;
        let mut command = Command::new(program("bwrap")?);
        command.args(["--unshare-user", "--unshare-pid", "--unshare-ipc", "--as-pid-1"]);
        command.args((reach == Reach::Loopback).then_some("--unshare-net"));
        // For any other user, making `/dev` takes a second user namespace, from which the rest could not be entered.
        command.args(["--uid", "0", "--gid", "0"]);
        // Commands' views are built from this one, so not even a link that misleads the building can write elsewhere.
        command.args(["--cap-drop", "ALL", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]);
        command.arg("--bind").args([project, project]).arg("--bind").args([scratch, scratch]);
        pass(&mut command, "--info-fd", info_writer.into());
        command.args(["/bin/sh", "-c", SCRIPT, "belay-sandbox"]).env_clear().env("PATH", PROGRAM_FOLDERS.join(":"));
        command.current_dir("/").process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut bubblewrap = command.spawn()?;
        drop(command);

        if bubblewrap.stdout.take().is_none_or(|mut ready| ready.read_exact(&mut [0]).is_err()) {
            let complaint = bubblewrap.wait_with_output()?.stderr;
            return Err(io::Error::other(String::from_utf8_lossy(&complaint).trim().to_owned()));
        }
        let info: serde_json::Value = serde_json::from_str(&io::read_to_string(info)?)?;
        let shell = info["child-pid"].as_u64().ok_or_else(|| io::Error::other("bubblewrap named no process"))?;
        // Unread, the shell's reports of killed readers would fill the pipe.
        bubblewrap.stderr = None;
        Ok(Self { bubblewrap, shell, project: identity })
    }

    pub(super) fn serves(&mut self, project: &Path) -> bool {
        matches!(self.bubblewrap.try_wait(), Ok(None)) && identity(project).is_ok_and(|found| found == self.project)
    }

    /// A command that runs its further arguments in the namespaces.
    pub(super) fn enter(&self, reach: Reach) -> io::Result<Command> {
        let mut command = Command::new(program("nsenter")?);
        command.args(["--target", &self.shell.to_string(), "--preserve-credentials"]);
        command.args((reach == Reach::Loopback).then_some("--net"));
        command.args(["--user", "--mount", "--pid", "--ipc", "--"]);
        Ok(command)
    }

    /// Also sees a daemon that has shed its group, its pipe and its environment.
    pub(super) fn is_occupied(&self) -> bool {
        let entries = fs::read_dir(format!("/proc/{}/root/proc", self.shell)).into_iter().flatten().flatten();
        entries.filter(|entry| entry.file_name().as_encoded_bytes().iter().all(u8::is_ascii_digit)).count()
            > OWN_PROCESSES
    }
}

impl Drop for Anchor {
    /// Waiting closes the shell's input first.
    fn drop(&mut self) {
        if let Err(error) = self.bubblewrap.wait() {
            tracing::warn!(%error, "cannot wait for a sandbox to end");
        }
    }
}

fn identity(folder: &Path) -> io::Result<(u64, u64)> {
    fs::metadata(folder).map(|found| (found.dev(), found.ino()))
}
