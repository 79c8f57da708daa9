//! Messages: its request, caching, and the rules for thinking.

use belay_models::{Effort, Message, Provider, Usage};
use scripted_model::{Reply, Value, json};

use crate::world::{KEY, World, calls};

fn world() -> World {
    World::new(Provider::Anthropic)
}

#[tokio::test]
async fn the_request_has_caching_on_and_every_block_in_its_place() {
    let mut w = world();
    let reply = Reply::text("One.").reasoning("First").redacted("xyz").call("read", json!({"path": "a"}));
    w.answers(reply.and_reasoning("").and_text("Two.").call("read", json!({}))).await;
    w.user_says("also");
    let sent = w.next_request().await;
    let schema = json!({"type": "object", "properties": {"path": {"type": "string"}}});
    let expected = json!({
        "model": "claude-sonnet-5-6",
        "max_tokens": 32000,
        "stream": true,
        "thinking": {"type": "adaptive", "display": "summarized"},
        "cache_control": {"type": "ephemeral"},
        "tools": [{"name": "read", "description": "Reads a file.", "input_schema": schema}],
        "system": [{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}],
        "messages": [
            {"role": "user", "content": [{"type": "text", "text": "go"}]},
            {"role": "assistant", "content": [
                {"type": "thinking", "thinking": "First", "signature": "signed:First"},
                {"type": "text", "text": "One."},
                {"type": "redacted_thinking", "data": "xyz"},
                {"type": "tool_use", "id": "call_1", "name": "read", "input": {"path": "a"}},
                {"type": "thinking", "thinking": "", "signature": "signed:"},
                {"type": "text", "text": "Two."},
                {"type": "tool_use", "id": "call_2", "name": "read", "input": {}},
            ]},
            {"role": "user", "content": [
                {"type": "tool_result", "tool_use_id": "call_1", "content": "result of call_1"},
                {"type": "tool_result", "tool_use_id": "call_2", "content": "result of call_2"},
            ]},
            {"role": "user", "content": [{"type": "text", "text": "also"}]},
        ],
    });
    assert_eq!(sent.body, expected);
    assert_eq!((sent.header("x-api-key"), sent.header("anthropic-version")), (Some(KEY), Some("2023-06-01")));
}

#[tokio::test]
async fn thinking_is_dropped_for_another_model_or_api() {
    let mut w = world();
    w.answers(Reply::text("Hi").reasoning("SECRET").redacted("SECRET").call("read", json!({}))).await;
    for (provider, id) in [(Provider::Anthropic, "claude-opus-5-6"), (Provider::OpenAi, "claude-sonnet-5-6")] {
        w.switch_to(provider, id);
        let sent = w.next_request().await;
        assert!(!sent.text.contains("SECRET") && sent.assistant_texts()[0] == "Hi" && sent.calls().len() == 1);
    }
}

#[tokio::test]
async fn an_edited_reply_goes_back_as_it_now_is() {
    let mut w = world();
    w.answers(Reply::text("Hi").reasoning("Hm")).await;
    let Some(Message::Assistant(reply)) = w.history.last_mut() else { panic!("no reply") };
    reply.text.push_str(" there");
    w.user_says("more");
    assert_eq!(w.next_request().await.messages()[1]["content"], json!([{"type": "text", "text": "Hi there"}]));
}

#[tokio::test]
async fn each_model_is_asked_for_the_thinking_that_it_has() {
    let mut w = world();
    let cases = [
        ("claude-opus-5-6", json!("adaptive")),
        ("claude-fable-5", json!("adaptive")),
        ("claude-sonnet-4-6", json!("adaptive")),
        ("claude-haiku-4-5-20251001", json!("enabled")),
        ("claude-opus-4-20250514", json!("enabled")),
        ("claude-3-7-sonnet-latest", json!("enabled")),
        ("claude-3-5-haiku-latest", Value::Null),
        ("qwen3-8b", Value::Null),
    ];
    for (id, kind) in cases {
        w.switch_to(Provider::Anthropic, id);
        assert_eq!(w.next_request().await.body["thinking"]["type"], kind, "{id}");
    }
}

#[tokio::test]
async fn a_model_that_refuses_its_thinking_is_looked_up() {
    let mut w = world();
    let types = json!({"adaptive": {"supported": false}, "enabled": {"supported": true}});
    let listed = json!({"max_tokens": 8000, "capabilities": {"thinking": {"types": types}}});
    w.server.route("/v1/models/claude-sonnet-5-6", Reply::status(200, listed));
    w.server.then(Reply::error(400, "adaptive thinking is not supported on this model"));
    for _ in 0..2 {
        let sent = w.next_request().await.body;
        assert_eq!(sent["thinking"], json!({"type": "enabled", "budget_tokens": 4000}));
        assert_eq!(sent["max_tokens"], 8000);
    }
    assert_eq!(w.server.other_requests().len(), 1);

    w.switch_to(Provider::Anthropic, "claude-unlisted-9");
    w.server.then(Reply::error(400, "thinking: Extra inputs are not permitted"));
    assert_eq!(w.next_request().await.body["thinking"], Value::Null);
}

#[tokio::test]
async fn stale_signatures_are_left_out_from_then_on() {
    let mut w = world();
    w.answers(Reply::tool("read", json!({})).reasoning("OLD")).await;
    w.server.then(Reply::error(400, "messages.1.content.0: this block is bound to a different conversation"));
    w.answers(Reply::tool("read", json!({})).reasoning("NEW")).await;
    let accepted = w.server.last_request();

    // As after a restart: only the stored replies remember.
    w.switch_to(Provider::Anthropic, "claude-sonnet-5-6");
    let next = w.next_request().await;
    assert!(next.extends(&accepted) && !next.text.contains("OLD") && next.text.contains("signed:NEW"), "{}", next.text);
}

#[tokio::test]
async fn ids_from_other_apis_are_made_acceptable() {
    let mut w = World::new(Provider::OpenAiCompatible);
    w.answers(Reply::empty().call_with_id("functions.read:0", "read", json!({}))).await;
    w.switch_to(Provider::Anthropic, "claude-sonnet-5-6");
    assert!(w.next_request().await.result_for("functions-2e-read-3a-0").is_some());
}

#[tokio::test]
async fn unknown_events_are_skipped_and_late_counts_are_used() {
    let usage = json!({"input_tokens": 5, "cache_read_input_tokens": 70, "cache_creation_input_tokens": 25, "output_tokens": 9});
    let call = json!({"type": "tool_use", "id": "a", "name": "read", "input": {"path": "a"}});
    let reply = world()
        .answers(Reply::events([
            json!({"type": "message_start", "message": {"usage": {"input_tokens": 0, "output_tokens": 0}}}),
            json!({"type": "ping"}),
            json!({"type": "something_new", "index": [1], "delta": "of another shape"}),
            json!({"type": "content_block_start", "index": 0, "content_block": {"type": "novelty", "data": {"a": 1}}}),
            json!({"type": "content_block_delta", "index": 0, "delta": {"type": "input_json_delta", "partial_json": "{"}}),
            json!({"type": "content_block_start", "index": 1, "content_block": call}),
            json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": usage}),
            json!({"type": "message_stop"}),
        ]))
        .await;
    assert_eq!(calls(&reply), [r#"read {"path":"a"}"#]);
    assert_eq!(reply.usage, Some(Usage { input: 100, cached: 70, cache_written: 25, output: 9 }));
}

#[tokio::test]
async fn effort_is_a_level_or_a_budget() {
    let mut w = world();
    w.effort = Some(Effort::XHigh);
    assert_eq!(w.next_request().await.body["output_config"], json!({"effort": "xhigh"}));
    w.switch_to(Provider::Anthropic, "claude-sonnet-4-6");
    assert_eq!(w.next_request().await.body["output_config"], json!({"effort": "high"}));
    w.switch_to(Provider::Anthropic, "claude-haiku-4-5");
    let sent = w.next_request().await.body;
    assert_eq!((&sent["thinking"]["budget_tokens"], &sent["output_config"]), (&json!(24_000), &Value::Null));
}

#[tokio::test]
async fn a_budget_waits_for_the_end_of_a_loop_that_did_not_open_with_thinking() {
    let mut w = world();
    w.answers(Reply::tool("read", json!({})).reasoning("Another model's")).await;
    w.switch_to(Provider::Anthropic, "claude-haiku-4-5");
    assert_eq!(w.next_request().await.body["thinking"], Value::Null);
    w.user_says("more");
    w.answers(Reply::tool("read", json!({})).reasoning("Its own")).await;
    w.answers(Reply::tool("read", json!({}))).await;
    assert_eq!(w.next_request().await.body["thinking"]["type"], "enabled");
}

#[tokio::test]
async fn a_server_without_the_moving_cache_mark_gets_the_last_block_marked() {
    let mut w = world();
    w.server.then(Reply::error(400, "cache_control: Extra inputs are not permitted"));
    let sent = w.next_request().await;
    assert_eq!(sent.body["cache_control"], Value::Null);
    assert_eq!(sent.messages()[0]["content"][0]["cache_control"], json!({"type": "ephemeral"}));
}
