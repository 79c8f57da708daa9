//! Open models on local servers: Ollama's window, reasoning in tags, and calls written as text.

use belay_models::{Effort, Provider, Stop};
use scripted_model::{Reply, json};

use crate::world::{World, calls, on_apis};

const CALL: &str = r#"{"name": "read", "arguments": {"path": "a"}}"#;
const READ_A: &str = r#"read {"path":"a"}"#;

fn letter_by_letter(text: &str) -> Reply {
    Reply::chunks(text.chars())
}

#[tokio::test]
async fn ollama_is_told_its_window_and_not_to_drop_anything() {
    let mut w = World::new(Provider::Ollama);
    w.switch_to(Provider::Ollama, "gpt-oss:20b");
    w.answers(Reply::tool("read", json!({"path": "a"})).reasoning("Hm")).await;
    assert_eq!(w.server.last_request().body["options"]["num_ctx"], 32_768);
    (w.model, w.effort) = (w.model.clone().with_window(Some(9000)), Some(Effort::Max));
    let parameters = json!({"type": "object", "properties": {"path": {"type": "string"}}});
    let call = json!({"id": "call_1", "function": {"name": "read", "arguments": {"path": "a"}}});
    let expected = json!({
        "model": "gpt-oss:20b",
        "stream": true,
        "think": "high",
        "options": {"num_ctx": 9000},
        "truncate": false,
        "shift": false,
        "tools": [{"type": "function", "function": {"name": "read", "description": "Reads a file.", "parameters": parameters}}],
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": "go"},
            {"role": "assistant", "content": "", "thinking": "Hm", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "call_1", "tool_name": "read", "content": "result of call_1"},
        ],
    });
    assert_eq!(w.next_request().await.body, expected);
}

on_apis! {
    [chat: OpenAiCompatible, ollama: Ollama]

    async fn only_a_think_tag_that_opens_the_reply_is_reasoning(w) {
        let cases = [
            ("\n<think>a < b</thin</think>\n\nSo.", "a < b</thin", "So."),
            ("<think>cut </th", "cut </th", ""),
            ("Write <think>x</think>.", "", "Write <think>x</think>."),
            ("<thing>", "", "<thing>"),
            ("<th", "", "<th"),
        ];
        for (written, reasoning, text) in cases {
            for scripted in [letter_by_letter(written), Reply::chunks([written])] {
                let reply = w.answers(scripted).await;
                assert_eq!((&*reply.reasoning, &*reply.text), (reasoning, text));
            }
        }
    }

    async fn a_reply_that_is_nothing_but_calls_is_taken_as_calls(w) {
        let cases = [
            (CALL.to_owned(), 1),
            (CALL.replace("arguments", "parameters"), 1),
            (format!("```json\n{CALL}\n```"), 1),
            (format!("<tool_call>\n{CALL}\n</tool_call>\n<tool_call>{CALL}</tool_call>"), 2),
            (format!("[TOOL_CALLS][{CALL}, {CALL}]"), 2),
            ("<function=read>\n<parameter=path>\na\n</parameter>\n</function>\n</tool_call>".to_owned(), 1),
        ];
        for (written, count) in cases {
            let reply = w.answers(letter_by_letter(&written)).await;
            assert_eq!((calls(&reply), &*reply.text, reply.stop), (vec![READ_A.to_owned(); count], "", Stop::ToolUse));
            assert_eq!(w.progress, vec!["call: read"; count], "{written}");
        }
        assert_eq!(w.next_request().await.results().len(), 8);
    }

    async fn an_example_or_other_json_stays_text(w) {
        let cases = [
            format!("You could write {CALL} there."),
            format!("Like this:\n```\n<tool_call>{CALL}</tool_call>\n```"),
            format!("```json\n{CALL}\n```\nis how it looks."),
            CALL.replace("read", "another_tool"),
            r#"{"name": "my-package", "version": "1"}"#.to_owned(),
            "```".to_owned(),
        ];
        for written in cases {
            assert!(w.answers(letter_by_letter(&written)).await.calls.is_empty(), "{written}");
            assert_eq!(w.progress, [format!("text: {written}")]);
        }
        assert!(w.answers(Reply::text(CALL).output_limit()).await.calls.is_empty());
    }

    async fn a_written_call_over_a_mebibyte_is_not_taken(w) {
        let of_size = |size: usize| CALL.replace(r#""a""#, &format!(r#""{}""#, "a".repeat(size + 1 - CALL.len())));
        assert_eq!(w.answers(Reply::text(&of_size(1 << 20))).await.calls.len(), 1);
        w.server.then(Reply::text(&of_size((1 << 20) + 1)));
        let corrected = w.answers(Reply::text("Done.")).await;
        assert!(corrected.calls.is_empty() && corrected.text == "Done.");
    }

    async fn a_doubtful_call_is_corrected_and_leaves_no_trace(w) {
        w.server.then(Reply::text(&format!("I will look.\n<tool_call>{CALL}</tool_call>")));
        assert_eq!(calls(&w.answers(Reply::text(CALL)).await), [READ_A]);
        assert_eq!(w.progress[1..], ["retry 1 in 0ns: BadResponse", "call: read"]);
        assert!(w.server.last_request().user_texts()[1].contains("was not run"));
        assert_eq!(w.next_request().await.user_texts(), ["go"]);
    }

    async fn a_model_that_never_learns_is_explained(w) {
        let broken = Reply::text(r#"{"name": "read", "arguments": {"path": a}}"#);
        w.server.then(broken.clone()).then(broken.clone());
        assert!(w.answers(broken).await.calls.is_empty());
        assert!(w.progress.last().unwrap().contains("keeps writing its tool calls as text"), "{:?}", w.progress);
        assert_eq!(w.server.requests().len(), 3);
    }
}
