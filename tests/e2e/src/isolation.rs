//! Runs a test again in namespaces of its own: a network with only loopback, since the app probes the ports of
//! local model servers, and a process tree that ends whole with the test.

use std::env;
use std::os::unix::fs::DirBuilderExt;
use std::process::Command;

use crate::Desktop;
use crate::app::PROGRAM;

const INSIDE: &str = "BELAY_E2E_INSIDE";
pub(crate) const SCREENSHOTS: &str = "BELAY_SCREENSHOTS";

/// Plays `story` on a fresh desktop, with an empty home folder. Call it from a test, or from `main`.
pub fn isolated(story: impl FnOnce(&mut Desktop)) {
    if env::var_os(INSIDE).is_some() {
        return story(&mut Desktop::start());
    }
    let scratch = tempfile::tempdir().expect("a temporary folder can be made");
    let (home, runtime) = (scratch.path().join("home"), scratch.path().join("run"));
    for folder in [&home, &runtime] {
        std::fs::DirBuilder::new().mode(0o700).create(folder).expect("the temporary folder is writable");
    }

    let mut again = Command::new("unshare");
    again
        .args(["--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc", "--"])
        .arg(env::current_exe().expect("the test knows its own path"))
        .env_clear()
        .env(INSIDE, "1")
        // The caller's own comes last, for Node.
        .env("PATH", format!("/usr/bin:/bin:/usr/sbin:/sbin:{}", env::var("PATH").unwrap_or_default()))
        .env("LANG", "C.UTF-8")
        .env("HOME", &home)
        .env("XDG_RUNTIME_DIR", &runtime)
        .env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}/bus", runtime.display()))
        .env("DBUS_SYSTEM_BUS_ADDRESS", format!("unix:path={}/no-system-bus", runtime.display()))
        .env("TMPDIR", scratch.path())
        .env("DISPLAY", ":77")
        .env("GSETTINGS_BACKEND", "memory")
        .env("NO_AT_BRIDGE", "1")
        .envs(env::vars_os().filter(|(name, _)| name == SCREENSHOTS || name == PROGRAM));

    // The test harness names each test's thread after it.
    let thread = std::thread::current();
    let test = thread.name().filter(|name| *name != "main");
    match test {
        Some(test) => again.args([test, "--exact", "--include-ignored", "--nocapture"]),
        None => again.args(env::args_os().skip(1)),
    };
    let output = again.output().expect("unshare, of util-linux, is installed");
    let printed = String::from_utf8_lossy(&output.stdout);
    print!("{printed}");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(test.is_none() || printed.contains("1 passed"), "the test was not found again");
}
