//! `belay chat` in a real terminal: tmux presses the keys, and its screen is what the tests read.

use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use scripted_model::{Gate, Reply};
use serde_json::json;

use crate::world::{World, eventually, replace, shell, write};

struct Terminal {
    socket: PathBuf,
}

impl Terminal {
    fn open(world: &World, arguments: &[&str]) -> Self {
        let terminal = Self::start(world, &[&["chat"], arguments].concat());
        terminal.shows("/help lists");
        terminal
    }

    /// Once the program has ended, the screen says how.
    fn start(world: &World, arguments: &[&str]) -> Self {
        let terminal = Self { socket: world.root.with_file_name("tmux") };
        let mut tmux = terminal.command();
        tmux.env_clear().envs(&world.setup.variables).env("LANG", "C.UTF-8").current_dir(&world.root);
        tmux.args(["-f", "/dev/null", "new-session", "-d", "-x", "90", "-y", "30"]);
        tmux.args([
            "sh",
            "-c",
            r#""$@"; echo "ended with $?"; stty -a | grep -o ' icanon'; cat"#,
            "sh",
            env!("CARGO_BIN_EXE_belay"),
        ]);
        assert!(tmux.args(arguments).status().expect("tmux is installed").success());
        terminal
    }

    fn command(&self) -> Command {
        let mut command = Command::new("tmux");
        command.arg("-u").arg("-S").arg(&self.socket);
        command
    }

    fn tmux(&self, arguments: &[&str]) -> String {
        String::from_utf8(self.command().args(arguments).output().unwrap().stdout).unwrap()
    }

    fn press(&self, keys: &[&str]) {
        self.tmux(&[&["send-keys"], keys].concat());
    }

    fn types(&self, text: &str) {
        self.press(&["-l", text]);
    }

    fn send(&self, text: &str) {
        self.types(text);
        self.press(&["Enter"]);
    }

    /// With what has scrolled away.
    fn text(&self) -> String {
        self.tmux(&["capture-pane", "-p", "-S", "-"]).trim_end().to_owned()
    }

    #[track_caller]
    fn until(&self, what: &str, holds: impl Fn(&str) -> bool) -> String {
        let start = Instant::now();
        loop {
            let text = self.text();
            if holds(&text) {
                return text;
            }
            assert!(start.elapsed() < Duration::from_secs(60), "never saw {what:?} in:\n{text}");
            std::thread::sleep(Duration::from_millis(25));
        }
    }

    #[track_caller]
    fn shows(&self, words: &str) -> String {
        self.until(words, |text| text.contains(words))
    }

    #[track_caller]
    fn rests_after(&self, words: &str) -> String {
        self.until(words, |text| text.contains(words) && text.contains("› Ask for anything"))
    }

    /// Shown with `--nocapture`, for a look at the screens.
    fn scene(&self, name: &str) {
        println!("==== {name}\n{}\n", self.text());
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}

#[test]
fn markdown_is_drawn_as_it_streams_and_the_meter_follows() {
    let world = World::with(|setup| drop(setup.variables.insert("BELAY_CONTEXT_WINDOW", "200000".into())));
    let gate = Gate::new();
    let terminal = Terminal::open(&world, &[]);
    terminal.scene("first screen");
    let start = Reply::text("# Plan\n\nUse **bold** and [docs](https://example.com).\n\n- one\n  - nes");
    let rest = "ted\n\n```rust\nfn main() {}\n```\n\n| Name | Size |\n|---|---|\n| a | 1 |\n\nThe end.";
    world.model.then(start.hold(&gate).and_text(rest).usage(50_000, 0));
    terminal.send("Show me");
    terminal.shows("  • nes");
    terminal.scene("streaming");
    gate.release();
    let text = terminal.rests_after("The end.");
    let drawn = "› Show me\n\nPlan\n\nUse bold and docs (https://example.com).\n\n• one\n  • nested\n\n  fn main() {}\n\n\
                 Name  Size\n────  ────\na     1\n\nThe end.\n\n› Ask";
    assert!(text.contains(drawn) && text.contains("% of 200k"), "{text}");
    terminal.send("/context");
    terminal.shows("Context: 50k of 200k");
    terminal.scene("context");
    terminal.press(&["C-d"]);
    assert!(terminal.shows("ended with 0\n icanon").contains("belay chat --resume-id"));
}

#[test]
fn an_edit_is_approved_by_its_diff_and_a_command_is_denied_then_edited() {
    let world = World::new();
    world.user_writes("a.txt", "one\ntwo\n");
    world
        .model
        .then(replace("a.txt", "two", "2"))
        .then(shell("touch no"))
        .then(shell("touch x"))
        .then(Reply::text("Done."));
    let terminal = Terminal::open(&world, &["Change it"]);
    assert!(terminal.shows("❯ 1. Allow once").contains("2 - two\n  2 + 2"));
    terminal.scene("approving an edit");
    terminal.press(&["Enter"]);
    terminal.until("a question", |text| text.contains("│ touch no") && text.contains("❯ 1."));
    terminal.scene("approving a command");
    terminal.send("use another name");
    terminal.until("a question", |text| text.contains("│ touch x") && text.contains("❯ 1."));
    assert!(world.model.last_request().last_result().unwrap().contains("use another name"));
    terminal.press(&["Up", "Enter"]);
    terminal.shows("Run this instead");
    terminal.send("yz");
    terminal.rests_after("Done.");
    terminal.scene("after the turn");
    assert_eq!(world.files(), "a.txt=one\n2 xyz=");
}

#[test]
fn a_message_steers_the_turn_and_a_question_takes_none_of_its_keys() {
    let (world, gate) = (World::new(), Gate::new());
    world.model.then(Reply::text("Looking").hold(&gate).call("execute_bash", json!({"command": "touch ran"})));
    world.model.then(Reply::text("Steered.")).then(Reply::text("Followed."));
    let terminal = Terminal::open(&world, &["Begin"]);
    terminal.shows("Looking");
    terminal.types("and then tidy up");
    terminal.press(&["Tab"]);
    terminal.shows("after this turn: and then tidy up");
    terminal.types("take option ");
    terminal.shows("› take option");
    gate.release();
    terminal.shows("1. Allow once");
    terminal.send("1");
    terminal.until("both", |text| text.contains("at the next step: take option 1") && text.contains("❯ 1."));
    terminal.scene("steering");
    assert_eq!(world.files(), "");
    terminal.types("1");
    terminal.rests_after("Followed.");
    assert!(world.model.requests()[1].user_texts().last().unwrap().contains("take option 1"));
    assert_eq!(world.files(), "ran=");
}

#[test]
fn restore_shows_its_plan_keeps_the_users_lines_and_can_be_redone() {
    let world = World::new();
    let lines = |first: &str, last: &str| format!("{first}\n2\n3\n4\n5\n6\n7\n8\n{last}\n");
    world.user_writes("a", &lines("1", "9"));
    world
        .model
        .then(replace("a", "1", "agent"))
        .then(write("b", "new"))
        .then(write("c", "new"))
        .then(Reply::text("Done."));
    let terminal = Terminal::open(&world, &["-a", "Do the work"]);
    terminal.rests_after("Done.");
    world.user_writes("a", &lines("agent", "mine"));
    terminal.send("/rest");
    terminal.shows("❯ 1. Do the work");
    terminal.press(&["Enter"]);
    terminal.shows("[x] merge     a");
    terminal.types("d");
    terminal.shows("if it is taken back");
    terminal.press(&["Up", "Space"]);
    terminal.shows("[ ] keep      c");
    terminal.scene("the preview");
    assert_eq!(world.text_of("b"), "new");
    terminal.press(&["Enter"]);
    let text = terminal.until("the prompt, given back", |text| text.matches("› Do the work").count() == 2);
    assert!(text.contains("Restored to checkpoint 1 (2 files, 1 turn dropped)"), "{text}");
    assert_eq!(world.files(), format!("a={} c=new", lines("1", "mine").trim_end()));
    terminal.press(&["C-c"]);
    terminal.send("/redo");
    terminal.shows("❯ 1. Allow once");
    terminal.press(&["Enter"]);
    let text = terminal.rests_after("Redo brought back");
    terminal.scene("after the redo");
    assert_eq!((text.matches("✓ Write b").count(), &*world.text_of("b")), (1, "new"));
    terminal.send("/undo");
    terminal.shows("Undid turn 1");
    assert!(!world.root.join("b").exists());
}

#[test]
fn commands_values_and_files_are_completed() {
    let world = World::new();
    world.user_writes("my notes.md", "NOTE-TEXT");
    world.user_writes(".env", "SECRET");
    let terminal = Terminal::open(&world, &[]);
    terminal.types("/");
    terminal.shows("❯ /help");
    terminal.scene("completing");
    terminal.send("mode pl");
    terminal.shows("\n  plan · ");
    terminal.send("/nonsense");
    terminal.shows("There is no command /nonsense");
    terminal.press(&["C-u"]);
    terminal.types("Read @note");
    terminal.shows("❯ @my notes.md");
    world.model.then(Reply::text("Read."));
    terminal.press(&["Tab"]);
    terminal.tmux(&["set-buffer", "and\nthis @.env"]);
    terminal.tmux(&["paste-buffer", "-p"]);
    terminal.press(&["Enter"]);
    terminal.rests_after("Read.");
    let sent = world.model.last_request().user_texts().join("\n");
    assert!(sent.contains("Read @my notes.md and\nthis") && sent.contains("NOTE-TEXT"), "{sent}");
    assert!(!sent.contains("SECRET"));
    terminal.send("/help");
    terminal.shows("Ctrl+C twice");
    terminal.scene("help");
}

#[test]
fn escape_stops_the_turn_and_a_refused_prompt_returns_to_the_composer() {
    let (mut world, gate) = (World::new(), Gate::new());
    world.turn("Begun in an editor", []);
    world.model.then(Reply::text("Elsewhere").hold(&gate));
    let elsewhere = world.begin_prompt("More");
    gate.wait_until_reached();
    let terminal = Terminal::open(&world, &["--resume"]);
    terminal.shows("› Begun in an editor");
    terminal.send("Mine");
    terminal.until("the refusal", |text| text.contains("another Belay process") && text.contains("› Mine"));
    gate.release();
    world.client.finish(elsewhere).unwrap();
    world.model.then(shell("echo started; sleep 60"));
    terminal.press(&["Enter"]);
    assert_eq!(terminal.shows("❯ 1. Allow once").matches("Begun in an editor").count(), 1);
    terminal.press(&["Enter"]);
    terminal.shows("\n  started");
    terminal.scene("a running command");
    terminal.press(&["Escape"]);
    assert!(terminal.rests_after("· stopped").contains("Elsewhere"));
    terminal.scene("stopped");
}

#[test]
fn only_the_latest_lines_and_sessions_are_shown() {
    let mut world = World::new();
    for number in 0..=200 {
        let new = json!({"cwd": world.root, "mcpServers": [], "_meta": {"belay": {"keep": true}}});
        world.session = world.client.request("session/new", new).unwrap()["sessionId"].as_str().unwrap().into();
        let title = ["Oldest", "Older"].get(number).map_or(format!("Session {number}"), |word| format!("The {word}"));
        world.call("_belay/session/arrange", json!({"title": title})).unwrap();
    }
    world.model.then(Reply::text(&(1..=3000).map(|number| format!("- line {number}.\n")).collect::<String>()));
    world.prompt("Count").unwrap();
    let terminal = Terminal::start(&world, &["chat", "--resume-id", &world.session]);
    let text = terminal.shows("line 3000.");
    assert!(
        text.contains("earlier lines") && text.contains("line 1010.") && !text.contains("line 990."),
        "{text:.500}"
    );
    terminal.send("/sessions");
    terminal.shows("Session 199");
    terminal.types("The Old");
    assert!(!terminal.shows("The Older").contains("The Oldest"));
}

#[test]
fn text_never_acts_on_the_terminal_and_no_color_leaves_no_colour() {
    let world = World::with(|setup| drop(setup.variables.insert("NO_COLOR", "1".into())));
    let nasty = "\u{1b}]2;owned\u{7}\u{1b}[2J\u{1b}[31m&#27;[32m";
    world.model.then(write(nasty, nasty)).then(Reply::text(&format!("`code` {nasty} end")));
    let terminal = Terminal::open(&world, &["-a", "Go"]);
    assert!(terminal.rests_after(" end").contains("`code` ␛]2;owned␇␛[2J␛[31m␛[32m end"));
    assert!(!terminal.tmux(&["display-message", "-p", "#{pane_title}"]).contains("owned"));
    let styled = terminal.tmux(&["capture-pane", "-p", "-e"]);
    assert!(
        styled.contains("\u{1b}[1m") && (1..8).all(|colour| !styled.contains(&format!("\u{1b}[3{colour}m"))),
        "{styled:?}"
    );
}

#[test]
fn a_narrowed_window_leaves_no_stale_rows() {
    let world = World::new();
    let terminal = Terminal::open(&world, &[]);
    terminal.types(&format!("start {} 日本語 end", "word ".repeat(25)));
    terminal.shows(" end");
    terminal.tmux(&["resize-window", "-x", "40"]);
    terminal.types("!");
    let text = terminal.shows("end!");
    terminal.scene("narrow");
    assert_eq!((text.matches("› start").count(), text.matches("Belay").count()), (1, 1), "{text}");
}

#[test]
fn the_terminal_method_of_authentication_sets_up_a_model() {
    let mut world = World::with(|setup| {
        setup.variables.retain(|name, _| !["BELAY_PROVIDER", "BELAY_BASE_URL", "BELAY_MODEL"].contains(name));
        (setup.capabilities, setup.websocket) = (json!({"auth": {"terminal": true}}), false);
    });
    let method = world.client.received[0]["result"]["authMethods"][0].clone();
    assert_eq!((&method["type"], &world.prompt("go").unwrap_err()["code"]), (&json!("terminal"), &json!(-32000)));
    let terminal = Terminal::start(&world, &["acp", method["args"][0].as_str().unwrap()]);
    terminal.shows("Number or name:");
    terminal.send("vllm");
    terminal.shows("Base URL");
    terminal.send(&world.model.base_url());
    terminal.shows("API key");
    terminal.send("");
    terminal.shows("ended with 0");
    terminal.scene("setting up a model");
    world.turn("go", []);
}

#[test]
fn trust_is_never_the_default_and_the_agents_question_takes_the_users_own_words() {
    let world = World::new();
    std::fs::create_dir_all(world.root.join(".kiro/hooks")).unwrap();
    let hook = json!({"name": "mark", "trigger": "UserPromptSubmit", "action": {"type": "command", "command": "touch hooked"}});
    world.user_writes(".kiro/hooks/mark.json", &json!({"version": "v1", "hooks": [hook]}).to_string());
    world
        .model
        .then(Reply::tool("ask_user", json!({"question": "Which?", "options": ["Tabs"]})))
        .then(Reply::text("Done."));
    let terminal = Terminal::open(&world, &["-a", "Go"]);
    assert!(terminal.shows("❯ 2. Deny").contains("│ touch hooked"));
    terminal.scene("trust");
    terminal.press(&["Enter"]);
    terminal.shows("❯ 1. Tabs");
    terminal.send("Spaces");
    terminal.rests_after("Done.");
    assert_eq!(world.model.last_request().last_result().unwrap(), "The user answered: Spaces");
    terminal.send("!touch mine");
    assert_eq!(terminal.rests_after("created mine").matches("touch mine").count(), 1);
    terminal.scene("the user's own command");
    assert!(!world.root.join("hooked").exists());
}

#[test]
fn closing_the_terminal_ends_the_session_in_good_order() {
    let (world, gate) = (World::new(), Gate::new());
    let farewell = world.root.with_file_name("farewell");
    let action = json!({"type": "command", "command": format!("touch '{}'", farewell.display())});
    let hooks = json!({"version": "v1", "hooks": [{"name": "a", "trigger": "SessionEnd", "action": action}]});
    std::fs::create_dir_all(world.root.join("../.kiro/hooks")).unwrap();
    world.user_writes("../.kiro/hooks/a.json", &hooks.to_string());
    world.model.then(Reply::text("Half").hold(&gate));
    let terminal = Terminal::open(&world, &["Go"]);
    terminal.shows("Half");
    drop(terminal);
    eventually(|| farewell.exists());
}
