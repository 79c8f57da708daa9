//! Why a commit was not made, in words that name the cause.

use belay_process::GitError;
use serde_json::Value;

use crate::Error;

pub fn no_identity(cause: GitError) -> Error {
    Error::invalid(format!(
        "Nothing was committed, because git does not know who you are ({}). Run:\n\
         git config --global user.name \"Your name\"\ngit config --global user.email you@example.com",
        cause.message.lines().last().unwrap_or_default()
    ))
}

/// After `git rm --cached`, `--only` would commit the ignored file's present content in place of its removal.
/// Nor can it delete a file that has become a folder.
pub fn still_on_disk(path: &str) -> Error {
    Error::invalid(format!(
        "Nothing was committed. Git lists {path} as deleted, but something of that name is on disk, which it would \
         take instead. Leave it out here, and commit its removal with git."
    ))
}

pub fn refused(cause: GitError) -> Error {
    Error::invalid(format!("Git did not make the commit:\n{cause}"))
}

/// Git prints nothing of its own when a hook fails, but its trace of events says which one did.
pub fn explain(cause: GitError, trace: &str) -> Error {
    let events: Vec<Value> = trace.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    // A git that a hook runs writes to the same trace, under another id.
    let own = |kind: &'static str| {
        events.iter().rev().filter(move |event| event["event"] == kind).filter(|event| event["sid"] == events[0]["sid"])
    };
    let failed = own("child_exit").find(|exit| exit["code"] != 0);
    let start = failed.and_then(|exit| own("child_start").find(|start| start["child_id"] == exit["child_id"]));
    match start.and_then(|start| start["hook_name"].as_str()).filter(|_| cause.code.is_some()) {
        Some(hook) => Error::invalid(format!("Nothing was committed, because git's {hook} hook failed:\n{cause}")),
        None => refused(cause),
    }
}
