//! Long sessions in a small window.

use scripted_model::{Gate, Reply};
use serde_json::json;

use crate::world::*;

const WINDOW: usize = 8000;

/// Its model counts nothing, so the meter follows what is really sent.
fn small_window() -> World {
    let world = World::with(|setup| drop(setup.variables.insert("BELAY_CONTEXT_WINDOW", WINDOW.to_string())));
    world.model.answer_side_requests(Reply::text("NOTES"));
    (0..12).for_each(|n| world.user_writes(&format!("{n}.txt"), &format!("filler {n} for the window\n").repeat(150)));
    world
}

fn read_files(world: &mut World, prompt: &str, numbers: impl IntoIterator<Item = usize>) -> serde_json::Value {
    for number in numbers {
        world.model.then(read(&format!("{number}.txt")).no_usage());
    }
    world.model.then(Reply::text("Done.").no_usage());
    world.prompt(prompt).unwrap()["stopReason"].clone()
}

#[test]
fn a_long_turn_goes_on_with_the_users_words_the_plan_and_the_changed_files() {
    let mut world = small_window();
    world.user_writes("huge.txt", &"A long line of filler that goes on and on.\n".repeat(1500));
    world.model.then(write("made.txt", "x").no_usage()).then(read("huge.txt").no_usage());
    world
        .model
        .then(Reply::tool("update_plan", json!({"steps": [{"text": "OPEN STEP", "status": "pending"}]})).no_usage());
    assert_eq!(read_files(&mut world, "LEAVE THE API ALONE", 0..12), "end_turn");

    let last = world.model.last_request();
    let summary = &last.user_texts()[0];
    assert!(
        ["LEAVE THE API ALONE", "NOTES", "OPEN STEP", "made.txt"].iter().all(|kept| summary.contains(kept)),
        "{summary}"
    );
    assert!(last.last_result().unwrap().contains("filler 11") && !last.text.contains("filler 0"));
    let largest =
        world.model.requests().iter().chain(&world.model.other_requests()).map(|request| request.text.len()).max();
    assert!(largest.unwrap() / 4 < WINDOW, "{largest:?}");
    assert_eq!(world.client.events("compacted").pop().unwrap()["summary"], *summary);
    world.kill_and_restart();
    world.turn("more", []);
    assert!(world.model.last_request().extends(&last) || world.client.events("compacting").len() == 1);
}

#[test]
fn restore_and_rewind_work_across_a_compaction() {
    let mut world = small_window();
    read_files(&mut world, "first", [0]);
    read_files(&mut world, "second", 1..8);
    assert!(!world.model.last_request().text.contains("filler 0"));
    let checkpoint = world.checkpoint(2);
    let branch = world.call("_belay/session/rewind", json!({"checkpointId": checkpoint})).unwrap();
    world.restore(2, "all");
    for session in [world.session.clone(), branch["sessionId"].as_str().unwrap().into()] {
        world.session = session;
        assert_eq!(world.told(), "first\nnext");
        assert!(world.model.last_request().text.contains("filler 0"));
    }
}

#[test]
fn it_can_be_asked_for_and_a_failed_summary_changes_nothing() {
    let mut world = small_window();
    read_files(&mut world, "first", [0, 1]);
    for failure in [Reply::empty(), Reply::error(401, "No")] {
        world.model.answer_side_requests(failure);
        assert!(world.call("_kiro/session/compact", json!({})).unwrap_err().to_string().contains("not compacted"));
    }
    let gate = Gate::new();
    world.model.answer_side_requests(Reply::empty().hold(&gate));
    let slow = world.begin_prompt("/compact");
    gate.wait_until_reached();
    world.cancel();
    assert!(
        world.client.finish(slow).unwrap()["stopReason"] == "cancelled" && world.client.events("compacted").is_empty()
    );

    world.model.answer_side_requests(Reply::text("NOTES"));
    let before = world.client.updates("usage_update").pop().unwrap()["used"].as_u64();
    world.prompt("/compact").unwrap();
    assert!(
        world.client.updates("usage_update").pop().unwrap()["used"].as_u64() < before && world.told().contains("NOTES")
    );
}

#[test]
fn an_overflow_is_met_with_one_compaction() {
    let mut world = small_window();
    let overflow = || Reply::error(400, "prompt is too long: 9000 tokens > 8000 maximum");
    read_files(&mut world, "first", [0, 1]);
    world.turn("second", [overflow()]);
    assert_eq!(world.client.events("compacted").len(), 1);
    world.model.then(overflow()).then(overflow());
    assert_eq!(world.prompt("third").unwrap_err()["data"]["promptWithdrawn"], true);
}

#[test]
fn reloading_the_same_files_for_ever_is_stopped() {
    let mut world = small_window();
    assert_eq!(read_files(&mut world, "go", (0..3).cycle().take(60)), "max_turn_requests");
    assert!(world.client.events("stopped")[0]["message"].as_str().unwrap().contains("larger window"));
}

#[test]
fn kiros_settings_apply_and_what_cannot_shrink_is_named() {
    let mut world = small_window();
    std::fs::create_dir_all(world.root.join(".kiro/settings")).unwrap();
    world.user_writes(".kiro/settings/cli.json", r#"{"chat.disableAutoCompaction": true}"#);
    read_files(&mut world, "go", 0..8);
    assert!(world.client.events("compacting").is_empty());

    world.user_writes(".kiro/settings/cli.json", "{}");
    world.user_writes("AGENTS.md", &"A rule. ".repeat(3000));
    world.session = world.new_session();
    read_files(&mut world, "go", [0]);
    assert!(
        world.client.events("compacting").is_empty()
            && world.client.events("problem")[0].to_string().contains("AGENTS.md")
    );
}
