//! The chat models that a server offers. A window is the one in effect, never merely what a model was trained for.

use std::time::Duration;

use futures::future::join_all;
use serde_json::{Value, json};

use crate::http::{Http, json_body};
use crate::provider::Api;
use crate::{Endpoint, Error, OLLAMA_WINDOW, Price, Provider};

const MAX_PAGES: usize = 20;
/// Each takes a request, and all are made at once.
const MAX_SHOWN: usize = 200;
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

#[derive(Clone, Debug, PartialEq)]
pub struct ModelInfo {
    pub id: String,
    /// In tokens. `None` if the server does not say, or decides only when it loads the model.
    pub context_window: Option<u64>,
    /// The most that the server can be asked for. Only Ollama has more than it uses unasked.
    pub largest_window: Option<u64>,
    pub price: Option<Price>,
}

/// Lists in the server's order, without retries. Some servers list for anyone: [`crate::Model::check`] proves a key.
pub async fn list_models(endpoint: &Endpoint) -> Result<Vec<ModelInfo>, Error> {
    let http = Http::new(endpoint.clone(), endpoint.provider().api_for(""));
    let entries = entries(&http).await?;
    let mut models: Vec<ModelInfo> = entries.iter().filter_map(chat_model).collect();
    match entries.first().and_then(|entry| entry["owned_by"].as_str()) {
        _ if endpoint.provider() == Provider::Ollama => return Ok(ollama(&http, models).await),
        Some("library") => ollama_loaded(&http, &mut models).await,
        Some("organization_owner") => lm_studio(&http, &mut models).await,
        _ if endpoint.provider() == Provider::Gemini => gemini(&http, &mut models).await,
        Some("llamacpp") => llama_cpp(&http, &mut models).await,
        _ => {}
    }
    Ok(models.into_iter().map(|model| ModelInfo { largest_window: model.context_window, ..model }).collect())
}

async fn entries(http: &Http) -> Result<Vec<Value>, Error> {
    let endpoint = http.endpoint();
    let mut entries = Vec::new();
    let mut after: Option<String> = None;
    for _ in 0..MAX_PAGES {
        let mut url = endpoint.url("models");
        if http.api() == Api::Messages {
            url.query_pairs_mut().append_pair("limit", "1000").extend_pairs(after.iter().map(|id| ("after_id", id)));
        }
        let mut page: Value = http.get(url, None).await?;
        let last = page["last_id"].as_str().filter(|_| page["has_more"] == true).map(str::to_owned);
        let is_list = page["object"] == "list";
        match page.get_mut("data").map(Value::take).unwrap_or(page) {
            Value::Array(more) => entries.extend(more),
            // Ollama with no models.
            Value::Null if is_list => {}
            other => return Err(Error::bad_response(endpoint, "sent no list of models", &other.to_string())),
        }
        if last.is_none() || last == after || http.api() != Api::Messages {
            break;
        }
        after = last;
    }
    Ok(entries)
}

fn chat_model(entry: &Value) -> Option<ModelInfo> {
    let id = entry["id"].as_str()?;
    // Gemini lists names with a prefix that it does not need back.
    let id =
        id.strip_prefix("models/").filter(|name| name.starts_with("gem") && !name.ends_with(".gguf")).unwrap_or(id);
    // The id of a local model may be a path, whose folders say nothing about it.
    let name = id.rsplit(['/', '\\']).next()?.to_lowercase();
    let context_window = WINDOW_FIELDS.iter().find_map(|field| window(entry.pointer(field)?));
    let info = ModelInfo { id: id.to_owned(), context_window, largest_window: None, price: price(&entry["pricing"]) };
    (!NOT_FOR_CHAT.iter().any(|sign| name.contains(sign))).then_some(info)
}

/// OpenRouter's: dollars for one token, as text, and negative for a price that varies.
fn price(pricing: &Value) -> Option<Price> {
    let rate = |name: &str| {
        let per_token = pricing[name].as_str()?.parse::<f64>().ok().filter(|rate| (0.0..1.0).contains(rate))?;
        Some((per_token * 1e12).round() / 1e6)
    };
    let (cache_read, cache_write) = (rate("input_cache_read"), rate("input_cache_write"));
    Some(Price { input: rate("prompt")?, output: rate("completion")?, cache_read, cache_write })
}

/// The window to ask for: the Modelfile's, or else a workable one, within what the model was trained for.
async fn ollama(http: &Http, mut models: Vec<ModelInfo>) -> Vec<ModelInfo> {
    let show = |model: &ModelInfo| details(http, "../api/show", Some(json!({"model": model.id})));
    let shown = join_all(models.iter().take(MAX_SHOWN).map(show).collect::<Vec<_>>());
    let (shown, ()) = tokio::join!(shown, ollama_loaded(http, &mut models));
    for (model, shown) in models.iter_mut().zip(shown) {
        let (facts, parameters) = (&shown["model_info"], shown["parameters"].as_str().unwrap_or_default());
        let architecture = facts["general.architecture"].as_str().unwrap_or_default();
        let chosen = parameters.lines().find_map(|line| line.strip_prefix("num_ctx")?.trim().parse().ok());
        let wanted = chosen.unwrap_or(model.context_window.unwrap_or(0).max(OLLAMA_WINDOW));
        model.largest_window = window(&facts[format!("{architecture}.context_length")]);
        model.context_window = Some(wanted.min(model.largest_window.unwrap_or(u64::MAX)));
    }
    models
}

async fn ollama_loaded(http: &Http, models: &mut [ModelInfo]) {
    let loaded = details(http, "../api/ps", None).await;
    for model in models {
        let running = items(&loaded["models"]).find(|running| running["name"] == model.id);
        model.context_window = running.and_then(|running| window(&running["context_length"])).or(model.context_window);
    }
}

async fn lm_studio(http: &Http, models: &mut Vec<ModelInfo>) {
    let known = details(http, "../api/v1/models", None).await;
    models
        .retain(|model| !items(&known["models"]).any(|entry| entry["key"] == model.id && entry["type"] == "embedding"));
    for model in models {
        let mut instances = items(&known["models"]).flat_map(|entry| items(&entry["loaded_instances"]));
        let loaded = instances.find(|instance| instance["id"] == model.id);
        model.context_window = loaded.and_then(|instance| window(&instance["config"]["context_length"]));
    }
}

/// Only Gemini's own list has the windows, and says which models can hold a conversation.
async fn gemini(http: &Http, models: &mut Vec<ModelInfo>) {
    let mut url = http.endpoint().url("../models");
    url.set_query(Some("pageSize=1000"));
    let known: Value = http.get(url, None).await.unwrap_or_default();
    models.retain_mut(|model| {
        let name = format!("models/{}", model.id.trim_start_matches("models/"));
        items(&known["models"]).find(|entry| entry["name"] == name).is_none_or(|entry| {
            model.context_window = window(&entry["inputTokenLimit"]);
            items(&entry["supportedGenerationMethods"]).any(|method| method == "generateContent")
        })
    });
}

/// Older builds give their one model's window only here.
async fn llama_cpp(http: &Http, models: &mut [ModelInfo]) {
    if let [ModelInfo { context_window: unknown @ None, .. }] = models {
        *unknown = window(&details(http, "../props", None).await["default_generation_settings"]["n_ctx"]);
    }
}

async fn details(http: &Http, path: &str, question: Option<Value>) -> Value {
    let question = question.as_ref().map(json_body);
    let answer = tokio::time::timeout(DETAIL_WAIT, http.get(http.endpoint().url(path), question)).await;
    answer.ok().and_then(Result::ok).unwrap_or_default()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn window(tokens: &Value) -> Option<u64> {
    tokens.as_u64().filter(|tokens| *tokens > 0)
}
