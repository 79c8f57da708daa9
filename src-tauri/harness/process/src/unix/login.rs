//! Learns from the login shell what a terminal would have set, when the harness was started from a menu.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;
use std::time::Duration;

use tokio::process::Command;

use super::Pipe;
use crate::environment::Variables;
use crate::{new_mark, running};

const DEADLINE: Duration = Duration::from_secs(5);
const OUTPUT_BYTES: usize = 4 << 20;

/// NUL-delimited words set the variables apart from whatever the profile prints. Every common shell reads this alike.
const SCRIPT: &str = r"/usr/bin/env printf '\0begin\0'; /usr/bin/env -0; /usr/bin/env printf 'end\0'";

/// These describe the shell that was asked, not the user's set-up.
const TRANSIENT: &[&str] = &["_", "OLDPWD", "PWD", "SHLVL"];

/// The variables to lay over `inherited`: none if it came from a terminal, or if the shell gives no answer.
pub(crate) async fn terminal_variables(inherited: &Variables) -> Variables {
    let get = |name: &str| inherited.get(OsStr::new(name)).filter(|value| !value.is_empty());
    // A desktop that was started from the console hands down `linux`.
    let from_terminal = get("TERM").is_some_and(|term| term != "dumb" && term != "linux");
    let Some(shell) = get("SHELL").filter(|_| !from_terminal) else { return Variables::new() };
    let mut variables = ask(shell, inherited).await.unwrap_or_else(|error| {
        tracing::warn!(%error, ?shell, "the login shell gave no environment; commands get the harness's own");
        Variables::new()
    });
    variables.retain(|name, _| !TRANSIENT.iter().any(|transient| name == transient));
    if let (Some(path), Some(own)) = (variables.get_mut(OsStr::new("PATH")), get("PATH")) {
        append_missing(path, own);
    }
    variables
}

async fn ask(shell: &OsStr, inherited: &Variables) -> io::Result<Variables> {
    let mut command = Command::new(shell);
    // The C shells take `-l` only on its own.
    if !shell.as_bytes().ends_with(b"csh") {
        command.arg("-l");
    }
    // Version managers set themselves up in the files that only an interactive shell reads.
    command.args(["-i", "-c", SCRIPT]).env_clear().envs(inherited);
    command.current_dir(inherited.get(OsStr::new("HOME")).map_or(OsStr::new("/"), OsString::as_os_str));
    let (mut child, tree, mut pipe) = running::spawn(command, new_mark())?;
    let answer = tokio::time::timeout(DEADLINE, read_answer(&mut pipe)).await.map_err(io::Error::from).flatten();
    let failed = answer.is_err();
    // After an answer, an agent that the profile started stays: the variables point to it.
    tokio::spawn(async move {
        if failed || tokio::time::timeout(DEADLINE, child.wait()).await.is_err() {
            let _ = tokio::join!(running::end(Arc::new(tree)), child.wait());
        }
        while !pipe.read().await.is_empty() {}
    });
    answer
}

async fn read_answer(pipe: &mut Pipe) -> io::Result<Variables> {
    let mut output = Vec::new();
    while output.len() < OUTPUT_BYTES {
        let bytes = pipe.read().await;
        if bytes.is_empty() {
            break;
        }
        output.extend(&bytes);
        if bytes.contains(&0)
            && let Some(variables) = parse(&output)
        {
            return Ok(variables);
        }
    }
    Err(io::Error::other("its output held no list of variables"))
}

fn parse(output: &[u8]) -> Option<Variables> {
    let mut variables = Variables::new();
    for entry in output.split(|&byte| byte == 0).skip_while(|entry| entry != b"begin") {
        if entry == b"end" {
            return Some(variables);
        }
        if let Some(equals) = entry.iter().position(|&byte| byte == b'=') {
            variables
                .insert(OsStr::from_bytes(&entry[..equals]).into(), OsStr::from_bytes(&entry[equals + 1..]).into());
        }
    }
    None
}

/// Some profiles set the `PATH` afresh, and would lose what the harness was given.
fn append_missing(path: &mut OsString, own: &OsStr) {
    for folder in std::env::split_paths(own) {
        if !std::env::split_paths(path).any(|known| known == folder) {
            path.push(":");
            path.push(folder);
        }
    }
}
