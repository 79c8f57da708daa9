//! Real commands under bubblewrap, against files and listeners that the tests make.
#![cfg(test)]
#![cfg(target_os = "linux")]

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use belay_process::{Command, Ending, Environment, Jobs, Obstacle, Outcome, Sandbox};
use parking_lot::{RwLock, RwLockReadGuard};
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

/// Every sandbox hides the system's sockets, and cannot be built while one of them is being deleted.
static SOCKETS: RwLock<()> = RwLock::new(());

struct World {
    jobs: Jobs,
    sandbox: Sandbox,
    /// Holds the project and `outside`.
    top: TempDir,
    shared: Option<RwLockReadGuard<'static, ()>>,
}

impl World {
    /// Not under `/tmp`, where the private temporary folder alone would hide what is outside.
    fn new() -> Self {
        Self::under(env!("CARGO_TARGET_TMPDIR"))
    }

    fn under(folder: impl AsRef<Path>) -> Self {
        let shared = Some(SOCKETS.read_recursive());
        let top = tempfile::tempdir_in(fs::canonicalize(folder).unwrap()).unwrap();
        let project = top.path().join("the \"project\"");
        fs::create_dir(&project).unwrap();
        fs::create_dir(top.path().join("outside")).unwrap();
        Sandbox::availability(&project).unwrap();
        let variables = [("PATH", "/usr/bin:/bin"), ("GH_TOKEN", "secret"), ("https_proxy", "secret"), ("KEPT", "1")];
        let jobs = Jobs::new(Environment::inheriting(variables, [""; 0]));
        Self { jobs, sandbox: Sandbox { project, ..Sandbox::default() }, top, shared }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.sandbox.project.join(name)
    }

    fn write(&self, name: &str) -> PathBuf {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), "CANARY").unwrap();
        self.path(name)
    }

    fn command<'a>(&'a self, line: &'a str) -> Command<'a> {
        let (folder, time_limit) = (&self.sandbox.project, Duration::from_secs(60));
        Command { line, folder, time_limit, keep_running: false, sandbox: Some(&self.sandbox) }
    }

    async fn run(&self, line: &str) -> Outcome {
        self.jobs.run(self.command(line), |_| (), &CancellationToken::new()).await.unwrap()
    }

    async fn succeeds(&self, line: &str) -> String {
        let outcome = self.run(line).await;
        assert_eq!(outcome.ending, Ending::Exited(0), "{line}: {}", outcome.output);
        outcome.output
    }
}

/// Whether any process holds the lock on this file.
fn is_locked(path: &Path) -> bool {
    fs::File::open(path).unwrap().try_lock().is_err()
}

async fn eventually(condition: impl Fn() -> bool) {
    for _ in 0..1500 {
        if condition() {
            return;
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    panic!("it never happened");
}

/// Returns once a process with no group, pipe or environment to give it away holds the lock on `lock`.
const DAEMON: &str = "exec 9>lock; flock 9; env -i setsid sh -c 'trap \"\" TERM; : >up; exec sleep 600' >/dev/null 2>&1 & \
                      until [ -e up ]; do sleep 0.01; done";

#[tokio::test]
async fn only_the_project_and_a_private_temporary_folder_can_be_written() {
    for world in [World::new(), World::under("/tmp")] {
        let note = format!("/tmp/note{}", world.top.path().file_name().unwrap().display());
        world.succeeds(&format!("echo a >made; echo b >{note}; mkdir -p $npm_config_cache")).await;
        assert_eq!(world.succeeds(&format!("cat made {note}")).await, "a\nb\n");
        assert_ne!(world.run("ln -s ../outside link; touch link/escaped").await.ending, Ending::Exited(0));
        assert!(
            world.path("made").exists() && !world.path("../outside/escaped").exists() && !Path::new(&note).exists()
        );
    }
    let world = World::new();
    assert_eq!(world.run("touch ../outside/a").await.obstacle, Some(Obstacle::ReadOnly));
    assert_eq!(
        world.succeeds("test ! -w /proc/sys/kernel/core_pattern && ls /dev/fd/ >/dev/stdout").await,
        "0\n1\n2\n3\n"
    );
}

#[tokio::test]
async fn read_only_paths_stay_as_and_where_they_are() {
    let mut world = World::new();
    let file = world.write("a/b/hooks/run");
    world.sandbox.read_only = vec![world.path("a/b/hooks"), world.path("missing/too")];
    for line in ["echo >a/b/hooks/run", "rm -r a", "mv a/b/hooks c", "mv a/b c", "mv a c", "chmod 0 a/b/hooks"] {
        assert_eq!(world.run(line).await.obstacle, Some(Obstacle::ReadOnly), "{line}");
    }
    for line in ["ln a/b/hooks/run twin", "unshare --user true"] {
        assert_ne!(world.run(line).await.ending, Ending::Exited(0), "{line}");
    }
    // A hard link, like a rename, would fail between two mounts.
    world.succeeds("touch new && ln new a/b/new && rm new").await;
    assert_eq!(fs::read_to_string(file).unwrap(), "CANARY");
    assert_eq!(world.sandbox.project.read_dir().unwrap().count(), 1);
}

#[tokio::test]
async fn hidden_paths_cannot_be_read_by_any_name() {
    let mut world = World::new();
    std::os::unix::fs::symlink(world.write("real"), world.path(".env")).unwrap();
    world.write("private/pay");
    world.sandbox.hidden = vec![world.path(".env"), world.path("private"), world.write("../outside/key")];
    let all = world.run("cat real ../outside/key; grep -r . .; ls private; cat /proc/*/root\"$PWD\"/real; env").await;
    assert!(!all.output.contains("CANARY") && !all.output.contains("pay") && !all.output.contains("secret"));
    assert!(all.output.contains("KEPT=1"), "{}", all.output);
    assert_eq!(world.run("cat private/pay").await.obstacle, Some(Obstacle::Hidden));
    assert!(world.succeeds("cat .env").await.starts_with("[The sandbox hides .env"));
    assert_eq!(world.run("touch private/new").await.obstacle, Some(Obstacle::ReadOnly));
}

#[tokio::test]
async fn a_project_inside_a_hidden_folder_still_works() {
    let mut world = World::new();
    world.write("../outside/key");
    world.sandbox.hidden = vec![world.top.path().into()];
    assert_eq!(world.succeeds("touch made; ls ..").await, "the \"project\"\n");
}

#[tokio::test]
#[expect(clippy::await_holding_lock, reason = "each test has a runtime of its own")]
async fn the_hosts_listeners_and_processes_are_out_of_reach() {
    let mut world = World::new();
    world.shared = None;
    let alone = SOCKETS.write();
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let name = format!("belay-test-{}", std::process::id());
    let _abstract = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
    let _by_path = UnixListener::bind(world.top.path().join("outside/a b")).unwrap();
    let _moved = UnixListener::bind(world.top.path().join("new")).unwrap();
    fs::rename(world.top.path().join("new"), world.top.path().join("moved")).unwrap();
    let unix = |path: &str| format!("python3 -c 'import socket; socket.socket(socket.AF_UNIX).connect(\"{path}\")'");
    let port = format!(": </dev/tcp/127.0.0.1/{}", tcp.local_addr().unwrap().port());
    let process = format!("grep -qaF {:?} /proc/{}/cmdline", std::env::args().next().unwrap(), std::process::id());
    for line in [port, unix(&format!("\\0{name}")), unix("../outside/a b"), unix("../moved"), process] {
        let outside = Command { sandbox: None, ..world.command(&line) };
        let outside = world.jobs.run(outside, |_| (), &CancellationToken::new()).await.unwrap();
        assert_eq!(outside.ending, Ending::Exited(0), "{line}");
        assert_ne!(world.run(&line).await.ending, Ending::Exited(0), "{line}");
    }
    drop((world, alone));
}

#[tokio::test]
async fn a_hook_gets_its_input_and_variables_inside() {
    let (world, cancel) = (World::new(), CancellationToken::new());
    let hook = world.command(r#"cat; echo "$FILE"; touch ../outside/made"#);
    let outcome = world.jobs.run_hook(hook, b"input ", &[("FILE", "a\0b")], &cancel).await.unwrap();
    assert_eq!((outcome.ending, &*outcome.stdout), (Ending::Exited(1), "input ab\n"));
    assert!(outcome.stderr.contains("Read-only file system"));
}

#[tokio::test]
async fn the_next_command_reaches_and_stops_a_server_but_another_session_does_not() {
    let world = World::new();
    let connect = "(: </dev/tcp/127.0.0.1/8000) 2>/dev/null";
    let serve = format!("python3 -m http.server -b 127.0.0.1 & echo $! >pid; until {connect}; do sleep 0.02; done");
    let job = world.run(&serve).await.job.unwrap();
    world.succeeds(&format!("{connect} && cat {:?}", job.log.unwrap())).await;
    assert!(world.jobs.any_sandboxed());
    assert_eq!(World::new().run(connect).await.ending, Ending::Exited(1));
    world.succeeds("kill $(cat pid)").await;
    eventually(|| !world.jobs.any_sandboxed()).await;
}

#[tokio::test]
async fn cancelling_lets_a_command_clean_up_and_ends_its_tree() {
    let (world, cancel) = (World::new(), CancellationToken::new());
    let line = "exec 9>lock; flock 9; trap 'echo cleaned; exit' TERM; (trap '' TERM; echo ready; sleep 600) & wait";
    let outcome = world.jobs.run(world.command(line), |_| cancel.cancel(), &cancel).await.unwrap();
    assert_eq!((outcome.ending, outcome.output.as_str()), (Ending::Cancelled, "ready\ncleaned\n"));
    assert!(!is_locked(&world.path("lock")));
    let endless = Command { time_limit: Duration::from_millis(200), ..world.command("yes") };
    assert_eq!(world.jobs.run(endless, |_| (), &CancellationToken::new()).await.unwrap().ending, Ending::TimedOut);
    assert_eq!(world.run("exit 7").await.ending, Ending::Exited(7));
}

#[tokio::test]
async fn a_daemon_ends_with_its_session() {
    let world = World::new();
    world.succeeds(DAEMON).await;
    let lock = world.path("lock");
    assert!(is_locked(&lock) && world.jobs.any_sandboxed());
    drop(world.jobs);
    eventually(|| !is_locked(&lock)).await;
}

#[tokio::test]
async fn nothing_outlives_a_killed_harness() {
    if let Some(folder) = std::env::var_os("PLAY_HARNESS") {
        let world = World::under(folder);
        world.succeeds(DAEMON).await;
        println!("lock {}", world.path("lock").display());
        world.run("sleep 600").await;
    }
    let (top, temporary) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let mut harness = std::process::Command::new(std::env::current_exe().unwrap());
    harness.args(["--nocapture", "killed_harness"]).env("PLAY_HARNESS", top.path()).env("TMPDIR", temporary.path());
    let mut harness = harness.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(harness.stdout.as_mut().unwrap()).lines();
    let lock = lines.find_map(|line| Some(PathBuf::from(line.unwrap().split_once("lock ")?.1))).unwrap();
    assert!(is_locked(&lock));
    harness.kill().unwrap();
    harness.wait().unwrap();
    eventually(|| !is_locked(&lock) && temporary.path().read_dir().unwrap().count() == 0).await;
}

#[test]
fn a_project_that_holds_the_sandboxs_own_programs_is_refused() {
    assert!(Sandbox::availability(Path::new("/usr")).unwrap_err().contains("/usr/bin"));
}
