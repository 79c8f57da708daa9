use belay_process::{Ending, Environment, Jobs};
use belay_tools::{Call, ShellOutput, ToolError};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::{Project, assert_has};

fn jobs() -> Jobs {
    Jobs::new(Environment::inheriting([("PATH", "/usr/bin:/bin:/opt/tools")], [""; 0]))
}

async fn run_in(jobs: &Jobs, arguments: Value) -> Result<ShellOutput, ToolError> {
    let project = Project::with("src/file", "");
    let Call::Shell(shell) = project.parse("execute_bash", arguments) else { panic!() };
    shell.run(jobs, None, |_| (), &CancellationToken::new()).await
}

async fn run(command: &str) -> String {
    run_in(&jobs(), json!({ "command": command })).await.unwrap().text
}

#[tokio::test]
async fn the_model_is_told_how_a_command_ended() {
    assert_eq!(run("mkdir x").await, "[No output]\n[Exit code 0.]");
    assert_eq!(run("echo no >&2; exit 3").await, "no\n[Exit code 3.]");
    assert_eq!(run("kill -9 $$").await, "[No output]\n[Ended by signal 9.]");
    let slow = run_in(&jobs(), json!({"command": "ls; sleep 600", "cwd": "src", "timeout": "1"})).await.unwrap();
    assert_has(&slow.text, "file\n[Stopped at the time limit of 1 second; it is no longer running.");
}

#[tokio::test]
async fn a_missing_program_shows_the_path() {
    assert_has(&run("no-such-program | cat").await, "PATH was /usr/bin:/bin:/opt/tools");
}

#[tokio::test]
async fn a_command_that_wants_input_ends_and_says_so() {
    let commit = "git init -q && git -c user.name=a -c user.email=a@example.com commit --allow-empty";
    for command in
        ["printf 'Go on? [y/N] '; read answer", "printf 'Name: '; read name; true", "read secret </dev/tty", commit]
    {
        assert_has(&run(command).await, "It seems to have wanted input");
    }
    assert!(!run("echo 'Usage:'; false").await.contains("wanted input"));
}

#[tokio::test]
async fn a_server_runs_in_the_background_until_it_is_stopped() {
    let jobs = jobs();
    let server = json!({"command": "echo listening; sleep 600", "run_in_background": true});
    let started = run_in(&jobs, server).await.unwrap();
    assert!(started.ending == Ending::Running && started.left_running);
    let id = jobs.list()[0].id;
    assert_has(&started.text, &format!("listening\n[Started. Still running in the background as job {id}."));
    assert!(jobs.stop(id).await);
}

#[tokio::test]
async fn a_command_that_cannot_start_says_why() {
    let error = async |arguments| run_in(&jobs(), arguments).await.unwrap_err().to_string();
    assert_has(&error(json!({"command": "ls", "cwd": "nowhere"})).await, "there is no folder");
    assert_has(&error(json!({"command": "x".repeat(3_000_000)})).await, "it is too long");
}
