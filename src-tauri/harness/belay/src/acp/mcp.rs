//! MCP in ACP's terms: the servers that a client brings, and a server's question as `elicitation/create`.

use agent_client_protocol::v1::schema::{ElicitationCapabilities, McpServer};
use belay_agent::{Answer, Approval};
use belay_protocol::{AnswerMeta, Form, McpTarget};
use serde_json::{Value, json};

/// Leaves out the transports that `initialize` did not offer.
pub fn servers(passed: Vec<McpServer>) -> Vec<(String, McpTarget)> {
    let server = |server| match server {
        McpServer::Stdio(server) => {
            let env = server.env.into_iter().map(|variable| (variable.name, variable.value)).collect();
            Some((
                server.name,
                McpTarget::Command { command: server.command.display().to_string(), args: server.args, env },
            ))
        }
        McpServer::Http(server) => {
            let headers = server.headers.into_iter().map(|header| (header.name, header.value)).collect();
            Some((server.name, McpTarget::Url { url: server.url, headers }))
        }
        _ => None,
    };
    passed.into_iter().filter_map(server).collect()
}

/// The kinds of question that a client can put to the user.
#[derive(Clone, Copy, Default)]
pub struct Questions {
    forms: bool,
    pages: bool,
}

impl Questions {
    pub fn of(capabilities: Option<&ElicitationCapabilities>) -> Self {
        capabilities
            .map_or_else(Self::default, |kinds| Self { forms: kinds.form.is_some(), pages: kinds.url.is_some() })
    }

    /// None if the client cannot ask it.
    pub fn request(self, session: &str, asked: &Approval, form: &Form) -> Option<Value> {
        let message = format!("{} asks: {} {}", form.server, form.message, asked.meta.reason);
        let mut request = json!({"sessionId": session, "toolCallId": asked.view.id, "message": message.trim_end()});
        match &form.url {
            Some(url) if self.pages => {
                (request["mode"], request["url"], request["elicitationId"]) =
                    (json!("url"), json!(url), json!(asked.view.id));
            }
            None if self.forms => {
                (request["mode"], request["requestedSchema"]) =
                    (json!("form"), form.request["requestedSchema"].clone());
            }
            _ => return None,
        }
        Some(request)
    }
}

pub fn answer(response: &Value) -> Answer {
    let details = AnswerMeta { values: response["content"].as_object().cloned(), ..AnswerMeta::default() };
    Answer::Decided { allowed: response["action"] == "accept", always: false, details }
}
