//! What holds for a conversation on every API.

use belay_models::{Message, Progress, Provider, Request, Stop, Usage};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use scripted_model::{Gate, Reply, json};
use tokio::sync::Notify;

use crate::world::{KEY, PROVIDERS, World, calls, on_apis, on_every_api};

on_every_api! {
    async fn a_tool_round(w) {
        w.server.require_key(KEY);
        let scripted = Reply::text("Let me look.").reasoning("Two files.");
        let reply = w.answers(scripted.call("read", json!({"path": "a"})).call("read", json!({"path": "b"}))).await;
        assert_eq!(w.progress, ["reasoning: Two files.", "text: Let me look.", "call: read", "call: read"]);
        assert_eq!((&*reply.text, &*reply.reasoning, reply.stop), ("Let me look.", "Two files.", Stop::ToolUse));
        assert_eq!(calls(&reply), [r#"read {"path":"a"}"#, r#"read {"path":"b"}"#]);

        assert_eq!(w.answers(Reply::text("Done.")).await.stop, Stop::EndTurn);
        let sent = w.server.last_request();
        assert_eq!((sent.system(), sent.tool_names()), ("Be brief.".into(), vec!["read".into()]));
        assert_eq!(sent.calls()[1], ("call_2".into(), json!({"path": "b"})));
        assert_eq!(sent.result_for("call_2").unwrap(), "result of call_2");
    }

    async fn requests_share_one_connection_and_ask_for_nothing_else(w) {
        for _ in 0..5 {
            w.answers(Reply::tool("read", json!({}))).await;
        }
        assert_eq!(w.server.connections(), 1);
        assert!(w.server.other_requests().is_empty());
    }

    async fn ids_are_unique_whatever_the_server_sends(w) {
        for _ in 0..2 {
            let twice = Reply::empty().call_with_id("0", "read", json!({})).call_with_id("0", "read", json!({}));
            w.answers(twice.call_with_id("", "read", json!({}))).await;
        }
        let ids: Vec<_> = w.next_request().await.calls().into_iter().map(|(id, _)| id).collect();
        assert_eq!(ids, ["0", "call00001", "call00002", "call00004", "call00005", "call00006"]);
    }

    async fn a_call_before_cut_text_is_whole(w) {
        let reply = w.answers(Reply::tool("read", json!({})).and_text("and then I").output_limit()).await;
        assert_eq!((reply.stop, reply.calls[0].cut), (Stop::OutputLimit, false));
    }

    async fn no_arguments_are_an_empty_object(w) {
        assert_eq!(calls(&w.answers(Reply::empty().raw_call("list", "")).await), ["list {}"]);
    }

    async fn text_shows_before_the_reply_ends_and_dropping_hangs_up(w) {
        let gate = Gate::new();
        w.server.then(Reply::text("early").hold(&gate));
        let shown = Notify::new();
        let request = Request { system: "", tools: &[], messages: &w.history, effort: None };
        let on = |progress: Progress<'_>| if let Progress::Text("early") = progress { shown.notify_one() };
        tokio::select! {
            ended = w.model.reply(request, on) => panic!("{ended:?}"),
            () = shown.notified() => {}
        }
        tokio::task::spawn_blocking(move || gate.wait_for_hang_up()).await.unwrap();
    }

    async fn a_conversation_can_move_to_any_other_api_in_mid_loop(w) {
        w.answers(Reply::text("Look.").reasoning("PRIVATE").call("read", json!({"path": "a"}))).await;
        let (from, history) = (w.model.endpoint().provider(), w.history.clone());
        for provider in PROVIDERS.into_iter().filter(|provider| *provider != from) {
            w.history.clone_from(&history);
            w.switch_to(provider, "claude-sonnet-5-6");
            let sent = w.next_request().await;
            assert_eq!((sent.assistant_texts(), sent.results().len()), (vec!["Look.".to_owned()], 1));
            assert!(!sent.text.contains("PRIVATE"), "{}", sent.text);
        }
    }

    async fn an_unbound_reply_carries_nothing_signed(w) {
        w.answers(Reply::text("Look.").reasoning("Hm").call("read", json!({}))).await;
        let Message::Assistant(reply) = &mut w.history[1] else { panic!("no reply") };
        reply.unbind();
        let sent = w.next_request().await;
        assert!(!sent.text.contains("signed:") && !sent.text.contains("fc_") && sent.results().len() == 1);
    }

    async fn a_reply_costs_what_its_tariff_says(w) {
        assert_eq!(w.answers(Reply::text("hi")).await.cost, None);
        let price = belay_models::Price { input: 2.0, output: 10.0, cache_read: None, cache_write: None };
        w.model = w.model.clone().with_tariff(Some(price.into()));
        assert_eq!(w.answers(Reply::text("hi").usage(500_000, 50_000)).await.cost, Some(1.5));
    }

    async fn a_prompt_that_the_server_cut_is_warned_of_once_in_a_turn(w) {
        w.user_says(&"word ".repeat(20_000));
        let mut warnings = Vec::new();
        for read in [25_000, 4096, 4096] {
            w.answers(Reply::tool("read", json!({})).usage(read, 5)).await;
            warnings.push(w.progress.iter().any(|note| note.contains("read 4096 tokens of a prompt of about 250")));
        }
        assert_eq!(warnings, [false, true, false]);
    }

    async fn a_long_stream_arrives_whole(w) {
        let chunks: Vec<_> = (0..5000).map(|n| format!("{n} ")).collect();
        assert_eq!(w.answers(Reply::chunks(&chunks)).await.text, chunks.concat());
        assert_eq!(w.progress, [format!("text: {}", chunks.concat())]);
    }

    async fn the_check_needs_only_a_first_token(w) {
        w.server.require_key(KEY).then(Reply::text("OK").hold(&Gate::new()));
        w.model.check().await.unwrap();
        assert!(w.server.last_request().tool_names().is_empty());

        w.server.then(Reply::error(503, "Loading model"));
        assert!(w.model.check().await.unwrap_err().to_string().contains("Loading model"));
    }
}

// Ollama counts no cache, names no refusal, and sends a call whole or not at all.
on_apis! {
    [messages: Anthropic, responses: OpenAi, chat: OpenAiCompatible]

    async fn usage_counts_the_whole_prompt(w) {
        let usage = w.answers(Reply::text("hi").usage(100_000, 50).cached(90_000)).await.usage.unwrap();
        assert_eq!(usage, Usage { input: 100_000, cached: 90_000, cache_written: 0, output: 50 });
        assert_eq!(usage.context(), 100_050);
        assert_eq!(w.answers(Reply::text("hi").no_usage()).await.usage, None);
        assert_eq!(w.answers(Reply::text("hi").usage(0, 0)).await.usage, None);
    }

    async fn a_call_cut_by_the_output_limit_is_marked_and_not_sent_back(w) {
        for written in [r#"{"path": "b", "text": "HALF"#, r#"{"path": "b", "text": "HALF"}"#, ""] {
            let reply = w.answers(Reply::tool("read", json!({"path": "a"})).raw_call("write", written).output_limit()).await;
            assert_eq!((reply.stop, reply.calls[0].cut, reply.calls[1].cut), (Stop::OutputLimit, false, true));
        }
        assert!(!w.next_request().await.text.contains("HALF"));
    }

    async fn broken_arguments_reach_the_caller_but_no_later_request(w) {
        for broken in ["{path: BROKEN}", r#"["BROKEN"]"#, r#"{"a": "BROKEN\ud83d"}"#] {
            let reply = w.answers(Reply::empty().raw_call("read", broken)).await;
            assert_eq!((&*reply.calls[0].arguments, reply.calls[0].cut), (broken, false));
        }
        assert!(!w.next_request().await.text.contains("BROKEN"));
    }

    async fn a_refusal_is_named(w) {
        assert_eq!(w.answers(Reply::text("No").refusal()).await.stop, Stop::Refusal);
    }
}

#[tokio::test]
async fn a_reply_can_be_awaited_on_another_task() {
    let mut w = World::new(Provider::Ollama);
    let text = tokio::spawn(async move { w.answers(Reply::text("hi")).await.text });
    assert_eq!(text.await.unwrap(), "hi");
}

#[tokio::test]
async fn the_stored_form_stays_as_it_is() {
    let mut w = World::new(Provider::Anthropic);
    let reply = w.answers(Reply::text("Hi").reasoning("Hm").redacted("xyz").call("read", json!({}))).await;
    let stored = json!({
        "text": "Hi",
        "reasoning": "Hm",
        "calls": [{"id": "call_1", "name": "read", "arguments": "{}"}],
        "stop": "tool_use",
        "usage": {"input": 100, "cached": 0, "cache_written": 0, "output": 10},
        "model": "claude-sonnet-5-6",
        "verbatim": {"messages": {"blocks": [
            {"thinking": {"reasoning": {"start": 0, "end": 2}, "signature": "signed:Hm"}},
            {"text": {"start": 0, "end": 2}},
            {"redacted": "xyz"},
            {"call": 0},
        ]}},
    });
    assert_eq!(serde_json::to_value(reply).unwrap(), stored);
}

fn text() -> impl Strategy<Value = String> {
    prop_oneof![Just(String::new()), Just(" \n".to_owned()), "[a-zé🧗\"\\\\\r\n :]{1,24}"]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// However the bytes are split, the reply is the scripted one; the server, which refuses invalid histories, takes
    /// every request; and each request extends the one before it.
    #[test]
    fn any_conversation_is_read_exactly_and_only_grows(
        provider in prop::sample::select(&PROVIDERS[..]),
        turns in prop::collection::vec(
            (prop::collection::vec(text(), 0..3), text(), text(), prop::collection::vec(text(), 0..3), any::<u64>()),
            1..6,
        ),
    ) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let mut w = World::new(provider);
        for (prompts, reasoning, text, paths, seed) in turns {
            w.history.extend(prompts.into_iter().map(Message::user));
            let scripted = paths.iter().fold(Reply::text(&text), |reply, path| reply.call("read", json!({"path": path})));
            let reply = runtime.block_on(w.answers(scripted.reasoning(&reasoning).split(seed)));
            let expected: Vec<_> = paths.iter().map(|path| format!("read {}", json!({"path": path}))).collect();
            prop_assert_eq!((calls(&reply), reply.text, reply.reasoning), (expected, text, reasoning));
        }
        for pair in w.server.requests().windows(2) {
            prop_assert!(pair[1].extends(&pair[0]), "{}\n{}", pair[0].text, pair[1].text);
        }
    }
}
