//! A long-lived child that is spoken to over its input and output, such as an MCP server. No shell is involved.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::io::AsyncReadExt;
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use crate::platform::{self, Tree};
use crate::{Ending, Environment, new_mark};

const TAIL_BYTES: usize = 4096;
/// How long a pipe that outlives the child is still read for its last words.
const STRAGGLERS: Duration = Duration::from_millis(50);

pub struct Program {
    pub path: PathBuf,
    pub arguments: Vec<String>,
    /// Added to the environment that commands get.
    pub variables: BTreeMap<String, String>,
    pub folder: PathBuf,
}

/// Dropping it ends the child and all that it started.
pub struct Piped {
    child: Child,
    tree: Arc<Tree>,
    errors: Option<JoinHandle<()>>,
}

/// The end of a child's standard error.
#[derive(Clone, Default)]
pub struct Tail(Arc<Mutex<VecDeque<u8>>>);

impl Piped {
    pub async fn start(
        program: Program,
        environment: &Environment,
        tail: Tail,
    ) -> io::Result<(Self, ChildStdout, ChildStdin)> {
        let mut variables = environment.variables().await.clone();
        variables.extend(program.variables.into_iter().map(|(name, value)| (name.into(), value.into())));
        let mut command;
        if let Some(wall) = environment.wall() {
            command = wall.enter(r#"exec "$0" "$@""#, &program.folder, variables).await?.0;
            command.arg(program.path);
        } else {
            command = Command::new(program.path);
            command.env_clear().envs(variables);
        }
        command.args(program.arguments).current_dir(program.folder);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let start = move || {
            let (mut child, tree) = Tree::spawn(command, new_mark())?;
            let pipes = child.stdout.take().zip(child.stdin.take()).zip(child.stderr.take());
            let ((output, input), errors) = pipes.expect("all three are piped");
            let errors = Some(tokio::spawn(tail.follow(errors)));
            Ok((Self { child, tree: Arc::new(tree), errors }, output, input))
        };
        tokio::task::spawn_blocking(start).await?
    }

    /// Returns once the child has exited and its last words are in the tail. Can be cancelled, and called again.
    pub async fn wait(&mut self) -> io::Result<Ending> {
        let status = self.child.wait().await?;
        if let Some(errors) = &mut self.errors {
            _ = timeout(STRAGGLERS, errors).await;
        }
        self.errors = None;
        Ok(platform::ending(status))
    }

    /// Returns once it and all that it started are gone.
    pub async fn end(mut self) {
        // The child is reaped meanwhile, or it would count as alive.
        let reap = timeout(Duration::from_secs(2), self.child.wait());
        _ = tokio::join!(crate::running::end(self.tree.clone()), reap);
    }
}

impl Drop for Piped {
    fn drop(&mut self) {
        if self.tree.is_alive() {
            let tree = self.tree.clone();
            std::thread::spawn(move || tree.end());
        }
    }
}

impl Tail {
    pub fn text(&self) -> String {
        let text = String::from_utf8_lossy(self.0.lock().make_contiguous()).into_owned();
        anstream::adapter::strip_str(&text).to_string()
    }

    async fn follow(self, mut errors: ChildStderr) {
        let mut bytes = vec![0; TAIL_BYTES];
        while let Ok(count @ 1..) = errors.read(&mut bytes).await {
            let mut tail = self.0.lock();
            tail.extend(&bytes[..count]);
            let surplus = tail.len().saturating_sub(TAIL_BYTES);
            tail.drain(..surplus);
        }
    }
}

impl Environment {
    /// The value that commands get for a variable.
    pub async fn variable(&self, name: &str) -> Option<String> {
        let is_it = |known: &std::ffi::OsStr| known == name || cfg!(windows) && known.eq_ignore_ascii_case(name);
        let found = self.variables().await.iter().find(|(known, _)| is_it(known));
        found.map(|(_, value)| value.to_string_lossy().into_owned())
    }
}
