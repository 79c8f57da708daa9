//! Prints what running a command costs, next to a bare `bash -c`.

use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use belay_process::{Command, Environment, Jobs};
use tokio_util::sync::CancellationToken;

#[tokio::main(flavor = "current_thread")]
async fn main() -> io::Result<()> {
    let (jobs, cancel) = (Jobs::new(Environment::new([""; 0])), CancellationToken::new());
    let command =
        Command { line: "echo", folder: Path::new("."), time_limit: Duration::from_secs(60), keep_running: false };
    let (mut ours, mut bare) = (Vec::new(), Vec::new());
    for _ in 0..500 {
        let start = Instant::now();
        jobs.run(command, |_| (), &cancel).await?;
        ours.push(start.elapsed());
        let start = Instant::now();
        std::process::Command::new("bash").args(["-c", command.line]).output()?;
        bare.push(start.elapsed());
    }
    for (name, mut times) in [("Jobs::run", ours), ("bare bash -c", bare)] {
        times.sort();
        println!("{name}: median {:?}", times[times.len() / 2]);
    }
    Ok(())
}
