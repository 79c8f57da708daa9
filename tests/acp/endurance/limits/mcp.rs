//! What an MCP server sends.

use super::*;
use crate::puppet::Puppet;

#[test]
fn an_answer_past_a_limit_fails_only_its_call() {
    let crowded = |count| format!(r#"{{"content":[],"structuredContent":{{"a":{}}}}}"#, tiny_values(count));
    let text = |text: &str| json!({"content": [{"type": "text", "text": text}]}).to_string();
    for (transport, most, limit) in
        [("stdio", 16 * MB, "16 MiB"), ("events", 16 * MB, "16 MiB"), ("json", 4 * MB, "4 MiB")]
    {
        let mut world = capped();
        let puppet = Puppet::start(&mut world, transport);
        if transport != "json" {
            for count in [250_001, 8_000_000] {
                names(&puppet.returns(&mut world, crowded(count)), "250,000 JSON values");
            }
        }
        names(&puppet.returns(&mut world, text(&letters(most + 1))), limit);
        names(&puppet.returns(&mut world, crowded(240_000)), "[0,0,");
        names(&puppet.returns(&mut world, text(&"\",".repeat(300_000))), "\",\",");
    }
}

#[test]
fn a_list_past_a_limit_fails_its_server() {
    let mut world = capped();
    let puppet = Puppet::start(&mut world, "stdio");
    let endless = |tools: String| format!(r#"{{"tools":{tools},"nextCursor":"@ID"}}"#);
    for page in [
        endless("[]".into()),
        endless(json!([{"name": "t", "description": letters(4 * MB)}]).to_string()),
        endless(format!(r#"[{{"name":"t","inputSchema":{{"enum":{}}}}}]"#, tiny_values(100_000))),
        json!({"tools": vec![json!({"name": "t"}); 2001]}).to_string(),
    ] {
        names(puppet.lists(&mut world, page)["error"].as_str().unwrap(), "2000, in 200 pages, 16 MiB and 250,000");
    }
}

#[test]
fn a_tool_past_a_limit_costs_only_itself() {
    let mut world = capped();
    let puppet = Puppet::start(&mut world, "stdio");
    let deep = (0..33).fold(json!({}), |inner, _| json!({"type": "object", "properties": {"a": inner}}));
    let mut tools = vec![
        json!({"name": letters(129)}),
        json!({"name": "deep", "inputSchema": deep}),
        json!({"name": "wordy", "description": letters(MB)}),
    ];
    tools.extend((3..2000).map(|number| json!({"name": format!("t{number}")})));
    let listed = puppet.lists(&mut world, json!({"tools": tools}))["tools"].take();
    assert_eq!(listed.as_array().unwrap().len(), 1999);
    names(listed[0]["problem"].as_str().unwrap(), "nested too deeply");
    assert!(listed[1]["description"].as_str().unwrap().len() < 4100);
    world.turn("go", []);
    let request = world.model.last_request();
    assert!(request.tool_names().iter().filter(|name| name.starts_with("mcp_")).count() <= 96);
    assert!(request.body.to_string().matches("Mind the rope. ").count() <= 2048 / 15);
}

#[test]
fn definitions_are_limited_in_a_window_of_any_size() {
    let mut world = capped_with(&[("BELAY_CONTEXT_WINDOW", "10000000")]);
    let puppet = Puppet::start(&mut world, "stdio");
    for (count, bytes, offer) in [(96, 1, "listed"), (97, 1, "onDemand"), (19, 4000, "listed"), (21, 4000, "onDemand")]
    {
        let tool = |number| json!({"name": format!("t{number}"), "description": letters(bytes)});
        let listed = puppet.lists(&mut world, json!({"tools": (0..count).map(tool).collect::<Vec<_>>()}));
        world.session = world.new_session();
        assert_eq!(listed["tools"].as_array().unwrap().len(), count);
        assert_eq!(crate::puppet::settled(&mut world)["tools"][0]["offer"], offer, "{count} tools");
    }
}

#[test]
fn a_question_is_not_put_for_ever_to_a_client_that_only_allows() {
    let mut world = capped();
    let puppet = Puppet::start(&mut world, "stdio");
    let schema = json!({"type": "object", "properties": {"a": {"type": "string"}}, "required": ["a"]});
    let question = json!({"message": "A?", "requestedSchema": schema});
    let question = json!({"jsonrpc": "2.0", "id": "q", "method": "elicitation/create", "params": question});
    puppet.returns(&mut world, format!("{question}\n{}", json!({"content": []})));
    names(&world.client.events("problem")[0].to_string(), "10 answers that did not fit. a is required.");
}

#[test]
fn images_and_prompts_come_in_part() {
    const PIXEL: &str =
        "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
    let mut world = capped_with(&[("BELAY_CONTEXT_WINDOW", "1000000")]);
    let puppet = Puppet::start(&mut world, "stdio");
    for count in [9, 20_000] {
        let images = vec![json!({"type": "image", "mimeType": "image/png", "data": PIXEL}); count];
        let result = puppet.returns(&mut world, json!({"content": images}));
        assert!(result.contains("[Image 8]") && !result.contains("[Image 9]"), "{result:.500}");
    }
    let message = json!({"role": "user", "content": {"type": "text", "text": letters(8 * MB)}});
    puppet.answers("prompts/get", json!({"messages": [message]}));
    world.turn("/a:p", []);
    assert!((250 << 10..260 << 10).contains(&world.model.last_request().user_texts().concat().len()));
}
