//! Damaged samples of all that the harness parses. It may refuse them, but must answer, and go on working.
//!
//! `BELAY_FUZZ="CASES SEED"` searches further. No damaged command is trusted or approved, so none runs.

mod damage;
mod requests;
mod samples;

use std::fs::{self, File};
use std::process::Command;

use scripted_model::{Reply, ScriptedModel};
use serde_json::{Value, json};

use self::damage::*;
use self::samples::*;
use crate::client::{Client, choose};
use crate::puppet::Puppet;
use crate::world::*;

fn wary(provider: &str) -> World {
    let mut world = World::with(|setup| drop(setup.variables.insert("BELAY_PROVIDER", provider.into())));
    world.setup.variables.insert("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}/no-bus", world.root.display()));
    let mut logged = Command::new(env!("CARGO_BIN_EXE_belay"));
    logged.arg("acp").env_clear().envs(&world.setup.variables).stderr(File::create(world.root.join("../log")).unwrap());
    world.client = world.setup.introduce(Client::start(logged));
    world.session = world.new_session();
    world.client.answer = choose("deny");
    world.user_writes("a.txt", "one\r\n\t\"two\" é\r\nthree\r\n");
    world
}

/// A debug build outlives a thread's panic, but a release would not.
fn survives(world: &mut World, case: u64, work: impl FnOnce(&mut World)) {
    let worked = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(world)));
    let log = world.text_of("../log");
    assert!(worked.is_ok() && !log.contains("panicked"), "case {case}: {log}");
    world.client.received.clear();
}

/// Well or badly.
fn answered(world: &mut World, case: u64, method: &str, params: Value) {
    survives(world, case, |world| drop(world.call(method, params)));
}

/// In a session of its own, since what was damaged may stay in the history.
fn apart(world: &mut World, case: u64, work: impl FnOnce(&mut World)) {
    survives(world, case, |world| {
        world.model.drop_script().forget_requests();
        work(world);
        // The next keeps an MCP server running.
        let next = world.new_session();
        world.call("session/delete", json!({})).unwrap();
        world.session = next;
    });
}

fn replied(world: &mut World, case: u64, prompt: &str, reply: Reply) {
    apart(world, case, |world| {
        world.model.then(reply).then(Reply::text("Done."));
        let prompt = world.begin_prompt(prompt);
        let is_answer = |message: &Value| message["id"] == prompt && message.get("method").is_none();
        world.client.wait_for(|message| is_answer(message) || message["params"]["event"]["kind"] == "retrying");
        world.cancel();
        world.client.wait_for(is_answer);
    });
}

fn put(world: &World, path: &str, bytes: impl AsRef<[u8]>) {
    let path = world.root.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

fn json(sample: &str) -> Value {
    serde_json::from_str(sample).unwrap()
}

#[test]
fn files_in_a_project() {
    let mut world = wary("openai-compatible");
    FILES.iter().for_each(|(name, sample)| put(&world, name, sample));
    for case in cases(120) {
        let (name, sample) = pick(FILES, case);
        put(&world, name, damaged(sample.as_bytes(), case));
        answered(&mut world, case, "_belay/setup/get", json!({}));
        answered(&mut world, case, "_kiro/permissions/explain", json!({"resource": "private/a.key"}));
        answered(&mut world, case, "_belay/spec/get", json!({"name": "s"}));
        answered(&mut world, case, "_belay/search/get", json!({}));
        put(&world, name, sample);
    }
    assert!(world.turn("go", [read("a.txt")])[0].contains("three"));
}

#[test]
fn shell_lines_and_a_repositorys_own_files() {
    let mut world = wary("openai-compatible");
    for git in ["init -q", "add a.txt"] {
        assert!(Command::new("git").args(git.split(' ')).current_dir(&world.root).status().unwrap().success());
    }
    let explain = |line: &str| json!({"capability": "shell", "resource": line});
    for case in cases(200) {
        answered(&mut world, case, "_kiro/permissions/explain", explain(&damaged_text(pick(LINES, case), case)));
        let path = world.root.join(".git").join(pick(&["index", "config", "HEAD"], case));
        let sample = fs::read(&path).unwrap();
        fs::write(&path, damaged(&sample, case)).unwrap();
        answered(&mut world, case, "_kiro/permissions/explain", explain("git diff"));
        fs::write(&path, sample).unwrap();
    }
    assert_eq!(world.call("_kiro/permissions/explain", explain("git diff")).unwrap()["effect"], "allow");
}

#[test]
fn streams_of_each_api() {
    for provider in ["anthropic", "openai", "openai-compatible", "ollama"] {
        let mut world = wary(provider);
        for case in cases(15) {
            let reply = Reply::text("Let me look.").reasoning("Hm.").call("read_file", json!({"path": "a.txt"}));
            replied(&mut world, case, "go", reply.usage(900, 20).damaged(case, damaged_text));
        }
        world.model.drop_script();
        assert!(world.turn("go", [read("a.txt")])[0].contains("three"));
    }
}

#[test]
fn calls_as_arguments_and_as_text() {
    let mut world = wary("openai-compatible");
    for case in cases(30) {
        let (tool, arguments) = pick(CALLS, case);
        replied(&mut world, case, "go", read("a.txt").raw_call(tool, &damaged_text(arguments, case)));
        replied(&mut world, case, "go", Reply::text(&damaged_text(pick(WRITTEN, case), case)).split(case));
    }
    assert_eq!(world.text_of("a.txt"), "one\r\n\t\"two\" é\r\nthree\r\n");
}

#[test]
fn messages_from_a_client() {
    let mut world = wary("openai-compatible");
    world.turn("go", []);
    let params =
        json!({"sessionId": world.session, "checkpointId": world.checkpoint(1), "scope": "all", "query": "é a"});
    for case in cases(200) {
        let method = pick(&["_belay/restore/preview", "_belay/files/find", "_belay/library/search"], case);
        let message = json!({"jsonrpc": "2.0", "id": "fuzz", "method": method, "params": params});
        world.client.write(damaged_text(&message.to_string(), case).as_bytes());
        answered(&mut world, case, "_belay/checkpoint/list", json!({}));
    }
    assert_eq!(world.told(), "go\nnext");
}

#[test]
fn the_users_own_files_as_belay_edits_them() {
    let mut world = wary("openai-compatible");
    let sample = |end| FILES.iter().find(|(name, _)| name.ends_with(end)).unwrap().1;
    let connection = json!({"provider": "vllm", "baseUrl": world.model.base_url(), "model": "m", "usesKey": false});
    world.client.request("_belay/connection/save", connection.clone()).unwrap();
    let settings = world.text_of("../data/settings.json");
    for case in cases(40) {
        put(&world, "../.kiro/settings/permissions.yaml", damaged_text(sample("permissions.yaml"), case));
        let rule =
            json!({"scope": "user", "effect": "deny", "capability": "shell", "patterns": [damaged_text("a *", case)]});
        answered(&mut world, case, "_belay/permissions/add", rule);
        put(&world, ".kiro/settings/mcp.json", damaged_text(sample("mcp.json"), case));
        answered(&mut world, case, "_belay/mcp/switch", json!({"name": "s", "on": false}));
        put(&world, "../data/settings.json", damaged_text(&settings, case));
        answered(&mut world, case, "_belay/settings/get", json!({}));
    }
}

#[test]
fn a_model_servers_lists_and_refusals() {
    let mut world = wary("openai-compatible");
    for case in cases(30) {
        world.model.route("/v1/models", Reply::status(200, damaged_text(MODEL_LIST, case)));
        let provider = pick(&["vllm", "ollama", "anthropic"], case);
        let connection = json!({"provider": provider, "baseUrl": world.model.base_url(), "key": "a-key-1234"});
        answered(&mut world, case, "_belay/connection/test", connection);
        replied(&mut world, case, "go", Reply::status(400, damaged_text(pick(REFUSALS, case), case)));
    }
}

#[test]
fn web_pages() {
    let (mut world, site) = (wary("openai-compatible"), ScriptedModel::start());
    world.client.answer = choose("allow");
    for case in cases(30) {
        let kind = if case % 4 == 0 { "text/html; charset=\"utf-16\"" } else { "text/html" };
        site.route("/a", Reply::status(200, damaged_text(PAGE, case)).header("content-type", kind));
        replied(&mut world, case, "go", Reply::tool("web_fetch", json!({"url": site.origin() + "/a"})));
    }
}

#[test]
fn an_mcp_servers_tools_questions_and_results() {
    let mut world = wary("openai-compatible");
    let puppet = Puppet::start(&mut world, "stdio");
    world.client.answer = choose("allow");
    let mut tools = Vec::new();
    for case in cases(30) {
        let question = reshaped(json(MCP_QUESTION), case);
        let question = json!({"jsonrpc": "2.0", "id": "q", "method": "elicitation/create", "params": question});
        let result = reshaped(json(MCP_RESULT), case);
        apart(&mut world, case, |world| drop(puppet.returns(world, format!("{question}\n{result}"))));
        tools.push((case, reshaped(json(&MCP_TOOL.replace("\"t\"", &format!("\"t{case}\""))), case)));
    }
    for tools in tools.chunks(50) {
        let (cases, tools): (Vec<u64>, Vec<Value>) = tools.iter().cloned().unzip();
        apart(&mut world, cases[0], |world| {
            assert_eq!(puppet.lists(world, json!({"tools": tools}))["state"], "ready");
            world.turn("go", []);
        });
    }
}

#[test]
fn prompts_and_what_hooks_and_commands_print() {
    let mut world = wary("openai-compatible");
    FILES.iter().filter(|(name, _)| name.ends_with(".md")).for_each(|(name, sample)| put(&world, name, sample));
    let action = json!({"type": "command", "command": "cat answer"});
    let hook = json!({"name": "a", "trigger": "PreToolUse", "matcher": "read_file", "action": action});
    put(&world, "../.kiro/hooks/a.json", json!({"version": "v1", "hooks": [hook]}).to_string());
    for case in cases(20) {
        let answer = HOOK_ANSWER.replace("block", pick(&["block", "approve"], case));
        put(&world, "answer", damaged(answer.as_bytes(), case));
        put(&world, "output", damaged(OUTPUT.as_bytes(), case));
        // With a `!` first, it would run.
        let prompt = format!("/{}", damaged_text(&pick(PROMPTS, case)[1..], case));
        replied(&mut world, case, &prompt, Reply::text("Done."));
        replied(&mut world, case, "go", read("a.txt").call("execute_bash", json!({"command": "cat output"})));
    }
}
