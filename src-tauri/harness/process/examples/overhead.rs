//! Prints what running a command costs, next to a bare `bash -c` and, on Linux, a bare bubblewrap.

use std::io;
use std::time::{Duration, Instant};

use belay_process::{Command, Environment, Jobs, Sandbox};
use tokio_util::sync::CancellationToken;

const BARE_SHELL: &str = "bash -c echo";
const BARE_BUBBLEWRAP: &str = "bwrap --ro-bind / / --dev /dev --proc /proc --unshare-all bash -c echo";

#[tokio::main(flavor = "current_thread")]
async fn main() -> io::Result<()> {
    let project = std::env::current_dir()?;
    let sandbox = Sandbox { read_only: vec![project.join(".git")], project: project.clone(), ..Sandbox::default() };
    let (jobs, cancel) = (Jobs::new(Environment::new([""; 0])), CancellationToken::new());
    let time_limit = Duration::from_secs(60);
    let pairs = [(None, BARE_SHELL), (Some(&sandbox), BARE_BUBBLEWRAP)];
    for (sandbox, peer) in pairs.into_iter().take(if cfg!(target_os = "linux") { 2 } else { 1 }) {
        let command = Command { line: "echo", folder: &project, time_limit, keep_running: false, sandbox };
        let words: Vec<_> = peer.split(' ').collect();
        let (mut ours, mut bare) = (Vec::new(), Vec::new());
        for _ in 0..200 {
            let start = Instant::now();
            jobs.run(command, |_| (), &cancel).await?;
            ours.push(start.elapsed());
            let start = Instant::now();
            std::process::Command::new(words[0]).args(&words[1..]).output()?;
            bare.push(start.elapsed());
        }
        println!("median {:?}, against {:?} for {peer}", median(ours), median(bare));
    }
    Ok(())
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}
