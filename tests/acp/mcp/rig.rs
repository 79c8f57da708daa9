//! Starts the test servers, and steers them through the harness.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use scripted_model::Reply;
use serde_json::{Value, json};

use crate::client::choose;
use crate::world::World;

pub fn script(name: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/acp/mcp-servers").join(name);
    path.canonicalize().expect("run `npm ci` in tests/acp/mcp-servers").display().to_string()
}

pub fn package(name: &str) -> String {
    script(&format!("node_modules/@modelcontextprotocol/server-{name}/dist/index.js"))
}

pub fn node(arguments: &[&str]) -> Value {
    json!({"command": "node", "args": arguments})
}

pub fn awkward() -> Value {
    node(&[&script("awkward.js")])
}

pub fn dispatch(server: &str, tool: &str) -> Reply {
    Reply::tool("mcp", json!({"action": "call", "server": server, "tool": tool, "arguments": "{}"}))
}

/// Allows a call, and accepts a form with these values.
pub fn accept(values: Value) -> Option<Value> {
    let mut answer = choose("allow")?;
    answer["_meta"] = json!({"belay": {"values": values}});
    Some(answer)
}

pub fn text_of(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

/// One that has ended but is not reaped yet does not count.
pub fn is_running(id: &Value) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", &id.to_string()]).output().unwrap().stdout;
    state.trim_ascii().first().is_some_and(|state| *state != b'Z')
}

/// A Node program that serves HTTP on a loopback port, which it prints on a line of its own.
pub struct Listening {
    pub url: String,
    process: Child,
}

impl Listening {
    pub fn start(arguments: &[&str]) -> Self {
        let mut process = Command::new("node").args(arguments).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let port: u16 = lines.find_map(|line| line.unwrap().parse().ok()).unwrap();
        std::thread::spawn(move || lines.count());
        Self { url: format!("http://127.0.0.1:{port}/mcp"), process }
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

impl World {
    /// Saves the user's own `mcp.json`, and opens a new session.
    pub fn configure(&mut self, servers: Value) {
        fs::create_dir_all(self.root.join("../.kiro/settings")).unwrap();
        self.user_writes("../.kiro/settings/mcp.json", &json!({"mcpServers": servers}).to_string());
        self.session = self.new_session();
    }

    pub fn server(&mut self, name: &str) -> Value {
        let listed = self.call("_belay/mcp/list", json!({})).unwrap();
        listed["servers"].as_array().unwrap().iter().find(|server| server["name"] == name).cloned().unwrap_or_default()
    }

    /// Lists the servers again after each event that says to, until this one is as wanted.
    pub fn until(&mut self, name: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let mut earlier = std::mem::take(&mut self.client.received);
            let server = self.server(name);
            if !wanted(&server) {
                self.client.wait_for(|message| message["params"]["event"]["kind"] == "mcpMoved");
            }
            earlier.append(&mut self.client.received);
            self.client.received = earlier;
            if wanted(&server) {
                return server;
            }
        }
    }

    pub fn settled(&mut self, name: &str) -> Value {
        self.until(name, |server| server["state"].as_str().is_some_and(|state| state != "starting"))
    }

    /// The result of a turn's one call, which has no arguments.
    pub fn call_tool(&mut self, id: &str) -> String {
        self.turn("go", [Reply::tool(id, json!({}))]).pop().unwrap()
    }

    /// Waits for such a permission request, and answers it.
    pub fn answer(&mut self, wanted: impl Fn(&Value) -> bool, answer: Option<Value>) {
        let asked = self
            .client
            .wait_for(|message| message["method"] == "session/request_permission" && wanted(&message["params"]));
        self.client.send(json!({"id": asked["id"], "result": answer}));
    }
}
