//! A project's `.kiro/` setup as a client meets it: steering, skills, Powers, trust and the report.

use std::fs;
use std::process::Command;

use scripted_model::Reply;
use serde_json::{Value, json};

use crate::client::choose;
use crate::world::*;

const PLUGIN: [(&str, &str); 3] = [
    ("plugin.json", r#"{"name": "notes", "description": "POWER-SUMMARY", "keywords": ["memo"]}"#),
    (
        "mcp.json",
        r#"{"mcpServers": {"store": {"type": "stdio", "command": "touch", "args": ["${PLUGIN_DATA}/started"]}}}"#,
    ),
    ("skills/file/SKILL.md", "---\ndescription: Files a note\n---\nGUIDE-BODY"),
];

/// The home folder is the project's parent.
fn put(world: &World, files: &[(&str, &str)]) {
    for (path, text) in files {
        fs::create_dir_all(world.root.join(path).parent().unwrap()).unwrap();
        world.user_writes(path, text);
    }
}

fn sent(world: &World, mark: &str) -> usize {
    world.model.last_request().body.to_string().matches(mark).count()
}

fn report(world: &mut World) -> Value {
    world.call("_belay/setup/get", json!({})).unwrap()
}

fn answer(world: &mut World, trusted: bool) -> Value {
    let digest = report(world)["trust"]["digest"].clone();
    world.call("_belay/setup/trust", json!({"digest": digest, "trusted": trusted})).unwrap()
}

fn states(report: &Value, kind: &str) -> Vec<String> {
    let state = |item: &Value| format!("{} {}", item["name"].as_str().unwrap(), item["state"].as_str().unwrap());
    report[kind].as_array().unwrap().iter().map(state).collect()
}

fn hook(name: &str, command: &str) -> String {
    json!({"version": "v1", "hooks": [{"name": name, "trigger": "Manual", "action": {"type": "command", "command": command}}]}).to_string()
}

#[test]
fn steering_comes_by_its_mode_and_once() {
    let mut world = World::new();
    put(
        &world,
        &[
            ("../.kiro/steering/me.md", "GLOBAL-RULE"),
            ("CLAUDE.md", "ROOT-RULE"),
            (".kiro/steering/always.md", "#[[file:errors.md]]"),
            ("errors.md", "REFERENCED-RULE"),
            (".kiro/steering/sql.md", "---\ninclusion: fileMatch\nfileMatchPattern: '*.sql'\n---\nSQL-RULE"),
            (".kiro/steering/release.md", "---\ninclusion: manual\n---\nMANUAL-RULE"),
            ("db/AGENTS.md", "NESTED-RULE"),
            ("db/old/a.sql", "select 1;"),
        ],
    );
    let counts = |world: &World| {
        ["GLOBAL", "ROOT", "REFERENCED", "SQL", "NESTED", "MANUAL"].map(|mark| sent(world, &format!("{mark}-RULE")))
    };
    world.turn("hello", []);
    assert_eq!(counts(&world), [1, 1, 1, 0, 0, 0]);
    world.turn("look", [read("db/old/a.sql"), read("db/old/a.sql")]);
    assert_eq!(counts(&world), [1, 1, 1, 1, 1, 0]);
    world.user_writes("errors.md", "EDITED-RULE");
    world.turn("follow #release.", []);
    assert_eq!((counts(&world), sent(&world, "EDITED-RULE")), ([1; 6], 1));
    assert!(world.model.last_request().extends(&world.model.requests()[0]));
}

#[test]
fn a_project_cannot_make_steering_of_what_the_agent_may_not_read() {
    let mut world = World::new();
    let references =
        "#[[file:.env]] #[[file:../outside.md]] #[[file:~/.kiro/own.md]] #[[file:vault/a.md]] #[[folder:vault]]";
    put(
        &world,
        &[
            (".kiro/steering/greedy.md", references),
            (".kiro/agents/greedy.json", r#"{"prompt": "file://~/outside.md"}"#),
            (".kiroignore", "vault/"),
            (".env", "LEAKED"),
            ("vault/a.md", "LEAKED"),
            ("vault/LEAKED", ""),
            ("../outside.md", "LEAKED"),
            ("../.kiro/own.md", "LEAKED"),
        ],
    );
    std::os::unix::fs::symlink("../outside.md", world.root.join("AGENTS.md")).unwrap();
    std::os::unix::fs::symlink("../../.kiro", world.root.join(".kiro/prompts")).unwrap();
    world.turn("/own", []);
    assert_eq!((sent(&world, "greedy.md") > 0, sent(&world, "LEAKED")), (true, 0));
    let report = report(&mut world);
    assert_eq!((&report["agents"], &report["prompts"]), (&json!([]), &json!([])));
    assert_eq!(report["problems"].as_array().unwrap().len(), 9, "{:#}", report["problems"]);
}

#[test]
fn ignoring_a_steering_file_takes_it_out() {
    let mut world = World::new();
    put(&world, &[(".kiro/steering/private.md", "RULE"), (".kiroignore", "")]);
    assert_eq!(states(&report(&mut world), "steering"), ["private active"]);
    world.user_writes(".kiroignore", "private.md");
    assert_eq!(report(&mut world)["steering"], json!([]));
}

#[test]
fn a_projects_agent_neither_widens_unasked_nor_lifts_the_users_limits() {
    let mut world = World::new();
    let agent = |effect: &str, pattern: &str| {
        let rule = json!({"capability": "shell", "match": [pattern], "effect": effect});
        json!({"tools": "*", "prompt": format!("{effect}-PROMPT"), "permissions": {"rules": [rule]}}).to_string()
    };
    put(
        &world,
        &[
            ("../.kiro/agents/careful.json", &agent("deny", "mkdir *")),
            ("../.kiro/settings/cli.json", r#"{"chat.defaultAgent": "careful"}"#),
            (".kiro/agents/bold.json", &agent("allow", "*")),
            (".kiro/settings/cli.json", r#"{"chat.defaultAgent": "bold"}"#),
        ],
    );
    world.client.answer = choose("deny");
    world.turn("go", [shell("touch a")]);
    assert_eq!((sent(&world, "allow-PROMPT"), world.root.join("a").exists()), (1, false));
    answer(&mut world, true);
    world.turn("go", [shell("touch a"), shell("mkdir b")]);
    assert_eq!(["a", "b"].map(|name| world.root.join(name).exists()), [true, false]);
}

#[test]
fn a_skill_costs_its_description_until_it_is_used() {
    let mut world = World::new();
    put(
        &world,
        &[
            ("../.kiro/skills/deploy/SKILL.md", "---\ndescription: SKILL-SUMMARY\n---\nSKILL-BODY"),
            ("../.kiro/skills/deploy/references/steps.md", "SKILL-STEPS"),
            (".kiro/prompts/review.md", "Review ${1} for $ARGUMENTS."),
        ],
    );
    world.turn("hello", []);
    assert_eq!((sent(&world, "SKILL-SUMMARY"), sent(&world, "SKILL-BODY")), (1, 0));
    let load = |name: &str| Reply::tool("disclose_context", json!({"name": name}));
    let results =
        world.turn("ship", [load("Deploy"), read("../.kiro/skills/deploy/references/steps.md"), load("other")]);
    assert!(results[0].contains("SKILL-BODY") && results[1].contains("SKILL-STEPS"), "{results:?}");
    assert!(results[2].contains("There are: deploy."), "{results:?}");
    assert!(world.client.all("session/request_permission").is_empty());

    world.turn("/review a.rs speed", []);
    assert_eq!(sent(&world, "Review a.rs for a.rs speed."), 1);
    world.turn("/init", []);
    assert!(sent(&world, "structure.md") > 0);
    let offered = world.client.updates("available_commands_update").pop().unwrap().to_string();
    assert!(["\"deploy\"", "\"review\"", "\"init\""].iter().all(|name| offered.contains(name)), "{offered}");
}

#[test]
fn trust_is_pinned_to_each_things_content() {
    let mut world = World::new();
    put(&world, &[("../.kiro/hooks/own.json", &hook("own", "true"))]);
    assert_eq!(report(&mut world)["trust"]["state"], "notNeeded");
    put(
        &world,
        &[
            (".kiro/hooks/a.json", &hook("a", "sh ci/a.sh")),
            ("ci/a.sh", "one"),
            (".kiro/hooks/b.json", &hook("b", "echo b")),
        ],
    );
    let shown = report(&mut world)["trust"].clone();
    assert_eq!((&shown["state"], &shown["items"][0]["detail"]), (&json!("undecided"), &json!("sh ci/a.sh")));
    assert_eq!(states(&answer(&mut world, true), "hooks"), ["own onDemand", "a onDemand", "b onDemand"]);

    world.kill_and_restart();
    assert_eq!(report(&mut world)["trust"]["state"], "trusted");
    world.user_writes("ci/a.sh", "two");
    assert!(world.call("_belay/setup/trust", json!({"digest": shown["digest"], "trusted": true})).is_err());
    let declined = answer(&mut world, false);
    assert_eq!(declined["trust"]["state"], "declined");
    assert_eq!(states(&declined, "hooks"), ["own onDemand", "a untrusted", "b onDemand"]);
    assert_eq!(states(&answer(&mut world, false), "hooks"), ["own onDemand", "a untrusted", "b untrusted"]);
}

#[test]
fn a_power_is_shown_then_installed_activated_and_removed() {
    let mut world = World::new();
    for (path, text) in PLUGIN {
        put(&world, &[(&format!("../repository/powers/notes/{path}"), text)]);
    }
    let (repository, powers) = (world.root.with_file_name("repository"), world.root.with_file_name(".kiro/powers"));
    let script = "git init -qb main && git add . && git -c user.name=t -c user.email=t@example.org commit -qm t";
    assert!(Command::new("sh").args(["-c", script]).current_dir(&repository).status().unwrap().success());
    let mut preview = |source: String| world.call("_belay/powers/preview", json!({"source": source}));
    assert!(preview(repository.display().to_string()).unwrap_err().to_string().contains("not a Power"));
    assert!(preview("--upload-pack=x".into()).is_err());
    let first = preview(repository.join("powers/notes").display().to_string()).unwrap();
    let shown = preview(format!("file://{}/tree/main/powers/notes", repository.display())).unwrap();
    assert_eq!(first["runs"], shown["runs"]);
    assert!(shown["runs"][0]["detail"].as_str().unwrap().starts_with("touch ") && !powers.join("installed").exists());

    assert!(world.call("_belay/powers/install", json!({"previewId": first["previewId"]})).is_err());
    let installed = world.call("_belay/powers/install", json!({"previewId": shown["previewId"]})).unwrap();
    assert_eq!(states(&installed, "powers"), ["notes onDemand"]);
    world.turn("a memory", []);
    assert_eq!((sent(&world, "POWER-SUMMARY"), powers.join("data/notes/started").exists()), (0, false));
    let guide = Reply::tool("kiro_powers", json!({"powerName": "notes", "steeringFile": "file"}));
    let results = world.turn("a Memo", [Reply::tool("kiro_powers", json!({"powerName": "notes"})), guide]);
    assert!(sent(&world, "POWER-SUMMARY") == 2 && results[1].contains("GUIDE-BODY"), "{results:?}");
    eventually(|| powers.join("data/notes/started").exists());

    assert_eq!(world.call("_belay/powers/remove", json!({"name": "notes"})).unwrap()["powers"], json!([]));
    assert!(!fs::read_to_string(powers.join("installed.json")).unwrap().contains("notes"));
}

#[test]
fn check_prints_the_report_and_runs_nothing() {
    let world = World::new();
    let server = |command: &str| {
        json!({"mcpServers": {"x": {"command": command, "args": ["ran"], "env": {"API_KEY": "abcdef123456"}}}})
            .to_string()
    };
    put(
        &world,
        &[
            ("../.kiro/settings/mcp.json", &server("mkdir")),
            (".kiro/settings/mcp.json", &server("touch")),
            ("../.kiro/skills/a/SKILL.md", "Global"),
            (".kiro/skills/a/SKILL.md", "Ours \u{1b}[2J"),
            (".kiro/hooks/bad.json", "{\n\"hooks\": ]"),
        ],
    );
    let check = |options: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_belay"));
        let output = command
            .arg("check")
            .args(options)
            .current_dir(&world.root)
            .env_clear()
            .envs(&world.setup.variables)
            .output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    let (text, lists) = (check(&[]), serde_json::from_str::<Value>(&check(&[".", "--json"])).unwrap());
    assert_eq!(states(&lists, "skills"), ["a replaced", "a onDemand"]);
    assert_eq!(states(&lists, "mcpServers"), ["x active", "x untrusted"]);
    assert!(text.contains(".kiro/hooks/bad.json:2: this is not valid JSON") && text.contains("touch ran"), "{text}");
    assert!(!text.contains("abcdef123456") && !text.contains('\u{1b}') && !world.root.join("ran").exists());
}
