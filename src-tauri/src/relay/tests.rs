use belay_protocol::Status;

use super::*;

/// A relay with an attached page, and the test in the harness's place.
struct Bench {
    relay: Relay,
    input: mpsc::UnboundedReceiver<String>,
}

impl Bench {
    async fn new() -> Self {
        let relay = Relay::default();
        let mut bench = Self { input: relay.connect(), relay };
        bench.initialize().await;
        bench.relay.attach("page");
        assert_eq!(
            bench.batch().await,
            json!([initialized(), { "kind": "harness", "state": "running", "cause": null }])
        );
        bench
    }

    async fn initialize(&mut self) {
        let request = self.sent().await;
        assert_eq!(request["params"]["clientCapabilities"]["_meta"]["belay"], json!({ "events": true, "keys": true }));
        self.write(json!({ "id": request["id"], "result": initialized()["answer"] }));
    }

    fn write(&self, message: Value) {
        self.relay.take_line(message.to_string().as_bytes()).unwrap();
    }

    async fn sent(&mut self) -> Value {
        serde_json::from_str(&self.input.recv().await.unwrap()).unwrap()
    }

    async fn batch(&self) -> Value {
        serde_json::from_str(&self.relay.receive("page").await.unwrap()).unwrap()
    }

    async fn ask_permission(&self, request_id: &str) -> String {
        self.write(json!({ "id": request_id, "method": "session/request_permission", "params": { "n": 1 } }));
        self.batch().await[0]["id"].as_str().unwrap().to_owned()
    }

    fn event(&self, session_id: &str, event: Value) {
        self.write(json!({ "method": "_belay/session/event", "params": { "sessionId": session_id, "event": event } }));
    }
}

fn initialized() -> Value {
    json!({ "kind": "initialized", "answer": { "agentCapabilities": { "_meta": { "belay": { "version": 1 } } } } })
}

#[tokio::test]
async fn an_answer_keeps_its_place_and_ends_the_batch() {
    let mut bench = Bench::new().await;
    bench.relay.request("ticket".into(), "session/load", json!({}));
    let id = bench.sent().await["id"].clone();

    bench.write(json!({ "method": "before", "params": 1 }));
    bench.relay.take_line(b"not json").unwrap();
    bench.write(json!({ "id": id, "result": { "ok": true } }));
    bench.write(json!({ "method": "after", "params": 2 }));

    let before = json!({ "kind": "notification", "method": "before", "params": 1 });
    let answer = json!({ "kind": "answer", "ticket": "ticket", "result": { "ok": true }, "error": null });
    assert_eq!(bench.batch().await, json!([before, answer]));
    assert_eq!(bench.batch().await, json!([{ "kind": "notification", "method": "after", "params": 2 }]));
}

#[tokio::test]
async fn a_reloaded_page_gets_waiting_approvals_and_unopened_folders() {
    let mut bench = Bench::new().await;
    let id = bench.ask_permission("a").await;
    bench.write(json!({ "method": "stale" }));
    bench.relay.open(&["/project".into()]);

    bench.relay.attach("reloaded");

    assert_eq!(bench.relay.receive("page").await, Err(Detached));
    let first: Value = serde_json::from_str(&bench.relay.receive("reloaded").await.unwrap()).unwrap();
    let expected = json!([
        initialized(),
        { "kind": "harness", "state": "running", "cause": null },
        { "kind": "approval", "id": id, "params": { "n": 1 } },
        { "kind": "open", "paths": ["/project"] },
    ]);
    assert_eq!(first, expected);
    bench.relay.answer(&id, json!("yes"));
    assert_eq!(bench.sent().await, json!({ "jsonrpc": "2.0", "id": "a", "result": "yes" }));
}

#[tokio::test]
async fn a_withdrawn_approval_is_answered_once_as_cancelled() {
    let mut bench = Bench::new().await;
    let id = bench.ask_permission("a").await;

    bench.write(json!({ "method": "$/cancel_request", "params": { "requestId": "a" } }));
    bench.relay.answer(&id, json!("too late"));

    assert_eq!(bench.sent().await["result"], json!({ "outcome": { "outcome": "cancelled" } }));
    assert!(bench.input.is_empty());
    assert_eq!(bench.batch().await, json!([{ "kind": "approvalGone", "id": id }]));
}

#[tokio::test]
async fn a_death_fails_what_was_sent_and_later_requests_wait_for_the_next_harness() {
    let mut bench = Bench::new().await;
    bench.relay.request("sent".into(), "session/prompt", json!({}));
    let old = bench.ask_permission("a").await;

    bench.relay.disconnect(Health::Restarting, Some("It crashed."));
    bench.relay.request("later".into(), "session/list", json!({}));

    let expected = json!([
        { "kind": "approvalGone", "id": old },
        { "kind": "harness", "state": "restarting", "cause": "It crashed." },
        { "kind": "unanswered", "ticket": "sent", "message": "The agent has stopped. It crashed." },
    ]);
    assert_eq!(bench.batch().await, expected);
    bench.input = bench.relay.connect();
    bench.initialize().await;
    assert_eq!(bench.sent().await["method"], "session/list");
    assert_eq!(
        bench.batch().await,
        json!([initialized(), { "kind": "harness", "state": "running", "cause": "It crashed." }])
    );

    // The new harness reuses the request id. A click meant for the old approval must not allow the new one.
    bench.ask_permission("a").await;
    bench.relay.answer(&old, json!("yes"));
    assert!(bench.input.is_empty());
}

#[tokio::test]
async fn a_held_key_is_handed_over_and_other_requests_are_refused() {
    let mut bench = Bench::new().await;
    belay_credentials::hold("https://models.example", "secret");

    bench.write(json!({ "id": 1, "method": "_belay/key/get", "params": { "account": "https://models.example" } }));
    assert_eq!(bench.sent().await["result"], json!({ "key": "secret", "problem": null }));

    bench.write(json!({ "id": 2, "method": "fs/read_text_file", "params": {} }));
    assert_eq!(bench.sent().await["error"]["code"], -32601);
}

#[tokio::test]
async fn live_sessions_follow_status_events_and_the_harness_s_death() {
    let bench = Bench::new().await;
    let sessions = bench.relay.sessions();
    let statuses = || sessions.borrow().iter().map(|session| session.status).collect::<Vec<_>>();
    for (id, status) in [("a", "working"), ("b", "idle"), ("c", "working"), ("c", "needsYou")] {
        bench.event(id, json!({ "kind": "status", "status": status, "title": "Fix", "folder": "/p" }));
    }
    assert_eq!(sessions.borrow().most_urgent().unwrap().id, "c");

    bench.event("c", json!({ "kind": "closed" }));
    assert_eq!(statuses(), [Status::Working, Status::Idle]);

    bench.relay.disconnect(Health::Restarting, Some("It crashed."));
    assert_eq!(statuses(), [Status::Failed, Status::Idle]);
}

#[tokio::test]
async fn a_page_that_stops_fetching_is_dropped() {
    let bench = Bench::new().await;
    let megabyte = serde_json::value::to_raw_value(&"x".repeat(1 << 20)).unwrap();
    for _ in 0..260 {
        bench.relay.post(HostMessage::Notification { method: "flood", params: &megabyte });
    }
    assert_eq!(bench.relay.receive("page").await, Err(Detached));
}

#[test]
fn a_harness_that_speaks_other_extensions_is_refused() {
    let refusal = |belay: Value| {
        let answer = json!({ "id": 0, "result": { "agentCapabilities": { "_meta": { "belay": belay } } } });
        Relay::default().take_line(answer.to_string().as_bytes()).unwrap_err()
    };
    assert_eq!(refusal(json!({ "version": 2 })), "It speaks version 2 of Belay's extensions, and this app version 1.");
    assert_eq!(refusal(Value::Null), "It is an agent without Belay's extensions.");
}
