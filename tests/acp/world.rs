//! A scratch project, a data folder, a scripted model, and the harness between them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use scripted_model::{Reply, ScriptedModel};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::client::Client;

pub struct World {
    pub client: Client,
    pub session: String,
    pub model: ScriptedModel,
    pub root: PathBuf,
    pub setup: Setup,
    _scratch: TempDir,
}

#[derive(Clone)]
pub struct Setup {
    pub variables: BTreeMap<&'static str, String>,
    pub capabilities: Value,
    /// Start `belay serve`, not `belay acp`. `BELAY_TEST_TRANSPORT=websocket` sets it for the whole suite.
    pub websocket: bool,
}

impl Setup {
    /// The harness that `BELAY_BIN` names, or else the one that was built with these tests.
    pub fn command(&self) -> Command {
        let program = std::env::var_os("BELAY_BIN").or(option_env!("CARGO_BIN_EXE_belay").map(Into::into));
        let mut command = Command::new(program.expect("BELAY_BIN names a harness"));
        command.env_clear().envs(&self.variables);
        command
    }

    pub fn start(&self) -> Client {
        let mut command = self.command();
        command.args(if self.websocket { &["serve", "--listen", "127.0.0.1:0"][..] } else { &["acp"] });
        self.introduce(if self.websocket { Client::start_server(command) } else { Client::start(command) })
    }

    pub fn introduce(&self, mut client: Client) -> Client {
        client.request("initialize", json!({"protocolVersion": 1, "clientCapabilities": self.capabilities})).unwrap();
        client
    }
}

pub fn shell(command: &str) -> Reply {
    Reply::tool("execute_bash", json!({"command": command}))
}

pub fn write(path: &str, text: &str) -> Reply {
    Reply::tool("fs_write", json!({"path": path, "text": text}))
}

pub fn read(path: &str) -> Reply {
    Reply::tool("read_file", json!({"path": path}))
}

pub fn replace(path: &str, old: &str, new: &str) -> Reply {
    Reply::tool("str_replace", json!({"path": path, "oldStr": old, "newStr": new}))
}

/// For what sends no event, such as a file that a command writes.
pub fn eventually(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

impl World {
    /// With a client like the desktop app.
    pub fn new() -> Self {
        Self::with(|_| {})
    }

    /// With a client that knows only standard ACP.
    pub fn plain() -> Self {
        Self::with(|setup| setup.capabilities = json!({}))
    }

    pub fn with(change: impl FnOnce(&mut Setup)) -> Self {
        let (scratch, model) = (TempDir::new().unwrap(), ScriptedModel::start());
        model.answer_side_requests(Reply::empty());
        let base = scratch.path().canonicalize().unwrap();
        let root = base.join("project");
        fs::create_dir(&root).unwrap();
        let variables = [
            ("PATH", std::env::var("PATH").unwrap()),
            ("HOME", base.display().to_string()),
            ("BELAY_HOME", base.join("data").display().to_string()),
            ("BELAY_PROVIDER", "openai-compatible".into()),
            ("BELAY_BASE_URL", model.base_url()),
            ("BELAY_MODEL", scripted_model::MODEL.into()),
        ];
        let mut setup = Setup {
            variables: variables.into(),
            capabilities: json!({"_meta": {"belay": {"events": true, "keys": true}}}),
            websocket: std::env::var("BELAY_TEST_TRANSPORT").is_ok_and(|name| name == "websocket"),
        };
        change(&mut setup);
        let mut world = Self { client: setup.start(), session: String::new(), model, root, setup, _scratch: scratch };
        world.session = world.new_session();
        world
    }

    pub fn data(&self) -> &Path {
        Path::new(&self.setup.variables["BELAY_HOME"])
    }

    pub fn new_session(&mut self) -> String {
        let made = self.client.request("session/new", json!({"cwd": self.root, "mcpServers": []})).unwrap();
        made["sessionId"].as_str().unwrap().to_owned()
    }

    /// A request about the session.
    pub fn call(&mut self, method: &str, mut params: Value) -> Result<Value, Value> {
        params["sessionId"] = json!(self.session);
        self.client.request(method, params)
    }

    pub fn set(&mut self, option: &str, value: &str) {
        self.call("session/set_config_option", json!({"configId": option, "value": value})).unwrap();
    }

    pub fn load(&mut self) {
        self.call("session/load", json!({"cwd": self.root, "mcpServers": []})).unwrap();
    }

    pub fn kill_and_restart(&mut self) {
        self.client.process.kill().unwrap();
        self.client.process.wait().unwrap();
        self.client = self.setup.start();
        self.load();
    }

    pub fn begin_prompt(&mut self, text: &str) -> u64 {
        self.client
            .begin("session/prompt", json!({"sessionId": self.session, "prompt": [{"type": "text", "text": text}]}))
    }

    pub fn prompt(&mut self, text: &str) -> Result<Value, Value> {
        let id = self.begin_prompt(text);
        self.client.finish(id)
    }

    pub fn cancel(&mut self) {
        self.client.send(json!({"method": "session/cancel", "params": {"sessionId": self.session}}));
    }

    /// The model gives `replies`, then an answer. Returns the results of the calls in them.
    pub fn turn(&mut self, prompt: &str, replies: impl IntoIterator<Item = Reply>) -> Vec<String> {
        let first = self.model.requests().len();
        for reply in replies.into_iter().chain([Reply::text("Done.")]) {
            self.model.then(reply);
        }
        assert_eq!(self.prompt(prompt).unwrap()["stopReason"], "end_turn");
        let earlier = self.model.requests()[first].results().len();
        self.model.last_request().results().into_iter().skip(earlier).map(|(_, text)| text).collect()
    }

    /// What the model reads with a new prompt: all of the user's messages.
    pub fn told(&mut self) -> String {
        self.turn("next", []);
        self.model.last_request().user_texts().join("\n")
    }

    /// The id of the checkpoint with this number, from 1.
    pub fn checkpoint(&mut self, number: usize) -> Value {
        self.call("_belay/checkpoint/list", json!({})).unwrap()["checkpoints"][number - 1]["id"].clone()
    }

    pub fn restore(&mut self, number: usize, scope: &str) -> Value {
        let target = json!({"checkpointId": self.checkpoint(number), "scope": scope});
        self.apply(target)
    }

    /// Previews first: on a busy machine any command may run long enough to be doubtful.
    pub fn apply(&mut self, mut target: Value) -> Value {
        target["planId"] = self.call("_belay/restore/preview", target.clone()).unwrap()["planId"].clone();
        self.call("_belay/restore/apply", target).unwrap()
    }

    pub fn user_writes(&self, path: &str, text: &str) {
        fs::write(self.root.join(path), text).unwrap();
    }

    pub fn text_of(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// The top-level files as `name=text`, sorted.
    pub fn files(&self) -> String {
        let names = fs::read_dir(&self.root).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut files: Vec<_> = names.map(|name| format!("{name}={}", self.text_of(&name).trim_end())).collect();
        files.sort();
        files.join(" ")
    }
}
