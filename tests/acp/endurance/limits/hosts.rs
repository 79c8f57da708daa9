//! What a cloud host sends.

use std::net::{TcpListener, TcpStream};

use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

use super::*;

/// A harness that knows a host and is loading a session of it, and where that host listens.
fn with_host() -> (World, TcpListener) {
    let host = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", host.local_addr().unwrap());
    let mut world = capped_with(&[("BELAY_HOST", &address), ("BELAY_HOST_TOKEN", "token")]);
    (world.session, world.client.answer) = ("a@127.0.0.1".into(), None);
    let load = json!({"sessionId": world.session, "cwd": "/", "mcpServers": []});
    world.client.begin("session/load", load);
    (world, host)
}

/// Takes the next connection, as far as the answer to its `session/load`.
fn accept(host: &TcpListener) -> WebSocket<TcpStream> {
    host.set_nonblocking(true).unwrap();
    let stream = std::cell::OnceCell::new();
    eventually(|| host.accept().is_ok_and(|(accepted, _)| stream.set(accepted).is_ok()));
    let stream = stream.into_inner().unwrap();
    stream.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
    let mut socket = tungstenite::accept(stream).unwrap();
    for method in ["initialize", "session/load"] {
        let request = receive(&mut socket);
        assert_eq!(request["method"], method);
        socket.send(Message::text(json!({"id": request["id"], "result": {}}).to_string())).unwrap();
    }
    socket
}

fn receive(socket: &mut WebSocket<TcpStream>) -> Value {
    serde_json::from_str(socket.read().unwrap().to_text().unwrap()).unwrap()
}

#[test]
fn after_a_message_past_a_limit_the_connection_is_made_again() {
    let (_world, host) = with_host();
    let mut socket = accept(&host);
    for message in [letters(64 * MB + 1), tiny_values(1_000_001), tiny_values(10_000_000)] {
        // The harness may hang up before all is sent.
        _ = socket.send(Message::text(message));
        socket = accept(&host);
    }
}

#[test]
fn a_hosts_open_questions_are_limited() {
    let (_world, host) = with_host();
    let mut socket = accept(&host);
    for id in 1..=1001 {
        let question = json!({"id": id, "method": "session/request_permission", "params": {"sessionId": "a"}});
        socket.send(Message::text(question.to_string())).unwrap();
    }
    let answer = receive(&mut socket);
    assert!(answer["id"] == 1001 && answer["error"].is_object(), "{answer}");
}
