//! Unix: a command is a process group, plus a mark in the environment that finds whatever leaves the group.

mod login;
mod reaper;

use std::fs::File;
use std::io::{self, PipeReader};
use std::os::fd::BorrowedFd;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::{Pid, test_kill_process_group};
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe::Receiver;
use tokio::process::{Child, Command};

use crate::{Ending, Shell, find_program};

pub(crate) use login::terminal_variables;

pub(crate) static SHELL: LazyLock<Shell> = LazyLock::new(|| match find_program("bash") {
    Some(program) if cfg!(target_os = "macos") && program.starts_with("/bin") => Shell { program, name: "bash 3.2" },
    Some(program) => Shell { program, name: "bash" },
    None => Shell { program: "/bin/sh".into(), name: "POSIX sh (not bash)" },
});

pub(crate) fn shell_command(line: &str) -> Command {
    let mut command = Command::new(&SHELL.program);
    command.args(["-c", "--", line]);
    command
}

pub(crate) fn ending(status: ExitStatus) -> Ending {
    status.code().map_or_else(|| Ending::Signalled(status.signal().unwrap_or_default()), Ending::Exited)
}

/// A child and all that it starts.
pub(crate) struct Tree {
    /// `None` once the group was found empty: its number may soon be someone else's.
    group: Mutex<Option<Pid>>,
    mark: String,
}

impl Tree {
    pub(crate) fn spawn(mut command: Command, mark: String) -> io::Result<(Child, Self)> {
        // The watchdog comes first: from the child's first moment, it can find it by its mark.
        reaper::start_watchdog()?;
        isolate(command.env("BELAY_JOB", &mark));
        let child = command.spawn()?;
        let group =
            child.id().and_then(|id| Pid::from_raw(id.cast_signed())).expect("a child not waited for has an id");
        reaper::watch(group);
        Ok((child, Self { group: Mutex::new(Some(group)), mark }))
    }

    pub(crate) fn is_alive(&self) -> bool {
        self.living_group().is_some()
    }

    /// Blocks until the processes are gone.
    pub(crate) fn end(&self) {
        reaper::end(&self.mark, self.living_group().as_slice());
    }

    fn living_group(&self) -> Option<Pid> {
        let mut group = self.group.lock();
        if let Some(empty) = group.take_if(|group| test_kill_process_group(*group).is_err()) {
            reaper::forget(empty);
        }
        *group
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        if let Some(group) = *self.group.get_mut() {
            reaper::forget(group);
        }
    }
}

/// Ends `trees`, and every daemon whose mark starts with `mark`.
pub(crate) fn end_all(mark: &str, trees: &[Arc<Tree>]) {
    reaper::end(mark, &trees.iter().filter_map(|tree| tree.living_group()).collect::<Vec<_>>());
}

/// Keeps from all children the open files and sockets that whoever started the harness left to it.
pub(crate) fn withhold_inherited_files() -> io::Result<()> {
    for entry in std::fs::read_dir("/dev/fd")? {
        if let Some(number @ 3..) = entry?.file_name().to_str().and_then(|name| name.parse().ok()) {
            #[expect(unsafe_code, reason = "should the number be closed or reused meanwhile, the flag does no harm")]
            let file = unsafe { BorrowedFd::borrow_raw(number) };
            _ = fcntl_setfd(file, FdFlags::CLOEXEC);
        }
    }
    Ok(())
}

/// Gives the child a process group of its own and no controlling terminal.
///
/// Leaving a terminal takes `setsid`, for which the standard library must `fork`. With no terminal to leave, a new
/// group is enough and keeps the faster `posix_spawn`.
fn isolate(command: &mut Command) {
    static HAS_TERMINAL: LazyLock<bool> = LazyLock::new(|| File::open("/dev/tty").is_ok());
    if *HAS_TERMINAL {
        #[expect(unsafe_code, reason = "`setsid` is one system call, and safe between fork and exec")]
        unsafe {
            command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?));
        }
    } else {
        command.process_group(0);
    }
}

pub(crate) struct Pipe(Receiver);

impl Pipe {
    pub(crate) fn new(reader: PipeReader) -> io::Result<Self> {
        Receiver::from_owned_fd(reader.into()).map(Self)
    }

    /// The next bytes, or none at the end. Loses nothing when cancelled.
    pub(crate) async fn read(&mut self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(64 * 1024);
        if let Err(error) = self.0.read_buf(&mut bytes).await {
            tracing::warn!(%error, "cannot read a command's output");
        }
        bytes
    }
}
