//! Failures on every API: which are retried, what the user is told, and that no key gets out.

use std::time::{Duration, SystemTime};

use belay_models::{Endpoint, ErrorKind, Limits, Model, Provider};
use scripted_model::{Gate, Reply, ScriptedModel, json};

use crate::world::{KEY, QUICK, World, endpoint, on_every_api};

on_every_api! {
    async fn a_cut_stream_is_never_an_answer(w) {
        let half = Reply::text("The answer is").call("read", json!({}));
        for cut in [half.clone().cut(), half.unfinished(), Reply::events([""; 0])] {
            let (error, requests) = w.fails(cut).await;
            assert_eq!((error.kind(), requests), (ErrorKind::Cut, 3), "{error}");
        }
    }

    async fn a_retry_voids_the_text_and_repeats_the_request(w) {
        w.server.then(Reply::text("Half").cut()).then(Reply::status(529, "Overloaded"));
        assert_eq!(w.answers(Reply::text("Whole")).await.text, "Whole");
        assert_eq!(w.progress, ["text: Half", "retry 1 in 1ms: Cut", "retry 2 in 2ms: Server", "text: Whole"]);
        assert_eq!(w.server.requests()[0].text, w.server.last_request().text);
    }

    async fn the_servers_wait_is_kept(w) {
        w.server.then(Reply::status(429, "").header("Retry-After", "0.02"));
        w.server.then(Reply::status(503, "").header("retry-after-ms", "30").header("Retry-After", "1"));
        w.answers(Reply::empty()).await;
        assert_eq!(w.progress, ["retry 1 in 20ms: RateLimit", "retry 2 in 30ms: Server"]);
    }

    async fn a_wait_of_days_is_reported_at_once(w) {
        let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(3 * 86_400));
        for wait in ["259200", &date] {
            let (error, requests) = w.fails(Reply::status(429, "Weekly limit").header("retry-after", wait)).await;
            assert_eq!((error.kind(), requests), (ErrorKind::RateLimit, 1));
            assert!(error.to_string().contains("next 3 days (HTTP 429): Weekly limit"), "{error}");
        }
    }

    async fn refusals_are_told_apart(w) {
        use ErrorKind::*;
        let said = |message: &str| json!({"error": {"message": message}});
        let cases = [
            (429, json!({"error": {"message": "Check your plan", "code": "insufficient_quota"}}), Quota, 1),
            (429, json!({"error": {"details": {"error_code": "enforced_spend_limit_reached"}}}), Quota, 1),
            (400, said("Your credit balance is too low"), Quota, 1),
            (402, said("Pay"), Quota, 1),
            (429, said("Too many tokens per minute"), RateLimit, 3),
            (400, said("prompt is too long: 210000 tokens > 200000 maximum"), Overflow, 1),
            (400, said("This model's maximum context length is 4096 tokens; reduce max_tokens"), Overflow, 1),
            (500, json!({"error": {"type": "exceed_context_size_error"}}), Overflow, 1),
            (413, json!("<html>"), Overflow, 1),
            (404, said("model 'x' not found"), ModelNotFound, 1),
            (404, json!({"detail": "Not Found"}), BadResponse, 1),
            (400, json!([said("API key not valid")]), Auth, 1),
            (403, said("Not in your region"), Auth, 1),
            (400, json!({"error": "x does not support tools"}), Rejected, 1),
            (408, said("Too slow"), Server, 3),
            (200, json!({"error": {"message": "Pay", "code": 402}}), Quota, 1),
            (400, json!({"error": "the input length exceeds the context length"}), Overflow, 1),
        ];
        for (status, body, kind, tries) in cases {
            let (error, requests) = w.fails(Reply::status(status, &body)).await;
            assert_eq!((error.kind(), requests), (kind, tries), "{body} gave {error}");
        }
        assert_eq!(w.fails(Reply::status(500, "").header("x-should-retry", "false")).await.1, 1);
    }

    async fn an_error_inside_the_stream_counts(w) {
        let after_text = |error| Reply::text("So far").event(json!({"type": "error", "error": error}));
        let (error, requests) = w.fails(after_text(json!({"type": "overloaded_error", "message": "Busy"}))).await;
        assert_eq!((error.kind(), requests), (ErrorKind::Server, 3));
        let (error, requests) = w.fails(after_text(json!({"code": "context_length_exceeded"}))).await;
        assert_eq!((error.kind(), requests), (ErrorKind::Overflow, 1));
    }

    async fn a_wrong_or_missing_key_is_named(w) {
        w.server.require_key("another");
        let origin = w.server.origin();
        assert_eq!(
            w.ask().await.unwrap_err().to_string(),
            format!(
                "{origin} refused the API key (HTTP 401): Incorrect API key provided: [key]. \
                 Check the key, and that it is for this provider."
            )
        );
        w.model = Model::new(w.model.endpoint().clone().with_key(None), "m");
        assert_eq!(w.ask().await.unwrap_err().kind(), ErrorKind::NoKey);
    }

    async fn an_echoed_key_shows_nowhere(w) {
        let echoes = [
            Reply::error(400, &format!("line one\n\u{1b}[31mBearer={KEY};")),
            Reply::error(401, &format!("{}****", &KEY[..14])),
            Reply::status(500, format!("{}{KEY}", "é ".repeat(162))),
            Reply::status(200, format!("echo {KEY}")),
            Reply::status(307, "").header("location", &format!("http://127.0.0.1:1/?key={KEY}")),
            Reply::events([format!("{{not JSON {KEY}")]),
            Reply::events([json!({"error": {"message": KEY}})]),
        ];
        for echo in echoes {
            let (error, _) = w.fails(echo).await;
            let shown = format!("{error} {error:?} {:?}", w.model).to_lowercase();
            assert!(!shown.contains("zq81") && shown.contains("[key]"), "{shown}");
            assert!(!error.to_string().contains(char::is_control));
        }
    }

    async fn a_redirect_is_followed_only_within_the_origin(w) {
        let other = ScriptedModel::start();
        for status in [301, 302, 307, 308] {
            let (error, _) = w.fails(Reply::status(status, "").header("location", &other.base_url())).await;
            assert!(error.to_string().contains(&other.base_url()), "{error}");
        }
        assert_eq!(other.connections(), 0);

        for path in ["/v1/messages", "/v1/responses", "/v1/chat/completions", "/api/chat"] {
            w.server.route(path, Reply::status(307, "").header("location", &format!("/new{path}")));
        }
        assert_eq!(w.next_request().await.key(), Some(KEY));
    }

    async fn a_stopped_local_server_fails_at_once(w) {
        // No test can be given port 1.
        w.model = Model::new(endpoint(w.model.endpoint().provider(), "http://127.0.0.1:1"), "m");
        let error = w.ask().await.unwrap_err();
        assert_eq!((error.kind(), w.progress.len()), (ErrorKind::Unreachable, 0));
        assert!(error.to_string().starts_with("http://127.0.0.1:1 cannot be reached: "), "{error}");
    }

    async fn a_web_page_is_not_a_stream(w) {
        let (error, requests) = w.fails(Reply::status(200, "<!doctype html>\n\n<title>Log in</title>")).await;
        assert_eq!(requests, 1);
        assert!(error.to_string().contains("did not answer with a stream: a web page"), "{error}");
    }

    async fn the_first_token_has_its_own_limit(w) {
        w.limit(Limits { first_token: Duration::from_millis(30), ..QUICK });
        w.server.then(Reply::empty().hold(&Gate::new()));
        let error = w.ask().await.unwrap_err();
        assert!(error.to_string().contains("no first token in 30ms") && w.progress.is_empty(), "{error}");
    }

    async fn silence_counts_only_after_the_first_token(w) {
        w.limit(Limits { silence: Duration::from_millis(20), retries: 0, ..QUICK });
        let thinking = Gate::new();
        w.server.then(Reply::empty().hold(&thinking).and_text("Late").hold(&Gate::new()));
        std::thread::spawn(move || {
            thinking.wait_until_reached();
            std::thread::sleep(Duration::from_millis(60));
            thinking.release();
        });
        let error = w.ask().await.unwrap_err();
        assert_eq!((error.kind(), &w.progress[..]), (ErrorKind::Timeout, &["text: Late".to_owned()][..]));
    }

    async fn oversized_answers_are_refused(w) {
        let many_calls = (0..1025).fold(Reply::empty(), |reply, _| reply.call("read", json!({})));
        let cases = [
            (Reply::events(["x".repeat(17 << 20)]), "an event over 16 MiB"),
            (Reply::chunks(vec!["x".repeat(1 << 20); 17]), "a reply over 16 MiB"),
            (many_calls, "over 1,024 calls"),
        ];
        for (reply, limit) in cases {
            let (error, requests) = w.fails(reply).await;
            assert!(requests == 1 && error.to_string().contains(limit), "{error}");
        }
    }
}

#[tokio::test]
async fn https_to_a_plain_server_is_a_tls_failure() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let base_url = format!("https://{}", listener.local_addr().unwrap());
    let model = Model::new(Endpoint::new(Provider::OpenAiCompatible, Some(&base_url)).unwrap(), "m");
    let plain = async {
        let (mut connection, _) = listener.accept().await.unwrap();
        tokio::io::AsyncWriteExt::write_all(&mut connection, b"HTTP/1.1 400 Bad Request\r\n\r\n").await.unwrap();
        connection
    };
    let error = tokio::join!(model.check(), plain).0.unwrap_err();
    assert!(error.kind() == ErrorKind::Tls && error.to_string().contains("start the base URL with http://"), "{error}");
}
