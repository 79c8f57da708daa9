//! `belay chat` with nobody to ask, `belay sessions`, and the rest of the command line.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use scripted_model::{Gate, Reply};
use serde_json::{Value, json};

use crate::world::{World, shell, write};

struct Done {
    code: i32,
    out: String,
    errors: String,
}

fn belay(world: &World, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_belay"));
    command.args(arguments).env_clear().envs(&world.setup.variables).current_dir(&world.root);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn finished(process: std::process::Child) -> Done {
    let done = process.wait_with_output().unwrap();
    let [out, errors] = [done.stdout, done.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Done { code: done.status.code().unwrap(), out, errors }
}

fn piped(world: &World, arguments: &[&str], input: &[u8]) -> Done {
    let mut process = belay(world, arguments).spawn().unwrap();
    // It may refuse before it has read it all.
    process.stdin.take().unwrap().write_all(input).ok();
    finished(process)
}

fn run(world: &World, arguments: &[&str]) -> Done {
    piped(world, arguments, b"")
}

fn chat(world: &World, flags: &[&str], replies: impl IntoIterator<Item = Reply>) -> Done {
    for reply in replies.into_iter().chain([Reply::text("Done.")]) {
        world.model.then(reply);
    }
    run(world, &[&["chat", "--no-interactive"], flags, &["go"]].concat())
}

fn kiro_file(world: &World, path: &str, text: &str) {
    let path = world.root.join(".kiro").join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

#[test]
fn only_the_answer_goes_to_a_pipe_and_what_would_ask_is_denied() {
    let world = World::new();
    let done = chat(&world, &[], [Reply::text("Let me see.").call("execute_bash", json!({"command": "touch ran"}))]);
    assert_eq!((done.code, &*done.out, &*world.files()), (0, "Done.\n", ""));
    assert!(done.errors.contains("--trust-tools=execute_bash would allow it"), "{}", done.errors);
    assert!(world.model.last_request().last_result().unwrap().contains("unattended"));
}

#[test]
fn trust_covers_the_named_tools_and_never_beats_a_deny_rule() {
    let world = World::new();
    for (flag, files) in [("--trust-tools=", ""), ("--trust-tools=fs_read,WRITE", "a=x"), ("--trust-tools=exec*", "b=")]
    {
        chat(&world, &[flag], [write("a", "x"), shell("touch b")]);
        assert_eq!(world.files(), files, "{flag}");
        ["a", "b"].iter().for_each(|name| drop(fs::remove_file(world.root.join(name))));
    }
    kiro_file(
        &world,
        "settings/permissions.yaml",
        "rules:\n  - {capability: shell, effect: deny, match: ['touch no']}\n",
    );
    chat(&world, &["--trust-all-tools"], [shell("touch no"), shell("touch yes")]);
    assert!(world.root.join("yes").exists() && !world.root.join("no").exists());
}

#[test]
fn trust_in_a_tool_reaches_no_secret_and_no_protected_path() {
    let world = World::new();
    world.user_writes(".env", "SECRET");
    let calls = || [Reply::tool("read_file", json!({"path": ".env"})), write(".git/hooks/pre-commit", "x")];
    let reached = || (world.model.last_request().text.contains("SECRET"), world.root.join(".git/hooks").exists());
    let done = chat(&world, &["--trust-tools=read,write"], calls());
    assert!(done.errors.contains("Only --trust-all-tools") && reached() == (false, false), "{}", done.errors);
    chat(&world, &["--trust-all-tools"], calls());
    assert_eq!(reached(), (true, true));
}

#[test]
fn an_untrusted_project_stays_undecided_until_the_flag_trusts_it() {
    let mut world = World::new();
    let hook = json!({"name": "mark", "trigger": "UserPromptSubmit", "action": {"type": "command", "command": "touch hooked"}});
    kiro_file(&world, "hooks/mark.json", &json!({"version": "v1", "hooks": [hook]}).to_string());
    let done = chat(&world, &["--trust-all-tools"], []);
    assert!(done.errors.contains("--trust-project") && !world.root.join("hooked").exists(), "{}", done.errors);
    assert_eq!(world.call("_belay/setup/get", json!({})).unwrap()["trust"]["state"], "undecided");
    chat(&world, &["--trust-project"], []);
    assert!(world.root.join("hooked").exists());
}

#[test]
fn a_piped_prompt_is_read_however_it_was_saved_and_is_never_a_command() {
    let world = World::new();
    let utf16: Vec<u8> = "\u{feff}!touch é\r\n@.env\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    world.user_writes(".env", "SECRET");
    for input in [b"!touch \xc3\xa9\n@.env".as_slice(), b"\xef\xbb\xbf!touch \xc3\xa9\r\n@.env\r\n", &utf16] {
        world.model.then(Reply::text("Done."));
        assert_eq!(piped(&world, &["chat"], input).out, "Done.\n");
        let sent = world.model.last_request().user_texts().join("\n");
        assert!(sent.ends_with("!touch é\n@.env") && !sent.contains("SECRET"), "{sent}");
    }
    assert_eq!(world.files(), ".env=SECRET");
    if cfg!(unix) {
        world.model.then(Reply::text("Done."));
        let input = fs::File::open(world.root.join(".env")).unwrap();
        let done = finished(belay(&world, &["chat", "Review this"]).stdin(input).spawn().unwrap());
        assert!(done.errors.contains("was not read"), "{}", done.errors);
    }
    for (input, cause) in [(vec![], "no prompt"), (vec![0, 1], "not text"), (vec![b'x'; 5 << 20], "4 MB")] {
        let done = piped(&world, &["chat"], &input);
        assert!(done.code == 1 && done.errors.contains(cause), "{}", done.errors);
    }
}

#[test]
fn the_json_stream_is_standard_updates_between_a_start_and_a_finish() {
    let world = World::new();
    let done = chat(
        &world,
        &["--output-format", "stream-json", "--trust-tools=write", "--v3"],
        [write("a", "x"), shell("touch b")],
    );
    let events: Vec<Value> = done.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let (first, last) = (&events[0], events.last().unwrap());
    assert_eq!((&first["type"], &last["type"]), (&json!("runStarted"), &json!("runFinished")));
    let session = &first["data"]["sessionId"];
    assert_eq!(
        last["data"],
        json!({"sessionId": session, "status": "success", "stopReason": "end_turn", "finalText": "Done.", "error": null})
    );
    assert!(events.iter().any(|event| event["data"]["update"]["content"][0]["newText"] == "x"));
    assert!(events.iter().any(|event| event["type"] == "permissionDenied" && event["data"]["tool"] == "execute_bash"));
}

#[test]
fn each_failure_has_its_exit_code_and_names_its_cause() {
    let world = World::new();
    let fails = |flags: &[&str], code: i32, cause: &str| {
        let done = run(&world, &[&["chat", "--no-interactive"], flags, &["go"]].concat());
        assert!(
            done.code == code && done.errors.contains(cause) && done.out.is_empty(),
            "{}: {}",
            done.code,
            done.errors
        );
    };
    fails(&["--nonsense"], 1, "--nonsense");
    fails(&["--model", "other"], 1, scripted_model::MODEL);
    fails(&["--resume"], 1, "no session to resume");
    fails(&["--resume-id", "feed"], 1, "no session \"feed\"");
    fails(&["--agent", "missing"], 4, "missing");
    kiro_file(&world, "settings/mcp.json", r#"{"mcpServers": {"broken": {"command": "false"}}}"#);
    fails(&["--require-mcp-startup"], 3, "waits for your trust");
    fails(&["--require-mcp-startup", "--trust-project"], 3, "broken did not start");
    assert!(world.model.requests().is_empty());
    world.model.then(Reply::error(400, "No such luck"));
    fails(&[], 1, "No such luck");
    assert_eq!(run(&world, &["sessions", "--json"]).out, "[]\n");
    for (arguments, cause) in
        [(&["chat", "/restore 9"][..], "no checkpoint 9"), (&["sessions", "--host=h", "search", "x"], "only lists")]
    {
        let done = run(&world, arguments);
        assert!(done.code == 1 && done.errors.contains(cause), "{}", done.errors);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn no_command_leaves_the_sandbox_and_the_project_keeps_its_mode() {
    let mut world = World::new();
    world
        .call(
            "_belay/permissions/add",
            json!({"scope": "user", "effect": "allow", "capability": "shell", "patterns": ["sh *"]}),
        )
        .unwrap();
    let asked = Reply::tool("execute_bash", json!({"command": "sh in", "outside_sandbox": true}));
    world.user_writes("in", "touch ../out");
    let done = chat(&world, &["--sandbox", "--trust-all-tools"], [shell("sh in"), asked, shell("truncate -s0 in")]);
    assert_eq!((done.code, &*world.files()), (0, "in="), "{}", done.errors);
    assert!(!world.root.with_file_name("out").exists());
    chat(&world, &[], [shell("touch later")]);
    assert_eq!(world.files(), "in=");
}

#[test]
fn no_control_sequence_of_a_model_or_a_tool_is_printed() {
    let world = World::new();
    let nasty = "a\u{1b}]0;title\u{7}b\u{9b}2Jc\rd\u{202e}e";
    for format in ["text", "stream-json"] {
        world.model.then(write(&format!("{format}{nasty}"), nasty)).then(Reply::text(nasty));
        let done = run(&world, &["chat", "-a", "--output-format", format, nasty]);
        let listed = [run(&world, &["sessions"]).out, run(&world, &["sessions", "--json"]).out];
        for text in [&done.out, &done.errors].into_iter().chain(&listed) {
            assert!(!text.contains(|c: char| c.is_control() && c != '\n' || c == '\u{202e}'), "{text:?}");
        }
        match serde_json::from_str::<Value>(done.out.lines().last().unwrap()) {
            Ok(finished) => assert_eq!(finished["data"]["finalText"], nasty),
            Err(_) => assert_eq!(done.out, "a␛]0;title␇b\\u{9b}2Jc␍d\\u{202e}e\n"),
        }
    }
}

#[test]
fn of_two_processes_one_drives_the_session_and_the_other_is_told_so() {
    let (mut world, gate) = (World::new(), Gate::new());
    world.model.then(Reply::text("First").hold(&gate));
    let turn = world.begin_prompt("from the editor");
    gate.wait_until_reached();
    let done = run(&world, &["chat", "--resume", "from the terminal"]);
    assert!(done.code == 1 && done.errors.contains("another Belay process"), "{}", done.errors);
    gate.release();
    world.client.finish(turn).unwrap();
    assert_eq!(chat(&world, &["--resume-id", &world.session[..6]], []).code, 0);
    let sent = world.model.last_request().user_texts().join("\n");
    assert!(sent.contains("from the editor") && !sent.contains("from the terminal"));
}

#[test]
fn an_interrupt_stops_the_turn_and_still_finishes_the_stream() {
    let (world, gate) = (World::new(), Gate::new());
    world.model.then(Reply::text("Half").hold(&gate));
    let process = belay(&world, &["chat", "--output-format", "stream-json", "go"]).spawn().unwrap();
    gate.wait_until_reached();
    assert!(Command::new("kill").args(["-INT", &process.id().to_string()]).status().unwrap().success());
    let done = finished(process);
    let last: Value = serde_json::from_str(done.out.lines().last().unwrap()).unwrap();
    assert_eq!((done.code, &last["data"]["status"]), (130, &json!("cancelled")));
}

#[test]
fn sessions_are_listed_renamed_searched_exported_and_deleted() {
    let mut world = World::new();
    world.turn("Mind the walrus", []);
    let (id, out) = (&world.session[..8], |arguments: &[&str]| run(&world, &[&["sessions"], arguments].concat()).out);
    assert_eq!(out(&[]), format!("{id}  just now      Mind the walrus\n"));
    assert!(out(&["rename", id, "Tusks"]).contains("Tusks"));
    assert!(out(&["search", "WALRUS"]).contains("you  Mind the walrus"));
    assert!(out(&["export", id]).contains("Done."));
    assert_eq!(run(&world, &["sessions", "delete", id]).code, 1);
    assert!(out(&["delete", id, "--yes"]).starts_with("Deleted"));
    assert_eq!(out(&["--all"]), "");
}

#[test]
fn help_has_examples_and_the_completions_load() {
    let world = World::new();
    for command in [&[][..], &["chat"], &["sessions"], &["completions"]] {
        let done = run(&world, &[command, &["--help"]].concat());
        assert!(done.code == 0 && done.out.contains("Examples:"), "{command:?}");
    }
    let script = run(&world, &["completions", "bash"]).out
        + "COMP_WORDS=(belay chat --trust-a); COMP_CWORD=2; _belay belay --trust-a chat; echo ${COMPREPLY[@]}";
    assert_eq!(Command::new("bash").args(["-c", &script]).output().unwrap().stdout, b"--trust-all-tools\n");
}
