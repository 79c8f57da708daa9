//! Lists of models, and finding local servers.

use belay_models::{
    Candidate, Catalogued, Endpoint, ErrorKind, Price, Provider, Usage, catalogued, discover, list_models,
};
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
    assert_eq!(listed(Provider::OpenAiCompatible, &ollama).await, ["a:8b 4096", "b:8b 0"]);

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
async fn ollama_is_given_the_window_to_ask_for() {
    let trained = |tokens: u64| json!({"general.architecture": "qwen3", "qwen3.context_length": tokens});
    let cases = [
        (json!({"model_info": trained(262_144)}), "a 32768"),
        (json!({"model_info": trained(8192)}), "a 8192"),
        (json!({"model_info": trained(262_144), "parameters": "top_k  20\nnum_ctx   65536"}), "a 65536"),
    ];
    for (shown, expected) in cases {
        let running = json!({"models": [{"name": "a", "context_length": 4096}]});
        let routes = [("/v1/models", json!({"data": [{"id": "a"}]})), ("/api/ps", running), ("/api/show", shown)];
        assert_eq!(listed(Provider::Ollama, &routes).await, [expected]);
    }
}

#[tokio::test]
async fn gemini_windows_come_from_its_own_list() {
    let server = ScriptedModel::start();
    let own = |name, method| json!({"name": name, "inputTokenLimit": 9, "supportedGenerationMethods": [method]});
    let models = json!({"models": [own("models/gemini-9", "generateContent"), own("models/veo", "predict")]});
    server.route(
        "/v1beta/openai/models",
        Reply::status(200, json!({"data": [{"id": "models/gemini-9"}, {"id": "models/veo"}]})),
    );
    server.route("/v1beta/models", Reply::status(200, models));
    let listed = list_models(&endpoint(Provider::Gemini, &format!("{}/v1beta/openai", server.origin()))).await.unwrap();
    assert_eq!((listed.len(), &*listed[0].id, listed[0].context_window), (1, "gemini-9", Some(9)));
    assert_eq!(server.other_requests()[1].header("x-goog-api-key"), Some(KEY));
}

#[tokio::test]
async fn listed_prices_are_for_a_million_tokens() {
    let server = ScriptedModel::start();
    let priced = json!({"id": "a", "pricing": {"prompt": "0.000003", "completion": "0.000015", "input_cache_read": "0.0000003"}});
    let varying = json!({"id": "b", "pricing": {"prompt": "-1", "completion": "-1"}});
    server.route("/v1/models", Reply::status(200, json!({"data": [priced, varying]})));
    let models = list_models(&endpoint(Provider::OpenRouter, &server.base_url())).await.unwrap();
    let price = Price { input: 3.0, output: 15.0, cache_read: Some(0.3), cache_write: None };
    assert_eq!((models[0].price, models[1].price), (Some(price), None));
}

#[test]
fn the_catalogue_knows_a_model_by_its_exact_name_and_seller() {
    let look_up = |provider, url, model| catalogued(&Endpoint::new(provider, url).unwrap(), model);
    let sonnet = look_up(Provider::Anthropic, None, "claude-sonnet-4-5-20250929");
    assert_eq!(sonnet.window, Some(200_000));
    let cost = |input| sonnet.tariff.unwrap().cost(Usage { input, cached: 100_000, cache_written: 0, output: 0 });
    assert_eq!((cost(200_000), cost(300_000)), (0.33, 1.26));

    assert!(look_up(Provider::Bedrock, None, "us.anthropic.claude-sonnet-4-5-20250929-v1:0").tariff.is_some());
    assert!(look_up(Provider::OpenAi, None, "gpt-5.4-2026-03-05").tariff.is_some());
    let resold = look_up(Provider::OpenAiCompatible, Some("https://example.com"), "anthropic/claude-sonnet-4.5");
    assert_eq!((resold.window, resold.tariff), (Some(200_000), None));
    assert_eq!(look_up(Provider::OpenAi, None, "gpt-5.4-unheard-of"), Catalogued::default());
    assert_eq!(look_up(Provider::OpenAi, Some("localhost:8080"), "gpt-oss-20b"), Catalogued::default());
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
