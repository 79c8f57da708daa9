//! What any ACP client may rely on.

use scripted_model::{Gate, Reply};
use serde_json::{Value, json};

use crate::client::choose;
use crate::world::*;

#[test]
fn an_unknown_version_gets_ours() {
    let mut world = World::plain();
    let answer = world.client.request("initialize", json!({"protocolVersion": 65535})).unwrap();
    assert_eq!((&answer["protocolVersion"], &answer["agentInfo"]["name"]), (&json!(1), &json!("belay")));
    assert!(answer["agentCapabilities"]["_meta"]["belay"]["methods"].to_string().contains("_belay/restore/apply"));
}

#[test]
fn bad_messages_are_answered_and_end_nothing() {
    let mut world = World::plain();
    world.client.write(b"{not json");
    world.client.write(b"\xff\xfe");
    world.client.write(b"\r");
    world.client.send(json!({"method": "_other/notification", "params": {}}));
    world.client.send(json!({"id": "text", "method": "_other/request"}));
    assert_eq!(world.client.wait_for(|message| message["id"] == "text")["error"]["code"], -32601);
    let codes: Vec<_> = world.client.received.iter().filter_map(|message| message["error"]["code"].as_i64()).collect();
    assert_eq!(codes, [-32700, -32700, -32601]);
    let missing = world.client.request("session/prompt", json!({"prompt": []})).unwrap_err();
    assert!(missing["code"] == -32602 && missing["message"].as_str().unwrap().contains("sessionId"), "{missing}");
    world.turn("still here", []);
}

#[test]
fn what_is_not_a_project_folder_is_refused_by_name() {
    let mut world = World::plain();
    world.user_writes("notes.txt", "");
    let cases = [
        (world.root.join("notes.txt"), "is a file"),
        (world.root.join("gone"), "does not exist"),
        ("here".into(), "absolute"),
    ];
    for (cwd, cause) in cases.into_iter().chain([(world.data().to_owned(), "own data")]) {
        let error = world.client.request("session/new", json!({"cwd": cwd, "mcpServers": []})).unwrap_err();
        assert!(error["message"].as_str().unwrap().contains(cause), "{error}");
    }
}

#[test]
fn a_plain_client_gets_only_standard_messages() {
    let mut world = World::plain();
    world.user_writes("a.txt", "one\n");
    world.turn("go", [replace("a.txt", "one", "two"), shell("echo '```'")]);
    world.restore(1, "all");
    let methods = world.client.received.iter().filter_map(|message| message["method"].as_str());
    assert!(methods.clone().all(|method| method.starts_with("session/")) && methods.count() > 5);
    assert_eq!(world.client.text("user_message_chunk"), "");
    let asked = world.client.all("session/request_permission");
    let diff = json!([{"type": "diff", "path": world.root.join("a.txt"), "oldText": "one\n", "newText": "two\n"}]);
    assert_eq!(asked[0]["toolCall"]["content"], diff);
    assert_eq!(asked[1]["toolCall"]["content"][0]["content"]["text"], "````sh\necho '```'\n````");
}

#[test]
fn links_and_embedded_files_reach_the_model() {
    let mut world = World::plain();
    world.model.then(Reply::text("Seen."));
    let prompt = json!([
        {"type": "text", "text": "Compare"},
        {"type": "resource_link", "name": "a", "uri": "https://example.org/a.rs"},
        {"type": "resource", "resource": {"uri": "file:///b.rs", "text": "UNSAVED"}},
    ]);
    world.call("session/prompt", json!({"prompt": prompt})).unwrap();
    let sent = world.model.last_request().user_texts().concat();
    assert!(sent.starts_with("Compare https://example.org/a.rs /b.rs") && sent.contains("UNSAVED"), "{sent}");
}

#[test]
fn load_replays_and_resume_does_not() {
    let mut world = World::plain();
    world.turn("first", [write("a.txt", "one")]);
    world.kill_and_restart();
    assert_eq!(
        (world.client.text("user_message_chunk"), world.client.text("agent_message_chunk")),
        ("first".into(), "Done.".into())
    );
    assert_eq!(world.client.updates("tool_call")[0]["status"], "completed");
    world.client = world.setup.start();
    world.call("session/resume", json!({"cwd": world.root})).unwrap();
    assert_eq!(world.client.timeline(), Vec::<String>::new());
    assert!(world.told().contains("first"));
}

#[test]
fn sessions_are_listed_and_deleted() {
    let mut world = World::plain();
    world.turn("Fix the parser\nIt drops commas.", []);
    let list =
        |world: &mut World, filter: Value| world.client.request("session/list", filter).unwrap()["sessions"].clone();
    let here = json!({"cwd": world.root});
    let listed = list(&mut world, here.clone());
    assert_eq!((&listed[0]["sessionId"], &listed[0]["title"]), (&json!(world.session), &json!("Fix the parser")));
    assert_eq!(list(&mut world, json!({"cwd": "/elsewhere"})), json!([]));
    for _twice in 0..2 {
        world.call("session/delete", json!({})).unwrap();
    }
    assert_eq!(list(&mut world, here), json!([]));
    assert_eq!(world.prompt("anyone?").unwrap_err()["code"], -32002);
}

#[test]
fn only_the_allow_option_approves() {
    let mut world = World::plain();
    for answer in [choose("deny"), choose("something else"), Some(json!({"nonsense": true}))] {
        world.client.answer = answer;
        assert!(world.turn("go", [shell("touch ran")])[0].contains("denied"));
    }
    assert_eq!(world.files(), "");
}

#[test]
fn a_cancel_right_behind_its_prompt_is_not_lost() {
    let mut world = World::plain();
    world.model.then(Reply::empty().hold(&Gate::new()));
    let prompt = world.begin_prompt("go");
    world.cancel();
    assert_eq!(world.client.finish(prompt).unwrap()["stopReason"], "cancelled");
}

#[test]
fn closing_a_busy_session_cancels_it() {
    let (mut world, gate) = (World::plain(), Gate::new());
    world.model.then(Reply::text("Half").hold(&gate));
    let prompt = world.begin_prompt("go");
    gate.wait_until_reached();
    assert_eq!(world.prompt("again").unwrap_err()["data"], json!({"code": "busy", "promptWithdrawn": true}));
    world.call("session/close", json!({})).unwrap();
    assert_eq!(world.client.finish(prompt).unwrap()["stopReason"], "cancelled");
    gate.wait_for_hang_up();
}
