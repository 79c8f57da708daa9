//! All saved sessions: the list, search, export and moved projects.

mod worktrees;

use std::fs;

use scripted_model::Reply;
use serde_json::{Value, json};

use crate::client::Client;
use crate::world::{World, read, shell, write};

fn listed(client: &mut Client) -> Vec<Value> {
    let page = client.request("session/list", json!({})).unwrap();
    page["sessions"].as_array().unwrap().iter().map(|info| info["_meta"]["belay"].clone()).collect()
}

fn watching(world: &World) -> Client {
    let mut client = world.setup.start();
    client.request("_belay/library/watch", json!({})).unwrap();
    client
}

fn hears(client: &mut Client, field: &str, value: Value) {
    client.received.clear();
    client.wait_for(|message| {
        let sessions = message["params"]["sessions"].as_array();
        sessions.is_some_and(|sessions| sessions.iter().any(|session| session[field] == value))
    });
}

/// A line for each hit, with its matches in brackets.
fn search(world: &mut World, query: &str) -> Vec<String> {
    let (mut lines, mut cursor) = (Vec::new(), Value::Null);
    loop {
        let page = world.client.request("_belay/library/search", json!({"query": query, "cursor": cursor})).unwrap();
        for hit in page["sessions"].as_array().unwrap().iter().flat_map(|found| found["hits"].as_array().unwrap()) {
            let pieces = hit["excerpt"].as_array().unwrap().iter().map(|piece| piece.as_str().unwrap());
            let marked =
                pieces.enumerate().map(|(n, piece)| if n % 2 == 1 { format!("[{piece}]") } else { piece.into() });
            let dropped = if hit["dropped"] == true { "dropped " } else { "" };
            lines.push(format!("{dropped}{}: {}", hit["speaker"].as_str().unwrap(), marked.collect::<String>()));
        }
        cursor = page["nextCursor"].clone();
        if cursor.is_null() {
            return lines;
        }
    }
}

#[test]
fn another_process_sees_status_and_a_death() {
    let mut world = World::new();
    let mut other = watching(&world);
    world.client.answer = None;
    world.model.then(shell("touch made"));
    world.begin_prompt("go");
    hears(&mut other, "status", json!("needsYou"));
    world.client.process.kill().unwrap();
    hears(&mut other, "status", json!("failed"));

    world.client = world.setup.start();
    world.load();
    hears(&mut other, "status", json!("idle"));
    world.call("session/delete", json!({})).unwrap();
    other.wait_for(|message| message["params"]["removed"] == json!([world.session]));
}

#[test]
fn a_name_a_pin_and_the_archive() {
    let mut world = World::new();
    let mut other = watching(&world);
    let arrangement = json!({"sessionId": world.session, "title": " My\nname ", "pinned": true, "archived": true});
    other.request("_belay/session/arrange", arrangement).unwrap();
    assert_eq!(listed(&mut other)[0]["archived"], true);

    // A prompt brings it out of the archive, and does not rename it.
    world.turn("Fix the parser", []);
    let session = &listed(&mut other)[0];
    assert_eq!(json!([session["title"], session["pinned"], session["archived"]]), json!(["My name", true, false]));
    assert_eq!(world.client.updates("session_info_update").last().unwrap()["title"], "My name");
    for (title, cause) in [(" ".to_owned(), "empty"), ("x".repeat(201), "200")] {
        let refusal = world.call("_belay/session/arrange", json!({"title": title})).unwrap_err();
        assert!(refusal["message"].as_str().unwrap().contains(cause));
    }
}

#[test]
fn sessions_with_no_prompt_are_not_listed_unless_kept() {
    let mut world = World::new();
    let new = json!({"cwd": world.root, "mcpServers": [], "_meta": {"belay": {"keep": true}}});
    let kept = world.client.request("session/new", new).unwrap()["sessionId"].clone();
    assert_eq!(listed(&mut world.client).len(), 2);
    let elsewhere = listed(&mut world.setup.start());
    assert_eq!((elsewhere.len(), &elsewhere[0]["id"]), (1, &kept));
}

#[test]
fn search_finds_what_was_shown_and_takes_the_query_as_text() {
    let mut world = World::new();
    world.turn("Rename tokenBucket in 设置页面", [write("a.txt", "C:\\temp \"quoted\" (a|b)*\n")]);
    world.turn("ÜBER the limit", [shell("echo out$((6*7))")]);
    world.restore(2, "conversation");
    world.session = world.new_session();
    world.turn("Another bucket", []);

    assert_eq!(search(&mut world, "BUCKET"), ["user: Another [bucket]", "user: Rename token[Bucket] in 设置页面"]);
    assert_eq!(search(&mut world, "置页 rename"), ["user: [Rename] tokenBucket in 设[置页]面"]);
    assert_eq!(search(&mut world, "über"), ["dropped user: [ÜBER] the limit"]);
    assert!(search(&mut world, "out42")[0].contains("tool: echo out$((6*7)) [out42]"));
    for query in ["C:\\temp", "\"quoted\"", "(a|b)*"] {
        assert!(search(&mut world, query)[0].contains(&format!("[{query}]")), "{query}");
    }
    // Neither patterns, nor the journal's own keys, nor the model's instructions.
    for query in [".*", "%", "' OR 1=1 --", "bucket limit", "instructions"] {
        assert_eq!(search(&mut world, query), [""; 0], "{query}");
    }
    world.call("session/delete", json!({})).unwrap();
    assert_eq!(search(&mut world, "another"), [""; 0]);
}

#[test]
fn search_goes_on_through_every_session() {
    let mut world = World::new();
    world.turn("needle", []);
    world.turn("second", []);
    let checkpoint = json!({"checkpointId": world.checkpoint(2)});
    for _ in 0..24 {
        world.call("_belay/session/rewind", checkpoint.clone()).unwrap();
    }
    assert_eq!(search(&mut world, "needle").len(), 25);
}

#[test]
fn an_export_is_markdown_that_output_cannot_break() {
    let mut world = World::new();
    world.turn("Fix <b>it</b>/now", [write("a.txt", "one\n"), shell("echo '```'")]);
    world.model.then(Reply::text("Cut off:\n```js\nlet a"));
    world.prompt("More").unwrap();
    let export = world.call("_belay/session/export", json!({})).unwrap();
    assert_eq!(export["fileName"], "belay-fix-b-it-b-now.md");
    let markdown = export["markdown"].as_str().unwrap();
    assert!(markdown.starts_with("# Fix \\<b\\>it\\</b\\>/now\n"), "{markdown}");
    for part in ["## You\n\nFix <b>it</b>/now\n\n## Belay", "+one\n```", "````sh\necho '```'\n````", "let a\n```\n"] {
        assert!(markdown.contains(part), "{part} is not in {markdown}");
    }
}

#[test]
fn a_moved_project_keeps_its_sessions_rules_and_checkpoints() {
    let mut world = World::new();
    world.user_writes("private.txt", "PRIVATE");
    let rule = json!({"scope": "workspace", "effect": "deny", "capability": "fs_read", "patterns": ["private.txt"]});
    world.call("_belay/permissions/add", rule).unwrap();
    world.turn("one", [write("a.txt", "one")]);
    let (old, new) = (world.root.clone(), world.root.with_file_name("renamed"));
    let moved = json!({"from": old, "to": new});
    fs::create_dir(&new).unwrap();
    let refusal = world.client.request("_belay/project/move", moved.clone()).unwrap_err();
    assert!(refusal["message"].as_str().unwrap().contains("still there"));
    fs::rename(&old, &new).unwrap();

    assert_eq!(listed(&mut world.client)[0]["folderMissing"], true);
    assert_eq!(world.client.request("_belay/project/find", json!({"folder": old})).unwrap()["folder"], json!(new));
    world.client.request("_belay/project/move", moved).unwrap();
    assert_eq!(listed(&mut world.client)[0]["project"], json!(new));
    world.root = new;
    world.load();
    assert!(!world.turn("two", [read("private.txt")])[0].contains("PRIVATE"));
    world.restore(1, "all");
    assert_eq!(world.files(), "private.txt=PRIVATE");

    // Opening it under another name is enough.
    world.root = old;
    fs::rename(world.root.with_file_name("renamed"), &world.root).unwrap();
    world.new_session();
    assert!(listed(&mut world.client).iter().all(|session| session["project"] == json!(world.root)));
}
