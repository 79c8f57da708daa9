//! Keeps one `belay acp` running, and starts it again with back-off when it dies.
//!
//! The harness exits when its input closes, so it cannot outlive the shell, however that ends.

use std::io;
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout};
use tokio::sync::{mpsc, watch};
use tokio::time::{sleep, timeout};

use crate::harness::Program;
use crate::logs::OrLog;
use crate::relay::{Health, Relay};

/// The waits before each restart in a row. After the last, the user decides.
const BACK_OFF_MS: [u64; 4] = [100, 400, 1_000, 3_000];
/// A harness that lived this long starts the count afresh.
const STEADY: Duration = Duration::from_secs(30);
const START_DEADLINE: Duration = Duration::from_secs(30);
/// Time to end its commands and save.
const EXIT_DEADLINE: Duration = Duration::from_secs(3);
/// A dead harness's pipes stay open if a child of it has inherited them.
const DRAIN_DEADLINE: Duration = Duration::from_millis(500);

pub struct Sidecar {
    program: watch::Sender<Program>,
    stop: watch::Sender<bool>,
}

impl Sidecar {
    pub fn start(program: Program, relay: Arc<Relay>) -> Self {
        let ((program, wanted), (stop, stopping)) = (watch::channel(program), watch::channel(false));
        tauri::async_runtime::spawn(Supervisor { program: wanted, relay, stopping }.run());
        Self { program, stop }
    }

    /// Ends the harness, if there is one, and starts `program`.
    pub fn run(&self, program: Program) {
        self.program.send_replace(program);
    }

    /// Returns when the harness is gone.
    pub async fn stop(&self) {
        self.stop.send_replace(true);
        self.stop.closed().await;
    }
}

struct Supervisor {
    program: watch::Receiver<Program>,
    relay: Arc<Relay>,
    stopping: watch::Receiver<bool>,
}

/// How a harness came to its end.
enum End {
    Died(String),
    /// Starting it again would not help.
    Useless(String),
}

impl Supervisor {
    async fn run(mut self) {
        let mut deaths = 0;
        loop {
            let (program, started) = (self.program.borrow_and_update().clone(), Instant::now());
            let end = match spawn(&program) {
                Ok(child) => self.attend(child).await,
                Err(error) => End::Useless(program.cannot_start(&error)),
            };
            if *self.stopping.borrow() {
                return tracing::info!("the harness has stopped");
            }
            deaths = if started.elapsed() < STEADY { deaths + 1 } else { 1 };
            if !self.is_replaced() {
                let (cause, wait) = match end {
                    End::Died(cause) => (cause, BACK_OFF_MS.get(deaths - 1)),
                    End::Useless(cause) => (cause, None),
                };
                tracing::error!("the harness is down. {cause}");
                self.relay.disconnect(if wait.is_some() { Health::Restarting } else { Health::Failed }, Some(&cause));
                tokio::select! {
                    () = self.stopped() => return,
                    () = sleep(Duration::from_millis(*wait.unwrap_or(&0))), if wait.is_some() => continue,
                    () = self.replaced() => {}
                }
            }
            deaths = 0;
            self.relay.disconnect(Health::Restarting, None);
        }
    }

    /// Serves one harness until it has ended.
    async fn attend(&self, mut child: Child) -> End {
        tracing::info!(pid = child.id(), "the harness has started");
        let stdin = child.stdin.take().expect("stdin is piped");
        let stdout = child.stdout.take().expect("stdout is piped");
        let stderr = child.stderr.take().expect("stderr is piped");
        let (complaint, mut complaints) = mpsc::unbounded_channel();
        let lines = self.relay.connect();
        let mut reading = tokio::spawn(read_output(stdout, self.relay.clone(), complaint));
        let mut logging = tokio::spawn(forward_log(stderr));

        // Leaving this drops the writer, which closes the harness's input.
        let complaint = tokio::select! {
            () = write_input(stdin, lines) => None,
            () = self.stopped() => None,
            () = self.replaced() => None,
            _ = child.wait() => None,
            complaint = complaints.recv() => complaint,
            () = self.never_initialized() => Some("It did not answer when it was started.".to_owned()),
        };
        if timeout(EXIT_DEADLINE, child.wait()).await.is_err() {
            child.start_kill().or_log("end the harness");
        }
        let status = child.wait().await;

        timeout(DRAIN_DEADLINE, &mut reading).await.ok();
        let last_words = timeout(DRAIN_DEADLINE, &mut logging).await.ok().and_then(Result::ok).unwrap_or_default();
        reading.abort();
        logging.abort();
        complaint.map_or_else(|| End::Died(describe_exit(status, &last_words)), End::Useless)
    }

    async fn stopped(&self) {
        self.stopping.clone().wait_for(|stopping| *stopping).await.ok();
    }

    fn is_replaced(&self) -> bool {
        self.program.has_changed().unwrap_or(false)
    }

    async fn replaced(&self) {
        if self.program.clone().changed().await.is_err() {
            self.stopped().await;
        }
    }

    async fn never_initialized(&self) {
        sleep(START_DEADLINE).await;
        if self.relay.is_initialized() {
            std::future::pending::<()>().await;
        }
    }
}

fn spawn(program: &Program) -> io::Result<Child> {
    program.command().arg("acp").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
}

async fn write_input(mut stdin: ChildStdin, mut lines: mpsc::UnboundedReceiver<String>) {
    while let Some(line) = lines.recv().await {
        if stdin.write_all(line.as_bytes()).await.is_err() || stdin.flush().await.is_err() {
            return;
        }
    }
}

async fn read_output(stdout: ChildStdout, relay: Arc<Relay>, complaint: mpsc::UnboundedSender<String>) {
    let mut lines = BufReader::with_capacity(64 << 10, stdout).split(b'\n');
    while let Ok(Some(line)) = lines.next_segment().await {
        if let Err(cause) = relay.take_line(&line) {
            complaint.send(cause).ok();
        }
    }
}

/// Returns the last line that says something: a panic's message, not the backtrace and advice after it.
async fn forward_log(stderr: ChildStderr) -> String {
    let mut lines = BufReader::new(stderr).split(b'\n');
    let mut last = String::new();
    while let Ok(Some(line)) = lines.next_segment().await {
        let line = String::from_utf8_lossy(line.trim_ascii_end());
        tracing::info!(target: "harness", "{line}");
        if !line.is_empty() && ![" ", "note: ", "stack backtrace:"].iter().any(|start| line.starts_with(start)) {
            last = line.into_owned();
        }
    }
    last
}

fn describe_exit(status: io::Result<ExitStatus>, last_words: &str) -> String {
    match status {
        // A harness that chose to fail has said why. What a killed one logged last is beside the point.
        Ok(status) if status.code().is_some_and(|code| code != 0) && !last_words.is_empty() => {
            format!("Its process ended ({status}): {last_words}")
        }
        Ok(status) => format!("Its process ended ({status})."),
        Err(error) => format!("Its process was lost: {error}."),
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// The cause that the page is given once the supervisor has given up, and the number of restarts before.
    async fn until_failed(relay: &Relay) -> (String, usize) {
        let mut restarts = 0;
        loop {
            for message in serde_json::from_str::<Vec<Value>>(&relay.receive("page").await.unwrap()).unwrap() {
                restarts += usize::from(message["state"] == "restarting");
                if message["state"] == "failed" {
                    return (message["cause"].as_str().unwrap().to_owned(), restarts);
                }
            }
        }
    }

    fn start(program: &str) -> (Sidecar, Arc<Relay>) {
        let relay = Arc::new(Relay::default());
        relay.attach("page");
        (Sidecar::start(Program::Bundled(program.into()), relay.clone()), relay)
    }

    #[tokio::test]
    async fn a_missing_harness_fails_at_once_and_can_be_tried_again() {
        let (sidecar, relay) = start("/nowhere/belay");
        let cause = "Its program is missing: there is no /nowhere/belay. Install Belay again.";
        assert_eq!(until_failed(&relay).await, (cause.to_owned(), 0));

        relay.request("ticket".into(), "session/list", json!({}));
        assert!(relay.receive("page").await.unwrap().contains(cause));

        sidecar.run(Program::Bundled("/nowhere/belay".into()));
        assert_eq!(until_failed(&relay).await, (cause.to_owned(), 1));
        sidecar.stop().await;
    }

    #[tokio::test]
    async fn a_harness_that_keeps_dying_is_given_up_with_its_last_words() {
        // `cat acp` complains of a missing file, and fails.
        let (sidecar, relay) = start("cat");
        let (cause, restarts) = until_failed(&relay).await;
        assert!(cause.starts_with("Its process ended (exit status: 1): cat: acp:"), "{cause}");
        assert_eq!(restarts, BACK_OFF_MS.len());
        sidecar.stop().await;
    }
}
