//! Reviewing changes hunk by hunk, and committing them.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use scripted_model::Reply;
use serde_json::{Value, json};

use crate::world::*;

fn numbered(edits: &[(usize, &str)], ending: &str) -> String {
    let line = |number| {
        edits.iter().find(|(at, _)| *at == number).map_or(format!("line {number}"), |(_, text)| (*text).into())
    };
    (1..=40).map(|number| line(number) + ending).collect()
}

fn hunks(world: &mut World, over: &Value) -> Vec<Value> {
    world.call("_belay/changes/diff", over.clone()).unwrap()["hunks"].as_array().unwrap().clone()
}

fn changed(hunks: &[Value]) -> String {
    let lines = hunks.iter().flat_map(|hunk| hunk["lines"].as_array().unwrap()).map(|line| line.as_str().unwrap());
    lines.filter(|line| line.starts_with('+')).collect()
}

#[test]
fn a_hunk_is_taken_back_alone_keeps_the_users_edits_is_told_and_can_be_redone() {
    for ending in ["\n", "\r\n"] {
        let mut world = World::new();
        world.user_writes("a.txt", &numbered(&[], ending));
        world.turn("edit", [replace("a.txt", "line 10", "TEN"), replace("a.txt", "line 30", "THIRTY")]);
        let mine = |edits: &[(usize, &str)]| format!("mine{ending}{}", numbered(edits, ending));
        world.user_writes("a.txt", &mine(&[(10, "TEN"), (30, "THIRTY")]));

        let turn = json!({"path": "a.txt", "checkpointId": world.checkpoint(1)});
        let shown = hunks(&mut world, &turn);
        assert_eq!((&shown[1]["newStart"], &shown[1]["now"]["line"]), (&json!(27), &json!(28)));
        let hunk = &shown[1]["now"]["id"];
        let done =
            world.apply(json!({"path": "a.txt", "checkpointId": turn["checkpointId"], "scope": "turn", "hunk": hunk}));
        assert_eq!(world.text_of("a.txt"), mine(&[(10, "TEN")]));
        let fates: Vec<_> = hunks(&mut world, &turn).iter().map(|hunk| hunk["now"]["fate"].clone()).collect();
        assert_eq!(fates, ["standing", "takenBack"]);
        assert_eq!(changed(&hunks(&mut world, &json!({"path": "a.txt"}))), "+TEN");
        let told = world.told();
        assert!(told.contains("took back this part") && told.contains("+THIRTY") && !told.contains("+TEN"), "{told}");

        world.apply(json!({"restoreId": done["restoreId"]}));
        assert_eq!(world.text_of("a.txt"), mine(&[(10, "TEN"), (30, "THIRTY")]));
        let hunk = hunks_id(&mut world, 0);
        world.apply(json!({"path": "a.txt", "hunk": hunk}));
        world.restore(1, "turn");
        assert_eq!(world.text_of("a.txt"), mine(&[]));
    }
}

fn hunks_id(world: &mut World, index: usize) -> Value {
    hunks(world, &json!({"path": "a.txt"}))[index]["now"]["id"].clone()
}

#[test]
fn a_file_in_utf16_is_reviewed_as_text_and_taken_back_only_whole() {
    let mut world = World::new();
    let bytes: Vec<u8> = "\u{feff}one\r\ntwo\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(world.root.join("a.txt"), bytes).unwrap();
    world.turn("Edit", [replace("a.txt", "two", "twö")]);
    let hunk = &hunks(&mut world, &json!({"path": "a.txt"}))[0];
    assert_eq!((&hunk["lines"], &hunk["now"]), (&json!([" one", "-two", "+twö"]), &Value::Null));
}

#[test]
fn a_sessions_diff_leaves_out_what_the_user_wrote_between_its_turns() {
    let mut world = World::new();
    world.user_writes("a.txt", &numbered(&[], "\n"));
    world.turn("one", [replace("a.txt", "line 10", "TEN")]);
    world.user_writes("a.txt", &numbered(&[(10, "TEN"), (20, "MINE")], "\n"));
    world.turn("two", [read("a.txt"), replace("a.txt", "line 30", "THIRTY"), write("b.txt", "new\n")]);

    assert_eq!(changed(&hunks(&mut world, &json!({"path": "a.txt"}))), "+TEN+THIRTY");
    let files = world.call("_belay/changes/files", json!({})).unwrap();
    assert_eq!(files["files"][0]["lines"], json!({"added": 2, "removed": 2}));
    let first = json!({"checkpointId": world.checkpoint(1)});
    assert_eq!(world.call("_belay/changes/files", first).unwrap()["files"].as_array().unwrap().len(), 1);
    let between = world.call("_belay/changes/lines", json!({"path": "a.txt", "start": 19, "count": 2})).unwrap();
    assert_eq!(between["lines"], json!(["line 19", "MINE"]));

    for _ in 0..2 {
        let hunk = hunks_id(&mut world, 0);
        world.apply(json!({"path": "a.txt", "hunk": hunk}));
    }
    assert_eq!(world.text_of("a.txt"), numbered(&[(20, "MINE")], "\n"));
    assert_eq!(world.call("_belay/changes/files", json!({})).unwrap()["files"][0]["path"], "b.txt");
}

#[test]
fn a_hunk_that_the_user_has_rewritten_or_that_is_out_of_date_changes_nothing() {
    let mut world = World::new();
    world.user_writes("a.txt", &numbered(&[], "\n"));
    world.turn("one", [replace("a.txt", "line 10", "TEN")]);
    let (hunk, rewritten) = (hunks_id(&mut world, 0), numbered(&[(10, "MY TEN")], "\n"));
    world.user_writes("a.txt", &rewritten);
    assert_eq!(hunks(&mut world, &json!({"path": "a.txt"}))[0]["now"]["fate"], "editedSince");
    assert_eq!(world.apply(json!({"path": "a.txt", "hunk": hunk}))["files"][0]["action"], "conflict");
    assert_eq!(world.text_of("a.txt"), rewritten);
    assert!(!world.told().contains("took back this part"));

    world.turn("two", [read("a.txt"), replace("a.txt", "line 30", "THIRTY")]);
    for stale in [hunk, json!("nonsense")] {
        let refused = world.call("_belay/restore/apply", json!({"path": "a.txt", "hunk": stale})).unwrap_err();
        assert_eq!(refused["data"]["code"], "stalePlan");
    }
}

fn git(world: &World, line: &str) -> String {
    let mut shell = Command::new("sh");
    let output =
        shell.args(["-c", line]).current_dir(&world.root).env_clear().envs(&world.setup.variables).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
}

const IDENTITY: &str = "git config user.name Tester && git config user.email tester@example.com";

#[test]
fn only_the_chosen_files_are_committed_with_a_message_drafted_without_tools_or_secrets() {
    let mut world = World::new();
    for name in ["a.txt", "gone.txt", "staged.txt", "n1.txt"] {
        world.user_writes(name, "old\n");
    }
    // The project is a folder inside its repository.
    git(&world, &format!("git init -qb trunk .. && {IDENTITY} && git add . && git commit -qm 'feat: begin'"));
    git(
        &world,
        "echo staged >staged.txt && git add staged.txt && echo more >>staged.txt && echo CANARY >.env && echo x >n1.txt",
    );
    world.turn("Tidy up", [replace("a.txt", "old", "EDITED"), write("n[1].txt", "CREATED\n"), shell("rm gone.txt")]);

    let status = world.call("_belay/commit/status", json!({})).unwrap();
    assert_eq!(status["branch"], "trunk");
    assert_eq!(status["files"][0], json!({"path": ".env", "kind": "created", "staged": false, "private": true}));
    world.model.answer_side_requests(Reply::text("```\nfeat: tidy up\n\n# Why\n```"));
    let drafted = world.call("_belay/commit/draft", json!({"paths": ["a.txt", "n[1].txt", ".env"]})).unwrap();
    assert_eq!(drafted["message"], "feat: tidy up\n\n# Why");
    let request = world.model.other_requests().pop().unwrap();
    assert!(request.tool_names().is_empty() && !request.text.contains("CANARY") && !request.text.contains("n1.txt"));
    assert!(["+EDITED", "+CREATED", "feat: begin", "Tidy up"].iter().all(|part| request.text.contains(part)));

    let commit = json!({"paths": ["a.txt", "n[1].txt", "gone.txt"], "message": drafted["message"]});
    let made = world.call("_belay/commit/make", commit).unwrap();
    assert_eq!(git(&world, "git log -1 --format=%B"), "feat: tidy up\n\n# Why");
    assert_eq!(git(&world, "git show --format= --name-only --relative"), "a.txt\ngone.txt\nn[1].txt");
    assert_eq!(git(&world, "git status -s ."), " M n1.txt\nMM staged.txt\n?? .env");
    assert!(world.client.timeline().last().unwrap().contains("git commit -m"));
    assert!(world.told().contains(&format!("made the commit {}", made["id"].as_str().unwrap())));
}

#[test]
fn a_commit_that_fails_names_the_cause_and_leaves_the_index_as_it_was() {
    let mut world = World::new();
    world.user_writes("new.txt", "text");
    let fails = |world: &mut World, path: &str, message: &str, cause: &str| {
        let error = world.call("_belay/commit/make", json!({"paths": [path], "message": message})).unwrap_err();
        assert!(error["message"].as_str().unwrap().contains(cause), "{error}");
    };
    fails(&mut world, "new.txt", "Add", "not a git repository");
    git(&world, "git init -q && git config user.useConfigOnly true");
    fails(&mut world, "new.txt", "Add", "does not know who you are");
    git(&world, IDENTITY);
    fails(&mut world, "new.txt", " \n", "Write a commit message");
    fails(&mut world, ".", "Add", "nothing to commit in .");

    let hook = world.root.join(".git/hooks/pre-commit");
    std::fs::write(&hook, "#!/bin/sh\ngit status >/dev/null\necho 'Lint found 3 problems'\nexit 1\n").unwrap();
    std::fs::set_permissions(&hook, PermissionsExt::from_mode(0o755)).unwrap();
    fails(&mut world, "new.txt", "Add", "pre-commit hook failed: Lint found 3 problems");
    assert_eq!(git(&world, "git status -s"), "?? new.txt");

    std::fs::write(hook, "#!/bin/sh\necho formatted >new.txt\ngit add new.txt\n").unwrap();
    world.call("_belay/commit/make", json!({"paths": ["new.txt"], "message": "Add"})).unwrap();
    assert_eq!(git(&world, "git log --format=%s && git status -s"), "Add");
}

#[test]
fn a_file_that_was_untracked_on_purpose_is_not_committed_again() {
    let mut world = World::new();
    git(&world, &format!("git init -q && {IDENTITY} && echo old >.env && git add .env && git commit -qm Begin"));
    git(&world, "git rm -q --cached .env && echo .env >.gitignore && echo CANARY >.env");
    let commit = json!({"paths": [".env", ".gitignore"], "message": "Stop tracking it"});
    let error = world.call("_belay/commit/make", commit).unwrap_err();
    assert!(error["message"].as_str().unwrap().contains("lists .env as deleted"), "{error}");
    assert_eq!(git(&world, "git log --format=%s && git status -s"), "Begin\nD  .env\n?? .gitignore");

    git(&world, "git reset -q && rm .env .gitignore && mkdir .env && touch .env/a");
    let error = world.call("_belay/commit/make", json!({"paths": [".env", ".env/a"], "message": "m"})).unwrap_err();
    assert!(error["message"].as_str().unwrap().contains("lists .env as deleted"), "{error}");
    assert_eq!(git(&world, "git diff --cached"), "");
}
