//! The MCP server `a`, which says what a test tells it to.

use std::cell::RefCell;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use scripted_model::Reply;
use serde_json::{Value, json};

use crate::client::Process;
use crate::world::*;

const SCRIPT: &str = include_str!("puppet.py");

pub struct Puppet {
    folder: PathBuf,
    _remote: Process,
}

impl Puppet {
    /// It has the tool `t` and the prompt `p`. Opens a new session.
    pub fn start(world: &mut World, transport: &str) -> Self {
        let folder = world.root.with_file_name("puppet");
        fs::create_dir_all(&folder).unwrap();
        let arguments = ["-c", SCRIPT, folder.to_str().unwrap(), transport];
        let (mut entry, mut remote) = (json!({"command": "python3", "args": arguments}), None);
        if transport != "stdio" {
            let started = Command::new("python3")
                .args(arguments)
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn();
            let output = remote.insert(started.unwrap()).stdout.take().unwrap();
            let port = BufReader::new(output).lines().next().unwrap().unwrap();
            entry = json!({"url": format!("http://127.0.0.1:{port}/mcp")});
        }
        let puppet = Self { folder, _remote: Process(remote) };
        let about = json!({"name": "a", "version": "1"});
        let greeting = json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}, "prompts": {}}, "serverInfo": about, "instructions": "Mind the rope. ".repeat(1000)});
        puppet.answers("initialize", greeting);
        puppet.answers("tools/list", json!({"tools": [{"name": "t"}]}));
        puppet.answers("prompts/list", json!({"prompts": [{"name": "p"}]}));
        entry["versionNegotiation"] = json!("legacy");
        fs::create_dir_all(world.root.join("../.kiro/settings")).unwrap();
        world.user_writes("../.kiro/settings/mcp.json", &json!({"mcpServers": {"a": entry}}).to_string());
        world.session = world.new_session();
        assert_eq!(settled(world)["state"], "ready");
        puppet
    }

    /// A line before the last is a request, and the result waits for its answer.
    pub fn answers(&self, method: &str, result: impl ToString) {
        fs::write(self.folder.join(method.replace('/', "-")), result.to_string()).unwrap();
    }

    /// The server's state once it has given this list.
    pub fn lists(&self, world: &mut World, page: impl ToString) -> Value {
        self.answers("tools/list", page);
        world.call("_belay/mcp/restart", json!({"name": "a"})).unwrap();
        settled(world)
    }

    /// What the model reads of this result.
    pub fn returns(&self, world: &mut World, result: impl ToString) -> String {
        self.answers("tools/call", result);
        let call = Reply::tool("mcp", json!({"action": "call", "server": "a", "tool": "t", "arguments": "{}"}));
        world.turn("go", [call]).remove(0)
    }
}

pub fn settled(world: &mut World) -> Value {
    let world = RefCell::new(world);
    let server = || world.borrow_mut().call("_belay/mcp/list", json!({})).unwrap()["servers"][0].take();
    eventually(|| server()["state"] != "starting");
    server()
}
