//! Ends process trees: on request, and through a watchdog when the harness is gone, however it went.
//!
//! The watchdog is one idle `sh`, started with the first child. It reads a pipe whose only writer is the harness.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use parking_lot::Mutex;
use rustix::process::{Pid, Signal, kill_process_group};

use crate::OWNER;

static WATCHDOG: Mutex<Watchdog> = Mutex::new(Watchdog { process: None, groups: Vec::new() });

struct Watchdog {
    process: Option<Child>,
    groups: Vec<Pid>,
}

/// Asks `groups` and the processes that carry `mark` to end, kills those that do not, and waits.
pub(super) fn end(mark: &str, groups: &[Pid]) {
    if let Err(error) = script(mark, groups).stdin(Stdio::null()).status() {
        // A command may have used up the user's processes, and then must die all the more.
        tracing::warn!(%error, "cannot start sh to end a command; killing its group");
        for &group in groups {
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}

/// Starts the watchdog, or replaces one that somebody has killed.
pub(super) fn start_watchdog() -> io::Result<()> {
    let mut watchdog = WATCHDOG.lock();
    if !watchdog.process.as_mut().is_some_and(|process| matches!(process.try_wait(), Ok(None))) {
        let logs = std::path::absolute(std::env::temp_dir().join(&*OWNER))?;
        watchdog.process = Some(script(&OWNER, &watchdog.groups).env("REAP_LOGS", logs).stdin(Stdio::piped()).spawn()?);
    }
    Ok(())
}

pub(super) fn watch(group: Pid) {
    update(|groups| groups.push(group));
}

pub(super) fn forget(group: Pid) {
    update(|groups| groups.retain(|&watched| watched != group));
}

fn update(change: impl FnOnce(&mut Vec<Pid>)) {
    let mut watchdog = WATCHDOG.lock();
    change(&mut watchdog.groups);
    let line = targets(&watchdog.groups) + "\n";
    if let Some(pipe) = watchdog.process.as_mut().and_then(|process| process.stdin.as_mut())
        && let Err(error) = pipe.write_all(line.as_bytes())
    {
        tracing::warn!(%error, "the watchdog is gone; the next command starts another");
    }
}

fn targets(groups: &[Pid]) -> String {
    groups.iter().map(|group| format!("-{} ", group.as_raw_nonzero())).collect()
}

/// Its own group and an empty environment keep it out of reach of whatever ends the harness.
fn script(mark: &str, groups: &[Pid]) -> Command {
    let mut path = std::ffi::OsString::from("/usr/bin:/bin:");
    path.push(std::env::var_os("PATH").unwrap_or_default());
    let mut command = Command::new("/bin/sh");
    // Passed as a variable, the script stays out of process listings.
    command.args(["-c", "eval \"$REAP_SCRIPT\"", "belay-watchdog"]).env_clear();
    command.env("REAP_SCRIPT", include_str!("reaper.sh")).env("PATH", path);
    command.env("REAP_MARK", mark).env("REAP_GROUPS", targets(groups));
    command.current_dir("/").process_group(0).stdout(Stdio::null()).stderr(Stdio::null());
    command
}
