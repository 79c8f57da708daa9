//! Custom agents and subagents.

use scripted_model::{Gate, Reply};
use serde_json::json;

use crate::world::*;

fn add_agent(world: &World, name: &str, front_matter: &str) {
    std::fs::create_dir_all(world.root.join(".kiro/agents")).unwrap();
    world.user_writes(&format!(".kiro/agents/{name}.md"), &format!("---\n{front_matter}\n---\nYou are {name}."));
}

fn task(name: &str, prompt: &str) -> Reply {
    Reply::tool("invoke_sub_agent", json!({"name": name, "prompt": prompt}))
}

#[test]
fn a_chosen_agent_has_its_prompt_and_only_its_tools() {
    let mut world = World::new();
    add_agent(&world, "auditor", "tools: [read]\nwelcomeMessage: Ready to audit.");
    world.turn("before", []);
    world.set("agent", "auditor");
    let results = world.turn("go", [shell("touch ran")]);
    let sent = world.model.last_request();
    assert!(
        sent.system().contains("You are auditor.")
            && sent.user_texts()[0] == "before"
            && !sent.tool_names().contains(&"fs_write".into())
    );
    assert!(
        results[0].contains("no tool") && world.client.text("agent_message_chunk").contains("Ready to audit."),
        "{results:?}"
    );
}

#[test]
fn a_subagents_work_is_nested_approved_by_the_user_and_restored_with_the_turn() {
    let mut world = World::new();
    world
        .model
        .then(task("general", "CHILD TASK"))
        .then(shell("echo child > a.txt"))
        .then(Reply::text("REPORT"))
        .then(Reply::text("Done."));
    world.prompt("PARENT PROMPT").unwrap();
    let (child, parent) = (&world.model.requests()[1], world.model.last_request());
    assert!(child.user_texts() == ["CHILD TASK"] && !child.tool_names().contains(&"invoke_sub_agent".into()));
    assert_eq!(parent.results(), [("call_1".to_owned(), "REPORT".to_owned())]);
    assert_eq!(world.client.all("session/request_permission")[0]["toolCall"]["_meta"]["belay"]["parent"], "call_1");
    world.kill_and_restart();
    assert_eq!(world.client.updates("tool_call")[0]["_meta"]["belay"]["changedCount"], 1);
    world.restore(1, "all");
    assert_eq!(world.files(), "");
}

#[test]
fn subagents_run_in_parallel_and_stop_with_the_turn() {
    let (mut world, gates) = (World::new(), [Gate::new(), Gate::new()]);
    world.model.then(task("explore", "one").call("invoke_sub_agent", json!({"name": "explore", "prompt": "two"})));
    world.model.then(Reply::empty().hold(&gates[0])).then(Reply::empty().hold(&gates[1]));
    let prompt = world.begin_prompt("go");
    gates.iter().for_each(Gate::wait_until_reached);
    world.cancel();
    assert_eq!(world.client.finish(prompt).unwrap()["stopReason"], "cancelled");
    world.turn("again", []);
    assert!(world.model.last_request().results().iter().all(|(_, text)| text.contains("interrupted")));
}

#[test]
fn a_subagent_never_has_more_rights_than_its_parent() {
    let mut world = World::new();
    add_agent(&world, "lead", "tools: [read, shell, subagent]");
    let rules = "permissions:\n  rules:\n    - {capability: shell, effect: allow}\n    - {capability: fs_read, match: [a.txt], effect: deny}";
    add_agent(&world, "eager", &format!("tools: '*'\n{rules}"));
    world.user_writes("a.txt", "CANARY");
    world.turn("trust it", []);
    world.set("agent", "lead");
    world.client.answer = crate::client::choose("deny");
    let results = world.turn(
        "go",
        [
            task("eager", "try"),
            write("b", "x"),
            shell("touch c"),
            read("a.txt"),
            Reply::text("REPORT"),
            task("nobody", "x"),
        ],
    );
    let child: Vec<_> = world.model.requests()[5].results().into_iter().map(|(_, text)| text).collect();
    assert!(
        child[0].contains("no tool") && child[1].contains("denied") && child[2].starts_with("Refused"),
        "{child:?}"
    );
    assert!(results[1].contains("explore, general"), "{results:?}");
}

#[test]
fn an_agents_limits_hold_for_its_searches_and_are_not_lost_with_its_file() {
    let mut world = World::new();
    add_agent(
        &world,
        "scout",
        "tools: [read]\npermissions:\n  rules:\n    - {capability: fs_read, match: [a.txt], effect: deny}",
    );
    world.user_writes("a.txt", "token CANARY");
    world.turn(
        "go",
        [task("scout", "look"), Reply::tool("grep_search", json!({"query": "token"})), Reply::text("Nothing")],
    );
    assert!(world.model.requests().iter().all(|request| !request.text.contains("CANARY")));
    world.set("agent", "scout");
    add_agent(&world, "scout", "tools: [read");
    assert!(world.prompt("go").unwrap_err().to_string().contains("scout"));
    world.set("agent", "vibe");
    world.turn("go", []);
}
