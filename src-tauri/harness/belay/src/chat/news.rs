//! What the harness sends, as far as a terminal has a use for it.

use belay_protocol::{AnswerMeta, ApprovalMeta, CallMeta, Event, PromptMeta, SESSION_EVENT, UsageMeta};
use serde::Deserialize;
use serde_json::{Value, json};

use super::rpc::{Message, Rpc};

pub enum News {
    Update(Box<Update>),
    Event(Event),
    Question(Box<Question>),
    /// The request with this id needs no answer any more.
    Withdrawn(Value),
}

#[derive(Deserialize)]
#[serde(tag = "sessionUpdate", rename_all = "snake_case", rename_all_fields = "camelCase")]
#[expect(clippy::enum_variant_names, reason = "they are ACP's names")]
pub enum Update {
    UserMessageChunk {
        content: Text,
        #[serde(rename = "_meta")]
        meta: Belay<PromptMeta>,
    },
    AgentMessageChunk {
        content: Text,
        #[serde(default)]
        message_id: String,
    },
    AgentThoughtChunk {
        content: Text,
    },
    #[serde(alias = "tool_call_update")]
    ToolCall(Box<Call>),
    Plan {
        entries: Vec<Step>,
    },
    UsageUpdate(Usage),
    ConfigOptionUpdate {
        config_options: Vec<Setting>,
    },
    AvailableCommandsUpdate {
        available_commands: Vec<Command>,
    },
}

/// A `_meta` object.
#[derive(Clone, Default, Deserialize)]
pub struct Belay<T> {
    pub belay: T,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Text {
    pub text: String,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Call {
    pub tool_call_id: String,
    /// The tool's id.
    pub name: String,
    pub title: String,
    pub kind: String,
    pub status: String,
    content: Vec<Content>,
    #[serde(rename = "_meta")]
    meta: CallExtras,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct CallExtras {
    belay: CallMeta,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Content {
    content: Text,
}

#[derive(Deserialize)]
pub struct Step {
    pub content: String,
    pub status: String,
}

#[derive(Deserialize)]
pub struct Usage {
    pub used: u64,
    pub size: u64,
    #[serde(rename = "_meta")]
    pub meta: Belay<UsageMeta>,
}

/// One of ACP's config options.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Setting {
    pub id: String,
    pub name: String,
    pub current_value: String,
    pub options: Vec<SettingValue>,
}

#[derive(Clone, Deserialize)]
pub struct SettingValue {
    pub value: String,
    pub name: String,
    pub description: Option<String>,
}

#[derive(Deserialize)]
pub struct Command {
    pub name: String,
    pub description: String,
}

/// A permission request.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Question {
    #[serde(skip)]
    pub id: Value,
    pub tool_call: Call,
    pub options: Vec<Offered>,
    #[serde(rename = "_meta")]
    meta: Belay<ApprovalMeta>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Offered {
    pub option_id: String,
    pub name: String,
}

impl News {
    /// `None` for what is about another session, or of no use here. A request of that kind is passed over.
    pub fn read(message: &Message, session: &str, rpc: &Rpc) -> Option<Self> {
        let Message { id, params, .. } = message;
        let news = match &*message.method {
            "$/cancel_request" => Some(Self::Withdrawn(params["requestId"].clone())),
            _ if params["sessionId"] != session => None,
            "session/update" => Deserialize::deserialize(&params["update"]).ok().map(Self::Update),
            SESSION_EVENT => Event::deserialize(&params["event"]).ok().map(Self::Event),
            "session/request_permission" => Question::deserialize(params)
                .ok()
                .map(|asked| Self::Question(Box::new(Question { id: id.clone(), ..asked }))),
            _ => None,
        };
        if news.is_none() && !id.is_null() {
            rpc.pass_over(id);
        }
        news
    }
}

impl Call {
    pub fn about(&self) -> &CallMeta {
        &self.meta.belay
    }

    /// A command's output, or the reason for a failure.
    pub fn output(&self) -> &str {
        self.content.first().map_or("", |first| &first.content.text)
    }

    pub fn has_ended(&self) -> bool {
        matches!(&*self.status, "completed" | "failed")
    }
}

impl Question {
    pub fn about(&self) -> &ApprovalMeta {
        &self.meta.belay
    }

    pub fn answer(&self, rpc: &Rpc, option: &str, details: &AnswerMeta) {
        rpc.answer(
            &self.id,
            json!({"outcome": {"outcome": "selected", "optionId": option}, "_meta": {"belay": details}}),
        );
    }

    pub fn allow(&self, rpc: &Rpc, details: &AnswerMeta) {
        self.answer(rpc, "allow", details);
    }

    /// The note is for the model. To a question of the agent's, it is the answer.
    pub fn deny(&self, rpc: &Rpc, note: Option<String>) {
        self.answer(rpc, "deny", &AnswerMeta { note, ..AnswerMeta::default() });
    }
}

impl Setting {
    /// The value that the user means: by its id, else by its name or the end of its id, in any letter case.
    pub fn find(&self, wanted: &str) -> Result<&SettingValue, String> {
        let exact = self.options.iter().find(|option| option.value == wanted);
        let is_alike = |option: &&SettingValue| {
            let end = option.value.split_once('/').map_or("", |(_, end)| end);
            [&*option.value, &option.name, end].iter().any(|name| !name.is_empty() && name.eq_ignore_ascii_case(wanted))
        };
        match (exact, &self.options.iter().filter(is_alike).collect::<Vec<_>>()[..]) {
            (Some(only), _) | (None, &[only]) => Ok(only),
            _ => {
                let all: Vec<_> = self.options.iter().map(|option| &*option.value).collect();
                Err(format!("The {} cannot be {wanted:?}. Choose one of: {}.", self.id, all.join(", ")))
            }
        }
    }

    pub fn current_name(&self) -> &str {
        let current = self.options.iter().find(|option| option.value == self.current_value);
        current.map_or(&self.current_value, |option| &option.name)
    }
}
