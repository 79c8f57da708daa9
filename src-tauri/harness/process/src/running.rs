//! Follows one started command. It is over when its shell exits, whoever still holds its pipe.

use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use tokio::process::{Child, Command};
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use crate::Ending;
use crate::output::{Capture, Decoder};
use crate::platform::{self, Pipe, Tree};

/// How long a pipe that outlives the shell is still read, for the last words of a `tee` or the like.
const STRAGGLERS: Duration = Duration::from_millis(50);
/// The most that a pipe can hold, and so that a shell can have left unread.
const PIPE_BYTES: usize = 1 << 20;
/// No event tells that a job's last process has gone.
const JOB_CHECK: Duration = Duration::from_millis(500);

pub(crate) struct Running {
    pub(crate) tree: Arc<Tree>,
    pub(crate) capture: Capture,
    shell: Child,
    /// `None` once every writer has closed it.
    pipe: Option<Pipe>,
    decoder: Decoder,
}

/// Starts `command` with no input, and one pipe for both outputs so that their order is kept.
pub(crate) fn spawn(mut command: Command, mark: String) -> io::Result<(Child, Tree, Pipe)> {
    let (reader, writer) = io::pipe()?;
    let pipe = Pipe::new(reader)?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let (child, tree) = Tree::spawn(command, mark)?;
    Ok((child, tree, pipe))
}

/// Returns when the tree's processes are gone.
pub(crate) async fn end(tree: Arc<Tree>) {
    if let Err(error) = tokio::task::spawn_blocking(move || tree.end()).await {
        tracing::warn!(%error, "cannot end a command");
    }
}

impl Running {
    pub(crate) fn start(command: Command, mark: String, log_folder: PathBuf) -> io::Result<Self> {
        let (shell, tree, pipe) = spawn(command, mark)?;
        let capture = Capture::new(log_folder);
        Ok(Self { tree: Arc::new(tree), capture, shell, pipe: Some(pipe), decoder: Decoder::new() })
    }

    /// Streams output until the shell exits or is cancelled, or else answers [`Ending::Running`] at the limit.
    pub(crate) async fn wait(
        &mut self,
        limit: Duration,
        on_output: &mut impl FnMut(&str),
        cancel: &CancellationToken,
    ) -> io::Result<Ending> {
        let mut limit = std::pin::pin!(sleep(limit));
        loop {
            tokio::select! {
                biased;
                status = self.shell.wait() => return status.map(platform::ending),
                () = cancel.cancelled() => return Ok(Ending::Cancelled),
                () = &mut limit => return Ok(Ending::Running),
                bytes = next(&mut self.pipe) => self.take(&bytes, on_output).await,
            }
        }
    }

    /// Ends the whole tree. The shell is reaped meanwhile, or it would count as alive.
    pub(crate) async fn end(&mut self) {
        let reap = tokio::time::timeout(Duration::from_secs(2), self.shell.wait());
        let _ = tokio::join!(end(self.tree.clone()), reap);
    }

    /// Reads what the shell left in the pipe. Usually the pipe's end follows at once.
    pub(crate) async fn drain(&mut self, on_output: &mut impl FnMut(&str)) {
        let deadline = Instant::now() + STRAGGLERS;
        let mut drained = 0;
        while self.pipe.is_some() && drained <= PIPE_BYTES {
            // What is already there is read even past the deadline.
            let Ok(bytes) = tokio::time::timeout_at(deadline, next(&mut self.pipe)).await else { break };
            drained += bytes.len();
            self.take(&bytes, on_output).await;
        }
    }

    /// An open pipe also gives away a process that has left the tree's group.
    pub(crate) fn is_alive(&self) -> bool {
        self.tree.is_alive() || self.pipe.is_some()
    }

    /// Logs a job's output, so that it never blocks on a full pipe, until its last process has gone.
    ///
    /// Returns how its shell ended.
    pub(crate) async fn follow(&mut self, mut on_output: impl FnMut(&str)) -> io::Result<Ending> {
        let mut reaped = false;
        while self.is_alive() {
            tokio::select! {
                _ = self.shell.wait(), if !reaped => reaped = true,
                bytes = next(&mut self.pipe) => self.take(&bytes, &mut on_output).await,
                () = sleep(JOB_CHECK) => (),
            }
        }
        self.shell.wait().await.map(platform::ending)
    }

    async fn take(&mut self, bytes: &[u8], on_output: &mut impl FnMut(&str)) {
        if bytes.is_empty() {
            self.pipe = None;
        }
        let text = self.decoder.decode(bytes);
        if !text.is_empty() {
            on_output(&text);
            self.capture.push(&text).await;
        }
    }
}

async fn next(pipe: &mut Option<Pipe>) -> Vec<u8> {
    match pipe {
        Some(pipe) => pipe.read().await,
        None => std::future::pending().await,
    }
}
