//! A small ACP client that shares no code with the harness, and keeps all that it is sent.

use std::io::{BufRead, BufReader, Write};
use std::ops::{Deref, DerefMut};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value, json};

use crate::socket::{self, Link};

const PATIENCE: Duration = Duration::from_secs(60);

pub struct Client {
    pub process: Process,
    pub input: Option<Input>,
    /// Where the harness listens, if it is `belay serve`.
    pub link: Option<Link>,
    lines: mpsc::Receiver<String>,
    /// Everything from the harness, in order.
    pub received: Vec<Value>,
    /// The result for each permission request. `None` leaves them waiting.
    pub answer: Option<Value>,
    pub key: Option<String>,
    last_id: u64,
}

/// Sends one message. Dropping it ends the connection.
pub type Input = Box<dyn FnMut(&[u8]) + Send>;

/// The harness, if this client started it. It is killed when dropped.
pub struct Process(pub Option<Child>);

pub fn choose(option: &str) -> Option<Value> {
    Some(json!({"outcome": {"outcome": "selected", "optionId": option}}))
}

impl Client {
    pub fn start(mut command: Command) -> Self {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (output, (sender, lines)) = (BufReader::new(process.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        let mut input = process.stdin.take().unwrap();
        let input = move |line: &[u8]| input.write_all(&[line, b"\n"].concat()).unwrap();
        Self::over(Box::new(input), lines, Process(Some(process)), None)
    }

    /// Starts `belay serve`, and is its first client.
    pub fn start_server(command: Command) -> Self {
        let (process, link) = Link::start(command);
        Self { process, ..Self::connect(&link) }
    }

    pub fn connect(link: &Link) -> Self {
        let (input, lines) = socket::open(link.request());
        Self::over(input, lines, Process(None), Some(link.clone()))
    }

    pub fn over(input: Input, lines: mpsc::Receiver<String>, process: Process, link: Option<Link>) -> Self {
        Self {
            input: Some(input),
            process,
            link,
            lines,
            received: Vec::new(),
            answer: choose("allow"),
            key: None,
            last_id: 0,
        }
    }

    pub fn write(&mut self, line: &[u8]) {
        self.input.as_mut().unwrap()(line);
    }

    /// Asks the harness to end, as is usual for its transport, and returns whether it ended well.
    pub fn end(&mut self) -> bool {
        match self.link {
            Some(_) => assert!(Command::new("kill").arg(self.process.id().to_string()).status().unwrap().success()),
            None => self.input = None,
        }
        self.process.wait().unwrap().success()
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        self.write(message.to_string().as_bytes());
    }

    pub fn begin(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    pub fn finish(&mut self, id: u64) -> Result<Value, Value> {
        let answer = self.wait_for(|message| message["id"] == id && message.get("method").is_none());
        answer.get("result").cloned().ok_or_else(|| answer["error"].clone())
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        let id = self.begin(method, params);
        self.finish(id)
    }

    /// The first such message, whether or not it has come yet.
    pub fn wait_for(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        if let Some(message) = self.received.iter().find(|message| wanted(message)) {
            return message.clone();
        }
        loop {
            let message: Value = serde_json::from_str(&self.lines.recv_timeout(PATIENCE).unwrap()).unwrap();
            assert_eq!(message["jsonrpc"], "2.0");
            match (message["method"].as_str(), self.answer.clone()) {
                (Some("session/request_permission"), Some(answer)) => {
                    self.send(json!({"id": message["id"], "result": answer}))
                }
                (Some("_belay/key/get"), _) => self.send(json!({"id": message["id"], "result": {"key": self.key}})),
                _ => {}
            }
            self.received.push(message.clone());
            if wanted(&message) {
                return message;
            }
        }
    }

    /// The parameters of each message of a method.
    pub fn all(&self, method: &str) -> Vec<Value> {
        self.received
            .iter()
            .filter(|message| message["method"] == method)
            .map(|message| message["params"].clone())
            .collect()
    }

    pub fn updates(&self, kind: &str) -> Vec<Value> {
        self.all("session/update")
            .into_iter()
            .map(|params| params["update"].clone())
            .filter(|update| update["sessionUpdate"] == kind)
            .collect()
    }

    pub fn events(&self, kind: &str) -> Vec<Value> {
        self.all("_belay/session/event")
            .into_iter()
            .map(|params| params["event"].clone())
            .filter(|event| event["kind"] == kind)
            .collect()
    }

    pub fn text(&self, kind: &str) -> String {
        self.updates(kind).iter().map(|update| update["content"]["text"].as_str().unwrap()).collect()
    }

    /// What a window would show since the last reset, a line for each row.
    pub fn timeline(&self) -> Vec<String> {
        let mut rows: Vec<(String, String)> = Vec::new();
        for message in &self.received {
            let (update, event) = (&message["params"]["update"], &message["params"]["event"]);
            match update["sessionUpdate"].as_str().or(event["kind"].as_str()).unwrap_or_default() {
                "reset" => rows.clear(),
                "retrying" => rows.retain(|(id, _)| !id.ends_with(&event["messageId"].to_string())),
                "stopped" | "restored" | "userEdited" => rows.push((String::new(), event.to_string())),
                kind @ ("user_message_chunk" | "agent_message_chunk" | "agent_thought_chunk") => {
                    let (id, text) =
                        (format!("{kind}{}", update["messageId"]), update["content"]["text"].as_str().unwrap());
                    match rows.iter_mut().find(|(known, _)| *known == id) {
                        Some((_, row)) => row.push_str(text),
                        None => rows.push((id, format!("{kind}: {text}"))),
                    }
                }
                kind @ ("tool_call" | "tool_call_update") => {
                    let (id, row) = (
                        update["toolCallId"].to_string(),
                        format!("{} {} {}", update["title"], update["status"], update["_meta"]),
                    );
                    match rows.iter_mut().find(|(known, _)| *known == id) {
                        Some((_, known)) => *known = row,
                        None if kind == "tool_call" => rows.push((id, row)),
                        None => panic!("an update for a call that was never announced: {update}"),
                    }
                }
                _ => {}
            }
        }
        rows.into_iter().map(|(_, row)| row).collect()
    }
}

impl Deref for Process {
    type Target = Child;

    fn deref(&self) -> &Child {
        self.0.as_ref().unwrap()
    }
}

impl DerefMut for Process {
    fn deref_mut(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            child.kill().unwrap();
            child.wait().unwrap();
        }
    }
}
