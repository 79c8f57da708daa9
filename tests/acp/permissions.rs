//! Rules, the dialog's answers and the modes, as a client meets them.

use scripted_model::{Gate, Reply};
use serde_json::{Value, json};

use crate::client::choose;
use crate::world::*;

fn answer(option: &str, meta: Value) -> Option<Value> {
    Some(json!({"outcome": {"outcome": "selected", "optionId": option}, "_meta": meta}))
}

/// How many questions the call raises.
fn questions(world: &mut World, call: Reply) -> usize {
    let before = world.client.all("session/request_permission").len();
    world.turn("go", [call]);
    world.client.all("session/request_permission").len() - before
}

fn add_rule(world: &mut World, effect: &str, capability: &str, pattern: &str) -> Value {
    let rule = json!({"scope": "user", "effect": effect, "capability": capability, "patterns": [pattern]});
    world.call("_belay/permissions/add", rule).unwrap()
}

#[test]
fn the_dialog_marks_the_part_that_needs_approval() {
    let mut world = World::new();
    add_rule(&mut world, "allow", "shell", "echo *");
    world.turn("go", [shell("echo 🧗 && touch a")]);
    let asked = &world.client.all("session/request_permission")[0];
    let part = &asked["_meta"]["belay"]["parts"][0];
    assert_eq!((&part["span"], &part["resource"], &part["rule"]), (&json!([11, 18]), &json!("touch a"), &Value::Null));
    assert_eq!(asked["_meta"]["kiro"]["consent"]["askType"], "implicit");
}

#[test]
fn always_allow_is_kept_where_the_user_says_and_can_be_revoked() {
    let mut world = World::new();
    world.client.answer = answer("allow_always", json!({"belay": {"scope": "session", "patterns": ["touch *"]}}));
    assert_eq!([shell("touch a"), shell("touch b")].map(|call| questions(&mut world, call)), [1, 0]);
    world.session = world.new_session();
    world.client.answer =
        answer("allow_always", json!({"kiro": {"consent": {"scope": "workspace", "resource": "touch *"}}}));
    assert_eq!(questions(&mut world, shell("touch c")), 1);
    world.kill_and_restart();
    assert_eq!(questions(&mut world, shell("touch d")), 0);

    let rules = world.call("_kiro/permissions/list", json!({"scope": "workspace"})).unwrap();
    assert_eq!(rules["rules"][0]["match"], json!(["touch *"]));
    world.call("_belay/permissions/revoke", json!({"ruleId": rules["rules"][0]["id"]})).unwrap();
    assert_eq!(questions(&mut world, shell("touch e")), 1);
}

#[test]
fn always_deny_refuses_from_then_on_and_names_its_rule() {
    let mut world = World::plain();
    world.client.answer = choose("deny_always");
    assert_eq!([shell("touch a"), shell("touch a")].map(|call| questions(&mut world, call)), [1, 0]);
    let denial = &world.client.updates("tool_call_update").pop().unwrap()["_meta"]["kiro"]["policyDenial"];
    assert_eq!(
        (&denial["effect"], &denial["scope"], world.files().as_str()),
        (&json!("deny"), &json!("workspace"), "")
    );
    let explained = world.call("_kiro/permissions/explain", json!({"resource": "ls && touch a"})).unwrap();
    assert_eq!((&explained["effect"], &explained["scope"]), (&json!("deny"), &json!("workspace")));
}

#[test]
fn an_edited_command_runs_in_its_place_unless_it_is_denied() {
    let mut world = World::new();
    add_rule(&mut world, "deny", "shell", "rm *");
    world.client.answer = answer("allow", json!({"belay": {"editedCommand": "echo mine > b"}}));
    assert!(world.turn("go", [shell("touch a")])[0].contains("echo mine > b"));
    world.client.answer = answer("allow", json!({"belay": {"editedCommand": "rm b"}}));
    assert!(world.turn("go", [shell("touch a")])[0].starts_with("Refused"));
    assert_eq!(world.files(), "b=mine");
}

#[test]
fn a_switch_to_plan_holds_for_the_call_that_is_waiting() {
    let mut world = World::new();
    world.client.answer = None;
    world.model.then(write("a.txt", "x")).then(Reply::text("A plan."));
    let prompt = world.begin_prompt("go");
    let question = world.client.wait_for(|message| message["method"] == "session/request_permission");
    world.set("mode", "plan");
    world.client.send(json!({"id": question["id"], "result": choose("allow")}));
    world.client.finish(prompt).unwrap();
    assert!(world.files().is_empty() && world.model.last_request().user_texts()[1].contains("mode is now plan"));
}

#[test]
fn a_switch_to_autopilot_in_mid_turn_holds_and_is_remembered_for_the_project() {
    let (mut world, gate) = (World::new(), Gate::new());
    world
        .model
        .then(Reply::empty().hold(&gate).call("fs_write", json!({"path": "a", "text": "x"})))
        .then(Reply::text("Done."));
    let prompt = world.begin_prompt("go");
    gate.wait_until_reached();
    world.set("mode", "autopilot");
    gate.release();
    world.client.finish(prompt).unwrap();
    assert!(world.files() == "a=x" && world.client.all("session/request_permission").is_empty());
    let made = world.client.request("session/new", json!({"cwd": world.root, "mcpServers": []})).unwrap();
    assert_eq!(made["configOptions"][0]["currentValue"], "autopilot");
    assert!(world.call("session/set_config_option", json!({"configId": "mode", "value": "yolo"})).is_err());
}

#[test]
fn a_preset_can_come_with_the_session() {
    let mut world = World::plain();
    let new = |world: &mut World, preset: &str| {
        world.client.request(
            "session/new",
            json!({"cwd": world.root, "mcpServers": [], "_meta": {"kiro": {"policyPreset": [preset]}}}),
        )
    };
    assert!(new(&mut world, "no-such").unwrap_err().to_string().contains("no-such"));
    world.session = new(&mut world, "edit-workspace").unwrap()["sessionId"].as_str().unwrap().into();
    assert_eq!([write("a", "x"), shell("touch b")].map(|call| questions(&mut world, call)), [0, 1]);
}

#[test]
fn a_broken_rules_file_is_named_and_allows_nothing_until_it_is_mended() {
    let mut world = World::new();
    world.user_writes("a.txt", "CANARY");
    std::fs::create_dir_all(world.root.join(".kiro/settings")).unwrap();
    world.user_writes(".kiro/settings/permissions.yaml", "rules:\n  - {capability: shell, effect: maybe}\n");
    assert!(!world.turn("go", [read("a.txt")])[0].contains("CANARY"));
    let problem = world.client.events("ruleProblems")[0]["problems"][0].to_string();
    assert!(problem.contains("permissions.yaml") && problem.contains("line 2"), "{problem}");
    world.user_writes(".kiro/settings/permissions.yaml", "rules: []\n");
    assert!(world.turn("go", [read("a.txt")])[0].contains("CANARY"));
}

#[cfg(target_os = "linux")]
#[test]
fn autopilot_asks_where_the_sandbox_would_leak_or_lose_something() {
    let mut world = World::new();
    for folder in ["private", "bin", "../api"] {
        std::fs::create_dir(world.root.join(folder)).unwrap();
    }
    let files = [
        (".kiroignore", "private/"),
        (".gitignore", "bin/"),
        ("private/pay.txt", "CANARY"),
        ("bin/cli.js", "mine"),
        ("../api/.env", "CANARY"),
    ];
    files.iter().for_each(|(path, text)| world.user_writes(path, text));
    let commit = "git init -q && git add -Af && git -c user.name=t -c user.email=t@example.invalid commit -qm Start";
    assert!(std::process::Command::new("sh").args(["-c", commit]).current_dir(&world.root).status().unwrap().success());
    world.set("mode", "autopilot");
    world.client.answer = choose("deny");
    for line in ["git diff | cat; touch x", "grep -r CANAR ../api", "cp -r . /tmp/copy"] {
        assert_eq!(questions(&mut world, shell(line)), 1, "{line}");
    }
    world.turn("go", [shell("echo agent > bin/cli.js")]);
    assert!(world.text_of("bin/cli.js") == "agent\n" && !world.model.last_request().text.contains("CANARY"));
    world.restore(1, "files");
    assert_eq!(world.text_of("bin/cli.js"), "mine");
}

#[test]
fn what_a_session_denies_outlasts_a_restart_and_what_it_allows_does_not() {
    let mut world = World::new();
    for (effect, pattern) in [("deny", "rm *"), ("allow", "touch *")] {
        let rule = json!({"scope": "session", "effect": effect, "capability": "shell", "patterns": [pattern]});
        world.call("_belay/permissions/add", rule).unwrap();
    }
    world.kill_and_restart();
    assert_eq!([shell("touch a"), shell("rm a")].map(|call| questions(&mut world, call)), [1, 0]);
    assert_eq!(world.files(), "a=");

    let rules = world.call("_kiro/permissions/list", json!({"scope": "session"})).unwrap();
    world.call("_belay/permissions/revoke", json!({"ruleId": rules["rules"][0]["id"]})).unwrap();
    world.kill_and_restart();
    assert_eq!((questions(&mut world, shell("rm a")), world.files().as_str()), (1, ""));
}
