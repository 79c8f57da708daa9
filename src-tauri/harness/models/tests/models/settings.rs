//! Providers, base URLs and keys as people type and paste them.

use belay_models::{Endpoint, KEY_VARIABLES, Key, Model, Provider, efforts};
use scripted_model::Reply;

use crate::world::World;

fn compatible(url: &str) -> Result<Endpoint, belay_models::Error> {
    Endpoint::new(Provider::OpenAiCompatible, Some(url))
}

#[test]
fn providers_are_named_in_any_case() {
    assert_eq!(" OpenAI_Compatible\r\n".parse::<Provider>().unwrap(), Provider::OpenAiCompatible);
    assert_eq!("llama.cpp".parse::<Provider>().unwrap(), Provider::LlamaCpp);
    let unknown = "claude".parse::<Provider>().unwrap_err().to_string();
    assert!(unknown.starts_with("Unknown provider \"claude\". Use one of: anthropic, openai, gemini,"), "{unknown}");
    for provider in Provider::ALL {
        assert_eq!(serde_json::from_value::<Provider>(serde_json::to_value(provider).unwrap()).unwrap(), provider);
        assert!(provider.key_variable().is_none_or(|variable| KEY_VARIABLES.contains(&variable)));
    }
}

#[test]
fn base_urls_are_tidied() {
    let cases = [
        (" http://localhost:8080/v1/ \r\n", "http://localhost:8080/v1"),
        ("HTTP://LocalHost:8080", "http://localhost:8080/v1"),
        ("localhost:11434", "http://localhost:11434/v1"),
        ("\"https://example.com/api/v1/chat/completions\"", "https://example.com/api/v1"),
        ("https://example.com/v1beta/openai/", "https://example.com/v1beta/openai"),
    ];
    for (typed, tidy) in cases {
        assert_eq!(compatible(typed).unwrap().base_url(), tidy);
    }
    assert_eq!(compatible("https://example.com:443/api/v1").unwrap().origin(), "https://example.com");
}

#[test]
fn a_bad_base_url_is_explained_but_not_repeated() {
    let cases = [
        ("", "is missing"),
        ("sk-SECRET", "must start with https://"),
        ("ftp://SECRET/v1", "must start with https://"),
        ("https://me:SECRET@example.com", "user name or password"),
        ("https://example.com/v1?key=SECRET", "? or #"),
        ("http://localhost:SECRET", "invalid port"),
    ];
    for (typed, cause) in cases {
        let message = compatible(typed).unwrap_err().to_string();
        assert!(message.contains(cause) && !message.contains("SECRET"), "{message}");
    }
}

#[test]
fn loopback_is_known_by_any_name_and_needs_no_key() {
    let loopback = |host: &str| compatible(&format!("http://{host}")).unwrap().is_loopback();
    assert!(["localhost", "127.0.0.2", "[::1]", "0.0.0.0"].into_iter().all(loopback));
    assert!(!["localhost.example.com", "notlocalhost", "192.168.1.5"].into_iter().any(loopback));

    let needs_key = |provider, url| Endpoint::new(provider, url).unwrap().needs_key();
    assert!(needs_key(Provider::Anthropic, None) && needs_key(Provider::OpenAi, Some(" ")));
    assert!(!needs_key(Provider::Ollama, None) && !needs_key(Provider::Anthropic, Some("localhost:8080")));
    assert!(needs_key(Provider::Azure, Some("https://mine.openai.azure.com")) && needs_key(Provider::Bedrock, None));
    assert!(!needs_key(Provider::Azure, Some("https://openai.azure.com.example.com")));
}

#[test]
fn keys_are_tidied_and_never_shown() {
    assert_eq!(Key::new("\u{feff} \"sk-SECRET\"\r\n").unwrap(), Key::new("sk-SECRET").unwrap());
    assert_eq!(format!("{:?}", Key::new("sk-SECRET").unwrap()), "Key(hidden)");
    for bad in ["", "SECRET\r\nx-other: header", "SECRET…"] {
        assert!(!Key::new(bad).unwrap_err().to_string().contains("SECRET"));
    }
}

#[test]
fn a_models_name_gives_its_efforts() {
    let cases = [
        ("claude-opus-5-6", 5),
        ("anthropic/claude-sonnet-4.6", 4),
        ("claude-3-5-haiku-latest", 0),
        ("gpt-5.4-mini", 4),
        ("gpt-5-2025-08-07", 3),
        ("gpt-4o-2024-08-06", 0),
        ("o4-mini", 3),
        ("gpt-oss:20b", 3),
        ("gemini-3.5-flash", 3),
        ("qwen3-coder", 0),
    ];
    assert_eq!(cases.map(|(id, _)| (id, efforts(id).len())), cases);
}

#[tokio::test]
async fn resellers_are_asked_on_each_makers_api() {
    let cases = [
        (Provider::Bedrock, "anthropic.claude-sonnet-5-6", "/anthropic/v1/messages"),
        (Provider::Bedrock, "openai.gpt-5.4", "/openai/v1/responses"),
        (Provider::Bedrock, "qwen.qwen3-coder", "/v1/chat/completions"),
        (Provider::Azure, "my-deployment", "/v1/responses"),
    ];
    for (provider, id, path) in cases {
        let mut w = World::new(provider);
        w.switch_to(provider, id);
        assert_eq!(w.next_request().await.path(), path);
    }
}

#[tokio::test]
async fn headers_are_sent_and_a_secret_one_is_never_repeated() {
    let mut w = World::new(Provider::OpenAiCompatible);
    let endpoint = w.model.endpoint().clone().with_header("X-Team", " blue ", false).unwrap();
    w.model = Model::new(endpoint.with_header("Authorization", "Token SECRET-0123", true).unwrap(), "m");
    w.server.then(Reply::error(401, "Token SECRET-0123 has expired"));
    let shown = format!("{} {:?}", w.ask().await.unwrap_err(), w.model);
    assert!(shown.contains("Token [key] has expired") && !shown.contains("SECRET"), "{shown}");
    let sent = w.server.last_request();
    assert_eq!((sent.header("x-team"), sent.header("authorization")), (Some("blue"), Some("Token SECRET-0123")));

    for (name, value) in [("X: SECRET", ""), ("Host", "SECRET"), ("x-team", "SECRET"), ("X", "SECRET\r\nY: z")] {
        let refused = w.model.endpoint().clone().with_header(name, value, true).unwrap_err().to_string();
        assert!(!refused.contains("SECRET"), "{refused}");
    }
}
