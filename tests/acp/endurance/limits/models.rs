//! What a model server sends.

use super::*;

#[test]
fn a_reply_past_a_limit_fails_only_its_turn() {
    for provider in ["anthropic", "openai", "openai-compatible", "ollama"] {
        let mut world = capped_with(&[("BELAY_PROVIDER", provider)]);
        let crowded = |count| format!(r#"{{"a":{}}}"#, tiny_values(count));
        let call = |reply: Reply, count| reply.raw_call("read_file", &crowded(count));
        for (reply, limit) in [
            (Reply::events([crowded(250_001)]), "250,000 JSON values"),
            (Reply::events([crowded(4_000_000)]), "250,000 JSON values"),
            (call(Reply::empty(), 250_001), "250,000 JSON values"),
            (call(call(Reply::empty(), 130_000), 130_000), "250,000 JSON values"),
            ((0..1025).fold(Reply::empty(), |reply, _| call(reply, 1)), "1,024 calls"),
        ] {
            world.model.then(reply);
            refused(world.prompt("go"), limit);
        }
        names(&world.turn("go", [call(Reply::empty(), 240_000)])[0], "path");
    }
}

#[test]
fn a_reply_is_limited_in_size_and_in_what_stays_with_it() {
    let mut world = capped();
    let detail = |key| format!(r#"{{"type":"reasoning.text","{key}":{}}}"#, tiny_values(100_000));
    let details = (0..3).map(|key| format!(r#"{{"choices":[{{"delta":{{"reasoning_details":[{}]}}}}]}}"#, detail(key)));
    for (reply, limit) in [
        (Reply::events([letters(17 * MB)]), "an event over 16 MiB"),
        ((0..17).fold(Reply::empty(), |reply, _| reply.raw_call("a", &letters(MB))), "a reply over 16 MiB"),
        (Reply::events(details), "250,000 JSON values"),
        (Reply::empty().raw_call("read_file", &tiny_values(7_000_000)), "250,000 JSON values"),
        (Reply::status(429, "Later").header("retry-after", "61"), "Wait, or choose"),
    ] {
        world.model.then(reply);
        refused(world.prompt("go"), limit);
    }
    let deep = |depth| Reply::empty().raw_call("read_file", &format!(r#"{{"path":{}}}"#, nested(depth)));
    for depth in [100, 100_000] {
        world.model.then(deep(depth));
        refused(world.prompt("go"), "over 100 deep");
    }
    names(&world.turn("go", [deep(99)])[0], "path");
}

#[test]
fn a_connection_past_a_limit_is_refused() {
    let mut world = capped();
    let headers: Vec<_> = (0..33).map(|number| json!({"name": format!("x-{number}"), "value": "a"})).collect();
    let secure = world.model.base_url().replace("http:", "https:");
    for (mut connection, list, limit) in [
        (json!({"key": letters(8193)}), String::new(), "8,192"),
        (json!({"headers": headers}), String::new(), "32 headers"),
        (json!({"baseUrl": secure, "certificateFile": file(&world, "../a.pem", VAST)}), String::new(), "4 M"),
        (json!({}), letters(16 * MB + 1), "16 MiB"),
        (json!({}), tiny_values(8_000_000), "250,000 JSON values"),
    ] {
        world.model.route("/v1/models", Reply::status(200, list));
        connection["provider"] = json!("openai-compatible");
        connection.as_object_mut().unwrap().entry("baseUrl").or_insert(json!(world.model.base_url()));
        refused(world.client.request("_belay/connection/test", connection), limit);
    }
}

#[test]
fn a_list_of_models_without_end_is_read_in_part() {
    let models: Vec<_> = (0..201).map(|number| json!({"id": format!("m{number}")})).collect();
    let page = |last| json!({"data": [{"id": last}], "has_more": true, "last_id": last});
    // Details are waited for only briefly, so a busy machine may ask for fewer.
    for (provider, list, path, times) in
        [("anthropic", page("a"), "/v1/models", 20..=20), ("ollama", json!({"data": models}), "/api/show", 0..=200)]
    {
        let mut world = capped();
        world.model.route("/v1/models", Reply::status(200, list)).route("/api/show", Reply::status(200, "{}"));
        world.model.route("/v1/models?limit=1000&after_id=a", Reply::status(200, page("b")));
        let connection = json!({"provider": provider, "baseUrl": world.model.base_url(), "key": "a-key-1234"});
        world.client.request("_belay/connection/test", connection).unwrap();
        let asked = world.model.other_requests().iter().filter(|request| request.path().starts_with(path)).count();
        assert!(times.contains(&asked), "{provider} was asked {asked} times");
    }
}
