//! Settings, keys, and a model that cannot be reached.

use std::path::Path;

use scripted_model::{Reply, ScriptedModel};
use serde_json::json;

use crate::world::*;

const KEY: &str = "sk-test-0123456789abcdef";

fn holds(folder: &Path, text: &str) -> bool {
    std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).any(|path| {
        if path.is_dir() {
            holds(&path, text)
        } else {
            String::from_utf8_lossy(&std::fs::read(path).unwrap()).contains(text)
        }
    })
}

#[test]
fn a_prompt_that_reached_no_model_is_given_back() {
    let mut world = World::with(|setup| drop(setup.variables.insert("BELAY_API_KEY", "sk-wrong-0123456789".into())));
    world.model.require_key(KEY);
    let error = world.prompt("my draft").unwrap_err();
    assert_eq!(error["data"], json!({"code": "key", "promptWithdrawn": true}));
    assert!(!error.to_string().contains("sk-wrong") && world.client.timeline().is_empty(), "{error}");

    world.setup.variables.insert("BELAY_API_KEY", KEY.into());
    world.kill_and_restart();
    let results = world.turn("again", [shell("env")]);
    assert_eq!(world.model.last_request().user_texts(), ["again"]);
    assert!(results[0].contains("PATH=") && !results[0].contains(KEY) && !holds(world.data(), KEY));
}

#[test]
fn an_unreachable_server_is_named() {
    let mut world = World::new();
    let origin = world.model.origin();
    world.model = ScriptedModel::start();
    let error = world.prompt("my draft").unwrap_err();
    assert!(
        error["message"].as_str().unwrap().contains(&origin) && error["data"]["promptWithdrawn"] == true,
        "{error}"
    );
}

#[test]
fn a_saved_connection_gets_its_key_from_the_client_and_no_other_server_does() {
    let mut world = World::with(|setup| {
        setup.variables.retain(|name, _| !["BELAY_PROVIDER", "BELAY_BASE_URL", "BELAY_MODEL"].contains(name));
        setup.variables.insert("ANTHROPIC_API_KEY", "sk-for-the-real-service".into());
    });
    assert_eq!(world.prompt("hello").unwrap_err()["data"]["code"], "noModel");
    world.model.require_key(KEY).answer_side_requests(Reply::text("OK"));
    let base_url = world.model.base_url();
    let test =
        |key: &str| json!({"provider": "anthropic", "baseUrl": base_url, "key": key, "model": scripted_model::MODEL});
    assert_eq!(
        world.client.request("_belay/connection/test", test("sk-wrong-0123456789")).unwrap_err()["data"]["code"],
        "key"
    );
    let server = world.client.request("_belay/connection/test", test(KEY)).unwrap();
    assert_eq!(
        (&server["keyAccount"], &server["models"][0]["id"]),
        (&json!(world.model.origin()), &json!(scripted_model::MODEL))
    );

    let connection =
        json!({"provider": "anthropic", "baseUrl": base_url, "model": "m", "contextWindow": 9000, "usesKey": true});
    assert_eq!(world.client.request("_belay/connection/save", connection.clone()).unwrap()["connection"], connection);
    world.client.key = Some(KEY.into());
    world.turn("hello", []);
    assert_eq!(world.client.all("_belay/key/get"), [json!({"account": world.model.origin()})]);
    assert!(!holds(world.data(), KEY));

    let other = ScriptedModel::start();
    world
        .client
        .request("_belay/connection/test", json!({"provider": "anthropic", "baseUrl": other.base_url()}))
        .unwrap();
    assert_eq!(other.other_requests()[0].key(), None);
}
