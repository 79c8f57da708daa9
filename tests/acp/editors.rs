//! Clients that offer `fs` and `terminal`: an editor with buffers of its own, and `acpx`.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use scripted_model::Reply;
use serde_json::{Value, json};

use crate::world::{World, read, replace, shell, write};

/// Like Zed, it hides byte-order marks and carriage returns. Unlike Zed, it puts neither back and never reloads.
struct Editor {
    world: World,
    buffers: HashMap<PathBuf, String>,
    answered: HashSet<String>,
    /// What a write leaves on disk, if anything, or why it is refused.
    saving: fn(&str) -> Result<Option<String>, &str>,
}

impl Editor {
    fn new() -> Self {
        let capabilities = json!({"fs": {"readTextFile": true, "writeTextFile": true}});
        let world = World::with(|setup| (setup.capabilities, setup.websocket) = (capabilities, false));
        Self { world, buffers: HashMap::new(), answered: HashSet::new(), saving: |text| Ok(Some(text.to_owned())) }
    }

    fn types(&mut self, path: &str, text: &str) {
        self.buffers.insert(self.world.root.join(path), text.to_owned());
    }

    /// Returns the results of the calls.
    fn turn(&mut self, replies: impl IntoIterator<Item = Reply>) -> Vec<String> {
        let first = self.world.model.requests().len();
        for reply in replies.into_iter().chain([Reply::text("Done.")]) {
            self.world.model.then(reply);
        }
        self.prompt("go");
        let earlier = self.world.model.requests()[first].results().len();
        self.world.model.last_request().results().into_iter().skip(earlier).map(|(_, text)| text).collect()
    }

    fn prompt(&mut self, text: &str) {
        let turn = self.world.begin_prompt(text);
        loop {
            let message = self.world.client.wait_for(|message| match message["method"].as_str() {
                Some(method) => method.starts_with("fs/") && !self.answered.contains(&message["id"].to_string()),
                None => message["id"] == turn,
            });
            if message.get("method").is_none() {
                return assert_eq!(message["result"]["stopReason"], "end_turn", "{message}");
            }
            self.answered.insert(message["id"].to_string());
            let answer = match self.serve(&message["params"]) {
                Ok(result) => json!({"id": message["id"], "result": result}),
                Err(why) => json!({"id": message["id"], "error": {"code": -32603, "message": why}}),
            };
            self.world.client.send(answer);
        }
    }

    fn serve(&mut self, params: &Value) -> Result<Value, String> {
        let path = PathBuf::from(params["path"].as_str().unwrap());
        if let Some(text) = params["content"].as_str() {
            let saved = (self.saving)(text)?;
            saved.iter().for_each(|saved| fs::write(&path, saved).unwrap());
            self.buffers.insert(path, saved.unwrap_or(text.to_owned()));
            return Ok(json!({}));
        } else if !self.buffers.contains_key(&path) {
            let text = fs::read_to_string(&path).map_err(|error| error.to_string())?;
            self.buffers.insert(path.clone(), text.replace(['\r', '\u{feff}'], ""));
        }
        Ok(json!({"content": self.buffers[&path]}))
    }
}

fn lines(first: &str, middle: &str, last: &str) -> String {
    format!("{first}\na\nb\nc\nd\n{middle}\ne\nf\ng\nh\n{last}\n")
}

#[test]
fn unsaved_text_is_read_edited_and_kept_by_undo() {
    for saving in [(|text| Ok(Some(text.to_owned()))) as fn(&str) -> Result<Option<String>, &str>, |_| Ok(None)] {
        let mut editor = Editor { saving, ..Editor::new() };
        editor.world.user_writes("a", &lines("1", "2", "3"));
        editor.types("a", &lines("typed before", "2", "3"));
        assert!(editor.turn([read("a")])[0].starts_with("typed before"));
        assert_eq!(editor.world.text_of("a"), lines("1", "2", "3"));
        editor.turn([replace("a", "2", "agent")]);
        assert_eq!(editor.world.text_of("a"), lines("typed before", "agent", "3"));
        assert_eq!(editor.buffers[&editor.world.root.join("a")], editor.world.text_of("a"));
        editor.types("a", &lines("typed before", "agent", "typed after"));
        editor.prompt("/undo");
        assert_eq!(editor.world.text_of("a"), lines("typed before", "2", "typed after"));
        assert!(!editor.turn([read("a")])[0].contains("agent"));
    }
}

#[test]
fn the_editor_is_asked_for_no_vast_file_and_for_only_so_many() {
    let mut editor = Editor::new();
    editor.world.user_writes("vast", &"a".repeat(16_000_001));
    editor.types("vast", "typed");
    assert!(editor.turn([read("vast")])[0].contains("16 MB") && editor.answered.is_empty());
    editor.turn([shell("seq 600 | xargs touch")]);
    editor.buffers.clear();
    editor.prompt("/undo force");
    assert_eq!((editor.buffers.len(), editor.world.root.join("600").exists()), (500, false));
}

#[test]
fn unsaved_text_survives_a_delete_and_is_not_overwritten_unread() {
    let mut editor = Editor::new();
    editor.world.user_writes("a", "saved");
    editor.types("a", "typed");
    editor.types("never saved", "draft");
    let results = editor.turn([write("never saved", "x"), Reply::tool("delete_file", json!({"path": "a"}))]);
    assert!(results[0].contains("Nothing was written"), "{results:?}");
    assert_eq!(editor.world.files(), "");
    editor.prompt("/restore 1");
    assert_eq!(editor.world.files(), "a=typed");
}

#[test]
fn a_buffer_that_has_not_reloaded_does_not_undo_a_command() {
    let mut editor = Editor::new();
    editor.world.user_writes("a", "one\n");
    editor.turn([read("a"), shell("echo two >> a"), replace("a", "one", "1")]);
    assert_eq!(editor.world.text_of("a"), "1\ntwo\n");
}

#[test]
fn marks_and_line_endings_stay_and_other_encodings_bypass_the_editor() {
    let mut editor = Editor::new();
    editor.world.user_writes("a", "\u{feff}one\r\ntwo\r\n");
    fs::write(editor.world.root.join("b"), b"caf\xe9 one").unwrap();
    editor.turn([replace("a", "one", "1"), replace("b", "one", "1")]);
    assert_eq!(editor.world.text_of("a"), "\u{feff}1\r\ntwo\r\n");
    assert_eq!(fs::read(editor.world.root.join("b")).unwrap(), b"caf\xe9 1");
    assert_eq!(editor.world.client.all("fs/write_text_file").len(), 1);
    editor.prompt("/undo");
    assert_eq!(editor.world.text_of("a"), "\u{feff}one\r\ntwo\r\n");
}

#[test]
fn formatting_on_save_is_part_of_the_edit_and_a_refusal_writes_nothing() {
    let mut editor = Editor { saving: |text| Ok(Some(text.replace("  ", " "))), ..Editor::new() };
    editor.world.user_writes("a", "x = 1\n");
    editor.turn([replace("a", "1", "  2")]);
    assert_eq!(editor.world.files(), "a=x =  2");
    editor.prompt("/undo");
    assert_eq!(editor.world.files(), "a=x = 1");
    editor.saving = |_| Err("Read-only project");
    assert!(editor.turn([write("b", "x")])[0].contains("Read-only project"));
    assert_eq!(editor.world.files(), "a=x = 1");
}

#[test]
fn the_gate_comes_first_and_paths_are_spelt_as_the_editor_knows_them() {
    let mut editor = Editor::new();
    let link = editor.world.root.with_file_name("link");
    std::os::unix::fs::symlink(&editor.world.root, &link).unwrap();
    editor.world.call("session/load", json!({"cwd": link, "mcpServers": []})).unwrap();
    editor.world.user_writes(".kiroignore", "secret\n");
    editor.world.user_writes("secret", "x");
    editor.turn([read("secret"), write("secret", "y"), read(".kiroignore")]);
    let asked: Vec<_> =
        editor.world.client.all("fs/read_text_file").into_iter().map(|read| read["path"].clone()).collect();
    assert_eq!(asked, [json!(link.join(".kiroignore"))]);
}

#[test]
fn acpx_lends_its_files_and_terminal_and_restore_takes_it_all_back() {
    let mut world = World::with(|setup| {
        setup.variables.extend(["OPENAI_API_KEY", "BELAY_SEARCH_API_KEY"].map(|name| (name, "the-key".into())))
    });
    world.user_writes("a", "one\n");
    let slow = Reply::tool("execute_bash", json!({"command": "echo begun; sleep 60", "timeout": 2}));
    let command = r#"printf '\033[31mred\033[0m %s.' "$OPENAI_API_KEY$BELAY_SEARCH_API_KEY"; touch made; exit 3"#;
    for reply in
        [read("a"), replace("a", "one", "two"), write("new/b", "b"), shell(command), slow, Reply::text("Done.")]
    {
        world.model.then(reply);
    }
    let acpx = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/acp/editors/node_modules/acpx/dist/cli.js");
    let mut node = Command::new("node");
    node.arg(acpx.canonicalize().expect("run `npm install` in tests/acp/editors"))
        .env_clear()
        .envs(&world.setup.variables);
    node.args([
        "--agent",
        &format!("'{}' acp", env!("CARGO_BIN_EXE_belay")),
        "--approve-all",
        "--format",
        "json",
        "--cwd",
    ]);
    let done = node.arg(&world.root).args(["exec", "go"]).output().unwrap();
    let log = String::from_utf8(done.stdout).unwrap();
    assert!(done.status.success(), "{log}{}", String::from_utf8_lossy(&done.stderr));
    for method in ["fs/read_text_file", "fs/write_text_file", "terminal/create", "terminal/kill", "terminal/release"] {
        assert!(log.contains(&format!(r#""method":"{method}""#)), "{method} is not in {log}");
    }
    assert!(log.contains(r#""type":"terminal""#));
    let results: Vec<_> = world.model.last_request().results().into_iter().map(|(_, text)| text).collect();
    assert_eq!(results[3], "red .\n[Exit code 3.]");
    assert!(results[4].starts_with("begun\n[Stopped at the time limit"), "{results:?}");
    assert_eq!((&*world.text_of("a"), &*world.text_of("new/b"), &*world.text_of("made")), ("two\n", "b", ""));

    let listed = world.client.request("session/list", json!({"cwd": world.root})).unwrap();
    let theirs = listed["sessions"].as_array().unwrap().iter().find(|session| session["title"] == "go").unwrap();
    world.session = theirs["sessionId"].as_str().unwrap().to_owned();
    world.restore(1, "all");
    assert_eq!(world.files(), "a=one");
}
