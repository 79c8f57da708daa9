//! Lists of models, and finding local servers.

use belay_models::{Candidate, Endpoint, ErrorKind, Provider, discover, list_models};
use scripted_model::{Gate, MODEL, Reply, ScriptedModel, Value, json};

use crate::world::{KEY, endpoint};

async fn listed(provider: Provider, routes: &[(&str, Value)]) -> Vec<String> {
    let server = ScriptedModel::start();
    for (path, body) in routes {
        server.route(path, Reply::status(200, body));
    }
    let models = list_models(&endpoint(provider, &server.base_url())).await.unwrap();
    models.into_iter().map(|model| format!("{} {}", model.id, model.context_window.unwrap_or(0))).collect()
}

#[tokio::test]
async fn anthropic_is_paged() {
    let first = json!({"data": [{"id": "a", "max_input_tokens": 1000}], "has_more": true, "last_id": "a"});
    let second = json!({"data": [{"id": "b", "max_input_tokens": null}], "has_more": false, "last_id": "b"});
    let routes = [("/v1/models?limit=1000", first), ("/v1/models?limit=1000&after_id=a", second)];
    assert_eq!(listed(Provider::Anthropic, &routes).await, ["a 1000", "b 0"]);
}

#[tokio::test]
async fn windows_in_the_list_are_read_and_other_kinds_of_model_left_out() {
    let list = json!({"data": [
        {"id": "vllm", "max_model_len": 1},
        {"id": "/embedded/llama.gguf", "meta": {"n_ctx": 2, "n_ctx_train": 99}},
        {"id": "open/router", "context_length": 99, "top_provider": {"context_length": 3}},
        {"id": "text-embedding-3-small"},
        {"id": "whisper-1"},
    ]});
    let models = listed(Provider::OpenAiCompatible, &[("/v1/models", list)]).await;
    assert_eq!(models, ["vllm 1", "/embedded/llama.gguf 2", "open/router 3"]);
}

#[tokio::test]
async fn local_servers_give_the_loaded_window_and_never_the_trained_one() {
    let owned_by = |owner: &str, ids: &[&str]| {
        let entries = ids.iter().map(|id| json!({"id": id, "owned_by": owner, "meta": {"n_ctx_train": 99}}));
        ("/v1/models", json!({"data": entries.collect::<Vec<_>>()}))
    };
    let running = json!({"models": [{"name": "a:8b", "context_length": 4096}]});
    let ollama = [owned_by("library", &["a:8b", "b:8b"]), ("/api/ps", running)];
    assert_eq!(listed(Provider::Ollama, &ollama).await, ["a:8b 4096", "b:8b 0"]);

    let known = json!({"models": [
        {"key": "a", "max_context_length": 99, "loaded_instances": [{"id": "a", "config": {"context_length": 8}}]},
        {"key": "b", "max_context_length": 99, "loaded_instances": []},
        {"key": "c", "type": "embedding"},
    ]});
    let lm_studio = [owned_by("organization_owner", &["a", "b", "c"]), ("/api/v1/models", known)];
    assert_eq!(listed(Provider::OpenAiCompatible, &lm_studio).await, ["a 8", "b 0"]);

    let llama_cpp = [owned_by("llamacpp", &["a"]), ("/props", json!({"default_generation_settings": {"n_ctx": 2048}}))];
    assert_eq!(listed(Provider::OpenAiCompatible, &llama_cpp).await, ["a 2048"]);
}

#[tokio::test]
async fn listing_tests_the_key() {
    let server = ScriptedModel::start();
    let endpoint = endpoint(Provider::OpenAi, &server.base_url());
    server.require_key(KEY);
    assert_eq!(list_models(&endpoint).await.unwrap()[0].id, MODEL);
    server.require_key("another");
    assert_eq!(list_models(&endpoint).await.unwrap_err().kind(), ErrorKind::Auth);
}

#[tokio::test]
async fn only_model_servers_are_discovered() {
    let lists = [
        ("stuck", Some(Reply::empty().hold(&Gate::new()))),
        ("web page", Some(Reply::status(200, "<html>"))),
        ("other API", Some(Reply::status(200, json!({"status": "ok"})))),
        ("ready", None),
        ("no models", Some(Reply::status(200, json!({"object": "list", "data": null})))),
    ];
    let at =
        |name, url: &str| Candidate { name, endpoint: Endpoint::new(Provider::OpenAiCompatible, Some(url)).unwrap() };
    let mut candidates = vec![at("stopped", "127.0.0.1:1")];
    let _servers = lists.map(|(name, list)| {
        let server = ScriptedModel::start();
        if let Some(list) = list {
            server.route("/v1/models", list);
        }
        candidates.push(at(name, &server.base_url()));
        server
    });
    let found: Vec<_> =
        discover(candidates).await.into_iter().map(|server| (server.name, server.models.len())).collect();
    assert_eq!(found, [("ready", 1), ("no models", 0)]);
    assert!(Candidate::usual().iter().all(|usual| usual.endpoint.is_loopback() && usual.endpoint.key().is_none()));
}
