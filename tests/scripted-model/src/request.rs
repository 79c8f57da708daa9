//! A recorded request, with questions that have the same answer on every API.

use std::collections::HashSet;

use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Messages,
    Responses,
    Chat,
    Ollama,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// As sent, with its query.
    pub target: String,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    /// The body as sent.
    pub text: String,
    /// Null unless the body is JSON.
    pub body: Value,
}

impl Request {
    pub fn path(&self) -> &str {
        self.target.split('?').next().unwrap_or_default()
    }

    pub fn api(&self) -> Api {
        self.asked_api().unwrap_or(Api::Chat)
    }

    /// `None` unless this asks for a reply.
    pub(crate) fn asked_api(&self) -> Option<Api> {
        let routes = [
            ("/v1/messages", Api::Messages),
            ("/v1/responses", Api::Responses),
            ("/v1/chat/completions", Api::Chat),
            ("/api/chat", Api::Ollama),
        ];
        routes.into_iter().find(|(route, _)| self.method == "POST" && self.path().ends_with(route)).map(|(_, api)| api)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    pub fn key(&self) -> Option<&str> {
        self.header("x-api-key").or_else(|| self.header("authorization")?.strip_prefix("Bearer "))
    }

    /// On Chat Completions and Ollama the first is the system prompt. On Responses they are the input items.
    pub fn messages(&self) -> &[Value] {
        list(self.body.get("input").unwrap_or(&self.body["messages"]))
    }

    pub fn system(&self) -> String {
        text(&self.body["system"]) + &text(&self.body["instructions"]) + &self.texts("system").concat()
    }

    /// The text of each user message, tool results aside.
    pub fn user_texts(&self) -> Vec<String> {
        self.texts("user")
    }

    pub fn assistant_texts(&self) -> Vec<String> {
        self.texts("assistant")
    }

    /// The base64 of each image, oldest first.
    pub fn images(&self) -> Vec<String> {
        let parts =
            self.messages().iter().flat_map(|message| list(&message["content"]).iter().chain(list(&message["images"])));
        let places = ["/source/data", "/image_url/url", "/image_url", ""];
        let data = parts.filter_map(|part| places.iter().find_map(|place| part.pointer(place)?.as_str()));
        data.filter_map(|data| data.rsplit(',').next()).map(str::to_owned).collect()
    }

    pub fn tool_names(&self) -> Vec<String> {
        list(&self.body["tools"]).iter().map(|tool| text(&tool.get("function").unwrap_or(tool)["name"])).collect()
    }

    /// The id and arguments of each call in the history. Arguments that are not JSON are null.
    pub fn calls(&self) -> Vec<(String, Value)> {
        self.messages().iter().flat_map(calls).collect()
    }

    /// The call id and text of each tool result, oldest first.
    pub fn results(&self) -> Vec<(String, String)> {
        self.messages().iter().flat_map(results).collect()
    }

    pub fn result_for(&self, call_id: &str) -> Option<String> {
        self.results().into_iter().find(|(id, _)| id == call_id).map(|(_, text)| text)
    }

    pub fn last_result(&self) -> Option<String> {
        self.results().pop().map(|(_, text)| text)
    }

    /// Whether this prompt is `earlier`'s, unchanged down to the order of keys, with or without more messages.
    pub fn extends(&self, earlier: &Self) -> bool {
        let prompt = |request: &Self| {
            let shared: Vec<_> = request.messages().iter().take(earlier.messages().len()).collect();
            serde_json::json!([request.body["tools"], request.body["system"], request.body["instructions"], shared])
                .to_string()
        };
        prompt(self) == prompt(earlier)
    }

    /// Why a real provider would refuse this request, if it would.
    pub(crate) fn fault(&self) -> Option<String> {
        let (mut seen, mut waiting) = (HashSet::new(), HashSet::new());
        for message in self.messages() {
            let results = results(message);
            // On Responses, the calls and the text of one reply are items of their own.
            let same_reply = self.api() == Api::Responses && message["role"] != "user";
            if results.is_empty() && !waiting.is_empty() && !same_reply {
                break;
            }
            if let Some((id, _)) = results.into_iter().find(|(id, _)| !waiting.remove(id)) {
                return Some(format!("the result for {id} follows no such call"));
            }
            for (id, arguments) in calls(message) {
                if !arguments.is_object() || !seen.insert(id.clone()) {
                    return Some(format!("call {id} repeats an id, or its arguments are not a JSON object"));
                }
                waiting.insert(id);
            }
            let content = list(&message["content"]);
            let blank = content.iter().any(|block| block["type"] == "text" && text(&block["text"]).trim().is_empty());
            if self.api() == Api::Messages && (blank || message["content"].as_array().is_some_and(Vec::is_empty)) {
                return Some("a message or a text block is empty".to_owned());
            }
        }
        waiting.into_iter().next().map(|id| format!("call {id} is not followed by its result"))
    }

    fn texts(&self, role: &str) -> Vec<String> {
        let messages = self.messages().iter().filter(|message| message["role"] == role);
        messages.map(|message| text(&message["content"])).filter(|text| !text.is_empty()).collect()
    }
}

fn calls(message: &Value) -> Vec<(String, Value)> {
    let parsed = |arguments: &Value| match arguments.as_str() {
        Some(text) => serde_json::from_str(text).unwrap_or_default(),
        None => arguments.clone(),
    };
    let item = (message["type"] == "function_call").then(|| (text(&message["call_id"]), parsed(&message["arguments"])));
    let chat =
        list(&message["tool_calls"]).iter().map(|call| (text(&call["id"]), parsed(&call["function"]["arguments"])));
    let blocks = blocks(message, "tool_use").map(|block| (text(&block["id"]), block["input"].clone()));
    chat.chain(blocks).chain(item).collect()
}

fn results(message: &Value) -> Vec<(String, String)> {
    let item =
        (message["type"] == "function_call_output").then(|| (text(&message["call_id"]), text(&message["output"])));
    let chat = (message["role"] == "tool").then(|| (text(&message["tool_call_id"]), text(&message["content"])));
    let blocks = blocks(message, "tool_result").map(|block| (text(&block["tool_use_id"]), text(&block["content"])));
    chat.into_iter().chain(blocks).chain(item).collect()
}

fn blocks<'a>(message: &'a Value, kind: &'a str) -> impl Iterator<Item = &'a Value> {
    list(&message["content"]).iter().filter(move |block| block["type"] == kind)
}

/// A string, or the text blocks of a list.
fn text(content: &Value) -> String {
    content.as_str().into_iter().chain(list(content).iter().filter_map(|block| block["text"].as_str())).collect()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
