//! Responses: its request, and the rules for reasoning items.

use belay_models::{Effort, ErrorKind, Provider};
use scripted_model::{Reply, Value, json};

use crate::world::{World, calls};

fn world() -> World {
    let mut w = World::new(Provider::OpenAi);
    w.switch_to(Provider::OpenAi, "gpt-6-sol");
    w
}

#[tokio::test]
async fn the_request_is_stateless_and_has_every_item_in_its_place() {
    let mut w = world();
    w.effort = Some(Effort::High);
    w.answers(Reply::text("Look.").reasoning("Hm").call("read", json!({"path": "a"}))).await;
    let parameters = json!({"type": "object", "properties": {"path": {"type": "string"}}});
    let expected = json!({
        "model": "gpt-6-sol",
        "stream": true,
        "store": false,
        "reasoning": {"effort": "high", "summary": "auto"},
        "include": ["reasoning.encrypted_content"],
        "prompt_cache_key": w.server.last_request().body["prompt_cache_key"].as_str().unwrap(),
        "tools": [{"type": "function", "name": "read", "description": "Reads a file.", "parameters": parameters, "strict": false}],
        "instructions": "Be brief.",
        "input": [
            {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "go"}]},
            {"type": "reasoning", "id": "rs_0", "summary": [{"type": "summary_text", "text": "Hm"}], "encrypted_content": "signed:Hm"},
            {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "phase": "commentary",
                "content": [{"type": "output_text", "text": "Look.", "annotations": []}]},
            {"type": "function_call", "id": "fc_2", "call_id": "call_1", "name": "read", "arguments": r#"{"path":"a"}"#},
            {"type": "function_call_output", "call_id": "call_1", "output": "result of call_1"},
        ],
    });
    assert_eq!(w.next_request().await.body, expected);
}

#[tokio::test]
async fn items_without_deltas_count_and_hollow_reasoning_stays_behind() {
    let done = |item: Value| json!({"type": "response.output_item.done", "item": item});
    let mut w = world();
    let reply = w
        .answers(Reply::events([
            json!({"type": "response.something_new", "delta": {"of": "another shape"}, "item": 1}),
            done(json!({"type": "reasoning", "id": "rs_1", "summary": []})),
            done(json!({"type": "message", "id": "msg_1", "content": [{"type": "output_text", "text": "Hi"}]})),
            done(json!({"type": "function_call", "id": "fc_1", "call_id": "a", "name": "read", "arguments": "{\"p\":1}"})),
            json!({"type": "response.completed", "response": {}}),
        ]))
        .await;
    assert_eq!((&*reply.text, calls(&reply)), ("Hi", vec![r#"read {"p":1}"#.to_owned()]));
    let sent = w.next_request().await.text;
    assert!(!["rs_1", "msg_1", "fc_1"].iter().any(|id| sent.contains(id)), "{sent}");
}

#[tokio::test]
async fn a_failed_response_is_no_answer() {
    let failed = |error: Value| {
        Reply::text("Half").event(json!({"type": "response.failed", "response": {"status": "failed", "error": error}}))
    };
    let overflow = json!({"code": "context_length_exceeded", "message": "Too long"});
    assert_eq!(world().fails(failed(overflow)).await.0.kind(), ErrorKind::Overflow);
    for code in ["bio_policy", "misalignment_policy_violation", "data_residency_mismatch"] {
        let (error, requests) = world().fails(failed(json!({"code": code, "message": "No"}))).await;
        assert_eq!((error.kind(), requests), (ErrorKind::Rejected, 1));
    }
    assert_eq!(world().fails(failed(Value::Null)).await.0.kind(), ErrorKind::Cut);
}

#[tokio::test]
async fn what_the_account_or_the_model_refuses_is_left_out_from_then_on() {
    let mut w = world();
    w.answers(Reply::tool("read", json!({})).reasoning("OLD")).await;
    w.effort = Some(Effort::Max);
    w.server.then(Reply::error(400, "Your organization must be verified to generate reasoning summaries."));
    w.server.then(Reply::error(400, "Unsupported value: 'reasoning.effort' does not support 'max' with this model."));
    w.server.then(Reply::error(400, "The encrypted content for item rs_0 could not be verified."));
    w.answers(Reply::tool("read", json!({})).reasoning("NEW")).await;
    let sent = w.next_request().await;
    assert_eq!(sent.body["reasoning"], json!({"effort": "xhigh"}));
    assert!(!sent.text.contains("OLD") && sent.text.contains("signed:NEW"), "{}", sent.text);
}
