//! The stored sessions, each made by the real harness.

use std::fs;
use std::path::Path;

use e2e::Harness;
use scripted_model::{Reply, ScriptedModel, json};

pub const LONG: &str = "The long session";
pub const SHORT: &str = "The short session";
/// Opened between the others, so that neither pays for loading the timeline's code.
pub const NEUTRAL: &str = "The neutral session";

const OTHERS: usize = 500;
pub const LONG_ENTRIES: u64 = 10_000;
const PICTURE: &[u8] = include_bytes!("../../../../docs/images/session.png");

pub const ANSWER: &str = "The limiter now keeps **one bucket per key**, and `take` refills it lazily.\n\n\
    - A caller over the limit gets a 429 with `Retry-After`.\n- Idle buckets are dropped after ten minutes.\n\n\
    ```ts\nexport function take(bucket: Bucket, now: number): boolean {\n  bucket.tokens += (now - bucket.at) * RATE;\n  \
    return bucket.tokens-- > 0;\n}\n```\n\nNothing else in the public API has changed.\n\n";

pub const ANSWER_ENDING: &str = "public API has changed.";

pub fn store(home: &Path, model: &ScriptedModel) {
    let projects = ["storefront", "billing", "docs"].map(|name| home.join(name));
    for project in &projects {
        fs::create_dir(project).expect("the home folder is writable");
        for (name, bytes) in [("a.ts", &b"export const a = 1;\n"[..]), ("picture.png", PICTURE)] {
            fs::write(project.join(name), bytes).expect("the project is writable");
        }
    }
    let mut harness = Harness::start(model);
    for (number, project) in (0..OTHERS).zip(projects.iter().cycle()) {
        let session = harness.new_session(project);
        model.then(Reply::text(ANSWER));
        harness.prompt(&session, &format!("Session {number}"));
        harness.request("session/close", json!({"sessionId": session}));
    }
    for (title, entries) in [(LONG, LONG_ENTRIES), (SHORT, 10), (NEUTRAL, 10)] {
        let session = harness.new_session(&projects[0]);
        harness.entries = 0;
        for turn in 0.. {
            // The last turn is the same in each, and the long session's large items come just before it.
            let left = entries.saturating_sub(harness.entries);
            let mut prompt = vec![json!({"type": "text", "text": if turn == 0 { title } else { "Go on with it." }})];
            if turn % 100 == 99 || (11..=18).contains(&left) {
                let uri = format!("file://{}/picture.png", projects[0].display());
                prompt.push(json!({"type": "resource_link", "name": "picture.png", "uri": uri}));
                model.then(Reply::tool("execute_bash", json!({"command": "seq 300000"})).no_usage());
            }
            script_turn(model, turn, "");
            harness.request("session/prompt", json!({"sessionId": session, "prompt": prompt}));
            model.forget_requests();
            if left <= 10 {
                break;
            }
        }
    }
}

/// A turn that reads, searches, writes and answers. With no usage reported, the harness compacts by its own estimate.
pub fn script_turn(model: &ScriptedModel, turn: usize, ending: &str) {
    let text = format!("export const RATE = {turn};\nexport const BURST = 2 * RATE;\n");
    let work = Reply::text("I will look at the limiter first.")
        .call("read_file", json!({"path": "a.ts"}))
        .call("grep_search", json!({"query": format!("RATE = {turn}"), "includePattern": "a.ts"}))
        .call("fs_write", json!({"path": format!("limits/{}.ts", unique()), "text": text}));
    model.then(work.no_usage()).then(Reply::text(&format!("{ANSWER}{ending}")).no_usage());
}

fn unique() -> u128 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos()
}
