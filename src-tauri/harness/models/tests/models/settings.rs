//! Providers, base URLs and keys as people type and paste them.

use belay_models::{Endpoint, KEY_VARIABLES, Key, Provider};

fn compatible(url: &str) -> Result<Endpoint, belay_models::Error> {
    Endpoint::new(Provider::OpenAiCompatible, Some(url))
}

#[test]
fn providers_are_named_in_any_case() {
    assert_eq!(" OpenAI_Compatible\r\n".parse::<Provider>().unwrap(), Provider::OpenAiCompatible);
    assert_eq!(
        "claude".parse::<Provider>().unwrap_err().to_string(),
        "Unknown provider \"claude\". Use one of: anthropic, openai, openai-compatible, ollama."
    );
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
}

#[test]
fn keys_are_tidied_and_never_shown() {
    assert_eq!(Key::new("\u{feff} \"sk-SECRET\"\r\n").unwrap(), Key::new("sk-SECRET").unwrap());
    assert_eq!(format!("{:?}", Key::new("sk-SECRET").unwrap()), "Key(hidden)");
    for bad in ["", "SECRET\r\nx-other: header", "SECRET…"] {
        assert!(!Key::new(bad).unwrap_err().to_string().contains("SECRET"));
    }
}
