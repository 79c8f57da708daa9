//! Settings, keys, and a model that cannot be reached.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use scripted_model::{Reply, ScriptedModel};
use serde_json::{Value, json};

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

fn name_no_model(setup: &mut Setup) {
    setup.variables.retain(|name, _| !["BELAY_PROVIDER", "BELAY_BASE_URL", "BELAY_MODEL"].contains(name));
}

/// Saves a model of a compatible server, and returns the settings.
fn save(world: &mut World, base_url: &str, model: &str, more: Value) -> Result<Value, Value> {
    let mut connection =
        json!({"provider": "openai-compatible", "baseUrl": base_url, "model": model, "usesKey": false});
    connection.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap());
    world.client.request("_belay/connection/save", connection)
}

fn choices(settings: &Value) -> Vec<&str> {
    let models =
        settings["connections"].as_array().unwrap().iter().flat_map(|saved| saved["models"].as_array().unwrap());
    models.map(|model| model["choice"].as_str().unwrap()).collect()
}

/// Whether `command` succeeded, and all that it printed.
fn run(world: &World, command: &mut Command, input: &str) -> (bool, String) {
    command
        .env_clear()
        .envs(&world.setup.variables)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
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
        name_no_model(setup);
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

#[test]
fn every_api_runs_a_tool_round_from_the_environment_alone() {
    for (provider, path) in [("anthropic", "/v1/messages"), ("openai", "/v1/responses"), ("ollama", "/api/chat")] {
        let mut world = World::with(|setup| {
            setup.variables.extend([("BELAY_PROVIDER", provider.into()), ("BELAY_CONTEXT_WINDOW", "50000".into())]);
        });
        world.user_writes("a.txt", "one");
        assert!(world.turn("look", [read("a.txt").reasoning("Hm")])[0].contains("one"));
        let sent = world.model.last_request();
        assert_eq!(
            (sent.path(), sent.body["options"]["num_ctx"].as_u64()),
            (path, (provider == "ollama").then_some(50_000))
        );
    }
}

#[test]
fn connections_are_added_ordered_and_removed() {
    let mut world = World::with(name_no_model);
    let (home, other) = (world.model.base_url(), ScriptedModel::start());
    save(&mut world, &home, "a", json!({"name": "Home"})).unwrap();
    save(&mut world, &home, "b", json!({"keepDefault": true})).unwrap();
    let settings = save(&mut world, &other.base_url(), "c", json!({})).unwrap();
    assert_eq!(
        (choices(&settings), &settings["defaultChoice"]),
        (vec!["127.0.0.1/c", "Home/a", "Home/b"], &json!("127.0.0.1/c"))
    );

    let settings = world.client.request("_belay/connection/prefer", json!({"defaultChoice": "Home/b"})).unwrap();
    assert_eq!(choices(&settings), ["Home/b", "Home/a", "127.0.0.1/c"]);
    world.session = world.new_session();
    world.turn("hello", []);
    assert_eq!(world.model.last_request().body["model"], "b");

    world.client.request("_belay/connection/remove", json!({"name": "home", "model": "a"})).unwrap();
    let settings = world.client.request("_belay/connection/remove", json!({"name": "127.0.0.1"})).unwrap();
    assert_eq!(choices(&settings), ["Home/b"]);
    assert!(world.client.request("_belay/connection/remove", json!({"name": "127.0.0.1"})).is_err());
}

#[test]
fn saving_again_keeps_what_is_left_out() {
    let mut world = World::with(name_no_model);
    let base_url = world.model.base_url();
    let mut window = |more| save(&mut world, &base_url, "m", more).unwrap()["connection"]["contextWindow"].clone();
    let windows = [json!({"contextWindow": 9000}), json!({}), json!({"contextWindow": 0})].map(&mut window);
    assert_eq!(windows, [json!(9000), json!(9000), Value::Null]);
}

#[test]
fn auto_moves_on_when_a_server_is_down_and_leaves_this_computer_only_with_consent() {
    let mut world = World::with(name_no_model);
    let (first, cloud) = (world.model.base_url(), ScriptedModel::start());
    save(&mut world, &cloud.base_url(), "big:cloud", json!({"name": "Cloud", "provider": "ollama"})).unwrap();
    save(&mut world, &first, "small", json!({"name": "Home"})).unwrap();
    world.call("session/set_config_option", json!({"configId": "model", "value": "auto"})).unwrap();
    world.turn("one", []);

    world.model.then(Reply::error(402, "No credit")).then(Reply::error(402, "No credit"));
    cloud.then(Reply::text("Hello from afar."));
    assert!(world.prompt("two").is_err() && cloud.connections() == 0);
    world.client.request("_belay/connection/prefer", json!({"autoMayLeave": true})).unwrap();
    assert_eq!(world.prompt("two").unwrap()["stopReason"], "end_turn");
    assert_eq!(cloud.last_request().user_texts()[0], "one");
    let chosen = world.client.events("modelChosen").pop().unwrap();
    assert!(chosen["model"] == "big:cloud" && chosen["why"].as_str().unwrap().contains("No credit"), "{chosen}");
}

#[test]
fn a_secret_header_comes_from_the_keychain_and_is_never_saved() {
    let mut world = World::with(name_no_model);
    let base_url = world.model.base_url();
    let headers = |secret| json!({"headers": [{"name": "X-Gateway-Key", "value": KEY, "secret": secret}]});
    let refused = save(&mut world, &base_url, "m", headers(false)).unwrap_err();
    assert!(refused["message"].as_str().unwrap().contains("Mark it as secret"), "{refused}");

    let settings = save(&mut world, &base_url, "m", headers(true)).unwrap();
    let account = format!("{} x-gateway-key", world.model.origin());
    assert_eq!(settings["connections"][0]["ownAccounts"], json!([account]));
    assert!(!settings.to_string().contains(KEY) && !holds(world.data(), KEY));
    world.client.key = Some(KEY.into());
    world.turn("hello", []);
    assert_eq!(world.model.last_request().header("x-gateway-key"), Some(KEY));
    assert_eq!(world.client.all("_belay/key/get")[0], json!({"account": account}));
}

#[test]
fn a_server_that_the_environment_names_gets_nothing_that_was_saved_for_another() {
    let mut world = World::new();
    let other = ScriptedModel::start();
    let private = json!({"usesKey": true, "headers": [{"name": "X-Team", "value": "blue", "secret": false}]});
    save(&mut world, &other.base_url(), "m", private).unwrap();
    world.client.key = Some(KEY.into());
    world.turn("hello", []);
    let sent = world.model.last_request();
    assert_eq!((sent.key(), sent.header("x-team"), other.connections()), (None, None, 0));
}

#[test]
fn auth_adds_lists_tests_and_removes() {
    let mut world = World::with(name_no_model);
    world.model.answer_side_requests(Reply::text("OK"));
    let auth = |world: &World, line: &str| {
        run(world, Command::new(env!("CARGO_BIN_EXE_belay")).arg("auth").args(line.split(' ')), "")
    };
    let base_url = world.model.base_url();
    assert!(auth(&world, &format!("add vllm --base-url {base_url}")).0);
    assert_eq!(auth(&world, "list").1, format!("vLLM (vllm, {base_url})\n  * scripted-model: 200000 tokens\n"));
    assert_eq!(auth(&world, "test"), (true, "vLLM/scripted-model: ok\n".into()));
    world.turn("hello", []);

    world.model.require_key(KEY);
    let (passed, printed) = auth(&world, "test vllm");
    assert!(!passed && printed.contains("needs an API key"), "{printed}");
    assert!(auth(&world, "remove vllm").0 && auth(&world, "list").1.starts_with("No model is set up"));
}

#[cfg(target_os = "linux")]
#[test]
fn auth_keeps_a_tested_key_in_the_keychain_only() {
    let world = World::with(name_no_model);
    world.model.require_key(KEY).answer_side_requests(Reply::text("OK"));
    let script = r#"
        read -r key; export XDG_RUNTIME_DIR="$HOME"
        printf password | gnome-keyring-daemon --foreground --unlock --components=secrets >/dev/null 2>&1 &
        trap "kill $!" EXIT; gdbus wait --session --timeout=60 org.freedesktop.secrets
        saved() { [ "$(secret-tool lookup service Belay username "${1%/v1}")" = "$key" ] && echo kept || echo none; }
        echo sk-wrong-0123456789 | "$0" auth add anthropic --base-url "$1" 2>/dev/null; saved "$1"
        printf '%s\r\n' "$key" | "$0" auth add anthropic --base-url "$1" >/dev/null; saved "$1"
        "$0" auth test; grep -rl "$key" "$BELAY_HOME"; "$0" auth remove anthropic; saved "$1"
    "#;
    let mut command = Command::new("dbus-run-session");
    command.args(["--", "sh", "-c", script, env!("CARGO_BIN_EXE_belay"), &world.model.base_url()]);
    let (_, printed) = run(&world, &mut command, &format!("{KEY}\n"));
    assert!(printed.starts_with("none\nkept\nAnthropic/scripted-model: ok\nRemoved.\nnone\n"), "{printed}");
}

#[test]
fn a_session_stays_on_its_server_when_the_default_moves() {
    let mut world = World::with(|setup| {
        setup.variables.retain(|name, _| !["BELAY_PROVIDER", "BELAY_BASE_URL", "BELAY_MODEL"].contains(name))
    });
    let other = ScriptedModel::start();
    for base_url in [world.model.base_url(), other.base_url()] {
        let connection = json!({"provider": "openai-compatible", "baseUrl": base_url, "model": "m", "usesKey": false});
        world.client.request("_belay/connection/save", connection).unwrap();
        world.turn("private", []);
    }
    assert!(other.requests().is_empty());
}
