//! Several clients on one session, and clients that stall, flood or vanish.

use scripted_model::{Gate, Reply};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;

use super::{join, served};
use crate::client::{Client, choose};
use crate::socket::close_code;
use crate::world::*;

fn is_approval(message: &Value) -> bool {
    message["method"] == "session/request_permission"
}

fn answer(client: &mut Client, option: &str) {
    let asked = client.wait_for(is_approval);
    client.send(json!({"id": asked["id"], "result": choose(option)}));
}

/// Until the turn that says "Done." has ended.
fn follow(client: &mut Client) {
    client.wait_for(|message| {
        message["params"]["update"]["content"]["text"].as_str().is_some_and(|text| text.ends_with("Done."))
    });
    while client.events("status").last().is_none_or(|event| event["status"] != "idle") {
        client.request("_belay/settings/get", json!({})).unwrap();
    }
}

#[test]
fn an_approval_goes_to_all_and_the_first_answer_wins() {
    let (mut world, link) = served();
    let (mut phone, mut broken) = (join(&world, &link), join(&world, &link));
    world.client.answer = None;
    world.model.then(shell("echo once >> ran")).then(Reply::text("Done."));
    let prompt = world.begin_prompt("go");
    let asked = broken.wait_for(is_approval);
    broken.send(json!({"id": asked["id"], "error": {"code": -32603, "message": "It cannot be shown."}}));
    broken.request("_belay/settings/get", json!({})).unwrap();
    answer(&mut phone, "allow");

    let withdrawal = world.client.wait_for(|message| message["method"] == "$/cancel_request");
    assert_eq!(withdrawal["params"]["requestId"], world.client.wait_for(is_approval)["id"]);
    answer(&mut world.client, "deny");
    assert_eq!(world.client.finish(prompt).unwrap()["stopReason"], "end_turn");
    follow(&mut phone);
    assert_eq!((world.files().as_str(), phone.timeline()), ("ran=once", world.client.timeline()));
}

#[test]
fn with_nobody_attached_the_turn_goes_on_and_an_approval_waits() {
    let ((mut world, link), gate) = (served(), Gate::new());
    world
        .model
        .then(Reply::text("One, ").hold(&gate).and_text("two.").call("execute_bash", json!({"command": "touch ran"})));
    world.model.then(Reply::text("Done."));
    world.begin_prompt("go");
    gate.wait_until_reached();
    world.client.input = None;
    gate.release();

    // The first to come back is lost again, with the question on its screen.
    join(&world, &link).wait_for(is_approval);
    let mut back = join(&world, &link);
    assert_eq!(world.files(), "");
    answer(&mut back, "allow");
    follow(&mut back);
    assert_eq!((world.files().as_str(), back.text("agent_message_chunk").as_str()), ("ran=", "One, two.Done."));
}

#[test]
fn whenever_a_client_joins_it_ends_up_with_no_gap_and_no_repeat() {
    let (mut world, link) = served();
    world.user_writes("a.txt", "one");
    let gates: Vec<_> = (0..12).map(|_| Gate::new()).collect();
    for round in gates.chunks(4) {
        let words = |reply: Reply, gate| (0..50).fold(reply.hold(gate), |reply, n| reply.and_text(&format!("{n} ")));
        world.model.then(round.iter().fold(Reply::empty(), words).call("read_file", json!({"path": "a.txt"})));
    }
    world.model.then(Reply::text("Done."));
    let prompt = world.begin_prompt("go");
    let join_in_the_flow = |gate: &Gate| {
        gate.wait_until_reached();
        gate.release();
        join(&world, &link)
    };
    let late: Vec<_> = gates.iter().map(join_in_the_flow).collect();
    world.client.finish(prompt).unwrap();
    for mut client in late {
        follow(&mut client);
        assert_eq!(client.timeline(), world.client.timeline());
    }
}

#[test]
fn a_plain_client_sees_the_prompts_of_others_and_its_closing_stops_nothing() {
    let ((mut world, link), gate) = (served(), Gate::new());
    world.setup.capabilities = json!({});
    let mut editor = join(&world, &link);
    world.model.then(Reply::text("Half").hold(&gate));
    let prompt = world.begin_prompt("FROM ELSEWHERE");
    gate.wait_until_reached();
    editor.request("session/close", json!({"sessionId": world.session})).unwrap();
    assert_eq!(editor.text("user_message_chunk"), "FROM ELSEWHERE");
    gate.release();
    assert_eq!(world.client.finish(prompt).unwrap()["stopReason"], "end_turn");
}

#[test]
fn a_client_that_stalls_is_dropped_and_holds_nobody_up() {
    let (mut world, link) = served();
    let mut stalled = link.socket();
    let load = json!({"sessionId": world.session, "cwd": world.root, "mcpServers": []});
    let load = json!({"jsonrpc": "2.0", "id": 1, "method": "session/load", "params": load});
    stalled.send(Message::text(load.to_string())).unwrap();
    // What is not JSON is quoted in its error, which this client never reads.
    let junk = Message::text("x".repeat(1 << 20));
    (0..20).for_each(|_| stalled.send(junk.clone()).unwrap());
    world.turn("while it is behind", [shell("touch ran")]);
    assert!((0..200).any(|_| stalled.send(junk.clone()).is_err()), "its queue has no bound");
    world.turn("after it is gone", []);
}

#[test]
fn a_flood_holds_nobody_up() {
    let (mut world, link) = served();
    let mut flood = link.socket();
    let (stop, stopped) = std::sync::mpsc::channel::<()>();
    let flooding = std::thread::spawn(move || {
        let request = Message::text(r#"{"jsonrpc": "2.0", "id": 1, "method": "session/list", "params": {}}"#);
        while stopped.try_recv() == Err(std::sync::mpsc::TryRecvError::Empty) && flood.send(request.clone()).is_ok() {}
    });
    world.turn("go", [shell("touch ran")]);
    assert!(!flooding.is_finished() && world.files() == "ran=");
    drop((stop, world));
    flooding.join().unwrap();
}

#[test]
fn a_message_over_the_limit_ends_only_its_connection() {
    let (mut world, link) = served();
    let mut socket = link.socket();
    // The head of a masked text frame of 33 MB: it is refused before any of it is held.
    let head = [&[0x81, 0xff][..], &(33u64 << 20).to_be_bytes(), &[0; 4]].concat();
    std::io::Write::write_all(socket.get_mut(), &head).unwrap();
    assert_eq!(close_code(&mut socket), Some(1009));
    world.turn("still here", []);
}

#[test]
fn a_stop_tells_the_clients_and_keeps_the_session() {
    let ((mut world, link), gate) = (served(), Gate::new());
    let mut socket = link.socket();
    world.model.then(Reply::text("Half").hold(&gate));
    world.begin_prompt("KEPT");
    gate.wait_until_reached();
    assert!(world.client.end());
    assert_eq!(close_code(&mut socket), Some(1001));
    world.kill_and_restart();
    assert!(world.told().contains("KEPT"));
}

#[test]
fn a_session_that_everyone_has_left_is_freed_unless_it_waits_for_an_answer() {
    let mut world = World::new();
    std::fs::create_dir_all(world.root.join(".kiro/hooks")).unwrap();
    let action = json!({"type": "command", "command": "echo ended >> ended"});
    let hooks = json!({"version": "v1", "hooks": [{"name": "end", "trigger": "SessionEnd", "action": action}]});
    world.user_writes(".kiro/hooks/all.json", &hooks.to_string());
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_belay"));
    command.args(["serve", "--listen", "0", "--free-after", "1"]).env_clear().envs(&world.setup.variables);
    world.client = world.setup.introduce(Client::start_server(command));
    world.turn("this one is left idle", []);

    world.session = world.new_session();
    world.client.received.clear();
    world.client.answer = None;
    world.model.then(shell("touch ran")).then(Reply::text("Done."));
    world.begin_prompt("this one is left asking");
    world.client.wait_for(is_approval);
    world.client.input = None;
    eventually(|| world.root.join("ended").exists());
    let mut back = join(&world, world.client.link.as_ref().unwrap());
    answer(&mut back, "allow");
    follow(&mut back);
    assert!(world.root.join("ran").exists() && world.text_of("ended") == "ended\n");
}

#[test]
fn two_hundred_sessions_stream_at_once_and_lose_nothing() {
    let ((world, link), gate) = (served(), Gate::new());
    let begin = |number: usize| {
        let mut client = world.setup.introduce(Client::connect(&link));
        let made = client.request("session/new", json!({"cwd": world.root, "mcpServers": []})).unwrap();
        world.model.then(Reply::text(&format!("{number} begins")).hold(&gate).and_text(&format!(", {number} ends")));
        let prompt = json!({"sessionId": made["sessionId"], "prompt": [{"type": "text", "text": "go"}]});
        let id = client.begin("session/prompt", prompt);
        client.wait_for(|message| message["params"]["update"]["sessionUpdate"] == "agent_message_chunk");
        (number, client, id)
    };
    let streaming: Vec<_> = (0..200).map(begin).collect();
    gate.release();
    for (number, mut client, id) in streaming {
        assert_eq!(client.finish(id).unwrap()["stopReason"], "end_turn");
        assert_eq!(client.text("agent_message_chunk"), format!("{number} begins, {number} ends"));
    }
}
