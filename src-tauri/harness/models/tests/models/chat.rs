//! Chat Completions: its request, and the ways in which compatible servers depart from OpenAI's stream.

use std::time::Duration;

use belay_models::{Effort, ErrorKind, Limits, Provider, Stop};
use scripted_model::{Gate, Reply, Value, json};

use crate::world::{QUICK, World, calls};

fn world() -> World {
    World::new(Provider::OpenAiCompatible)
}

fn delta(delta: Value) -> String {
    json!({"choices": [{"delta": delta}]}).to_string()
}

fn finish(reason: &str) -> String {
    json!({"choices": [{"finish_reason": reason}]}).to_string()
}

/// `index id name arguments`, with `-` for what is missing.
fn piece(text: &str) -> Value {
    let fields: Vec<_> = text.splitn(4, ' ').map(|field| Some(field).filter(|field| *field != "-")).collect();
    let index = fields[0].map(|index| index.parse::<u8>().unwrap());
    json!({"index": index, "id": fields[1], "function": {"name": fields[2], "arguments": fields[3]}})
}

#[tokio::test]
async fn the_request() {
    let mut w = world();
    w.answers(Reply::tool("read", json!({"path": "a"})).reasoning("Hm")).await;
    let call =
        json!({"type": "function", "id": "call_1", "function": {"name": "read", "arguments": r#"{"path":"a"}"#}});
    let parameters = json!({"type": "object", "properties": {"path": {"type": "string"}}});
    let expected = json!({
        "model": "claude-sonnet-5-6",
        "stream": true,
        "stream_options": {"include_usage": true},
        "tools": [{"type": "function", "function": {"name": "read", "description": "Reads a file.", "parameters": parameters}}],
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": "go"},
            {"role": "assistant", "content": "", "reasoning_content": "Hm", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "call_1", "content": "result of call_1"},
        ],
    });
    assert_eq!(w.next_request().await.body, expected);
}

#[tokio::test]
async fn calls_are_assembled_however_they_are_marked() {
    let (one, two) = (&[r#"r {"p":1}"#][..], &[r#"r {"p":1}"#, r#"r {"p":2}"#][..]);
    let cases: &[(&str, &[&str], &[&str])] = &[
        ("interleaved", &["0 a r {\"p\"", "1 b r {\"p\"", "0 - - :1}", "1 - - :2}"], two),
        ("from three", &["3 a r {\"p\"", "3 - - :1}", "7 b r {\"p\":2}"], two),
        ("no index", &["- a r {\"p\"", "- - - :1}", "- b r {\"p\"", "- - - :2}"], two),
        ("no index, interleaved", &["- a r {\"p\"", "- b r {\"p\"", "- a - :1}", "- b - :2}"], two),
        ("one index", &["0 a r {\"p\":1}", "0 b r {\"p\":2}"], two),
        ("one id", &["0 a r {\"p\":1}", "1 a r {\"p\":2}"], two),
        ("one index and id", &["0 a r {\"p\":1}", "0 a r -", "0 - - {\"p\":2}"], two),
        ("neither", &["- - r {\"p\":1}", "- - r {\"p\":2}"], two),
        ("neither, two tools", &["- - list -", "- - r {\"p\":1}"], &["list {}", one[0]]),
        ("all in each piece", &["0 a r {\"p\":", "0 a r {\"q\":1}", "0 a r }", "0 a r -"], &[r#"r {"p":{"q":1}}"#]),
        ("an id for each piece", &["0 a r {\"p\"", "0 b - :1}"], one),
        ("an index for each piece", &["0 a r {\"p\"", "1 - - :1}"], one),
        ("blank pieces", &["0 - - ", "1 a r {\"p\":1}", "2 - - -"], one),
        ("a late name", &["0 a - -", "0 - r {\"p\":1}"], one),
        ("repeated at the end", &["0 a r {\"p\"", "0 - - :1}", "0 a r {\"p\":1}"], one),
        ("an empty object first", &["0 a r {}", "0 - - {\"p\":1}"], one),
    ];
    let mut w = world();
    for (quirk, pieces, expected) in cases {
        let apart: Vec<_> = pieces.iter().map(|text| delta(json!({"tool_calls": [piece(text)]}))).collect();
        let together = vec![delta(json!({"tool_calls": pieces.iter().map(|text| piece(text)).collect::<Vec<_>>()}))];
        for events in [apart, together] {
            // With finish reason "stop", no usage and no [DONE].
            let reply = w.answers(Reply::events(events).event(finish("stop"))).await;
            assert_eq!(calls(&reply), *expected, "{quirk}");
            assert_eq!((reply.stop, reply.usage), (Stop::ToolUse, None));
        }
    }
}

#[tokio::test]
async fn arguments_may_be_an_object() {
    let call = json!({"function": {"name": "read", "arguments": {"path": "a"}}});
    let reply = world().answers(Reply::events([delta(json!({"tool_calls": [call]})), finish("tool_calls")])).await;
    assert_eq!(calls(&reply), [r#"read {"path":"a"}"#]);
}

#[tokio::test]
async fn a_finish_reason_is_enough() {
    let finished = Reply::events([delta(json!({"content": "Hi", "tool_calls": null})), finish("stop")]);
    let mut w = world();
    assert_eq!(w.answers(finished.clone().cut()).await.text, "Hi");
    w.limit(Limits { silence: Duration::from_millis(200), ..QUICK });
    assert_eq!(w.answers(finished.hold(&Gate::new())).await.text, "Hi");
}

#[tokio::test]
async fn done_alone_is_enough_only_for_a_plausible_reply() {
    let mut w = world();
    assert_eq!(w.answers(Reply::events([delta(json!({"content": "Hi"})), "[DONE]".into()])).await.text, "Hi");
    let half_a_call = delta(json!({"tool_calls": [piece("0 a r {\"p\"")]}));
    for before in [half_a_call, finish(""), finish("error"), finish("abort")] {
        assert_eq!(w.fails(Reply::events([&before, "[DONE]"])).await.0.kind(), ErrorKind::Cut, "{before}");
    }
}

#[tokio::test]
async fn a_stream_may_have_comments_a_mark_and_any_line_ends() {
    let body = format!(
        "\u{feff}: waiting\r\n\r\ndata:{}\r\n\r\ndata: {}\r\r",
        delta(json!({"content": "Hi"})),
        finish("stop")
    );
    assert_eq!(world().answers(Reply::status(200, body)).await.text, "Hi");
}

#[tokio::test]
async fn signed_reasoning_goes_back_to_its_own_model_only() {
    let detail = |fields: Value| delta(json!({"reasoning": fields["text"], "reasoning_details": [fields]}));
    let signed = json!({"google": {"thought_signature": "SIGNED"}});
    let call = json!({"id": "a", "function": {"name": "read", "arguments": "{}"}, "extra_content": signed});
    let mut w = world();
    w.answers(Reply::events([
        detail(json!({"type": "reasoning.text", "index": 0, "text": "Let me "})),
        detail(json!({"type": "reasoning.text", "index": 0, "text": "see"})),
        detail(json!({"type": "reasoning.text", "index": 0, "signature": "SIGNED"})),
        detail(json!({"type": "reasoning.encrypted", "index": 0, "data": "SIGNED"})),
        delta(json!({"tool_calls": [call]})),
        finish("tool_calls"),
    ]))
    .await;
    let sent = w.next_request().await.messages()[2].clone();
    let details = json!([
        {"type": "reasoning.text", "index": 0, "text": "Let me see", "signature": "SIGNED"},
        {"type": "reasoning.encrypted", "index": 0, "data": "SIGNED"},
    ]);
    assert_eq!((&sent["reasoning"], &sent["reasoning_details"]), (&json!("Let me see"), &details));
    assert_eq!(sent["tool_calls"][0]["extra_content"], signed);

    for (provider, id) in [(Provider::OpenAiCompatible, "another"), (Provider::Anthropic, "claude-sonnet-5-6")] {
        w.switch_to(provider, id);
        let sent = w.next_request().await.text;
        assert!(!sent.contains("SIGNED") && !sent.contains("Let me"), "{sent}");
    }
}

#[tokio::test]
async fn a_refused_form_is_changed_and_stays_changed() {
    let mut w = world();
    w.user_says("again");
    w.server.then(Reply::error(400, "Unknown parameter: stream_options"));
    w.server.then(Reply::error(400, "Function tools with reasoning_effort are not supported"));
    w.server.then(Reply::error(500, "Conversation roles must alternate user/assistant"));
    let first = w.next_request().await;
    let roles: Vec<_> = first.messages().iter().map(|message| &message["role"]).collect();
    assert_eq!(roles, ["system", "user", "assistant", "user"]);
    assert_eq!((&first.body["stream_options"], &first.body["reasoning_effort"]), (&Value::Null, &json!("none")));
    assert_eq!(w.progress, ["text: ok"]);

    w.user_says("more");
    assert!(w.next_request().await.extends(&first));
}

#[tokio::test]
async fn content_may_be_a_list() {
    let thinking = json!({"type": "thinking", "thinking": [{"type": "text", "text": "Hm"}]});
    let events = [delta(json!({"content": [thinking, {"type": "text", "text": "Hi"}]})), finish("stop")];
    let reply = world().answers(Reply::events(events)).await;
    assert_eq!((&*reply.reasoning, &*reply.text), ("Hm", "Hi"));
}

#[tokio::test]
async fn openrouter_is_asked_to_cache_and_states_the_cost() {
    let mut w = world();
    w.switch_to(Provider::OpenRouter, "anthropic/claude-sonnet-5.6");
    w.effort = Some(Effort::Low);
    let usage = json!({"choices": [], "usage": {"prompt_tokens": 9, "completion_tokens": 1, "cost": 0.25}});
    assert_eq!(w.answers(Reply::events([finish("stop"), usage.to_string()])).await.cost, Some(0.25));
    let sent = w.server.last_request().body;
    assert_eq!(
        (&sent["reasoning"], &sent["cache_control"]),
        (&json!({"effort": "low"}), &json!({"type": "ephemeral"}))
    );
}

#[tokio::test]
async fn another_models_calls_are_made_acceptable() {
    let mut w = world();
    w.answers(Reply::tool("read", json!({}))).await;
    w.switch_to(Provider::Gemini, "gemini-3.5-flash");
    assert!(w.next_request().await.text.contains("skip_thought_signature_validator"));

    w.switch_to(Provider::OpenAiCompatible, "strict");
    w.server.then(Reply::error(400, "The `reasoning_content` in the thinking mode must be passed back to the API."));
    w.server.then(Reply::error(400, "Tool call id was call_1 but must be a-z, A-Z, 0-9, with a length of 9."));
    let sent = w.next_request().await;
    assert_eq!((&sent.messages()[2]["reasoning_content"], sent.calls()[0].0.len()), (&json!(""), 9));
}
