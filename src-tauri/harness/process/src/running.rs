//! Follows one started command. It is over when its shell exits, whoever still holds its pipe.

use std::io;
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::process::{Child, Command};
use tokio::time::{Instant, sleep, timeout_at};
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
    pub(crate) output: Stream,
    /// Empty unless the command was given input: otherwise its errors are in `output`.
    pub(crate) errors: Stream,
    shell: Child,
}

pub(crate) struct Stream {
    pub(crate) capture: Capture,
    /// `None` once every writer has closed it.
    pipe: Option<Pipe>,
    decoder: Decoder,
}

enum Read {
    Output(Vec<u8>),
    Errors(Vec<u8>),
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
    /// With `input`, the command is being spoken to, so its answer is kept apart from its errors.
    pub(crate) fn start(mut command: Command, input: Option<&[u8]>, mark: String, logs: &Path) -> io::Result<Self> {
        let (shell, tree, output, errors) = match input.map(<[u8]>::to_vec) {
            None => spawn(command, mark).map(|(shell, tree, pipe)| (shell, tree, pipe, None))?,
            Some(input) => {
                let ((output, output_end), (errors, errors_end)) = (io::pipe()?, io::pipe()?);
                let (output, errors) = (Pipe::new(output)?, Pipe::new(errors)?);
                command.stdin(Stdio::piped()).stdout(output_end).stderr(errors_end);
                let (mut shell, tree) = Tree::spawn(command, mark)?;
                let mut stdin = shell.stdin.take().expect("it is piped");
                // A command that does not read its input fails the write, which is no fault.
                tokio::spawn(async move { _ = stdin.write_all(&input).await.and(stdin.flush().await) });
                (shell, tree, output, Some(errors))
            }
        };
        let stream = |pipe| Stream { capture: Capture::new(logs.into()), pipe, decoder: Decoder::new() };
        Ok(Self { tree: Arc::new(tree), output: stream(Some(output)), errors: stream(errors), shell })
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
                read = next(&mut self.output, &mut self.errors) => { self.take(read, on_output).await; }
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
        while self.is_open() && drained <= 2 * PIPE_BYTES {
            // What is already there is read even past the deadline.
            let Ok(read) = timeout_at(deadline, next(&mut self.output, &mut self.errors)).await else { break };
            drained += self.take(read, on_output).await;
        }
    }

    /// An open pipe also gives away a process that has left the tree's group.
    pub(crate) fn is_alive(&self) -> bool {
        self.tree.is_alive() || self.is_open()
    }

    /// Logs a job's output, so that it never blocks on a full pipe, until its last process has gone.
    ///
    /// Returns how its shell ended.
    pub(crate) async fn follow(&mut self, mut on_output: impl FnMut(&str)) -> io::Result<Ending> {
        let mut reaped = false;
        while self.is_alive() {
            tokio::select! {
                _ = self.shell.wait(), if !reaped => reaped = true,
                read = next(&mut self.output, &mut self.errors) => { self.take(read, &mut on_output).await; }
                () = sleep(JOB_CHECK) => (),
            }
        }
        self.shell.wait().await.map(platform::ending)
    }

    fn is_open(&self) -> bool {
        self.output.pipe.is_some() || self.errors.pipe.is_some()
    }

    /// Returns the number of bytes.
    async fn take(&mut self, read: Read, on_output: &mut impl FnMut(&str)) -> usize {
        match read {
            Read::Output(bytes) => self.output.take(&bytes, on_output).await,
            Read::Errors(bytes) => self.errors.take(&bytes, &mut |_| ()).await,
        }
    }
}

impl Stream {
    async fn take(&mut self, bytes: &[u8], on_text: &mut impl FnMut(&str)) -> usize {
        if bytes.is_empty() {
            self.pipe = None;
        }
        let text = self.decoder.decode(bytes);
        if !text.is_empty() {
            on_text(&text);
            self.capture.push(&text).await;
        }
        bytes.len()
    }

    async fn read(&mut self) -> Vec<u8> {
        match &mut self.pipe {
            Some(pipe) => pipe.read().await,
            None => std::future::pending().await,
        }
    }
}

async fn next(output: &mut Stream, errors: &mut Stream) -> Read {
    tokio::select! {
        bytes = output.read() => Read::Output(bytes),
        bytes = errors.read() => Read::Errors(bytes),
    }
}
