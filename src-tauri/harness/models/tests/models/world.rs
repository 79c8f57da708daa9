//! A model, its scripted server and a conversation with it.

use std::time::Duration;

use belay_models::{
    Effort, Endpoint, Error, Key, Limits, Message, Model, Progress, Provider, Reply, Request, ToolDefinition,
};
use scripted_model::{Reply as Scripted, ScriptedModel, json};

pub const KEY: &str = "sk-test-Zq81LmN0pQ7rXw45";
pub const QUICK: Limits = Limits {
    first_token: Duration::from_secs(60),
    silence: Duration::from_secs(60),
    retries: 2,
    back_off: Duration::from_millis(1),
};

/// Makes a test of each `async fn(World)` for each of these APIs.
macro_rules! on_apis {
    ($apis:tt $(async fn $name:ident($world:ident) $body:block)*) => {$(
        mod $name {
            use super::*;

            async fn story($world: &mut World) $body

            crate::world::on_apis!(@each $apis);
        }
    )*};
    (@each [$($api:ident: $provider:ident),*]) => {$(
        #[tokio::test]
        async fn $api() {
            story(&mut World::new(belay_models::Provider::$provider)).await;
        }
    )*};
}
pub(crate) use on_apis;

macro_rules! on_every_api {
    ($($stories:tt)*) => {
        crate::world::on_apis!([messages: Anthropic, responses: OpenAi, chat: OpenAiCompatible, ollama: Ollama] $($stories)*);
    };
}
pub(crate) use on_every_api;

/// One for each API.
pub const PROVIDERS: [Provider; 4] =
    [Provider::Anthropic, Provider::OpenAi, Provider::OpenAiCompatible, Provider::Ollama];

pub struct World {
    pub server: ScriptedModel,
    pub model: Model,
    pub history: Vec<Message>,
    pub effort: Option<Effort>,
    /// The last request's progress, with neighbouring pieces of one kind joined.
    pub progress: Vec<String>,
}

impl World {
    pub fn new(provider: Provider) -> Self {
        let server = ScriptedModel::start();
        let model = Model::new(endpoint(provider, &server.base_url()), "claude-sonnet-5-6").with_limits(QUICK);
        Self { server, model, history: vec![Message::user("go")], effort: None, progress: Vec::new() }
    }

    pub fn switch_to(&mut self, provider: Provider, id: &str) {
        self.model = Model::new(endpoint(provider, &self.server.base_url()), id).with_limits(QUICK);
    }

    pub fn limit(&mut self, limits: Limits) {
        self.model = self.model.clone().with_limits(limits);
    }

    pub fn user_says(&mut self, text: &str) {
        self.history.push(Message::user(text));
    }

    /// Asks, and adds the reply and a result for each call to the history.
    pub async fn ask(&mut self) -> Result<Reply, Error> {
        let schema = json!({"type": "object", "properties": {"path": {"type": "string"}}});
        let tools = [ToolDefinition { name: "read".into(), description: "Reads a file.".into(), schema }];
        let request = Request { system: "Be brief.", tools: &tools, messages: &self.history, effort: self.effort };
        self.progress.clear();
        let reply = self.model.reply(request, |progress| note(&mut self.progress, progress)).await?;
        // Through JSON, as the journal keeps it.
        let stored: Reply = serde_json::from_str(&serde_json::to_string(&reply).unwrap()).unwrap();
        assert_eq!(stored, reply);
        self.history.push(Message::Assistant(stored));
        for call in &reply.calls {
            let (call_id, text) = (call.id.clone(), format!("result of {}", call.id));
            self.history.push(Message::ToolResult { call_id, text, is_error: call.cut });
        }
        Ok(reply)
    }

    pub async fn answers(&mut self, reply: Scripted) -> Reply {
        self.server.then(reply);
        self.ask().await.unwrap()
    }

    /// The error, and how many requests it took, when the server answers this way every time.
    pub async fn fails(&self, reply: Scripted) -> (Error, usize) {
        let mut world = Self::new(self.model.endpoint().provider());
        for _ in 0..=QUICK.retries {
            world.server.then(reply.clone());
        }
        (world.ask().await.unwrap_err(), world.server.requests().len())
    }

    /// The request that would come next.
    pub async fn next_request(&mut self) -> scripted_model::Request {
        self.answers(Scripted::text("ok")).await;
        self.server.last_request()
    }
}

pub fn endpoint(provider: Provider, base_url: &str) -> Endpoint {
    Endpoint::new(provider, Some(base_url)).unwrap().with_key(Some(Key::new(KEY).unwrap()))
}

pub fn calls(reply: &Reply) -> Vec<String> {
    reply.calls.iter().map(|call| format!("{} {}", call.name, call.arguments)).collect()
}

fn note(notes: &mut Vec<String>, progress: Progress<'_>) {
    let (kind, text) = match progress {
        Progress::Text(text) => ("text: ", text),
        Progress::Reasoning(text) => ("reasoning: ", text),
        Progress::CallStarted { name } => return notes.push(format!("call: {name}")),
        Progress::Warning(text) => return notes.push(format!("warning: {text}")),
        Progress::Retrying { attempt, wait, reason } => {
            return notes.push(format!("retry {attempt} in {wait:?}: {:?}", reason.kind()));
        }
    };
    match notes.last_mut().filter(|last| last.starts_with(kind)) {
        Some(last) => last.push_str(text),
        None => notes.push(format!("{kind}{text}")),
    }
}
