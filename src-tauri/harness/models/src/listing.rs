//! The chat models that a server offers. A window is the one in effect, never merely what a model was trained for.

use std::time::Duration;

use serde_json::Value;

use crate::http::Http;
use crate::provider::Api;
use crate::{Endpoint, Error, Provider};

const MAX_PAGES: usize = 20;
/// For a server's own API, which only adds to a list that is good without it.
const DETAIL_WAIT: Duration = Duration::from_millis(700);

/// Where Anthropic, vLLM, llama.cpp, OpenRouter, Groq and others put the window.
const WINDOW_FIELDS: &[&str] = &[
    "/max_input_tokens",
    "/max_model_len",
    "/meta/n_ctx",
    "/top_provider/context_length",
    "/context_length",
    "/context_window",
];
/// Most lists say what a model is for only in its name.
const NOT_FOR_CHAT: &[&str] = &[
    "embed",
    "rerank",
    "minilm",
    "bge-",
    "whisper",
    "tts-",
    "-tts",
    "transcribe",
    "realtime",
    "dall-e",
    "gpt-image",
    "sora-",
    "moderation",
    "babbage-",
    "davinci-",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelInfo {
    pub id: String,
    /// In tokens. `None` if the server does not say, or decides only when it loads the model.
    pub context_window: Option<u64>,
}

/// Lists in the server's order, without retries. Some servers list for anyone: [`crate::Model::check`] proves a key.
pub async fn list_models(endpoint: &Endpoint) -> Result<Vec<ModelInfo>, Error> {
    let http = Http::new(endpoint.clone());
    let entries = entries(&http).await?;
    let mut models: Vec<ModelInfo> = entries.iter().filter_map(chat_model).collect();
    match entries.first().and_then(|entry| entry["owned_by"].as_str()) {
        owner if owner == Some("library") || endpoint.provider() == Provider::Ollama => {
            ollama(&http, &mut models).await
        }
        Some("organization_owner") => lm_studio(&http, &mut models).await,
        Some("llamacpp") => llama_cpp(&http, &mut models).await,
        _ => {}
    }
    Ok(models)
}

async fn entries(http: &Http) -> Result<Vec<Value>, Error> {
    let endpoint = http.endpoint();
    let mut entries = Vec::new();
    let mut after: Option<String> = None;
    for _ in 0..MAX_PAGES {
        let mut url = endpoint.url("models");
        if endpoint.provider().api() == Api::Messages {
            url.query_pairs_mut().append_pair("limit", "1000").extend_pairs(after.iter().map(|id| ("after_id", id)));
        }
        let mut page: Value = http.get(url).await?;
        let last = page["last_id"].as_str().filter(|_| page["has_more"] == true).map(str::to_owned);
        let is_list = page["object"] == "list";
        match page.get_mut("data").map(Value::take).unwrap_or(page) {
            Value::Array(more) => entries.extend(more),
            // Ollama with no models.
            Value::Null if is_list => {}
            other => return Err(Error::bad_response(endpoint, "sent no list of models", &other.to_string())),
        }
        if last.is_none() || last == after || endpoint.provider().api() != Api::Messages {
            break;
        }
        after = last;
    }
    Ok(entries)
}

fn chat_model(entry: &Value) -> Option<ModelInfo> {
    let id = entry["id"].as_str()?;
    // The id of a local model may be a path, whose folders say nothing about it.
    let name = id.rsplit(['/', '\\']).next()?.to_lowercase();
    let context_window = WINDOW_FIELDS.iter().find_map(|field| window(entry.pointer(field)?));
    (!NOT_FOR_CHAT.iter().any(|sign| name.contains(sign))).then(|| ModelInfo { id: id.to_owned(), context_window })
}

async fn ollama(http: &Http, models: &mut [ModelInfo]) {
    let loaded = details(http, "../api/ps").await;
    for model in models {
        let running = items(&loaded["models"]).find(|running| running["name"] == model.id);
        model.context_window = running.and_then(|running| window(&running["context_length"])).or(model.context_window);
    }
}

async fn lm_studio(http: &Http, models: &mut Vec<ModelInfo>) {
    let known = details(http, "../api/v1/models").await;
    models
        .retain(|model| !items(&known["models"]).any(|entry| entry["key"] == model.id && entry["type"] == "embedding"));
    for model in models {
        let mut instances = items(&known["models"]).flat_map(|entry| items(&entry["loaded_instances"]));
        let loaded = instances.find(|instance| instance["id"] == model.id);
        model.context_window = loaded.and_then(|instance| window(&instance["config"]["context_length"]));
    }
}

/// Older builds give their one model's window only here.
async fn llama_cpp(http: &Http, models: &mut [ModelInfo]) {
    if let [ModelInfo { context_window: unknown @ None, .. }] = models {
        *unknown = window(&details(http, "../props").await["default_generation_settings"]["n_ctx"]);
    }
}

async fn details(http: &Http, path: &str) -> Value {
    let answer = tokio::time::timeout(DETAIL_WAIT, http.get(http.endpoint().url(path))).await;
    answer.ok().and_then(Result::ok).unwrap_or_default()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn window(tokens: &Value) -> Option<u64> {
    tokens.as_u64().filter(|tokens| *tokens > 0)
}
