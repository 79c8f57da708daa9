//! The user's own commands, and messages that come back whole.

use scripted_model::{Gate, Reply};
use serde_json::{Value, json};

use crate::steering::PIXEL;
use crate::world::*;

fn send(world: &mut World, blocks: Value) {
    world.call("session/prompt", json!({"prompt": blocks})).unwrap();
}

#[test]
fn a_typed_command_runs_unasked_with_no_model_is_read_later_and_can_be_undone() {
    for mut world in [World::new(), World::plain()] {
        assert_eq!(world.prompt("!echo $((6 * 7)) | tee made.txt; exit 3").unwrap()["stopReason"], "end_turn");
        assert_eq!(world.files(), "made.txt=42");
        assert!(world.model.requests().is_empty() && world.client.all("session/request_permission").is_empty());
        assert!(world.client.updates("tool_call_update").last().unwrap()["content"].to_string().contains("42"));

        world.kill_and_restart();
        let told = world.told();
        assert!(told.contains("42\n[Exit code 3.]") && told.contains("!echo"), "{told}");
        assert_eq!(world.client.updates("session_info_update").last().unwrap()["title"], "next");
        world.restore(1, "turn");
        assert_eq!(world.files(), "");
    }
}

#[test]
fn only_what_the_user_typed_is_a_command() {
    let mut world = World::plain();
    let (line, text) = ("!touch ran", |text: &str| json!({"type": "text", "text": text}));
    let attached = |uri: &str| json!({"type": "resource", "resource": {"uri": uri, "text": line}});
    world.user_writes("notes.txt", line);
    let link = json!({"type": "resource_link", "name": line, "uri": line});
    for blocks in [
        json!([attached("pasted:notes")]),
        json!([attached(line)]),
        json!([link]),
        json!([text("!true;"), attached("touch ran")]),
        json!([text(" !touch ran")]),
        json!([text("![ran](x) && touch ran")]),
    ] {
        let asked = world.model.requests().len();
        world.model.then(Reply::text(line));
        send(&mut world, blocks);
        assert_eq!(world.model.requests().len(), asked + 1);
    }
    world.turn("read it", [read("notes.txt")]);
    assert!(!world.root.join("ran").exists());
}

#[test]
fn a_typed_command_obeys_denials_waits_for_a_turn_and_can_be_stopped() {
    let (mut world, gate) = (World::new(), Gate::new());
    world.user_writes(".kiroignore", "payroll*");
    world.user_writes("payroll.txt", "CANARY");
    assert_eq!(world.prompt("! ").unwrap_err()["data"]["promptWithdrawn"], true);
    world.prompt("!cat payroll.txt").unwrap();

    world
        .model
        .then(Reply::empty().hold(&gate).call("list_directory", json!({"path": "."})))
        .then(Reply::text("Done."));
    let prompt = world.begin_prompt("go");
    gate.wait_until_reached();
    world.call("_session/steer", json!({"message": "!touch begun; sleep 600"})).unwrap();
    gate.release();
    eventually(|| world.root.join("begun").exists());
    world.cancel();
    assert_eq!(world.client.finish(prompt).unwrap()["stopReason"], "cancelled");
    let request = world.model.last_request().text;
    assert!(request.contains("Refused") && !request.contains("CANARY") && !request.contains("begun"), "{request}");
    assert!(world.told().contains("Stopped by the user"));
}

#[test]
fn pasted_things_steer_a_turn_and_waiting_messages_outlive_the_harness() {
    let (mut world, gate, stuck) = (World::new(), Gate::new(), Gate::new());
    world.model.then(Reply::text("Done.").hold(&gate)).then(Reply::empty().hold(&stuck));
    world.begin_prompt("go");
    gate.wait_until_reached();
    let log = json!({"kind": "text", "name": "Pasted text", "text": "THE LOG"});
    let picture = json!({"kind": "image", "mimeType": "image/png", "data": PIXEL});
    world.call("_session/steer", json!({"message": "Like this", "attachments": [picture, log]})).unwrap();
    world.call("_session/steer", json!({"message": "Later", "afterTurn": true, "attachments": [log]})).unwrap();
    gate.release();
    stuck.wait_until_reached();
    let request = world.model.last_request();
    assert!(request.images().len() == 1 && request.text.contains("THE LOG"));

    world.kill_and_restart();
    let waiting = world.client.events("queue").pop().unwrap()["messages"].clone();
    assert_eq!(
        waiting,
        json!([{"id": waiting[0]["id"], "text": "Later", "afterTurn": true, "held": true, "attachments": [log]}])
    );
    assert!(!world.told().contains("Later"));
    world.call("session/delete", json!({})).unwrap();
    assert_eq!(std::fs::read_dir(world.data().join("queues")).unwrap().count(), 0);
}

#[test]
fn a_dropped_prompt_is_recalled_with_its_attachments() {
    let mut world = World::new();
    std::fs::create_dir(world.root.join("src")).unwrap();
    world.user_writes("src/a.txt", "text");
    let link = |path: &str| json!({"type": "resource_link", "name": path, "uri": format!("file://{}/{path}", world.root.display())});
    let blocks = json!([
        {"type": "text", "text": "Look"},
        link("src/a.txt"),
        {"type": "resource", "resource": {"uri": "pasted:Pasted%20text%2C%201%20line", "text": "é</attached>"}},
        {"type": "image", "mimeType": "image/png", "data": PIXEL},
        link("src/"),
    ]);
    world.model.then(Reply::text("Seen."));
    send(&mut world, blocks);
    let checkpoint = json!({"checkpointId": world.checkpoint(1)});
    world.restore(1, "all");

    let written = world.call("_belay/checkpoint/prompt", checkpoint).unwrap();
    let [file, pasted, picture, folder] = &written["attachments"].as_array().unwrap()[..] else { panic!("{written}") };
    assert_eq!(
        [&written["text"], &file["path"], &picture["kind"], &folder["path"]],
        ["Look", "src/a.txt", "image", "src/"]
    );
    assert_eq!(*pasted, json!({"kind": "text", "name": "Pasted text, 1 line", "text": "é</attached>"}));
}
