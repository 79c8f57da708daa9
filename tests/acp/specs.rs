//! Specs: planning one, running its tasks, and taking one back.

use scripted_model::{Gate, Reply, Request};
use serde_json::{Value, json};

use crate::client::choose;
use crate::world::*;

const TASKS: &str = ".kiro/specs/cache/tasks.md";
const PLAN: &str = "# Plan\r\n\r\n## Core\r\n- [ ] 1. Store\r\n\t- [ ] 1.1 Key\r\n\t\t- _Requirements: 1.1_\r\n\t- [ ] 1.2 Evict\r\n\
                    \t- [ ]* 1.3 Fuzz\r\n- [ ] 2. Wire\r\n```\r\n- [ ] 9. Example\r\n```\r\n- [ ] 3. Document\r\n";
const WAVES: &str = "- [ ] 1. a\n- [ ] 2. b\n- [ ] 3. c\n- [ ] 4. d\n\n```json\n\
                     {\"waves\": [{\"id\": 0, \"tasks\": [\"1\", \"2\", \"3\"]}, {\"id\": 1, \"tasks\": [\"4\"]}]}\n```\n";

impl World {
    fn put(&self, path: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.root.join(path).parent().unwrap()).unwrap();
        std::fs::write(self.root.join(path), bytes).unwrap();
    }

    fn with_tasks(self, tasks: &str) -> Self {
        self.put(".kiro/specs/cache/requirements.md", "### Requirement 1\n1. THE cache SHALL be REQUIRED\n2. Spare\n");
        self.put(TASKS, tasks);
        self
    }

    fn script(&self, replies: impl IntoIterator<Item = Reply>) {
        replies.into_iter().for_each(|reply| _ = self.model.then(reply));
    }

    /// What is in each box, in order.
    fn boxes(&self) -> String {
        self.text_of(TASKS).split("- [").skip(1).map(|rest| &rest[..1]).collect()
    }

    fn task(&mut self, index: usize) -> Value {
        self.call("_belay/spec/get", json!({"name": "cache"})).unwrap()["tasks"][index].clone()
    }

    fn has(&self, path: &str) -> bool {
        self.root.join(path).exists()
    }

    /// Answers the question with this title.
    fn review(&mut self, title: &str, result: Option<Value>) {
        let asked = self.client.wait_for(|message| message["params"]["toolCall"]["title"] == title);
        self.client.received.retain(|message| *message != asked);
        self.client.send(json!({"id": asked["id"], "result": result}));
    }
}

fn done() -> Reply {
    Reply::text("Made it.\nTASK DONE")
}

fn prompt_of(request: &Request) -> String {
    request.user_texts().join("\n")
}

/// Each task, named by a letter, makes one file with a slow command and another with an edit.
fn by_letter(request: &Request) -> Reply {
    let letter = prompt_of(request).split("<task>\n").nth(1).unwrap()[3..4].to_owned();
    match request.results().len() {
        0 => shell(&format!("mkdir busy && sleep 0.1 && echo {letter} > {letter}.out && rmdir busy")),
        1 => write(&format!("{letter}.txt"), &letter),
        _ => done(),
    }
}

#[test]
fn a_run_stops_at_a_failure_keeps_the_users_edits_and_goes_on_later() {
    let (mut world, gate) = (World::new().with_tasks(PLAN), Gate::new());
    world.put(".kiro/steering/style.md", "STEERING-TEXT");
    world.turn("EARLIER-TALK", []);
    world.script([write("key.rs", "k"), done().hold(&gate), write("wire.rs", "half")]);
    world.script([replace(TASKS, "[-] 2", "[x] 2"), Reply::text("TASK FAILED: no socket")]);
    let run = world.begin_prompt("/spec run cache");
    world.client.wait_for(|message| message["params"]["update"]["status"] == "completed");
    gate.wait_until_reached();
    assert_eq!(
        [0, 1, 2, 3].map(|task| world.task(task)["state"].clone()),
        ["notStarted", "running", "queued", "notStarted"]
    );
    world.user_writes(TASKS, &format!("My note\r\n{}", world.text_of(TASKS).replace("[ ] 1.2", "[X] 1.2")));
    gate.release();

    assert!(world.client.finish(run).unwrap_err()["message"].as_str().unwrap().ends_with("2. Wire. no socket"));
    let expected = PLAN.replace("[ ] 1. ", "[x] 1. ").replace("[ ] 1.1", "[x] 1.1").replace("[ ] 1.2", "[X] 1.2");
    assert_eq!(world.text_of(TASKS), format!("My note\r\n{expected}"));
    let (first, failed) = (&world.model.requests()[1], world.task(4));
    assert!(first.system().contains("STEERING-TEXT") && prompt_of(first).contains("be REQUIRED"));
    assert!(!prompt_of(first).contains("EARLIER-TALK"));
    assert_eq!((&failed["state"], &failed["run"]["problem"]), (&json!("failed"), &json!("no socket")));

    world.script([write("more.rs", "m"), done(), done()]);
    world.prompt("Continue.").unwrap();
    assert_eq!(world.boxes(), "xxX x x");
    let progress: Vec<_> =
        world.client.events("progress").iter().map(|at| format!("{}/{}", at["done"], at["total"])).collect();
    assert_eq!(progress.join(" "), "0/4 2/4 0/0 2/4 3/4 4/4 0/0");

    let both_attempts = json!({"toolCallId": world.task(4)["run"]["toolCallId"]});
    world.apply(both_attempts);
    assert!(!world.has("wire.rs") && !world.has("more.rs") && world.has("key.rs"));
    assert!(world.prompt("/spec run cache 1").unwrap_err()["message"].as_str().unwrap().contains("Only optional"));
    world.script([done(), done()]);
    world.prompt("/spec run cache --optional").unwrap();
    assert_eq!(world.boxes(), "xxXxx x");
}

#[test]
fn a_task_that_ends_badly_without_saying_so_is_not_ticked() {
    let mut world = World::new().with_tasks("- [ ] 1. a\n");
    world.put("tick.sh", format!("echo '- [x] 1. a' > {TASKS}"));
    let ticks_itself = vec![shell("sh tick.sh"), Reply::text("TASK FAILED")];
    let endings = [vec![shell("exit 1"), Reply::text("Hm.")], vec![Reply::empty()], vec![Reply::error(400, "No")]];
    let words = ["Tests fail. TASK FAILED: x", "**Status:** TASK FAILED", "❌ Task failed: x", "I cannot. Which one?"];
    for ending in endings.into_iter().chain([ticks_itself]).chain(words.map(|said| vec![Reply::text(said)])) {
        world.script(ending);
        world.prompt("/spec run").unwrap_err();
        assert_eq!(world.boxes(), " ");
    }
    world.script([shell("exit 1"), done()]);
    world.prompt("/spec run").unwrap();
    assert_eq!(world.boxes(), "x");
}

#[test]
fn only_the_batch_of_a_changed_task_is_sent_again() {
    let tasks: String = (1..=25).map(|number| format!("- [ ] {number}. Step\n")).collect();
    let mut world = World::new().with_tasks(&tasks);
    let first = world.call("_belay/spec/get", json!({"name": "cache", "known": []})).unwrap();
    let known: Vec<_> = first["batches"].as_array().unwrap().iter().map(|batch| &batch["digest"]).collect();
    world.user_writes(TASKS, &tasks.replace("[ ] 22.", "[x] 22."));
    let next = world.call("_belay/spec/get", json!({"name": "cache", "known": known})).unwrap();
    let sent = |spec: &Value| spec["tasks"].as_array().unwrap().len();
    assert_eq!((sent(&first), sent(&next), &next["tasks"][1]["state"]), (25, 5, &json!("done")));
    assert_eq!((&next["batches"][1], &next["batches"][2]["count"]), (&first["batches"][1], &json!(5)));
}

#[test]
fn a_finished_task_keeps_its_undo_when_its_title_is_corrected_but_not_when_it_is_replaced() {
    let mut world = World::new().with_tasks("- [ ] 1. Add teh cache\n- [ ] 2. Wire it\n");
    world.script([write("cache.rs", "c"), done(), done()]);
    world.prompt("/spec run").unwrap();
    world.user_writes(TASKS, "- [x] 1. Add the cache\n- [x] 2. Publish\n");
    assert_eq!(world.task(1)["run"], Value::Null);
    let corrected = json!({"toolCallId": world.task(0)["run"]["toolCallId"]});
    world.apply(corrected);
    assert_eq!((world.has("cache.rs"), &*world.boxes()), (false, " x"));
}

#[test]
fn one_task_of_a_parallel_wave_is_undone_alone_and_its_box_follows_every_restore() {
    let mut world = World::new().with_tasks(WAVES);
    world.model.answer_with(by_letter);
    world.prompt("/spec run cache").unwrap();
    assert_eq!(world.boxes(), "xxxx");
    let statuses = world.client.all("session/update").into_iter().map(|params| params["update"].clone());
    let statuses: Vec<_> = statuses.filter(|update| update["_meta"]["belay"]["spec"].is_object()).collect();
    assert!(statuses[..3].iter().all(|update| update["status"] == "in_progress"), "the wave's tasks overlap");
    let live = world.client.timeline().len();
    world.load();
    assert_eq!(world.client.timeline().len(), live);

    let plan = json!({"toolCallId": world.task(1)["run"]["toolCallId"]});
    let undone = world.apply(plan);
    let paths: Vec<_> = undone["files"].as_array().unwrap().iter().map(|file| &file["path"]).collect();
    assert_eq!(paths, ["b.out", "b.txt"]);
    assert_eq!(
        (world.boxes(), world.has("b.out"), world.has("c.out"), world.has("d.txt")),
        ("x xx".into(), false, true, true)
    );
    let run = world.task(1)["run"].take();
    let listed = |world: &mut World| world.call("_belay/changes/list", json!({})).unwrap()["undoneTasks"].take();
    assert_eq!((&run["undone"], listed(&mut world)), (&json!(true), json!([run["toolCallId"]])));

    world.apply(json!({"restoreId": undone["restoreId"]}));
    assert_eq!(listed(&mut world), json!([]));
    assert_eq!((world.boxes(), world.text_of("b.txt")), ("xxxx".into(), "b".into()));
    world.restore(1, "turn");
    assert_eq!((world.boxes(), world.has("a.txt"), world.has("d.txt")), ("   x".into(), false, true));
    let restored = world.restore(1, "all");
    assert_eq!((world.text_of(TASKS), world.has("d.txt")), (WAVES.into(), false));
    world.apply(json!({"restoreId": restored["restoreId"]}));
    assert_eq!(world.boxes(), "   x");
}

#[test]
fn undoing_a_middle_task_keeps_later_lines_in_the_same_file_and_works_from_another_session() {
    let mut world = World::plain().with_tasks("- [ ] 1. a\n- [ ] 2. b\n- [ ] 3. c\n");
    world.user_writes("lib", "one\nkeep\ntwo\nstay\nthree\n");
    world.script([done(), replace("lib", "two", "TWO"), done(), replace("lib", "three", "THREE"), done()]);
    world.prompt("/spec run cache").unwrap();
    world.prompt("/spec undo cache 2").unwrap();
    world.prompt("/spec undo cache 1").unwrap();
    assert_eq!((world.text_of("lib"), world.boxes()), ("one\nkeep\ntwo\nstay\nTHREE\n".into(), "  x".into()));

    let other = world.new_session();
    let first = std::mem::replace(&mut world.session, other);
    assert_eq!(world.task(2)["run"]["sessionId"], first);
    let reuse = json!({"featureName": "cache", "strategy": "reuse", "workspacePaths": [world.root]});
    assert_eq!(world.client.request("_kiro/spec/resolveSession", reuse).unwrap()["sessionId"], first);
}

#[test]
fn undoing_a_task_keeps_what_the_user_wrote_in_the_list_while_its_command_ran() {
    let mut world = World::new().with_tasks("- [ ] 1. a\n\nProse.\n\n- [ ] 2. b\n");
    let saved = world.root.join("saved");
    world.script([shell("touch begun; until [ -e saved ]; do sleep 0.02; done"), done()]);
    let run = world.begin_prompt("/spec run cache 1");
    world.client.wait_for(|message| message["method"] == "session/request_permission");
    eventually(|| world.has("begun"));
    world.user_writes(TASKS, &format!("{}- [ ] 3. Mine\n", world.text_of(TASKS)));
    std::fs::write(saved, "").unwrap();
    world.client.finish(run).unwrap();

    let task = json!({"toolCallId": world.task(0)["run"]["toolCallId"]});
    world.apply(task);
    assert_eq!(world.text_of(TASKS), "- [ ] 1. a\n\nProse.\n\n- [ ] 2. b\n- [ ] 3. Mine\n");
    assert!(!world.has("begun"));
}

#[test]
fn a_command_that_names_the_list_only_reads_it_and_what_another_does_to_it_is_told_and_undone() {
    let list = "- [ ] 1. a\n- [ ] 2. b\n";
    let mut world = World::new().with_tasks(list);
    let tick = format!("sed -i.old 's/ ] 2/x] 2/' {TASKS}");
    world.put("tick.sh", &tick);
    world.script([shell(&tick), shell(&format!("cat {TASKS}")), shell("sh tick.sh"), done()]);
    world.prompt("/spec run cache").unwrap();
    let results = world.model.last_request().results();
    assert!(results[0].1.contains("leaves tasks.md alone") && results[1].1.contains("[ ] 2. b"), "{results:?}");
    assert!(world.client.events("problem")[0]["message"].as_str().unwrap().contains("other tasks were ticked"));

    let mut task = json!({"toolCallId": world.task(0)["run"]["toolCallId"]});
    let planned = world.call("_belay/restore/preview", task.clone()).unwrap()["files"][0].take();
    assert_eq!(json!([planned["path"], planned["doubtful"], planned["suggested"]]), json!([TASKS, true, "keep"]));
    task["choices"] = json!({TASKS: "revert"});
    world.apply(task);
    assert_eq!(world.text_of(TASKS), list);

    world.script([shell("rm -r .kiro"), done()]);
    world.prompt("/spec run cache").unwrap_err();
    world.restore(2, "turn");
    assert_eq!(world.text_of(TASKS), list);
}

#[test]
fn a_box_that_is_put_back_is_spelt_as_it_was() {
    let list = "- [] 1. Group\n  - [] 1.1 a\n- [X] 2. Group\n  - [X] 2.1 b\n  - [/] 2.2 c\n";
    let mut world = World::new().with_tasks(list);
    world.script([Reply::text("TASK FAILED"), done(), done()]);
    world.prompt("/spec run cache").unwrap_err();
    assert_eq!(world.text_of(TASKS), list);
    world.prompt("/spec run cache 1").unwrap();
    let task = json!({"toolCallId": world.task(1)["run"]["toolCallId"]});
    world.apply(task);
    assert_eq!(world.text_of(TASKS), list);
    world.prompt("/spec run cache 2").unwrap();
    assert_eq!(world.text_of(TASKS), list.replace('/', "x"));
}

#[test]
fn a_run_resumes_after_a_crash() {
    let (mut world, gate) = (World::new().with_tasks("- [ ] 1. a\n- [ ] 2. b\n- [ ] 3. c\n"), Gate::new());
    world.script([done(), write("b.txt", "half"), done().hold(&gate)]);
    world.begin_prompt("/spec run cache");
    world.client.wait_for(|message| {
        message["params"]["update"]["kind"] == "edit" && message["params"]["update"]["status"] == "completed"
    });
    gate.wait_until_reached();
    world.kill_and_restart();
    assert_eq!((world.boxes(), world.task(1)["state"].clone()), ("x- ".into(), json!("unfinished")));
    assert!(world.client.timeline().iter().any(|row| row.starts_with("\"Task 2. b\" \"failed\"")));
    world.script([done(), done()]);
    world.prompt("/spec resume").unwrap();
    assert_eq!((world.boxes(), world.model.requests().len()), ("xxx".into(), 5));
}

#[test]
fn stopping_puts_the_box_back_and_one_session_at_a_time_runs_a_spec() {
    let (mut world, gate) = (World::new().with_tasks("- [~] 1. a\n- [ ] 2. b\n"), Gate::new());
    world.script([done().hold(&gate)]);
    let run = world.begin_prompt("/spec run cache");
    gate.wait_until_reached();
    let work = json!({"sessionId": world.new_session(), "work": {"kind": "run", "name": "cache", "tasks": [], "optional": false}});
    assert_eq!(world.client.request("_belay/spec/start", work).unwrap_err()["data"]["code"], "busy");
    world.cancel();
    assert_eq!(world.client.finish(run).unwrap()["stopReason"], "cancelled");
    assert_eq!(world.boxes(), "~ ");
}

#[test]
fn one_process_at_a_time_runs_a_spec_and_a_dead_one_lets_go() {
    let (mut world, gate) = (World::new().with_tasks("- [ ] 1. a\n"), Gate::new());
    world.script([done().hold(&gate), done()]);
    world.begin_prompt("/spec run cache");
    gate.wait_until_reached();
    let first = std::mem::replace(&mut world.client, world.setup.start());
    world.session = world.new_session();
    let refusal = world.prompt("/spec run cache").unwrap_err();
    assert!(refusal["message"].as_str().unwrap().starts_with("Another Belay process is working"), "{refusal}");
    assert_eq!((&refusal["data"]["code"], world.model.requests().len()), (&json!("busy"), 1));
    drop(first);
    world.prompt("/spec run cache").unwrap();
    assert_eq!(world.boxes(), "x");
}

#[test]
fn hooks_run_around_each_task_and_can_block_one() {
    let mut world = World::new().with_tasks("- [ ] 1. a\n- [ ] 2. risky\n");
    let hook = |trigger: &str, action: Value| json!({"name": action.to_string(), "trigger": trigger, "action": action});
    let command = |line: &str| json!({"type": "command", "command": line});
    let hooks = [
        hook("PreTaskExec", command("if grep -q risky; then echo Not today >&2; exit 2; fi; echo BEFORE")),
        hook("PostTaskExec", command("cat > after.json")),
        hook("PostTaskExec", json!({"type": "agent", "prompt": "Add a CHANGELOG line"})),
    ];
    world.put(".kiro/hooks/all.json", json!({"version": "v1", "hooks": hooks}).to_string());
    world.script([done(), done()]);
    assert!(world.prompt("/spec run").unwrap_err()["message"].as_str().unwrap().contains("Not today"));
    let (requests, after) =
        (world.model.requests(), serde_json::from_str::<Value>(&world.text_of("after.json")).unwrap());
    assert!(
        requests.len() == 2
            && prompt_of(&requests[0]).contains("BEFORE")
            && prompt_of(&requests[1]).contains("CHANGELOG")
    );
    assert_eq!([&after["task_name"], &after["task_success"]], [&json!("1. a"), &json!(true)]);
    assert_eq!((after["spec_name"].clone(), world.boxes()), (json!(world.root.join(TASKS)), "x ".into()));
    world.prompt("/spec undo cache 1").unwrap();
    assert!(!world.has("after.json"), "what a task's hook changed goes back with it");
}

#[test]
fn planning_waits_for_approval_and_writes_only_in_its_folder() {
    let mut world = World::new();
    world.set("mode", "autopilot");
    world.client.answer = None;
    let document =
        |file: &str, text: &str| [write(&format!(".kiro/specs/cache-lookups/{file}"), text), Reply::text("Ready.")];
    let delegated = Reply::tool("invoke_sub_agent", json!({"name": "general", "prompt": "go"}));
    world.script([write("src.rs", "x"), write(".kiro/specs/cache-lookups/../out.md", "x"), shell("touch made")]);
    world.script([delegated, write("src.rs", "x"), Reply::text("Refused.")]);
    world.script([document("requirements.md", "one"), document("requirements.md", "two")].concat());
    world.script(
        [document("design.md", "design"), document("design.md", "better"), document("tasks.md", "- [ ] 1. a\n")]
            .concat(),
    );
    let planning = world.begin_prompt("/spec new Cache the lookups");

    let feedback =
        json!({"outcome": {"outcome": "selected", "optionId": "deny"}, "_meta": {"belay": {"note": "SHORTER"}}});
    world.review("requirements.md is ready", Some(feedback));
    world.review("requirements.md is ready", choose("answer_0"));
    world.client.wait_for(|message| message["params"]["toolCall"]["title"] == "design.md is ready");
    assert!(
        !world.has(".kiro/specs/cache-lookups/tasks.md") && prompt_of(&world.model.last_request()).contains("SHORTER")
    );
    world.client.received.clear();
    world.call("_session/steer", json!({"message": "Use a tree"})).unwrap();
    world.review("design.md is ready", choose("answer_0"));
    world.script([write("src.rs", "real"), done()]);
    world.review("tasks.md is ready", choose("answer_1"));
    world.client.finish(planning).unwrap();

    let results = world.model.requests()[3].results();
    assert!(results.iter().all(|(_, text)| text.contains("while a spec is planned")), "{results:?}");
    assert!(!world.has("made") && !world.has(".kiro/specs/out.md") && world.text_of("src.rs") == "real");
    assert!(world.text_of(".kiro/specs/cache-lookups/.config.kiro").contains("requirements-first"));
    world.restore(1, "all");
    assert!(!world.has(".kiro"), "a restore takes back the whole spec");
}

#[test]
fn each_variant_has_its_order_and_analysis_reads_the_requirements() {
    let mut world = World::new();
    world.client.answer = choose("answer_0");
    let variants = [("design-first", ["design", "requirements", "tasks"]), ("bugfix", ["bugfix", "design", "tasks"])];
    for (name, order) in variants {
        let first = world.model.requests().len();
        world.script(
            order
                .map(|file| [write(&format!(".kiro/specs/{name}/{file}.md"), "CRITERIA"), Reply::text("Ready.")])
                .concat(),
        );
        world.prompt(&format!("/spec new --{name} --name {name} An idea")).unwrap();
        for (step, file) in order.iter().enumerate() {
            assert!(
                world.model.requests()[first + step * 2].user_texts().pop().unwrap().contains(&format!("\n{file}.md "))
            );
        }
    }
    world.script(["requirements", "design", "tasks"].map(|file| write(&format!(".kiro/specs/idea/{file}.md"), "x")));
    world.script([Reply::text("Ready."), Reply::text("1.2 contradicts 1.1.")]);
    world.prompt("/spec new --quick An idea").unwrap();
    assert_eq!(world.client.all("session/request_permission").len(), 6);
    world.prompt("/spec analyze bugfix").unwrap();
    assert!(world.model.last_request().user_texts().pop().unwrap().contains("<bugfix.md>\nCRITERIA"));
    assert!(world.prompt("/spec new --name idea Again").unwrap_err()["data"]["promptWithdrawn"] == true);
}

#[test]
fn kiros_methods_read_and_run_a_file_saved_as_utf16() {
    let mut world = World::plain().with_tasks("");
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    world.put(TASKS, utf16(PLAN));
    let spec = json!({"featureName": "cache", "tasksFilePath": world.root.join(TASKS), "workspacePaths": [world.root]});
    let tree = world.client.request("_kiro/spec/getTaskStatuses", spec).unwrap()["tasks"].clone();
    let leaf = json!({"taskId": "1.3 Fuzz", "markdownStatus": "not_started", "isLeaf": true, "isOptional": true, "subTasks": []});
    assert_eq!((tree.as_array().unwrap().len(), &tree[0]["subTasks"][2]), (3, &leaf));

    let invoke = |task: &str| json!({"operation": "executeTask", "tasksFilePath": TASKS, "taskId": task});
    assert!(world.call("_kiro/spec/invoke", invoke("9. Example")).is_err());
    world.script([done()]);
    world.call("_kiro/spec/invoke", invoke("1.3 Fuzz")).unwrap();
    let changed = world.client.wait_for(|message| message["params"]["markdownStatus"] == "completed");
    assert_eq!([&changed["method"], &changed["params"]["taskId"]], ["_kiro/spec/taskStatusChanged", "1.3 Fuzz"]);
    assert_eq!(std::fs::read(world.root.join(TASKS)).unwrap(), utf16(&PLAN.replace("[ ]*", "[x]*")));
}

#[test]
fn edits_are_seen_gaps_are_flagged_and_a_link_leads_nowhere() {
    let mut world = World::new().with_tasks("Only prose.\n");
    let problem = |world: &mut World| {
        world.call("_belay/spec/list", json!({})).unwrap()["specs"][0]["problems"][0]["cause"].to_string()
    };
    assert!(problem(&mut world).contains("has no tasks"));
    assert!(world.prompt("/spec run").unwrap_err()["message"].as_str().unwrap().contains("has no tasks"));

    let before = world.call("_belay/spec/watch", json!({"name": "cache"})).unwrap()["revision"].clone();
    let watch = world
        .client
        .begin("_belay/spec/watch", json!({"sessionId": world.session, "name": "cache", "revision": before}));
    world.user_writes(TASKS, "- [ ] 1. a\n  - _Requirements: 1.1, 4.2_\n");
    assert_ne!(world.client.finish(watch).unwrap()["revision"], before);
    assert_eq!(world.task(0)["unknown"], json!(["4.2"]));
    let mut check = std::process::Command::new(env!("CARGO_BIN_EXE_belay"));
    let printed = check.arg("check").arg(&world.root).env_clear().envs(&world.setup.variables).output().unwrap().stdout;
    let printed = String::from_utf8(printed).unwrap();
    for line in
        ["0 of 1 task done", "tasks.md:1: This task cites requirement 4.2", "No task cites these requirements: 1.2"]
    {
        assert!(printed.contains(line), "{printed}");
    }

    world.put("../private.md", "- [ ] PRIVATE");
    std::fs::remove_file(world.root.join(TASKS)).unwrap();
    std::os::unix::fs::symlink(world.root.join("../private.md"), world.root.join(TASKS)).unwrap();
    assert!(problem(&mut world).contains("out of reach"));
    assert!(world.call("_belay/spec/get", json!({"name": "../specs/cache"})).is_err());
}
