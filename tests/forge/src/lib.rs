//! For tests of cloud sessions: a private repository served by real git over HTTP on loopback, a stand-in for GitHub's
//! pull requests, and a `belay serve` that is set up for them. Shares no code with Belay.

mod host;
mod pulls;
mod server;

use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use tempfile::TempDir;

pub use host::Host;

pub const TOKEN: &str = "ghp_forge5f1c9a77d2e04b68";
const REPOSITORY: &str = "acme/widgets";

/// Stops listening when dropped.
pub struct Forge {
    shared: Arc<Shared>,
    _scratch: TempDir,
}

struct Shared {
    origin: String,
    folder: PathBuf,
    state: Mutex<State>,
}

#[derive(Default)]
pub struct State {
    pub pulls: Vec<Value>,
    /// Each request's `Authorization` header.
    pub credentials: Vec<String>,
    /// The token may read, but neither push nor open a pull request.
    pub read_only: bool,
    /// It may push, but not open a pull request.
    pub no_pulls: bool,
    /// Git is sent on to this origin.
    pub moved_to: Option<String>,
    stopped: bool,
}

impl Forge {
    /// Its one repository has these files on `main`.
    pub fn start(files: &[(&str, &str)]) -> Self {
        let scratch = TempDir::new().expect("a temporary folder can be made");
        let listener = TcpListener::bind("127.0.0.1:0").expect("a loopback port is free");
        let origin = format!("http://{}", listener.local_addr().expect("a listener has an address"));
        let shared = Arc::new(Shared { origin, folder: scratch.path().to_owned(), state: Mutex::default() });
        let forge = Self { shared: shared.clone(), _scratch: scratch };
        git(&shared.folder, &["init", "--bare", "-b", "main", &format!("{REPOSITORY}.git")]).expect("git is installed");
        git(&shared.folder, &["init", "-b", "main", "work"]).expect("git is installed");
        if !files.is_empty() {
            forge.push("main", files);
        }
        std::thread::spawn(move || {
            for connection in listener.incoming().flatten().take_while(|_| !shared.state.lock().stopped) {
                let shared = shared.clone();
                std::thread::spawn(move || server::serve(&connection, &shared));
            }
        });
        forge
    }

    pub fn origin(&self) -> &str {
        &self.shared.origin
    }

    pub fn url(&self) -> String {
        format!("{}/{REPOSITORY}.git", self.origin())
    }

    pub fn state(&self) -> parking_lot::MutexGuard<'_, State> {
        self.shared.state.lock()
    }

    /// Runs git in the served repository. `None` if it fails.
    pub fn git(&self, arguments: &[&str]) -> Option<String> {
        self.shared.git(arguments)
    }

    /// Somebody else commits these files, and forces `branch` there.
    pub fn push(&self, branch: &str, files: &[(&str, &str)]) {
        let work = self.shared.folder.join("work");
        for (path, text) in files {
            let path = work.join(path);
            let written = std::fs::create_dir_all(path.with_file_name("")).and_then(|()| std::fs::write(path, text));
            written.expect("the temporary folder is writable");
        }
        let push = ["push", &format!("../{REPOSITORY}.git"), &format!("+HEAD:refs/heads/{branch}")];
        for arguments in [&["add", "-A"][..], &["commit", "-m", "Add files"], &push] {
            git(&work, arguments).expect("git takes the files");
        }
    }
}

impl Shared {
    fn git(&self, arguments: &[&str]) -> Option<String> {
        git(&self.folder.join(format!("{REPOSITORY}.git")), arguments)
    }
}

impl Drop for Forge {
    fn drop(&mut self) {
        self.state().stopped = true;
        // Only a connection wakes the listener.
        _ = TcpStream::connect(self.origin().trim_start_matches("http://"));
    }
}

fn bare_git() -> Command {
    let mut git = Command::new("git");
    git.env_clear().envs(std::env::vars_os().filter(|(name, _)| name == "PATH")).env("GIT_CONFIG_NOSYSTEM", "1");
    git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]);
    git
}

fn git(folder: &Path, arguments: &[&str]) -> Option<String> {
    let output = bare_git().args(arguments).current_dir(folder).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
}
