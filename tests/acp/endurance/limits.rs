//! Just past each limit and far past it, under a cap on memory and processor time, Belay names the limit and goes on.

use std::cell::RefCell;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use scripted_model::{Gate, Reply};
use serde_json::{Value, json};

use crate::world::*;

const MB: usize = 1 << 20;
/// Four times the cap on memory. A file of this size is sparse, and takes no space.
const VAST: usize = 4 << 30;
const CAPS: [&str; 2] = ["--data=1073741824", "--cpu=60"];

fn capped() -> World {
    let world = World::with(|setup| setup.websocket = false);
    let process = format!("--pid={}", world.client.process.id());
    assert!(Command::new("prlimit").args(CAPS).arg(process).status().unwrap().success());
    world
}

fn file(world: &World, path: &str, size: usize) -> PathBuf {
    let path = world.root.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    File::create(&path).unwrap().set_len(size as u64).unwrap();
    path
}

/// All that `belay` prints.
fn run(world: &World, arguments: &[&str], input: Stdio) -> String {
    let mut command = Command::new("prlimit");
    command.args(CAPS).arg(env!("CARGO_BIN_EXE_belay")).args(arguments);
    let ended =
        command.env_clear().envs(&world.setup.variables).current_dir(&world.root).stdin(input).output().unwrap();
    assert!(ended.status.code().is_some(), "{arguments:?} was ended by a signal");
    String::from_utf8([ended.stdout, ended.stderr].concat()).unwrap()
}

#[track_caller]
fn names(said: &str, limit: &str) {
    assert!(said.contains(limit), "{limit:?} is not in {said:.500}");
}

#[track_caller]
fn refused(answer: Result<Value, Value>, limit: &str) {
    names(answer.unwrap_err()["message"].as_str().unwrap(), limit);
}

fn letters(count: usize) -> String {
    "a".repeat(count)
}

fn nested(depth: usize) -> String {
    "[".repeat(depth) + &"]".repeat(depth)
}

#[test]
fn a_line_that_is_too_long_deep_or_crowded_ends_nothing() {
    let mut world = capped();
    let deep = |depth| format!(r#"{{"jsonrpc": "2.0", "method": "a", "params": {}}}"#, nested(depth));
    let crowded = |count| format!(r#"{{"jsonrpc": "2.0", "method": "a", "params": [{}0]}}"#, "0,".repeat(count));
    for line in [letters(64 * MB + 1), deep(129), deep(100_000), crowded(1_000_000), crowded(20_000_000)] {
        world.client.received.clear();
        world.client.write(line.as_bytes());
        world.client.wait_for(|message| message["error"]["code"] == -32700);
    }
    // Commas in a text are no values.
    refused(world.call("_belay/library/search", json!({"query": "\",".repeat(MB)})), "500 characters");
}

#[test]
fn requests_past_a_limit_are_refused() {
    let mut world = capped();
    for times in [1, 3] {
        let past = |limit: usize| limit * times + 1;
        refused(world.prompt(&letters(past(4 * MB))), "4 MB");
        let texts = vec![json!({"type": "resource", "resource": {"uri": "x:a", "text": "a"}}); past(50)];
        refused(world.call("session/prompt", json!({"prompt": texts})), "50 attachments");
        refused(world.call("_belay/session/arrange", json!({"title": letters(past(200))})), "200 characters");
        refused(world.call("_belay/library/search", json!({"query": letters(past(500))})), "500 characters");
        let work = json!({"kind": "create", "description": "a", "workflow": "quick", "name": letters(past(100))});
        refused(world.call("_belay/spec/start", json!({"work": work})), "100 bytes");
        let work = json!({"kind": "create", "description": letters(past(4 * MB)), "workflow": "quick"});
        refused(world.call("_belay/spec/start", json!({"work": work})), "4 MB");
    }
    for size in [32 * MB + 1, VAST] {
        let uri = format!("file://{}", file(&world, "../a.png", size).display());
        let link = json!({"type": "resource_link", "uri": uri, "name": "a"});
        refused(world.call("session/prompt", json!({"prompt": [link]})), "32 MB");
    }
    world.turn("hello", []);
}

#[test]
fn waiting_messages_are_limited_in_number_and_cannot_be_edited_past_a_prompts_size() {
    let (mut world, gate) = (capped(), Gate::new());
    world.model.then(Reply::text("Wait.").hold(&gate));
    world.begin_prompt("go");
    world.model.wait_for_request(1);
    let mut steer = || world.call("_session/steer", json!({"message": "more"}));
    let queued: Vec<Value> = (0..100).map(|_| steer().unwrap()).collect();
    refused(steer(), "100 messages");
    let edit = json!({"messageId": queued[0]["messageId"], "text": letters(4 * MB + 1)});
    refused(world.call("_belay/queue/edit", edit), "4 MB");
}

#[test]
fn calls_past_a_limit_tell_the_model_which() {
    let mut world = capped();
    for (times, size) in [(1, 16_000_001), (5, VAST)] {
        let past = |limit: usize| limit * times + 1;
        file(&world, "large", size);
        let calls = [
            (read("large"), "16 MB"),
            (read(&letters(past(4096))), "4096 bytes"),
            (Reply::tool("grep_search", json!({"query": letters(past(10_000))})), "10000 bytes"),
            (shell(&format!("echo {}", letters(past(128 << 10)))), "more than Belay judges"),
            (shell(&("$(".repeat(past(24)) + "true" + &")".repeat(past(24)))), "more than Belay judges"),
            (shell(&"true;".repeat(past(2000))), "more than Belay judges"),
        ];
        for (call, limit) in calls {
            names(&world.turn("go", [call])[0], limit);
        }
    }
}

#[test]
fn a_list_without_end_fails_its_server_and_is_named_as_the_cause() {
    const SERVER: &str = r#"
import json, sys
for line in sys.stdin:
    asked = json.loads(line)
    if "id" in asked:
        about = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "a", "version": "1"}}
        result = about if asked["method"] == "initialize" else {"tools": [], "nextCursor": str(asked["id"])}
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], "result": result}), flush=True)
"#;
    let mut world = capped();
    let servers =
        json!({"mcpServers": {"a": {"command": "python3", "args": ["-c", SERVER], "versionNegotiation": "legacy"}}});
    fs::write(file(&world, "../.kiro/settings/mcp.json", 0), servers.to_string()).unwrap();
    world.session = world.new_session();
    let world = RefCell::new(world);
    let server = || world.borrow_mut().call("_belay/mcp/list", json!({})).unwrap()["servers"][0].clone();
    eventually(|| server()["state"] == "failed");
    names(server()["error"].as_str().unwrap(), "200 pages");
}

#[test]
fn vast_files_of_gits_are_not_read() {
    let mut world = capped();
    file(&world, ".git/HEAD", VAST);
    for size in [4 * MB + 1, VAST] {
        file(&world, "inner/.gitignore", size);
        let search = Reply::tool("grep_search", json!({"query": "a"}));
        names(&world.turn("go", [search, write(&size.to_string(), "a")])[0], ".gitignore is larger than 4 MB");
    }
}

#[test]
fn setup_past_a_limit_is_reported() {
    let world = capped();
    for (size, depth) in [((256 << 10) + 1, 129), (VAST, 20_000)] {
        file(&world, ".kiro/steering/large.md", size);
        file(&world, &format!(".kiro/steering/{}a.md", "a/".repeat(17)), 1);
        file(&world, ".kiro/specs/a/tasks.md", size.max(4_000_001));
        world.user_writes(".kiro/steering/nested.md", &format!("---\na: {}\n---\n", nested(depth)));
        world.user_writes(".kiro/steering/wide.md", &"#[[file:wide.md]]\n".repeat(201));
        let report = run(&world, &["check"], Stdio::null());
        for limit in ["256 kB", "16 folders deep", "4 MB", "not valid YAML", "references past 200"] {
            names(&report, limit);
        }
    }
}

#[test]
fn the_command_line_reads_no_input_without_end() {
    let (world, endless) = (capped(), || Stdio::from(File::open("/dev/zero").unwrap()));
    names(&run(&world, &["chat"], endless()), "4 MB");
    let url = world.model.base_url();
    names(&run(&world, &["auth", "add", "openai-compatible", "--base-url", &url, "--model", "m"], endless()), "8,192");
    for size in [MB + 1, VAST] {
        file(&world, "large", size);
        for options in [&["--token-file", "large"][..], &["--tls-cert", "large", "--tls-key", "large"]] {
            names(&run(&world, &[&["serve", "--listen", "0"], options].concat(), Stdio::null()), "1 MB");
        }
    }
}
