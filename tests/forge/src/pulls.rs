//! "List pull requests" and "Create a pull request", after GitHub's REST API documentation (version 2022-11-28).

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::server::Request;
use crate::{REPOSITORY, Shared, TOKEN};

pub fn answer(request: &Request, shared: &Shared) -> (u16, Value) {
    let refusal = |status, message: &str| (status, json!({"message": message}));
    if request.header("user-agent").is_empty() {
        refusal(403, "Request forbidden by administrative rules.")
    } else if !["", "2022-11-28"].contains(&request.header("x-github-api-version")) {
        refusal(400, "Bad Request")
    } else if request.header("authorization") != format!("Bearer {TOKEN}") {
        refusal(401, "Bad credentials")
    } else if request.path != format!("/api/v3/repos/{REPOSITORY}/pulls") {
        refusal(404, "Not Found")
    } else if request.method == "GET" {
        (200, list(&request.query, shared))
    } else if let Ok(new) = serde_json::from_slice(&request.body) {
        create(&new, shared)
    } else {
        refusal(400, "Problems parsing JSON")
    }
}

/// `head` filters only in the form `owner:branch`.
fn list(query: &str, shared: &Shared) -> Value {
    let query: HashMap<_, _> = url::form_urlencoded::parse(query.as_bytes()).collect();
    let (state, head) =
        (query.get("state").map_or("open", |state| state), query.get("head").filter(|head| head.contains(':')));
    let wanted = |pull: &&Value| {
        (state == "all" || pull["state"] == state) && head.is_none_or(|head| pull["head"]["label"] == **head)
    };
    shared.state.lock().pulls.iter().rev().filter(wanted).cloned().collect()
}

fn create(new: &Value, shared: &Shared) -> (u16, Value) {
    let invalid = |error: Value| (422, json!({"message": "Validation Failed", "errors": [error]}));
    let custom = |message: String| invalid(json!({"resource": "PullRequest", "code": "custom", "message": message}));
    let [title, head, base] = ["title", "head", "base"].map(|field| new[field].as_str().unwrap_or_default());
    let mut state = shared.state.lock();
    if state.read_only || state.no_pulls {
        return (403, json!({"message": "Resource not accessible by personal access token"}));
    } else if title.is_empty() {
        return invalid(json!({"resource": "Issue", "field": "title", "code": "missing_field"}));
    }
    for (field, branch) in [("base", base), ("head", head)] {
        if shared.git(&["show-ref", "--verify", &format!("refs/heads/{branch}")]).is_none() {
            return invalid(json!({"resource": "PullRequest", "field": field, "code": "invalid"}));
        }
    }
    let label = format!("{}:{head}", REPOSITORY.split('/').next().unwrap_or_default());
    if shared.git(&["rev-list", &format!("{base}..{head}")]).is_none_or(|commits| commits.is_empty()) {
        return custom(format!("No commits between {base} and {head}"));
    } else if state.pulls.iter().any(|pull| pull["state"] == "open" && pull["head"]["label"] == label) {
        return custom(format!("A pull request already exists for {label}."));
    }
    let number = state.pulls.len() + 1;
    let pull = json!({
        "number": number,
        "state": "open",
        "html_url": format!("{}/{REPOSITORY}/pull/{number}", shared.origin),
        "title": title,
        "body": new["body"],
        "head": {"label": label, "ref": head},
        "base": {"ref": base},
    });
    state.pulls.push(pull.clone());
    (201, pull)
}
