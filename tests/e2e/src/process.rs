//! The processes of one test. Its namespace shows no others.

use std::process::{Child, Command, Stdio};

/// Ends when dropped.
pub struct Process(pub(crate) Child);

impl Process {
    #[track_caller]
    pub fn start(command: &mut Command) -> Self {
        let started = command.stdout(Stdio::null()).spawn();
        Self(started.unwrap_or_else(|error| panic!("cannot start {command:?}: {error}; run scripts/test")))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

/// What the program printed, if it succeeded.
pub(crate) fn run(program: &str, arguments: &[&str]) -> Option<String> {
    let output = Command::new(program).args(arguments).output();
    let output = output.unwrap_or_else(|error| panic!("cannot start {program}: {error}; run scripts/test"));
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The ids of the live processes that run a program of this name.
pub fn running(program: &str) -> Vec<u32> {
    let entries = std::fs::read_dir("/proc").expect("/proc is mounted").flatten();
    let ids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let is_live = |id: &u32| {
        let stat = std::fs::read_to_string(format!("/proc/{id}/stat")).unwrap_or_default();
        stat.split_once(&format!(" ({program}) ")).is_some_and(|(_, state)| !state.starts_with('Z'))
    };
    ids.filter(is_live).collect()
}

/// Ends a process with no chance to tidy up.
#[track_caller]
pub fn kill(id: u32) {
    run("sh", &["-c", &format!("kill -KILL {id}")]).expect("the process is there to kill");
}
