//! What the user and the agent say to each other besides prompts: steering, attachments, plans, questions and titles.

use scripted_model::{Gate, Reply};
use serde_json::{Value, json};

use crate::client::choose;
use crate::world::*;

pub const PIXEL: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

fn steer(world: &mut World, message: &str, after_turn: bool) -> Value {
    world.call("_session/steer", json!({"message": message, "afterTurn": after_turn})).unwrap()["messageId"].clone()
}

#[test]
fn messages_enter_at_the_next_boundary_or_after_the_turn_and_can_be_changed_until_then() {
    let (mut world, gate) = (World::new(), Gate::new());
    assert_eq!(steer(&mut world, "nobody is working", false), Value::Null);
    world.model.then(Reply::empty().hold(&gate).call("list_directory", json!({"path": "."})));
    world.model.then(Reply::text("Done.")).then(Reply::text("Done again."));
    let prompt = world.begin_prompt("go");
    gate.wait_until_reached();
    let [_, edited, withdrawn] =
        [("LATER", true), ("Use spaces", false), ("NEVER", false)].map(|(text, after)| steer(&mut world, text, after));
    world.call("_belay/queue/edit", json!({"messageId": edited, "text": "Use tabs"})).unwrap();
    world.call("_belay/queue/edit", json!({"messageId": withdrawn})).unwrap();
    gate.release();
    world.client.finish(prompt).unwrap();

    let heard: Vec<_> = world.model.requests().iter().map(|request| request.user_texts().pop().unwrap()).collect();
    assert!(
        heard[1].ends_with("Use tabs") && heard[2] == "LATER" && !world.model.last_request().text.contains("NEVER"),
        "{heard:?}"
    );
    assert_eq!(world.call("_belay/checkpoint/list", json!({})).unwrap()["checkpoints"].as_array().unwrap().len(), 2);
    assert!(world.call("_belay/queue/edit", json!({"messageId": edited})).is_err());
}

#[test]
fn a_message_that_arrives_during_the_last_answer_is_not_lost_nor_one_in_a_stopped_turn() {
    let (mut world, gate, stuck) = (World::new(), Gate::new(), Gate::new());
    world.model.then(Reply::text("Done.").hold(&gate)).then(Reply::empty().hold(&stuck));
    let prompt = world.begin_prompt("go");
    gate.wait_until_reached();
    steer(&mut world, "One more thing", false);
    gate.release();
    stuck.wait_until_reached();
    assert!(world.model.last_request().text.contains("One more thing"));
    let waiting = steer(&mut world, "And this", false);
    world.cancel();
    world.client.finish(prompt).unwrap();
    assert_eq!(world.call("_session/steer/clear", json!({})).unwrap()["messageIds"], json!([waiting]));
}

#[test]
fn files_folders_and_images_are_attached_but_ignored_ones_are_not() {
    let mut world = World::new();
    std::fs::create_dir(world.root.join("my docs")).unwrap();
    for (path, text) in [
        (".gitignore", "my docs/"),
        (".kiroignore", "payroll*"),
        ("my docs/plan.md", "THE PLAN"),
        ("payroll.txt", "CANARY"),
    ] {
        world.user_writes(path, text);
    }
    let link = |world: &World, path: &str| json!({"type": "resource_link", "name": path, "uri": format!("file://{}/{path}", world.root.display())});
    let image = |data: &str| json!({"type": "image", "mimeType": "image/png", "data": data});
    for (block, cause) in
        [(link(&world, "payroll.txt"), ".kiroignore"), (link(&world, "gone.txt"), "gone.txt"), (image("AAAA"), "image")]
    {
        let error = world.call("session/prompt", json!({"prompt": [block]})).unwrap_err();
        assert!(
            error["message"].as_str().unwrap().contains(cause) && error["data"]["promptWithdrawn"] == true,
            "{error}"
        );
    }
    world.model.then(Reply::text("Seen."));
    let prompt = json!([{"type": "text", "text": "Look"}, link(&world, "my%20docs/plan.md"), link(&world, "my%20docs"), image(PIXEL)]);
    world.call("session/prompt", json!({"prompt": prompt})).unwrap();
    let sent = world.model.last_request().text;
    assert!(sent.contains("THE PLAN") && sent.contains("data:image/png;base64,") && !sent.contains("CANARY"), "{sent}");
    let shown = &world.client.updates("user_message_chunk")[0];
    let kinds: Vec<_> =
        shown["_meta"]["belay"]["attachments"].as_array().unwrap().iter().map(|item| item["kind"].clone()).collect();
    assert_eq!((&shown["content"]["text"], json!(kinds)), (&json!("Look"), json!(["file", "folder", "image"])));
}

#[test]
fn mentions_are_found_by_a_few_letters() {
    let mut world = World::new();
    for (path, text) in [(".kiroignore", "payroll*"), ("payment_form.rs", ""), ("payroll.rs", ""), ("main.rs", "")] {
        world.user_writes(path, text);
    }
    assert_eq!(world.call("_belay/files/find", json!({"query": "payr"})).unwrap()["paths"], json!(["payment_form.rs"]));
}

#[test]
fn the_plan_is_shown_and_replayed() {
    let mut world = World::plain();
    let steps = json!({"steps": [{"text": "Read", "status": "completed"}, {"text": "Fix", "status": "in_progress"}]});
    let results =
        world.turn("go", [Reply::tool("update_plan", steps), Reply::tool("update_plan", json!({"steps": "all"}))]);
    assert!(results[1].contains("do not fit update_plan"), "{results:?}");
    world.kill_and_restart();
    assert_eq!(
        world.client.updates("plan")[0]["entries"][1],
        json!({"content": "Fix", "priority": "medium", "status": "in_progress"})
    );
}

#[test]
fn a_question_takes_an_option_the_users_own_words_or_nothing() {
    let mut world = World::new();
    let own_words =
        Some(json!({"outcome": {"outcome": "selected", "optionId": "deny"}, "_meta": {"belay": {"note": "Neither"}}}));
    for (answer, heard) in [(choose("answer_1"), "SQLite"), (own_words, "Neither"), (choose("answer_7"), "no answer")] {
        world.client.answer = answer;
        let question = Reply::tool("ask_user", json!({"question": "Which store?", "options": ["Redis", "SQLite"]}));
        assert!(world.turn("go", [question])[0].contains(heard));
    }
}

#[test]
fn a_turn_that_repeats_a_failing_call_is_stopped_with_the_reason() {
    let mut world = World::new();
    let edits = (0..4).flat_map(|n| [shell("exit 1"), write(&format!("{n}.txt"), "another try")]);
    world.turn("trying things is no loop", edits);
    for _ in 0..4 {
        world.model.then(read("absent.txt"));
    }
    assert_eq!(world.prompt("go").unwrap()["stopReason"], "max_turn_requests");
    assert!(world.client.events("stopped")[0]["message"].as_str().unwrap().contains("absent.txt"));
}

#[test]
fn a_long_first_prompt_gets_a_title_from_the_model() {
    let mut world = World::new();
    world.model.answer_side_requests(Reply::text("\"Fix the comma bug\"\n"));
    world.turn("Please look at the parser.\nIt drops commas.", []);
    world.client.wait_for(|message| message["params"]["update"]["title"] == "Fix the comma bug");
}

#[test]
fn spend_outlasts_a_restore_and_a_restart() {
    let mut world = World::new();
    world.model.then(Reply::text("Hi").usage(1000, 50).cached(900));
    world.prompt("go").unwrap();
    assert_eq!(world.client.events("spent")[0]["cached"], 900);
    world.restore(1, "all");
    world.kill_and_restart();
    let spend = &world.client.updates("usage_update")[0]["_meta"]["belay"]["spend"];
    assert_eq!((&spend["input"], &spend["output"]), (&json!(1000), &json!(50)));
}
