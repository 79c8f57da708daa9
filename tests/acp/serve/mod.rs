//! `belay serve`, and a harness that its owner shares.

mod access;
mod clients;
mod sharing;

use std::process::Command;

use serde_json::json;

use crate::client::Client;
use crate::socket::Link;
use crate::world::World;

fn served() -> (World, Link) {
    let world = World::with(|setup| setup.websocket = true);
    let link = world.client.link.clone().unwrap();
    (world, link)
}

/// One more client of the same harness, with the session loaded. It leaves approvals waiting.
fn join(world: &World, link: &Link) -> Client {
    let mut client = world.setup.introduce(Client::connect(link));
    client.answer = None;
    client.request("session/load", json!({"sessionId": world.session, "cwd": world.root, "mcpServers": []})).unwrap();
    client
}

/// Trades the link's token as a page at `origin` does. Returns the `Set-Cookie` line, the cookie and the proof.
fn sign_in(link: &Link, origin: &str) -> (String, String, String) {
    let (status, response) = link.http("POST /login", &[("authorization", &link.bearer()), ("origin", origin)]);
    assert_eq!(status, 200, "{response}");
    let line = response.lines().find_map(|line| line.strip_prefix("set-cookie: ")).unwrap();
    (line.to_owned(), line.split(';').next().unwrap().to_owned(), response.lines().last().unwrap().to_owned())
}

#[test]
fn the_official_typescript_sdk_drives_a_session() {
    let (world, link) = served();
    world.model.then(crate::world::write("a.txt", "one")).then(scripted_model::Reply::chunks(["It is ", "written."]));
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../tests/acp/sdk/drive.js");
    let mut node = Command::new("node");
    node.args([script, &format!("ws://{}/acp", link.address)]).arg(&world.root).env("TOKEN", &link.token);
    let output = node.output().unwrap();
    assert!(output.status.success(), "run `npm ci` in tests/acp/sdk: {}", String::from_utf8_lossy(&output.stderr));
    let seen: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let said = "It is written.";
    assert_eq!(seen, json!({"stopReason": "end_turn", "approvals": 1, "live": said, "replayed": said}));
    assert_eq!(world.files(), "a.txt=one");
}
