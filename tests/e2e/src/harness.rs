//! The harness without a window, to fill the data folder before the app starts.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{ChildStdout, Command, Stdio};

use scripted_model::{MODEL, ScriptedModel};
use serde_json::{Value, json};

use crate::{Process, program};

/// It allows whatever it is asked, and ends when dropped.
pub struct Harness {
    process: Process,
    lines: Lines<BufReader<ChildStdout>>,
    /// The number of the entry that was saved last.
    pub entries: u64,
}

impl Harness {
    pub fn start(model: &ScriptedModel) -> Self {
        let mut command = Command::new(program().with_file_name("belay"));
        command.arg("acp").env("BELAY_PROVIDER", "openai-compatible").env("BELAY_BASE_URL", model.base_url());
        command.env("BELAY_MODEL", MODEL).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().expect("the harness starts");
        let lines = BufReader::new(child.stdout.take().expect("its output is piped")).lines();
        let mut harness = Self { process: Process(child), lines, entries: 0 };
        let capabilities = json!({"_meta": {"belay": {"events": true}}});
        harness.request("initialize", json!({"protocolVersion": 1, "clientCapabilities": capabilities}));
        harness
    }

    pub fn new_session(&mut self, folder: &Path) -> Value {
        let params = json!({"cwd": folder, "mcpServers": [], "_meta": {"belay": {"paged": true}}});
        self.request("session/new", params)["sessionId"].take()
    }

    /// Plays a turn to its end.
    pub fn prompt(&mut self, session: &Value, text: &str) {
        self.request("session/prompt", json!({"sessionId": session, "prompt": [{"type": "text", "text": text}]}));
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"id": 0, "method": method, "params": params}));
        loop {
            let line = self.lines.next().and_then(Result::ok).expect("the harness answers");
            let mut message: Value = serde_json::from_str(&line).expect("the harness writes JSON");
            if message["method"] == "session/request_permission" {
                let outcome = json!({"outcome": "selected", "optionId": message["params"]["options"][0]["optionId"]});
                self.send(json!({"id": message["id"], "result": {"outcome": outcome}}));
            } else if message["method"].is_null() {
                assert!(message["error"].is_null(), "{method} failed: {message}");
                return message["result"].take();
            }
            self.entries = message["params"]["event"]["entry"].as_u64().unwrap_or(self.entries);
        }
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let input = self.process.0.stdin.as_mut().expect("its input is piped");
        input.write_all(format!("{message}\n").as_bytes()).expect("the harness reads");
    }
}
