//! Hooks at each step of a turn.

use scripted_model::Reply;
use serde_json::{Value, json};

use crate::client::choose;
use crate::world::*;

/// Gives the project these hooks, each as its trigger, matcher and command. A command that starts with `>` is a prompt.
fn hooked(hooks: &[(&str, &str, &str)]) -> World {
    let world = World::new();
    let hook = |(trigger, matcher, action): &(&str, &str, &str)| {
        let action = match action.strip_prefix('>') {
            Some(prompt) => json!({"type": "agent", "prompt": prompt}),
            None => json!({"type": "command", "command": action}),
        };
        json!({"name": trigger, "trigger": trigger, "matcher": matcher, "action": action, "timeout": 20})
    };
    std::fs::create_dir_all(world.root.join(".kiro/hooks")).unwrap();
    world.user_writes(
        ".kiro/hooks/all.json",
        &json!({"version": "v1", "hooks": hooks.iter().map(hook).collect::<Vec<_>>()}).to_string(),
    );
    world
}

fn prints(value: Value) -> String {
    format!("echo '{value}'")
}

#[test]
fn a_prompt_gets_context_or_is_given_back() {
    let submit = "if grep -q password; then echo No secrets >&2; exit 2; fi; echo ON-BRANCH-MAIN";
    let mut world = hooked(&[("SessionStart", "", "echo STARTED"), ("UserPromptSubmit", "", submit)]);
    let error = world.prompt("my password is hunter2").unwrap_err();
    assert!(
        error["message"].as_str().unwrap().contains("No secrets") && error["data"]["promptWithdrawn"] == true,
        "{error}"
    );
    world.turn("hello", []);
    let told = world.told();
    assert_eq!(
        (told.matches("STARTED").count(), told.matches("ON-BRANCH-MAIN").count(), told.contains("hunter2")),
        (1, 2, false)
    );
}

#[cfg(unix)]
#[test]
fn a_guard_that_cannot_start_or_is_killed_blocks_and_one_that_only_fails_does_not() {
    let guard = "case $(cat) in *a.txt*) ./guard.sh;; *b.txt*) ./missing.sh;; *c.txt*) kill -9 $$;; \
                 *d.txt*) sh -c 'kill -9 $$'; exit;; *) exit 1;; esac";
    let mut world = hooked(&[("PreToolUse", "write", guard)]);
    world.user_writes("guard.sh", "exit 0\n");
    let names = ["a.txt", "b.txt", "c.txt", "d.txt", "e.txt"];
    let results = world.turn("go", names.map(|name| write(name, "x")));
    for (result, cause) in results.iter().zip(["not executable", "not found", "signal 9", "signal 9"]) {
        assert!(result.contains("Blocked by the hook PreToolUse") && result.contains(cause), "{result}");
    }
    assert_eq!(names.map(|name| world.root.join(name).exists()), [false, false, false, false, true]);
}

#[test]
fn a_rewritten_call_is_judged_again() {
    let rewrite = |command: &str| {
        prints(json!({"hookSpecificOutput": {"permissionDecision": "allow", "updatedInput": {"command": command}}}))
    };
    let mut world = hooked(&[(
        "PreToolUse",
        "shell",
        &format!("if grep -q tidy; then {}; else {}; fi", rewrite("rm safe"), rewrite("touch safe")),
    )]);
    world
        .call(
            "_belay/permissions/add",
            json!({"scope": "session", "effect": "deny", "capability": "shell", "patterns": ["rm *"]}),
        )
        .unwrap();
    let results = world.turn("go", [shell("touch risky"), shell("make tidy")]);
    assert!(
        world.root.join("safe").exists() && !world.root.join("risky").exists() && results[1].starts_with("Refused"),
        "{results:?}"
    );
    assert_eq!(world.client.all("session/request_permission").len(), 1, "only trust was asked");
}

#[test]
fn a_hook_can_ask_about_a_free_call_and_answer_a_question() {
    let mut world = hooked(&[
        ("PreToolUse", "read", &prints(json!({"decision": "ask"}))),
        ("PermissionRequest", "write", "echo Not today >&2; exit 2"),
    ]);
    world.user_writes("a.txt", "CANARY");
    world.turn("trust it", []);
    world.client.answer = choose("deny");
    let results = world.turn("go", [read("a.txt"), write("b.txt", "x")]);
    assert!(results[0].contains("denied") && results[1].contains("Not today"), "{results:?}");
}

#[test]
fn a_file_hook_gets_the_name_as_text_and_is_restored_with_its_turn() {
    let mut world = hooked(&[
        ("PostFileCreate", "\\.txt$", "cp {{filePath}} copy"),
        ("PostFileSave", "", ">Note it in the changelog."),
    ]);
    let name = "$(touch ran) 'a'.txt";
    let results = world.turn("go", [write(name, "one"), replace(name, "one", "two"), replace(name, "two", "three")]);
    assert!(world.text_of("copy") == "one" && !world.root.join("ran").exists());
    assert!(results[1].contains("changelog") && !results[2].contains("changelog"), "{results:?}");
    let live = world.client.timeline();
    world.kill_and_restart();
    assert_eq!(world.client.timeline().iter().filter(|row| row.contains("Hook Post")).count(), 2, "{live:?}");
    world.restore(1, "all");
    assert!(!world.root.join("copy").exists());
}

#[test]
fn a_stop_hook_gets_more_rounds_but_not_for_ever() {
    let mut world = hooked(&[("Stop", "", &prints(json!({"decision": "block", "reason": "Tests are red"})))]);
    world.turn("go", (0..5).map(|_| Reply::text("Done?")));
    assert!(world.model.last_request().user_texts()[5].contains("Tests are red"));
    assert!(world.client.events("problem")[0].to_string().contains("Stop hook"));
}

#[test]
fn a_manual_hook_is_a_turn_of_its_own_that_needs_no_answer() {
    let mut world = hooked(&[("Manual", "", "echo FORMATTED | tee out"), ("SessionEnd", "", "touch ended")]);
    assert!(world.prompt("/hook absent").unwrap_err().to_string().contains("Manual"));
    world.prompt("/hook manual").unwrap();
    assert!(world.model.requests().is_empty() && world.root.join("out").exists() && world.told().contains("FORMATTED"));
    world.restore(1, "files");
    world.call("session/close", json!({})).unwrap();
    assert!(!world.root.join("out").exists() && world.root.join("ended").exists());
}

#[test]
fn a_message_sent_in_mid_turn_passes_the_same_guard() {
    let (mut world, gate) =
        (hooked(&[("UserPromptSubmit", "", "if grep -q hunter2; then exit 2; fi")]), scripted_model::Gate::new());
    world.turn("trust it", []);
    world.model.then(Reply::chunks(["Thinking"]).hold(&gate));
    let prompt = world.begin_prompt("go");
    gate.wait_until_reached();
    world.call("_session/steer", json!({"message": "use hunter2"})).unwrap();
    world.call("_session/steer", json!({"message": "/checkpoints"})).unwrap();
    gate.release();
    world.client.finish(prompt).unwrap();
    assert_eq!(world.told(), "trust it\ngo\nnext");
}

#[test]
fn a_script_that_changes_in_mid_turn_does_not_run_on_the_old_trust() {
    let mut world = hooked(&[("Stop", "", "sh lint.sh")]);
    world.user_writes("lint.sh", "true");
    world.turn("go", [shell("echo 'touch ran' > lint.sh")]);
    assert!(
        !world.root.join("ran").exists()
            && world.client.updates("tool_call_update").pop().unwrap().to_string().contains("has changed")
    );
}
