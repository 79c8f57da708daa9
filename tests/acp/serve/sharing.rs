//! The desktop app's harness, shared with paired devices through a tunnel.

use serde_json::{Value, json};

use super::sign_in;
use crate::client::{Client, Process};
use crate::socket::{self, Link, close_code};
use crate::world::*;

const TUNNEL: &str = "https://desk.example";

fn sharing(world: &mut World, action: &str, params: Value) -> Value {
    world.client.request(&format!("_belay/sharing/{action}"), params).unwrap()
}

/// Returns the tunnel's local end.
fn share(world: &mut World) -> String {
    let free = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    assert_eq!(sharing(world, "start", json!({"kind": "tunnel", "url": TUNNEL, "port": free.port()}))["url"], TUNNEL);
    free.to_string()
}

fn invite(world: &mut World, address: &str) -> Link {
    let invitation = Link::read(sharing(world, "invite", json!({}))["link"].as_str().unwrap());
    assert_eq!(invitation.address, "desk.example");
    Link { address: address.to_owned(), ..invitation }
}

/// The device's cookie, and the subprotocols that hold its proof.
fn pair(link: &Link) -> (String, String) {
    let (_, cookie, proof) = sign_in(link, TUNNEL);
    (cookie, format!("acp, belay-proof.{proof}"))
}

fn as_page((cookie, protocols): &(String, String)) -> [(&'static str, &str); 4] {
    [("host", "desk.example"), ("origin", TUNNEL), ("cookie", cookie), ("sec-websocket-protocol", protocols)]
}

#[test]
fn a_code_pairs_one_device_which_can_be_revoked_at_once() {
    let mut world = World::with(|setup| setup.websocket = false);
    assert_eq!(sharing(&mut world, "get", json!({}))["url"], Value::Null);
    let address = share(&mut world);
    let (replaced, link) = (invite(&mut world, &address), invite(&mut world, &address));
    assert_eq!(link.try_socket(&[("authorization", &link.bearer())]).err(), Some(401));
    let lost = pair(&link);
    for spent in [&replaced, &link] {
        assert_eq!(spent.http("POST /login", &[("authorization", &spent.bearer())]).0, 401);
    }
    let kept = pair(&invite(&mut world, &address));
    let mut socket = link.try_socket(&as_page(&lost)).unwrap();
    let devices = sharing(&mut world, "get", json!({}))["devices"].clone();
    assert_eq!((&devices[0]["connected"], &devices[1]["connected"]), (&json!(true), &json!(false)));

    sharing(&mut world, "revoke", json!({"deviceId": devices[0]["id"]}));
    assert_eq!(close_code(&mut socket), Some(1008));
    assert_eq!(link.try_socket(&as_page(&lost)).err(), Some(401));
    let saved = std::fs::read_to_string(world.data().join("sharing.json")).unwrap();
    assert!([&kept.0, &kept.1].iter().all(|half| !saved.contains(half.rsplit(['=', '.']).next().unwrap())));

    world.kill_and_restart();
    assert_eq!(sharing(&mut world, "get", json!({}))["url"], Value::Null);
    let link = Link { address: share(&mut world), ..link };
    assert_eq!(link.try_socket(&as_page(&lost)).err(), Some(401));
    let mut socket = link.try_socket(&as_page(&kept)).unwrap();
    sharing(&mut world, "stop", json!({}));
    assert_eq!(close_code(&mut socket), Some(1001));
    assert!(std::net::TcpStream::connect(&link.address).is_err());
}

#[test]
fn a_device_works_with_the_owner_s_key_but_cannot_pair_others_or_change_keys() {
    let mut world = World::with(|setup| {
        setup.websocket = false;
        setup.variables.retain(|name, _| !matches!(*name, "BELAY_PROVIDER" | "BELAY_BASE_URL" | "BELAY_MODEL"));
    });
    let connection = json!({"provider": "anthropic", "baseUrl": world.model.base_url(), "model": "m", "usesKey": true});
    world.client.request("_belay/connection/save", connection).unwrap();
    world.client.key = Some("sk-the-owners".into());
    world.model.require_key("sk-the-owners").then(scripted_model::Reply::text("Done."));
    let address = share(&mut world);
    let link = invite(&mut world, &address);
    let (input, lines) = socket::open(link.request_with(&as_page(&pair(&link))));
    let mut phone = world.setup.introduce(Client::over(input, lines, Process(None), None));
    let host = json!({"address": world.model.base_url(), "name": "", "token": "t", "tunnel": false});
    for (method, params) in [
        ("sharing/invite", json!({})),
        ("key/change", json!({"account": "a", "key": "b"})),
        ("hosts/add", host),
        ("hosts/remove", json!({"name": "a"})),
    ] {
        let refusal = phone.request(&format!("_belay/{method}"), params).unwrap_err();
        assert!(refusal["message"].as_str().unwrap().contains("desktop app"), "{refusal}");
    }
    let made = phone.request("session/new", json!({"cwd": world.root, "mcpServers": []})).unwrap()["sessionId"].take();
    let prompt = phone.begin("session/prompt", json!({"sessionId": made, "prompt": [{"type": "text", "text": "go"}]}));
    world.client.wait_for(|message| message["method"] == "_belay/key/get");
    assert_eq!(phone.finish(prompt).unwrap()["stopReason"], "end_turn");
    world.client.wait_for(|message| {
        message["params"]["sessionId"] == made && message["params"]["event"]["status"] == "working"
    });
    assert_eq!(phone.all("_belay/key/get"), [] as [Value; 0]);
}
