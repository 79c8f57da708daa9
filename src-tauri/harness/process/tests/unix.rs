//! Real shells and process trees.
#![cfg(test)]
#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use belay_process::{Command, Ending, Environment, Git, Jobs, Outcome};
use tokio_util::sync::CancellationToken;

/// Prints the ids of three sleepers: one deaf to SIGTERM, one without the environment, and one that left the group.
const TREE: &str = "(trap '' TERM; exec sleep 600) & a=$!; env -i sleep 600 & b=$!; \
                    c=$(set -m; sleep 600 >/dev/null 2>&1 & echo $!); echo $a $b $c";

fn jobs_with(variables: &[(&str, &str)]) -> Jobs {
    let variables = [("PATH", "/usr/bin:/bin:/started/with")].iter().chain(variables).copied();
    Jobs::new(Environment::inheriting(variables, ["MODEL_KEY"]))
}

fn command(line: &str) -> Command<'_> {
    Command { line, folder: Path::new("/"), time_limit: Duration::from_secs(60), keep_running: false, sandbox: None }
}

async fn run(jobs: &Jobs, line: &str) -> Outcome {
    jobs.run(command(line), |_| (), &CancellationToken::new()).await.unwrap()
}

/// How many of the processes are running. One that only waits to be reaped is not.
fn running(ids: &str) -> usize {
    let ids = ids.split_whitespace().collect::<Vec<_>>().join(",");
    let states = std::process::Command::new("ps").args(["-o", "stat=", "-p", &ids]).output().unwrap();
    assert!(states.stderr.is_empty(), "{ids:?} are no process ids");
    String::from_utf8(states.stdout).unwrap().lines().filter(|state| !state.starts_with('Z')).count()
}

/// For what another process does, and announces by no event.
async fn eventually(condition: impl Fn() -> bool) {
    let wait = async {
        while !condition() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(30), wait).await.unwrap();
}

#[tokio::test]
async fn output_is_interleaved_plain_text_and_input_is_closed() {
    let (jobs, mut streamed) = (jobs_with(&[]), String::new());
    let line = r"cat; echo 1; echo 2 >&2; printf '\033[31m3\033[0m \377 \303'; exit 7";
    let outcome = jobs.run(command(line), |text| streamed += text, &CancellationToken::new()).await.unwrap();
    assert_eq!((outcome.output.as_str(), outcome.ending), ("1\n2\n3 \u{fffd} \u{fffd}", Ending::Exited(7)));
    assert!(streamed == outcome.output && outcome.job.is_none() && !jobs.any_alive());
}

#[tokio::test]
async fn huge_output_keeps_both_ends_and_the_rest_for_the_session() {
    let jobs = jobs_with(&[]);
    let output = run(&jobs, "seq 100000").await.output;
    assert!(output.starts_with("1\n2\n") && output.ends_with("99999\n100000\n") && output.len() < 31_000);
    let log = Path::new(output.split_once("output is in ").unwrap().1.split_once(": search").unwrap().0);
    assert!(fs::read_to_string(log).unwrap().lines().eq((1..=100_000).map(|number| number.to_string())));
    assert_eq!(log.metadata().unwrap().permissions().mode() & 0o077, 0);
    drop(jobs);
    assert!(!log.exists());
}

#[tokio::test]
async fn cancelling_ends_the_whole_tree_and_returns_the_output_so_far() {
    let (jobs, cancel) = (jobs_with(&[]), CancellationToken::new());
    let outcome = jobs.run(command(&format!("{TREE}; wait")), |_| cancel.cancel(), &cancel).await.unwrap();
    assert_eq!((outcome.ending, running(&outcome.output), jobs.any_alive()), (Ending::Cancelled, 0, false));
    assert_eq!(jobs.run(command("echo late"), |_| (), &cancel).await.unwrap().output, "");
}

#[tokio::test]
async fn a_stopped_command_may_clean_up_and_other_jobs_go_on() {
    let (jobs, cancel) = (jobs_with(&[]), CancellationToken::new());
    let other = run(&jobs, "sleep 600 & echo $!").await.output;
    let line = "trap 'echo cleaned; exit' TERM; sleep 600 & echo ready; wait";
    let outcome = jobs.run(command(line), |_| cancel.cancel(), &cancel).await.unwrap();
    assert_eq!((outcome.output.as_str(), running(&other)), ("ready\ncleaned\n", 1));
}

#[tokio::test]
async fn the_time_limit_holds_against_endless_output() {
    let endless = Command { time_limit: Duration::from_millis(200), ..command("yes") };
    let outcome = jobs_with(&[]).run(endless, |_| (), &CancellationToken::new()).await.unwrap();
    assert_eq!(outcome.ending, Ending::TimedOut);
}

#[tokio::test]
async fn an_abandoned_run_ends_its_tree() {
    let (jobs, heard, mut ids) = (jobs_with(&[]), CancellationToken::new(), String::new());
    let on_output = |text: &str| {
        ids += text;
        heard.cancel();
    };
    heard.run_until_cancelled(jobs.run(command(&format!("{TREE}; wait")), on_output, &CancellationToken::new())).await;
    eventually(|| running(&ids) == 0).await;
}

#[tokio::test]
async fn a_git_that_is_late_has_gone_before_that_is_told() {
    let environment = Environment::inheriting([("PATH", "/usr/bin:/bin"), ("TERM", "dumb")], [""; 0]);
    let (alias, mut ids) = (r#"alias.slow=!bash -c "$LINE""#, Vec::new());
    let git = Git::new(&environment, Path::new("/")).variable("LINE", format!("{TREE}; wait"));
    // On a busy machine it may be ended before it has said anything.
    for seconds in (1..60).step_by(5) {
        let late = git.clone().limit(Duration::from_secs(seconds));
        let error = late.write_to(&["-c", alias, "slow"], &mut ids).await.unwrap_err();
        assert!(error.message.contains("which is the limit"), "{error}");
        if !ids.is_empty() {
            break;
        }
    }
    assert_eq!(running(&String::from_utf8(ids).unwrap()), 0);
}

#[tokio::test]
async fn children_left_behind_are_a_job_until_stopped_or_the_session_ends() {
    let jobs = jobs_with(&[]);
    let (first, second) = (run(&jobs, TREE).await, run(&jobs, TREE).await);
    assert_eq!((first.ending, running(&first.output)), (Ending::Exited(0), 3));
    assert_eq!(jobs.list(), [first.job.clone().unwrap(), second.job.clone().unwrap()]);

    assert!(jobs.stop(first.job.unwrap().id).await);
    assert_eq!((running(&first.output), running(&second.output), jobs.list().len()), (0, 3, 1));
    drop(jobs);
    eventually(|| running(&second.output) == 0).await;
}

#[tokio::test]
async fn a_job_never_blocks_on_its_output_and_is_remembered_when_done() {
    let (jobs, folder) = (jobs_with(&[]), tempfile::tempdir().unwrap());
    let gate = folder.path().join("gate").display().to_string();
    let job = run(&jobs, &format!("mkfifo '{gate}'; (read go <'{gate}'; seq 100000) &")).await.job.unwrap();
    run(&jobs, &format!("echo >'{gate}'")).await;
    eventually(|| !jobs.any_alive()).await;
    assert_eq!(fs::read_to_string(job.log.unwrap()).unwrap().lines().count(), 100_000);
    let (ended, tail) = jobs.output(job.id).unwrap();
    assert!(ended.ending == Ending::Exited(0) && tail.ends_with("\n100000\n") && tail.len() < 31_000);
    assert_eq!(jobs.history(), [ended]);
}

/// For starting this program again with only the calling test, which then plays the harness.
fn harness(program: impl AsRef<std::ffi::OsStr>) -> std::process::Command {
    let mut harness = std::process::Command::new(program);
    harness.env("PLAY_HARNESS", "1").stdout(Stdio::piped());
    harness
}

async fn played_harness(line: &str) -> bool {
    let plays = std::env::var_os("PLAY_HARNESS").is_some();
    if plays {
        jobs_with(&[]).run(command(line), |text| print!("{text}"), &CancellationToken::new()).await.unwrap();
    }
    plays
}

#[tokio::test]
async fn nothing_outlives_a_killed_harness() {
    if played_harness(&format!("seq 50000; printf 'ids '; {TREE}; wait")).await {
        return;
    }
    let temporary = tempfile::tempdir().unwrap();
    let mut harness = harness(std::env::current_exe().unwrap());
    let mut harness = harness.args(["--nocapture", "killed_harness"]).env("TMPDIR", temporary.path()).spawn().unwrap();
    let mut lines = BufReader::new(harness.stdout.as_mut().unwrap()).lines();
    let ids = lines.find_map(|line| line.unwrap().strip_prefix("ids ").map(String::from)).unwrap();
    assert_eq!((running(&ids), temporary.path().read_dir().unwrap().count()), (3, 1));
    harness.kill().unwrap();
    harness.wait().unwrap();
    eventually(|| running(&ids) == 0).await;
    eventually(|| temporary.path().read_dir().unwrap().count() == 0).await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_command_cannot_reach_the_terminal_of_the_harness() {
    let probe = "true </dev/tty && echo REACHED || echo REFUSED";
    if played_harness(probe).await {
        return;
    }
    let line = format!("{probe}; {:?} --nocapture reach_the_terminal", std::env::current_exe().unwrap());
    let output = harness("script").args(["-qec", &line, "/dev/null"]).env("SHELL", "/bin/sh").output().unwrap();
    let output = String::from_utf8(output.stdout).unwrap();
    assert!(output.matches("REACHED").count() == 1 && output.contains("REFUSED"), "{output}");
}

async fn variables_after_login(profile: &str, term: &str) -> String {
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join(".bash_profile"), profile).unwrap();
    let started_with = [
        ("HOME", home.path().to_str().unwrap()),
        ("SHELL", "/bin/bash"),
        ("TERM", term),
        ("MODEL_KEY", "secret"),
        ("BELAY_API_KEY", "secret"),
    ];
    run(&jobs_with(&started_with), "echo $PATH $PAGER $TOOL $MODEL_KEY $BELAY_API_KEY").await.output
}

#[tokio::test]
async fn started_from_a_menu_commands_get_the_terminals_variables_but_no_key() {
    let profile = "printf 'Welcome\\0A=b'; read answer; sleep 600 &\n\
                   export PATH=/nvm:/usr/bin:/bin PAGER=less TOOL=$'two\\nlines' MODEL_KEY=secret BELAY_API_KEY=secret";
    assert_eq!(variables_after_login(profile, "").await, "/nvm:/usr/bin:/bin:/started/with cat two lines\n");
    assert_eq!(variables_after_login(profile, "xterm").await, "/usr/bin:/bin:/started/with cat\n");
}

#[tokio::test]
async fn a_broken_profile_leaves_the_variables_that_the_harness_has() {
    let (exits, hangs) = tokio::join!(variables_after_login("exit 1", ""), variables_after_login("sleep 600", ""));
    let floods = variables_after_login("export TOOL=tool; yes | head -c 5000000", "").await;
    assert_eq!([exits, hangs, floods], ["/usr/bin:/bin:/started/with cat\n"; 3]);
}

#[tokio::test]
async fn a_hook_reads_its_input_and_answers_apart_from_its_errors() {
    let (jobs, cancel, input) = (jobs_with(&[]), CancellationToken::new(), "é\n".repeat(500_000));
    let hook = command(r#"cat; echo "$FILE" >&2; exit 2"#);
    let echoed = jobs.run_hook(hook, input.as_bytes(), &[("FILE", "$(a b)")], &cancel).await.unwrap();
    assert_eq!((echoed.ending, &*echoed.stderr, echoed.left_running), (Ending::Exited(2), "$(a b)\n", false));
    assert!(echoed.stdout.len() < 31_000 && echoed.answer.as_ref() == Some(&input));

    let deaf = jobs.run_hook(command("echo done"), input.as_bytes(), &[], &cancel).await.unwrap();
    assert_eq!((deaf.ending, &*deaf.stdout), (Ending::Exited(0), "done\n"));
}

#[tokio::test]
async fn an_appimage_s_variables_are_removed_and_the_user_s_kept() {
    let line = r#"echo "$PATH ${LD_LIBRARY_PATH-none} $PYTHONPATH ${PYTHONHOME-none} ${APPDIR-none} $NEARBY""#;
    let bundled = jobs_with(&[
        ("APPIMAGE", "/opt/Belay.AppImage"),
        ("APPDIR", "/tmp/.mount_Belay"),
        ("PATH", "/tmp/.mount_Belay/usr/bin/:/usr/bin:/bin"),
        ("LD_LIBRARY_PATH", "/tmp/.mount_Belay/usr/lib/:/tmp/.mount_Belay//lib64/:"),
        ("PYTHONPATH", "/tmp/.mount_Belay/usr/share/pyshared/:/mine"),
        ("PYTHONHOME", "/tmp/.mount_Belay/usr/"),
        ("NEARBY", "/tmp/.mount_Belay2::"),
    ]);
    assert_eq!(run(&bundled, line).await.output, "/usr/bin:/bin none /mine none none /tmp/.mount_Belay2::\n");

    let own = jobs_with(&[("APPDIR", "/srv/app"), ("PYTHONPATH", "/srv/app/lib")]);
    assert_eq!(run(&own, "echo $APPDIR $PYTHONPATH").await.output, "/srv/app /srv/app/lib\n");
}
