//! Restore, Undo, Redo and Rewind: the files, the conversation, and what the model is told.

mod wine;

use scripted_model::{Gate, Reply};
use serde_json::{Value, json};

use crate::world::*;

fn lines(edits: &[(usize, &str)]) -> String {
    let line = |n| edits.iter().find(|(at, _)| *at == n).map_or(format!("line {n}\n"), |(_, text)| format!("{text}\n"));
    (1..=30).map(line).collect()
}

fn summary(plan: &Value) -> Vec<String> {
    let text = |file: &Value, name: &str| file[name].as_str().unwrap().to_owned();
    plan["files"]
        .as_array()
        .unwrap()
        .iter()
        .map(|file| ["path", "action", "story"].map(|name| text(file, name)).join(": "))
        .collect()
}

#[test]
fn restore_takes_back_edits_commands_and_turns_and_keeps_the_users_work() {
    let mut world = World::new();
    world.user_writes("a.txt", &lines(&[]));
    world.user_writes("b.txt", "b\n");
    world.turn("KEPT", []);
    world.turn("DROPPED", [replace("a.txt", "line 2\n", "agent\n"), shell("mv b.txt c.txt")]);
    world.user_writes("a.txt", &lines(&[(2, "agent"), (20, "mine")]));
    let target = json!({"checkpointId": world.checkpoint(2)});
    let plan = world.call("_belay/restore/preview", target.clone()).unwrap();
    let expected = [
        "a.txt: merge: Edited by the agent, then by you",
        "b.txt: recreate: Deleted by mv b.txt c.txt",
        "c.txt: delete: Created by mv b.txt c.txt",
    ];
    assert_eq!(summary(&plan), expected);
    assert_eq!(
        (&plan["turnsDropped"], &plan["messagesDropped"], &plan["prompt"]),
        (&json!(1), &json!(4), &json!("DROPPED"))
    );
    let diff = world
        .call("_belay/restore/diff", json!({"planId": plan["planId"], "path": "a.txt", "choice": "revert"}))
        .unwrap();
    assert!(diff.to_string().contains(r#""-agent","+line 2""#) && diff.to_string().contains("=mine"), "{diff}");

    world.apply(target);
    assert_eq!((world.text_of("a.txt"), world.text_of("b.txt")), (lines(&[(20, "mine")]), "b\n".into()));
    let shown = world.client.timeline();
    assert!(shown.len() == 3 && shown[2].contains(r#""dropped":["DROPPED"]"#), "{shown:?}");
    let told = world.told();
    assert!(
        told.contains("KEPT") && !told.contains("DROPPED") && told.contains("a.txt") && !told.contains("b.txt"),
        "{told}"
    );
}

#[test]
fn a_plan_that_is_no_longer_true_is_refused() {
    let mut world = World::new();
    world.turn("go", [write("a.txt", "agent")]);
    let mut target = json!({"checkpointId": world.checkpoint(1)});
    target["planId"] = world.call("_belay/restore/preview", target.clone()).unwrap()["planId"].clone();
    let mut mistyped = target.clone();
    mistyped["choices"] = json!({"./a.txt": "keep"});
    assert_eq!(world.call("_belay/restore/apply", mistyped).unwrap_err()["data"]["code"], "invalid");
    world.user_writes("a.txt", "mine");
    assert_eq!(world.call("_belay/restore/apply", target).unwrap_err()["data"]["code"], "stalePlan");
    assert!(world.files() == "a.txt=mine" && world.checkpoint(1).is_string());
}

#[test]
fn a_conflict_is_left_and_can_be_revisited_after_its_checkpoint_has_gone() {
    let mut world = World::new();
    world.user_writes("a.txt", "old");
    world.turn("go", [shell("echo agent > a.txt")]);
    world.user_writes("a.txt", "mine");
    world.restore(1, "all");
    assert!(world.files() == "a.txt=mine" && world.told().contains("conflict"));
    let marker = world.client.events("restored").pop().unwrap();
    assert_eq!(marker["conflicts"], json!(["a.txt"]));
    let forced = world.apply(json!({"checkpointId": marker["checkpointId"], "scope": marker["revisitScope"], "choices": {"a.txt": "revert"}}));
    assert_eq!(world.files(), "a.txt=old");
    world.call("_belay/restore/redo", json!({"restoreId": forced["restoreId"]})).unwrap();
    assert_eq!(world.files(), "a.txt=mine");
}

#[test]
fn undo_and_redo_of_a_middle_turn_show_in_the_changes() {
    let mut world = World::new();
    world.user_writes("a.txt", &lines(&[]));
    for n in [5, 15, 25] {
        world.turn("edit", [replace("a.txt", &format!("line {n}\n"), "agent\n")]);
    }
    let undone = |world: &mut World| {
        let changes = world.call("_belay/changes/list", json!({})).unwrap();
        let turns: Vec<_> = changes["turns"].as_array().unwrap().iter().map(|turn| turn["undone"].clone()).collect();
        json!([turns, changes["files"][0]["lines"]["added"], changes["lastTurn"][0]["path"]])
    };
    let undo = world.restore(2, "turn");
    assert_eq!(summary(&undo), ["a.txt: merge: Edited by the agent, then by a later turn"]);
    assert_eq!(world.text_of("a.txt"), lines(&[(5, "agent"), (25, "agent")]));
    assert_eq!(undone(&mut world), json!([[false, true, false], 2, "a.txt"]));
    world.apply(json!({"restoreId": undo["restoreId"]}));
    assert_eq!(undone(&mut world), json!([[false, false, false], 3, "a.txt"]));

    world.turn("add", [write("b.txt", "b")]);
    let [all, few] = [None, Some(1)].map(|most| world.call("_belay/changes/list", json!({"most": most})).unwrap());
    assert_eq!([&few["files"], &few["turns"]], [&json!([all["files"][0]]), &json!([all["turns"][3]])]);
    assert_eq!([&few["fileCount"], &few["turnsFrom"]], [&json!(2), &all["turns"][3]["checkpointId"]]);
    assert_eq!(all["turnsFrom"], Value::Null);
}

#[test]
fn redo_works_after_prompts_and_a_restart_and_can_be_redone() {
    let mut world = World::new();
    world.turn("FIRST", [write("a.txt", "first")]);
    let restore = world.restore(1, "all");
    world.turn("SECOND", [write("b.txt", "second")]);
    world.kill_and_restart();
    let redo = world.apply(json!({"restoreId": restore["restoreId"]}));
    assert_eq!(
        (world.files().as_str(), &redo["turnsDropped"], &redo["turnsReturned"]),
        ("a.txt=first", &json!(1), &json!(1))
    );
    let told = world.told();
    assert!(told.contains("FIRST") && !told.contains("SECOND"), "{told}");
    world.apply(json!({"restoreId": redo["restoreId"]}));
    assert!(world.files() == "b.txt=second" && world.told().contains("SECOND"));
}

#[test]
fn restoring_only_the_conversation_tells_the_model_which_files_differ() {
    let mut world = World::new();
    world.turn("DROPPED", [write("a.txt", "stays")]);
    world.restore(1, "conversation");
    let told = world.told();
    assert!(world.files() == "a.txt=stays" && told.contains("a.txt") && !told.contains("DROPPED"), "{told}");
}

#[test]
fn one_file_can_be_taken_back() {
    let mut world = World::new();
    world.turn("go", [shell("echo a > a.txt; echo b > b.txt")]);
    let diff = world.call("_belay/changes/diff", json!({"path": "b.txt", "toolCallId": "call_1"})).unwrap();
    assert_eq!(diff["hunks"][0]["lines"], json!(["+b"]));
    world.apply(json!({"path": "b.txt"}));
    assert_eq!(world.files(), "a.txt=a");
}

#[test]
fn a_branch_keeps_the_files_and_outlives_its_origin() {
    let mut world = World::new();
    world.turn("FIRST", [write("a.txt", "a")]);
    world.turn("SECOND", [write("b.txt", "b")]);
    let checkpoint = world.checkpoint(2);
    let branch = world.call("_belay/session/rewind", json!({"checkpointId": checkpoint})).unwrap();
    let listed = world.client.request("session/list", json!({})).unwrap();
    assert!(branch["prompt"] == "SECOND" && listed.to_string().contains(&format!(r#""origin":"{}""#, world.session)));
    world.call("session/delete", json!({})).unwrap();

    world.session = branch["sessionId"].as_str().unwrap().into();
    world.turn("THIRD", [write("c.txt", "c")]);
    let told = world.model.last_request().user_texts().concat();
    assert!(told.contains("FIRST") && !told.contains("SECOND") && told.contains("b.txt"), "{told}");
    world.restore(2, "files");
    assert_eq!(world.files(), "a.txt=a b.txt=b");
    assert!(world.restore(1, "all")["notes"].to_string().contains("rewound from") && world.files().is_empty());
}

#[test]
fn a_restore_in_mid_turn_cancels_it_first() {
    let (mut world, gate) = (World::new(), Gate::new());
    world.model.then(write("a.txt", "agent")).then(Reply::chunks(["Now "]).hold(&gate));
    let prompt = world.begin_prompt("go");
    world.client.wait_for(|message| message["params"]["update"]["sessionUpdate"] == "agent_message_chunk");
    world.restore(1, "all");
    assert_eq!(
        (world.client.finish(prompt).unwrap()["stopReason"].as_str(), world.files().as_str()),
        (Some("cancelled"), "")
    );
}

#[test]
fn edits_between_turns_are_shown_and_told() {
    let mut world = World::new();
    world.turn("go", [shell("echo agent > a.txt")]);
    world.user_writes("mine.txt", "mine");
    assert!(world.told().contains("mine.txt"));
    assert_eq!(world.client.events("userEdited")[0]["paths"], json!(["mine.txt"]));
}

#[test]
fn cleared_checkpoints_are_marked_expired_and_delete_nothing() {
    let mut world = World::new();
    world.turn("go", [write("a.txt", "agent")]);
    assert!(world.client.request("_belay/storage/clear", json!({})).unwrap()["capBytes"].as_u64().unwrap() > 0);
    assert_eq!(world.call("_belay/changes/list", json!({})).unwrap()["turns"][0]["expired"], true);
    assert!(world.restore(1, "files")["notes"].to_string().contains("expired") && world.files() == "a.txt=agent");
}

#[test]
fn a_renamed_project_keeps_its_sessions_and_checkpoints() {
    let mut world = World::new();
    world.turn("go", [shell("echo agent > a.txt")]);
    let renamed = world.root.with_file_name("renamed");
    std::fs::rename(&world.root, &renamed).unwrap();
    assert_eq!(world.prompt("more").unwrap_err()["data"], json!({"code": "folder", "promptWithdrawn": true}));
    world.root = renamed;
    world.new_session();
    world.load();
    world.restore(1, "all");
    assert_eq!(world.files(), "");
}

#[test]
fn an_archive_of_what_no_checkpoint_covers_is_kept() {
    let mut world = World::new();
    std::fs::create_dir(world.root.join("data")).unwrap();
    world.user_writes(".gitignore", "data/\n");
    world.user_writes("data/only.txt", "the only copy");
    world.turn("go", [shell("tar cf data.tar data && rm -r data")]);
    assert!(world.restore(1, "files")["files"][0]["suggested"] == "keep" && world.root.join("data.tar").exists());
}

#[test]
fn a_preview_names_what_a_background_job_has_changed() {
    let mut world = World::new();
    let go = world.root.with_file_name("go");
    world.turn("go", [shell(&format!("(until [ -e '{}' ]; do sleep 0.01; done; echo late > a.txt) &", go.display()))]);
    std::fs::write(go, "").unwrap();
    eventually(|| world.root.join("a.txt").exists());
    let target = json!({"checkpointId": world.checkpoint(1)});
    // The look is given only a moment, so a busy machine may need another.
    let named = (0..1000)
        .any(|_| world.call("_belay/restore/preview", target.clone()).unwrap()["files"][0]["doubtful"] == true);
    assert!(named);
}
