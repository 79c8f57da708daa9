//! How far a turn, its commands and its hooks may go.

use super::*;

fn hooked(trigger: &str, command: &str) -> World {
    let mut world = capped();
    let hook = json!({"name": "a", "trigger": trigger, "action": {"type": "command", "command": command}});
    put(&world, "../.kiro/hooks/a.json", json!({"version": "v1", "hooks": [hook]}));
    world.session = world.new_session();
    world
}

#[test]
fn a_turn_without_end_is_stopped() {
    for (call, limit) in [(read("missing"), "failed 4 times"), (read("a"), "500 requests")] {
        let mut world = capped_with(&[("BELAY_CONTEXT_WINDOW", "1000000")]);
        world.user_writes("a", "a");
        (0..501).for_each(|_| _ = world.model.then(call.clone()));
        assert_eq!(world.prompt("go").unwrap()["stopReason"], "max_turn_requests");
        names(&world.client.events("stopped")[0].to_string(), limit);
    }
}

#[test]
fn a_hook_is_heard_only_so_far() {
    let mut world = hooked("Stop", "echo More; exit 1");
    world.turn("go", vec![Reply::text("Done."); 5]);
    names(&world.client.events("problem")[0].to_string(), "5 further rounds");
    let mut world = hooked("PreToolUse", "yes | head -c 17000000");
    names(&world.turn("go", [read("a")])[0], "16 MB");
    let mut world = hooked("PreToolUse", "cat answer");
    world.user_writes("a", "the text");
    for (count, result) in [(250_001, "250,000 JSON values"), (7_000_000, "250,000 JSON values"), (240_000, "the text")]
    {
        world.user_writes("answer", &format!(r#"{{"a":{}}}"#, tiny_values(count)));
        names(&world.turn("go", [read("a")])[0], result);
    }
    assert!(hooked("UserPromptSubmit", "yes | head -c 17000000").told().len() < 11_000);
}

#[test]
fn long_results_are_cut_to_a_quarter_of_the_window() {
    let mut world = capped_with(&[("BELAY_CONTEXT_WINDOW", "40000")]);
    world.user_writes("a", &"a line of some length\n".repeat(2000));
    let reads =
        (1..=16).fold(Reply::empty(), |reply, from| reply.call("read_file", json!({"path": "a", "offset": from})));
    let results = world.turn("go", [reads]);
    assert!(results.len() == 16 && results.concat().len() < 42_000);
}

#[test]
fn a_flood_of_output_is_logged_up_to_its_limit() {
    let result = capped().turn("go", [shell("yes 'a line' | head -c 65000000")]).remove(0);
    names(&result, "The first 64 MB");
    assert!(result.len() < 31_000);
}

#[test]
fn a_search_names_what_was_too_much_for_it() {
    let mut world = capped();
    world.user_writes("long", &letters(16_000_001));
    let search = |query: &str| Reply::tool("grep_search", json!({"query": query}));
    names(&world.turn("go", [search("b")])[0], "long");
    fs::remove_file(world.root.join("long")).unwrap();
    names(&world.turn("go", [search("((a{1000}){1000}){1000}")])[0], "plain text");
}

#[test]
fn the_sandbox_protects_only_so_many_paths() {
    let mut world = capped();
    (0..1001).for_each(|number| world.user_writes(&format!("{number}.secret"), ""));
    world.user_writes(".kiroignore", "*.secret");
    world.session = world.new_session();
    world.set("mode", "autopilot");
    world.client.answer = crate::client::choose("deny");
    // The first is refused if it comes before the first capture has ended, and else asks as the second does.
    world.turn("go", [shell("touch a"), shell("touch b")]);
    assert!(!world.root.join("a").exists() && !world.root.join("b").exists());
    names(&world.client.all("session/request_permission")[0].to_string(), "its limit is 1000");
}

#[test]
fn a_picture_that_would_fill_memory_is_refused_by_its_header() {
    // The header of a BMP of 20,000 by 20,000 pixels.
    const PICTURE: &str = "Qk0AAAAAAAAAADYAAAAoAAAAIE4AACBOAAABABgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA";
    let image = json!({"type": "image", "mimeType": "image/bmp", "data": PICTURE});
    refused(capped().call("session/prompt", json!({"prompt": [image]})), "too many pixels");
}

#[test]
fn eight_subagents_run_at_once() {
    let mut world = capped();
    let task = json!({"name": "explore", "prompt": "Look"});
    world.model.then((0..12).fold(Reply::empty(), |reply, _| reply.call("invoke_sub_agent", task.clone())));
    assert_eq!(most_at_once(&mut world, "go", 8, 12), 8);
}

#[test]
fn a_session_keeps_its_last_eight_logs() {
    let mut world = capped_with(&[("BELAY_CONTEXT_WINDOW", "1000000")]);
    let results = world.turn("go", vec![shell("seq 10000"); 9]);
    let log = |result: &String| PathBuf::from(result.split_once("output is in ").unwrap().1.split_once(':').unwrap().0);
    assert_eq!([0, 1, 8].map(|index| log(&results[index]).exists()), [false, true, true]);
    assert!(world.client.end());
}

#[test]
fn an_ignored_folder_too_large_to_search_for_secrets_is_hidden() {
    for (folders, is_shown) in [(999, true), (1000, false)] {
        let mut world = capped();
        put(&world, ".gitignore", "data/");
        put(&world, "data/a", "the text");
        put(&world, "look.sh", "cat data/a 2>/dev/null; true");
        (0..folders).for_each(|number| fs::create_dir(world.root.join(format!("data/{number}"))).unwrap());
        world.session = world.new_session();
        world.set("mode", "autopilot");
        let result = world.turn("go", [shell("sh look.sh")]).remove(0);
        assert_eq!(result.contains("the text"), is_shown, "{result}");
    }
}
