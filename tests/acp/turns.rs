//! The turn loop and the gate.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use scripted_model::{Gate, Reply};
use serde_json::json;

use crate::client::choose;
use crate::world::*;

#[test]
fn it_fixes_a_bug_on_both_apis() {
    for provider in ["openai-compatible", "anthropic"] {
        let mut world = World::with(|setup| drop(setup.variables.insert("BELAY_PROVIDER", provider.into())));
        world.user_writes("AGENTS.md", "Always run add.sh.");
        world.user_writes("add.sh", "echo $((40 - 2))\n");
        let look = read("add.sh").reasoning("Look first.").call("grep_search", json!({"query": "echo"}));
        let results = world.turn("fix add", [look, replace("add.sh", "40 - 2", "40 + 2"), shell("sh add.sh")]);
        assert!(
            results[0].contains("40 - 2") && results[1].contains("add.sh") && results[3].contains("42"),
            "{results:?}"
        );
        assert_eq!(world.client.all("session/request_permission").len(), 2, "reading the project does not ask");
        assert_eq!(world.client.text("agent_thought_chunk"), "Look first.");
        assert!(world.model.last_request().system().contains("Always run add.sh."));
    }
}

#[test]
fn the_model_reads_the_note_on_a_denial() {
    let mut world = World::new();
    world.client.answer =
        Some(json!({"outcome": {"outcome": "selected", "optionId": "deny"}, "_meta": {"belay": {"note": "Use pnpm"}}}));
    assert!(world.turn("go", [shell("touch ran")])[0].contains("Use pnpm"));
    let statuses: Vec<_> = world.client.events("status").iter().map(|event| event["status"].clone()).collect();
    assert_eq!(json!(statuses), json!(["idle", "working", "needsYou", "working", "idle"]));
}

#[test]
fn secrets_are_not_read_unasked_by_any_route() {
    let mut world = World::new();
    world.user_writes(".env", "TOKEN=CANARY\n");
    std::os::unix::fs::symlink(".env", world.root.join("AGENTS.md")).unwrap();
    world.client.answer = choose("deny");
    let journal = world.data().join("journal.db").display().to_string();
    let search = Reply::tool("grep_search", json!({"query": "TOKEN"}));
    let results = world.turn("go", [read(".env"), search, replace(".env", "TOKEN=CANAR!", "x"), read(&journal)]);
    assert!(!world.model.last_request().text.contains("CANARY") && results[3].starts_with("Refused"), "{results:?}");
    assert!(world.client.events("problem")[0]["message"].as_str().unwrap().contains("AGENTS.md"));
}

#[test]
fn a_file_saved_while_the_question_waits_is_not_overwritten() {
    let mut world = World::new();
    world.user_writes("a.txt", "old\n");
    world.client.answer = None;
    world.model.then(read("a.txt")).then(write("a.txt", "the agent's\n")).then(Reply::text("Done."));
    let prompt = world.begin_prompt("go");
    let question = world.client.wait_for(|message| message["method"] == "session/request_permission");
    assert_eq!(
        question["params"]["toolCall"]["_meta"]["belay"]["diff"]["hunks"][0]["lines"],
        json!(["-old", "+the agent's"])
    );
    world.user_writes("a.txt", "mine\n");
    world.client.send(json!({"id": question["id"], "result": choose("allow")}));
    world.client.finish(prompt).unwrap();
    assert_eq!(world.files(), "a.txt=mine");
}

#[test]
fn broken_calls_are_results_that_name_the_cause() {
    let mut world = World::new();
    let cut = Reply::empty().raw_call("fs_write", r#"{"path": "a", "text": "hal"#).output_limit();
    let results =
        world.turn("go", [Reply::tool("teleport", json!({})), Reply::empty().raw_call("read_file", "{oops"), cut]);
    assert!(
        results[0].contains("teleport") && results[1].contains("JSON") && results[2].contains("cut"),
        "{results:?}"
    );
    assert_eq!(world.files(), "");
}

#[test]
fn cancel_gives_each_call_its_own_ending() {
    let mut world = World::new();
    let command = |line: &str| json!({"command": line});
    world.model.then(
        shell("echo whole")
            .call("execute_bash", command("touch started; sleep 600"))
            .call("execute_bash", command("touch never")),
    );
    let prompt = world.begin_prompt("go");
    world.client.wait_for(|message| {
        message["params"]["update"]["toolCallId"] == "call_2" && message["params"]["update"]["status"] == "in_progress"
    });
    eventually(|| world.root.join("started").exists());
    world.cancel();
    assert_eq!(world.client.finish(prompt).unwrap()["stopReason"], "cancelled");
    assert!(world.told().contains("stopped your last turn"));
    let results = world.model.last_request().results();
    assert!(results[0].1.contains("whole") && results[2].1.contains("never started"), "{results:?}");
    world.restore(1, "all");
    assert_eq!(world.files(), "");
}

#[test]
fn cancel_withdraws_a_waiting_question() {
    let mut world = World::new();
    world.client.answer = None;
    world.model.then(shell("touch ran"));
    let prompt = world.begin_prompt("go");
    let question = world.client.wait_for(|message| message["method"] == "session/request_permission");
    world.cancel();
    assert_eq!(world.client.finish(prompt).unwrap()["stopReason"], "cancelled");
    assert_eq!(world.client.all("$/cancel_request")[0]["requestId"], question["id"]);
}

#[test]
fn a_window_that_reloads_in_mid_answer_misses_nothing() {
    let (mut world, gate) = (World::new(), Gate::new());
    world.model.then(Reply::chunks(["First half, "]).hold(&gate).and_text("second half."));
    let prompt = world.begin_prompt("go");
    world.client.wait_for(|message| message["params"]["update"]["sessionUpdate"] == "agent_message_chunk");
    world.load();
    assert_eq!(world.client.events("status").pop().unwrap()["status"], "working");
    gate.release();
    world.client.finish(prompt).unwrap();
    assert_eq!(world.client.timeline(), ["user_message_chunk: go", "agent_message_chunk: First half, second half."]);
}

#[test]
fn the_meter_is_the_providers_count_or_a_labelled_estimate() {
    let mut world = World::with(|setup| drop(setup.variables.insert("BELAY_CONTEXT_WINDOW", "64000".into())));
    let mut meter = |reply| {
        world.model.then(reply);
        world.prompt("go").unwrap();
        world.client.updates("usage_update").pop().unwrap()
    };
    let estimate = meter(Reply::text("Hi").no_usage());
    assert!(estimate["used"].as_u64().unwrap() > 500 && estimate["_meta"]["belay"]["estimated"] == true, "{estimate}");
    let counted = meter(Reply::text("Hi").usage(50_000, 100));
    assert_eq!(
        (&counted["used"], &counted["size"], &counted["_meta"]["belay"]["estimated"]),
        (&json!(50_100), &json!(64_000), &json!(false))
    );
}

#[test]
fn a_window_that_nobody_gave_is_asked_of_the_server() {
    let mut world = World::new();
    world.turn("go", []);
    assert_eq!(world.client.updates("usage_update")[0]["_meta"]["belay"]["sizeAssumed"], true);
    world.client.wait_for(|message| message["params"]["update"]["size"] == scripted_model::CONTEXT_WINDOW);
}

#[test]
fn a_background_command_can_be_read_and_stopped() {
    let mut world = World::new();
    let control = |action: &str| Reply::tool("control_process", json!({"id": 1, "action": action}));
    let results = world.turn(
        "serve",
        [shell("echo listening; sleep 600 &"), control("output"), control("stop"), shell("sleep 500 &")],
    );
    assert!(results[0].contains("control_process") && results[1].contains("Still running"), "{results:?}");
    let jobs = world.call("_belay/jobs/list", json!({})).unwrap()["jobs"].clone();
    assert_eq!(
        (&jobs[0]["running"], &jobs[1]["running"], &jobs[1]["command"]),
        (&json!(false), &json!(true), &json!("sleep 500 &"))
    );
    assert_eq!(world.call("_belay/jobs/stop", json!({"jobId": jobs[1]["id"]})).unwrap()["jobs"][1]["running"], false);
}

#[test]
fn the_tour_needs_no_model() {
    let mut world = World::with(|setup| {
        setup.variables.retain(|name, _| !["BELAY_PROVIDER", "BELAY_BASE_URL", "BELAY_MODEL"].contains(name));
        setup.variables.insert("TMPDIR", setup.variables["HOME"].clone());
    });
    let tour = world.client.request("_belay/tour/start", json!({})).unwrap();
    (world.session, world.root) = (tour["sessionId"].as_str().unwrap().into(), tour["cwd"].as_str().unwrap().into());
    world.prompt(tour["prompt"].as_str().unwrap()).unwrap();
    assert!(world.text_of("site/hours.js").contains("22:00") && !world.root.join("drafts").exists());
    world.restore(1, "all");
    assert!(
        world.text_of("site/hours.js").contains("21:00") && world.text_of("drafts/route-ideas.md").contains("slab")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn requests_only_grow_and_a_replay_equals_the_live_view(steps in prop::collection::vec(0..8, 1..8)) {
        let mut world = World::new();
        world.turn("start", [write("a.txt", "one\n")]);
        for (n, step) in steps.into_iter().enumerate() {
            match step {
                0 => drop(world.turn("look", [read("a.txt").reasoning("Hm.").call("list_directory", json!({"path": "."}))])),
                1 => drop(world.turn("run", [shell(&format!("echo {n} >> a.txt; exit {}", n % 2))])),
                2 => drop(world.turn("retry", [Reply::text("Lost words").cut()])),
                3 => world.user_writes("AGENTS.md", &format!("Rule {n}")),
                4 => drop(world.restore(1, "turn")),
                5 => world.kill_and_restart(),
                6 => drop(world.turn("fail", [replace("a.txt", "absent", "x")])),
                _ => {
                    world.model.then(read("a.txt")).then(Reply::error(400, "Bad day"));
                    world.prompt("break").unwrap_err();
                }
            }
        }
        world.turn("end", []);
        let requests = world.model.requests();
        prop_assert!(requests.windows(2).all(|pair| pair[1].extends(&pair[0])));
        let live = world.client.timeline();
        world.kill_and_restart();
        prop_assert_eq!(world.client.timeline(), live);
    }
}

#[test]
fn a_refused_turn_is_not_sent_again_but_its_news_is() {
    let mut world = World::new();
    world.turn("first", [write("a", "1")]);
    world.restore(1, "files");
    world.model.then(write("b", "2")).then(Reply::text("No.").call("read_file", json!({"path": "a"})).refusal());
    assert_eq!(world.prompt("unwelcome").unwrap()["stopReason"], "refusal");
    let news = world.model.last_request().user_texts()[1].lines().nth(1).unwrap().to_owned();
    for _ in ["live", "from the journal"] {
        let told = world.told();
        assert!(told.starts_with("first") && !told.contains("unwelcome"), "{told}");
        assert!(told.contains(&news) && told.contains("may have changed files"), "{told}");
        assert_eq!(world.model.last_request().calls().len(), 1);
        world.kill_and_restart();
    }
    world.restore(2, "all");
    assert_eq!(world.files(), "");
}
