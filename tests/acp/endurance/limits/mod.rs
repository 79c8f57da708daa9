//! Just past each limit and far past it, under a cap on memory and processor time, Belay names the limit and goes on.

mod checkpoints;
mod commands;
mod hosts;
mod mcp;
mod models;
mod review;
mod setup;
mod specs;
mod turns;
mod web;

use std::collections::HashSet;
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
    capped_with(&[])
}

fn capped_with(variables: &[(&'static str, &str)]) -> World {
    let world = World::with(|setup| {
        setup.websocket = false;
        setup.variables.extend(variables.iter().map(|(name, value)| (*name, value.to_string())));
    });
    cap(&world);
    world
}

fn cap(world: &World) {
    let process = format!("--pid={}", world.client.process.id());
    assert!(Command::new("prlimit").args(CAPS).arg(process).status().unwrap().success());
}

fn file(world: &World, path: &str, size: usize) -> PathBuf {
    let path = world.root.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    File::create(&path).unwrap().set_len(size as u64).unwrap();
    path
}

fn put(world: &World, path: &str, text: impl ToString) -> PathBuf {
    let path = file(world, path, 0);
    fs::write(&path, text.to_string()).unwrap();
    path
}

/// Empty files, named by numbers. They are hard links, which are the quickest to make.
fn crowd(world: &World, folder: &str, count: usize) {
    let first = file(world, &format!("{folder}/0"), 0);
    (1..count).for_each(|number| fs::hard_link(&first, first.with_file_name(number.to_string())).unwrap());
}

fn git(world: &World, arguments: &str) {
    assert!(Command::new("git").args(arguments.split(' ')).current_dir(&world.root).status().unwrap().success());
}

/// Holds the model's next `all` answers until `held` are asked for. Returns the most calls that were ever running.
fn most_at_once(world: &mut World, prompt: &str, held: usize, all: usize) -> usize {
    let gates: Vec<_> = (0..all).map(|_| Gate::new()).collect();
    gates.iter().for_each(|gate| _ = world.model.then(Reply::text("TASK DONE").hold(gate)));
    world.model.then(Reply::text("Done."));
    let prompt = world.begin_prompt(prompt);
    gates[..held].iter().for_each(Gate::wait_until_reached);
    gates.iter().for_each(Gate::release);
    world.client.finish(prompt).unwrap();
    let (mut running, mut most) = (HashSet::new(), 0);
    for update in world.client.all("session/update").iter().map(|params| &params["update"]) {
        match update["status"].as_str() {
            Some("in_progress") => running.insert(update["toolCallId"].to_string()),
            Some(_) => running.remove(&update["toolCallId"].to_string()),
            None => false,
        };
        most = most.max(running.len());
    }
    most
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

fn tiny_values(count: usize) -> String {
    format!("[{}0]", "0,".repeat(count - 1))
}

fn nested(depth: usize) -> String {
    "[".repeat(depth) + &"]".repeat(depth)
}

#[test]
fn a_line_that_is_too_long_deep_or_crowded_ends_nothing() {
    let mut world = capped();
    let deep = |depth| format!(r#"{{"jsonrpc": "2.0", "method": "a", "params": {}}}"#, nested(depth));
    let crowded = |count| format!(r#"{{"jsonrpc": "2.0", "method": "a", "params": {}}}"#, tiny_values(count));
    for line in [letters(64 * MB + 1), deep(129), deep(100_000), crowded(1_000_001), crowded(20_000_000)] {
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
        let patterns = [letters(past(4096))];
        let rule = json!({"scope": "session", "effect": "allow", "capability": "shell", "patterns": patterns});
        refused(world.call("_belay/permissions/add", rule), "4096 bytes");
        let host = json!({"address": world.model.origin(), "name": letters(past(64)), "token": "a", "tunnel": false});
        refused(world.client.request("_belay/hosts/add", host), "64 letters");
    }
    for size in [32 * MB + 1, VAST] {
        let uri = format!("file://{}", file(&world, "../a.png", size).display());
        let link = json!({"type": "resource_link", "uri": uri, "name": "a"});
        refused(world.call("session/prompt", json!({"prompt": [link]})), "32 MB");
    }
    let image = json!({"type": "image", "mimeType": "image/png", "data": "AAAA".repeat(32 * MB / 3 + 1)});
    refused(world.call("session/prompt", json!({"prompt": [image]})), "32 MB");
    world.turn("hello", []);
}

#[test]
fn a_clients_unanswered_requests_are_limited() {
    let mut world = capped();
    let revision = world.call("_belay/spec/watch", json!({})).unwrap()["revision"].take();
    for _ in 0..5000 {
        world.client.begin("_belay/spec/watch", json!({"sessionId": world.session, "revision": revision}));
    }
    world.client.wait_for(|message| message["error"]["data"]["code"] == "busy");
}

#[test]
fn long_lists_come_in_part() {
    let mut world = capped();
    (0..2001).for_each(|number| fs::create_dir(world.root.join(number.to_string())).unwrap());
    assert_eq!(world.client.request("_belay/folders/list", json!({"path": world.root})).unwrap()["unlisted"], 1);
    world.turn("go", [write("a", &"a\n".repeat(5000))]);
    let lines = world.call("_belay/changes/lines", json!({"path": "a", "start": 1, "count": u32::MAX})).unwrap();
    assert_eq!(lines["lines"].as_array().unwrap().len(), 1000);
    assert_eq!(world.turn("go", [read("a")])[0].lines().filter(|line| *line == "a").count(), 2000);
}

#[test]
fn only_the_start_of_a_mention_is_matched() {
    let (mut world, path) = (capped(), format!("{0}/{0}", letters(150)));
    file(&world, &path, 0);
    for (matching, found) in [(255, json!([])), (256, json!([path]))] {
        let query = path[..matching].to_owned() + &"z".repeat(MB);
        assert_eq!(world.call("_belay/files/find", json!({"query": query})).unwrap()["paths"], found);
    }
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
        let steps = vec![json!({"text": "a", "status": "pending"}); past(50)];
        let calls = [
            (Reply::tool("update_plan", json!({"steps": steps})), "50 steps"),
            (Reply::tool("ask_user", json!({"question": "a", "options": vec!["a"; past(8)]})), "8 options"),
            (Reply::tool("delete_file", json!({"path": "large"})), "16 MB"),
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
fn vast_files_of_gits_are_not_read() {
    let mut world = capped();
    file(&world, ".git/HEAD", VAST);
    for size in [4 * MB + 1, VAST] {
        file(&world, "inner/.gitignore", size);
        let search = Reply::tool("grep_search", json!({"query": "a"}));
        names(&world.turn("go", [search, write(&size.to_string(), "a")])[0], ".gitignore is larger than 4 MB");
        let judged = world.call("_kiro/permissions/explain", json!({"capability": "shell", "resource": "rg a"}));
        names(&judged.unwrap().to_string(), "cannot check all");
    }
}

#[test]
fn the_command_line_reads_no_input_without_end() {
    let (world, endless) = (capped(), || Stdio::from(File::open("/dev/zero").unwrap()));
    names(&run(&world, &["chat"], endless()), "4 MB");
    let url = world.model.base_url();
    names(&run(&world, &["auth", "add", "openai-compatible", "--base-url", &url, "--model", "m"], endless()), "8,192");
    put(&world, "long", letters(1025));
    names(&run(&world, &["serve", "--listen", "0", "--token-file", "long"], Stdio::null()), "16 to 1024");
    for size in [MB + 1, VAST] {
        file(&world, "large", size);
        for options in [&["--token-file", "large"][..], &["--tls-cert", "large", "--tls-key", "large"]] {
            names(&run(&world, &[&["serve", "--listen", "0"], options].concat(), Stdio::null()), "1 MB");
        }
    }
}

#[test]
fn a_cloud_session_past_a_limit_is_refused_before_it_is_cloned() {
    let mut world = World::with(|setup| setup.websocket = true);
    cap(&world);
    let url = world.model.origin().replace("http:", "https:") + "/a/b.git";
    for times in [1, 5] {
        for (field, text, limit) in [
            ("prompt", letters(times * MB + 1), "1 MB"),
            ("setup", letters(times * (64 << 10) + 1), "64 kB"),
            ("url", url.clone() + &letters(times * 2000), "2,000"),
        ] {
            let mut start = json!({"url": url, "base": "", "setup": "", "prompt": "go", "hold": false});
            start[field] = json!(text);
            refused(world.client.request("_belay/cloud/start", start), limit);
        }
    }
}

#[test]
fn a_request_with_too_large_a_head_ends_only_its_connection() {
    let mut world = World::with(|setup| setup.websocket = true);
    cap(&world);
    let link = world.client.link.clone().unwrap();
    for (size, is_let_in) in [(60 << 10, true), (200 << 10, false), (16 * MB, false)] {
        let request = link.request_with(&[("authorization", &link.bearer()), ("x-padding", &letters(size))]);
        assert_eq!(tokio_tungstenite::tungstenite::connect(request).is_ok(), is_let_in, "{size}");
    }
    world.turn("hello", []);
}
