//! MCP servers, real and awkward, as a user configures them. `scripts/test` installs those in `mcp-servers/`.

mod rig;
#[cfg(target_os = "linux")]
mod sign_in;

use std::fs;

use scripted_model::Reply;
use serde_json::{Value, json};

use self::rig::*;
use crate::client::choose;
use crate::world::{World, eventually};

#[test]
fn with_no_server_there_is_no_tool_and_no_file() {
    let mut world = World::new();
    world.turn("go", []);
    assert!(!world.model.last_request().tool_names().iter().any(|name| name.starts_with("mcp")));
    assert!(!world.data().join("mcp").exists());
}

#[test]
fn everything_works_over_stdio_and_over_http() {
    let remote = Listening::start(&["--import", &script("on-loopback.js"), &package("everything"), "streamableHttp"]);
    for entry in [node(&[&package("everything"), "stdio"]), json!({"url": remote.url})] {
        let mut world = World::new();
        world.configure(json!({"all": entry}));
        let server = world.settled("all");
        assert_eq!(server["state"], "ready", "{server}");
        assert!(server["tokens"].as_u64().unwrap() > 500);
        assert!(server["tools"].as_array().unwrap().iter().all(|tool| tool["offer"] == "listed"), "{server}");

        let uri = "demo://resource/static/document/architecture.md";
        let results = world.turn(
            "/all:args-prompt \"New York\" NY",
            [
                Reply::tool("mcp_all_get_sum", json!({"a": 2, "b": 3})),
                Reply::tool("mcp_all_get_sum", json!({"a": "two"})),
                Reply::tool("mcp", json!({"action": "list_resources", "server": "all"})),
                Reply::tool("mcp", json!({"action": "read_resource", "server": "all", "uri": uri})),
            ],
        );
        assert_eq!(results[0], "The sum of 2 and 3 is 5.");
        assert!(results[1].contains("Invalid"), "{}", results[1]);
        assert!(results[2].contains(uri) && results[3].contains("Architecture"), "{results:?}");
        assert!(world.model.last_request().user_texts().concat().contains("weather in New York, NY"));
        let commands = world.client.updates("available_commands_update");
        assert!(commands.last().unwrap().to_string().contains("all:args-prompt"));

        world.client.answer = accept(json!({"name": "Ada"}));
        assert!(world.call_tool("mcp_all_trigger_elicitation_request").contains("Name: Ada"));
    }
}

#[test]
fn restore_takes_back_what_a_server_wrote() {
    let mut world = World::new();
    world.user_writes("a.txt", "one");
    world.configure(json!({"files": node(&[&package("filesystem"), "."])}));
    let write = |name| Reply::tool("mcp_files_write_file", json!({"path": world.root.join(name), "content": "two"}));
    let replies = [write("a.txt"), write("b.txt")];
    world.turn("write", replies);
    assert_eq!(world.files(), "a.txt=two b.txt=two");
    let asked = &world.client.all("session/request_permission")[0];
    assert_eq!(asked["_meta"]["belay"]["parts"][0]["resource"], "files/write_file");
    assert!(asked["toolCall"]["content"].to_string().contains("a.txt"));
    let done = world.client.updates("tool_call_update").pop().unwrap();
    assert_eq!(done["_meta"]["belay"]["changed"][0]["path"], "b.txt");

    world.user_writes("mine.txt", "mine");
    world.restore(1, "all");
    assert_eq!(world.files(), "a.txt=one mine.txt=mine");
}

#[test]
fn faulty_servers_cost_only_themselves() {
    let remote = Listening::start(&[&script("guarded.js"), "a-long-token"]);
    let mut world = World::with(|setup| drop(setup.variables.insert("TOKEN", "a-long-token".into())));
    world.configure(json!({
        "hangs": {"command": "sleep", "args": ["600"]},
        "slow": {"command": "sleep", "args": ["600"], "timeout": 200},
        "babbles": {"command": "yes", "timeout": 500},
        "dies": {"command": "sh", "args": ["-c", "echo bad key ${TOKEN} >&2; exit 7"]},
        "missing": {"command": "no-such-program"},
        "unset": {"command": "sleep", "env": {"KEY": "${UNSET}"}},
        "awkward": awkward(),
        "remote": {"url": remote.url, "headers": {"Authorization": "Bearer ${TOKEN}"}},
        "wrong": {"url": remote.url, "headers": {"Authorization": "Bearer other"}},
    }));
    for (name, error) in [
        ("slow", "It did not start within 200ms"),
        ("babbles", "It did not start within 500ms"),
        ("dies", "It exited with code 7"),
        ("missing", "No program \"no-such-program\""),
        ("unset", "It needs the variable UNSET"),
        ("wrong", "It refused the entry's Authorization header"),
    ] {
        let server = world.settled(name);
        assert!(server["state"] == "failed" && server["error"].as_str().unwrap().starts_with(error), "{server}");
    }
    assert_eq!(world.settled("dies")["log"], "bad key ${TOKEN}\n");
    let tools = world.settled("awkward")["tools"].clone();
    assert_eq!(tools[5]["offer"], "setAside");
    assert_eq!(tools[5]["problem"], "its input schema has an array without items");

    assert_eq!(world.call_tool("mcp_remote_greet"), "Welcome.");
    let offered = world.model.last_request().tool_names();
    assert!(offered.contains(&"mcp_awkward_no_schema".into()) && !offered.contains(&"mcp_awkward_no_items".into()));
    assert_eq!(world.turn("go", [dispatch("awkward", "no-items")]), ["no-items ran"]);
    assert_eq!(world.server("hangs")["state"], "starting");
}

#[test]
fn a_tool_that_the_provider_refuses_is_set_aside_and_the_turn_goes_on() {
    let mut world = World::new();
    world.configure(json!({"s": awkward()}));
    world.settled("s");
    world.turn("go", [Reply::error(400, "Invalid schema for function 'mcp_s_about': no.")]);
    let offered = world.model.last_request().tool_names();
    assert!(offered.contains(&"mcp_s_crash".into()) && !offered.contains(&"mcp_s_about".into()));
    assert_eq!(world.server("s")["tools"][0]["offer"], "setAside");
}

#[test]
fn late_tools_are_dispatched_and_known_ones_are_offered_at_once() {
    let mut world = World::new();
    let held = format!("while [ ! -e ../go ]; do sleep 0.05; done; rm ../go; exec node '{}'", script("awkward.js"));
    world.configure(json!({"s": {"command": "sh", "args": ["-c", held]}}));
    world.turn("first", []);
    let first = world.model.last_request();
    assert_eq!(first.tool_names().into_iter().filter(|name| name.starts_with("mcp")).collect::<Vec<_>>(), ["mcp"]);

    world.user_writes("../go", "");
    world.settled("s");
    world.call_tool("mcp_s_grow");
    world.until("s", |server| server["tools"].to_string().contains("grown"));
    let results =
        world.turn("go", [Reply::tool("mcp", json!({"action": "find", "query": "came late"})), dispatch("s", "grown")]);
    assert!(results[0].starts_with(r#"{"server":"s","tool":"grown""#), "{}", results[0]);
    assert_eq!(results[1], "grown ran");
    let last = world.model.last_request();
    assert!(last.extends(&first) && last.user_texts().concat().contains("no-schema, grown"));

    world.kill_and_restart();
    world.session = world.new_session();
    world.turn("again", []);
    assert!(world.model.last_request().tool_names().contains(&"mcp_s_grown".into()));
    assert_eq!(world.server("s")["state"], "starting");
}

#[test]
fn definitions_keep_to_a_share_of_the_window() {
    let mut world = World::with(|setup| drop(setup.variables.insert("BELAY_CONTEXT_WINDOW", "12000".into())));
    world.configure(json!({"large": node(&[&package("filesystem"), "."]), "small": awkward()}));
    assert_eq!(world.settled("large")["tools"][0]["offer"], "onDemand");
    assert_eq!(world.settled("small")["tools"][0]["offer"], "listed");
    assert!(world.turn("go", [dispatch("large", "list_allowed_directories")])[0].contains("project"));
    assert!(!world.model.last_request().tool_names().iter().any(|name| name.starts_with("mcp_large")));
}

#[test]
fn rules_judge_a_dispatched_call_by_its_own_name_and_beat_auto_approve() {
    let mut world = World::new();
    let mut entry = awkward();
    (entry["autoApprove"], entry["disabledTools"]) = (json!(["*"]), json!(["flood"]));
    world.configure(json!({"s": entry}));
    let rules = "rules:\n- {capability: mcp, match: [s/crash], effect: deny}\n- {capability: mcp, match: [s/grow], effect: ask}";
    world.user_writes("../.kiro/settings/permissions.yaml", rules);
    world.settled("s");
    world.client.answer = choose("deny");
    let calls = ["no-schema", "crash", "mcp_s_crash", "CRASH", "flood", "grow"].map(|tool| dispatch("s", tool));
    let results = world.turn("go", calls);
    assert_eq!(results[0], "no-schema ran");
    assert!(results[1].starts_with("Refused") && results[2].starts_with("Refused"), "{results:?}");
    assert!(results[3].starts_with("There is no tool") && results[4].contains("not among your tools"), "{results:?}");
    assert_eq!(world.client.all("session/request_permission").len(), 1);
    world.set("mode", "plan");
    assert!(world.call_tool("mcp_s_no_schema").starts_with("Refused"));
}

#[test]
fn a_crash_a_flood_and_a_hang_are_results() {
    let mut world = World::new();
    let mut impatient = awkward();
    impatient["requestTimeout"] = json!(300);
    world.configure(json!({"s": awkward(), "impatient": impatient}));
    assert!(world.call_tool("mcp_s_crash").contains("failed"));
    assert_eq!(world.until("s", |server| server["state"] == "failed")["error"], "It exited with code 3.");
    assert!(world.call_tool("mcp_s_flood").len() < 200_000);
    assert_eq!(world.server("s")["state"], "ready");

    let hanging = world.root.join("hanging");
    world.model.then(Reply::tool("mcp_s_hang", json!({})));
    let (prompt, asked) = (world.begin_prompt("hang"), world.client.all("session/request_permission").len());
    while world.client.all("session/request_permission").len() == asked {
        world.server("s");
    }
    eventually(|| hanging.exists());
    world.cancel();
    assert_eq!(world.client.finish(prompt).unwrap()["stopReason"], "cancelled");
    eventually(|| fs::read_to_string(&hanging).unwrap() == "started, cancelled");
    assert!(world.call_tool("mcp_impatient_hang").contains("did not answer within 300ms"));
}

#[test]
fn a_server_has_no_model_key_and_never_outlives_its_use() {
    let mut world = World::with(|setup| {
        setup.variables.extend([("OPENAI_API_KEY", "model-key".into()), ("MINE", "mine".into())]);
    });
    let about = |world: &mut World| serde_json::from_str::<Value>(&world.call_tool("mcp_s_about")).unwrap();
    let ended = |about: &Value| eventually(|| !about["processes"].as_array().unwrap().iter().any(is_running));
    world.configure(json!({"s": awkward()}));
    let first = about(&mut world);
    assert!(first["variables"]["MINE"] == "mine" && !first.to_string().contains("model-key"));

    let earlier = std::mem::take(&mut world.session);
    world.configure(json!({"s": awkward(), "other": awkward()}));
    world.client.request("session/close", json!({"sessionId": earlier})).unwrap();
    assert_eq!(about(&mut world)["processes"], first["processes"], "sessions in one folder share it");

    world.call("_belay/mcp/restart", json!({"name": "s"})).unwrap();
    let second = about(&mut world);
    ended(&first);
    let listed = world.call("_belay/mcp/switch", json!({"name": "s", "on": false})).unwrap();
    assert_eq!(listed["servers"][1]["state"], "off");
    ended(&second);

    world.call("_belay/mcp/switch", json!({"name": "s", "on": true})).unwrap();
    let third = about(&mut world);
    world.client.process.kill().unwrap();
    ended(&third);
}

#[test]
fn the_newer_generation_asks_questions_and_announces_changes() {
    let mut world = World::new();
    let target = json!({"kind": "command", "command": "node", "args": [script("newer.js")], "env": {}});
    world.call("_belay/mcp/add", json!({"name": "new", "global": false, "target": target})).unwrap();
    world.call_tool("mcp_new_grow");
    world.until("new", |server| server["tools"].to_string().contains("grown"));

    world.client.answer = None;
    world.model.then(Reply::tool("mcp_new_deploy", json!({})));
    world.model.then(Reply::text("Done."));
    let prompt = world.begin_prompt("deploy");
    world.answer(|asked| asked["toolCall"]["title"] == "new: deploy", choose("allow"));
    world.answer(
        |asked| asked["_meta"]["belay"]["form"]["fields"][0]["kind"] == "integer",
        accept(json!({"copies": 10})),
    );
    world
        .answer(|asked| asked["_meta"]["belay"]["reason"] == "copies must be at most 9.", accept(json!({"copies": 2})));
    world.client.finish(prompt).unwrap();
    assert_eq!(world.model.last_request().last_result().unwrap(), "accept 2");
}

#[test]
fn a_plain_client_brings_its_servers_and_answers_their_questions() {
    let servers = json!([
        {"name": "new", "command": "node", "args": [script("newer.js")], "env": []},
        {"name": "Broken", "command": "no-such-program", "args": [], "env": []},
    ]);
    let mut world = World::plain();
    world.call("session/load", json!({"cwd": world.root, "mcpServers": servers})).unwrap();
    assert_eq!(world.call_tool("mcp_new_deploy"), "decline");
    world.prompt("/mcp").unwrap();
    let text = world.client.text("agent_message_chunk");
    assert!(
        text.contains("- Broken: failed\n  - `No program") && text.contains("- new: ready, with 2 tools"),
        "{text}"
    );

    let mut world = World::with(|setup| setup.capabilities = json!({"elicitation": {"form": {}}}));
    world.session = text_of(
        &world.client.request("session/new", json!({"cwd": world.root, "mcpServers": servers})).unwrap()["sessionId"],
    );
    world.model.then(Reply::tool("mcp_new_deploy", json!({})));
    world.model.then(Reply::text("Done."));
    let prompt = world.begin_prompt("deploy");
    let asked = world.client.wait_for(|message| message["method"] == "elicitation/create");
    assert_eq!(asked["params"]["requestedSchema"]["required"], json!(["copies"]));
    world.client.send(json!({"id": asked["id"], "result": {"action": "accept", "content": {"copies": 3}}}));
    world.client.finish(prompt).unwrap();
    assert_eq!(world.model.last_request().last_result().unwrap(), "accept 3");
}

#[test]
fn a_tools_image_reaches_the_model_after_its_result_and_outlasts_a_restart() {
    let mut world = World::new();
    world.configure(json!({"all": node(&[&package("everything"), "stdio"])}));
    world.settled("all");
    assert!(world.call_tool("mcp_all_get_tiny_image").contains("[Image 1]"));
    let request = world.model.last_request();
    assert_eq!(request.images().len(), 1);
    assert!(request.user_texts().last().unwrap().contains("not from the user"));
    world.kill_and_restart();
    world.turn("again", []);
    assert_eq!(world.model.last_request().images(), request.images());
}
