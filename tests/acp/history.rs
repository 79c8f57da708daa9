//! A long session, read a page at a time.

use scripted_model::{Reply, Value, json};

use crate::world::*;

const TURNS: usize = 40;

fn long_session() -> World {
    let mut world = World::new();
    world.user_writes("a.txt", "text");
    for turn in 1..=TURNS {
        world.turn(&format!("Prompt {turn}."), [read("a.txt")]);
    }
    world
}

/// Opens the session in a new harness, and returns where the replay began, with what it held.
fn open_paged(world: &mut World) -> (Value, Vec<Value>) {
    world.client = world.setup.start();
    let load = json!({"cwd": world.root, "mcpServers": [], "_meta": {"belay": {"paged": true}}});
    world.call("session/load", load).unwrap();
    (world.client.events("page")[0].clone(), replayed(world))
}

fn replayed(world: &World) -> Vec<Value> {
    let params = world.client.received.iter().map(|message| &message["params"]);
    let news: Vec<&Value> = params.filter_map(|params| params.get("update").or(params.get("event"))).collect();
    let start = news.iter().rposition(|news| news["kind"] == "reset").unwrap() + 1;
    news[start..].iter().take_while(|news| news["kind"] != "replayed").map(|news| (*news).clone()).collect()
}

fn without_marks(news: impl IntoIterator<Item = Value>) -> Vec<Value> {
    news.into_iter().filter(|news| news["kind"] != "saved" && news["kind"] != "page").collect()
}

fn news_of(page: &Value) -> Vec<Value> {
    page["news"].as_array().unwrap().clone()
}

fn prompts(news: &[Value]) -> usize {
    news.iter().filter(|news| news["sessionUpdate"] == "user_message_chunk").count()
}

#[test]
fn pages_read_in_either_direction_add_up_to_the_whole_replay() {
    let mut world = long_session();
    world.restore(TURNS - 4, "conversation");
    world.turn("After the restore.", []);
    world.kill_and_restart();
    let whole = replayed(&world);
    assert_eq!((prompts(&whole), without_marks(whole.clone()).len()), (TURNS - 4, whole.len()));

    let (start, newest) = open_paged(&mut world);
    assert!(prompts(&newest) < TURNS / 2);
    assert_eq!(start["turns"], TURNS - 4 - prompts(&newest));

    let (mut backwards, mut before) = (newest.clone(), start["first"].clone());
    while before != 0 {
        let page = world.call("_belay/history/page", json!({"before": before})).unwrap();
        backwards.splice(..0, news_of(&page));
        assert_eq!(page["start"]["turns"], TURNS - 4 - prompts(&backwards));
        before = page["start"]["first"].clone();
    }
    assert_eq!(without_marks(backwards), whole);

    let (mut forwards, mut next) = (Vec::new(), json!(1));
    while next != start["first"] {
        let page = world.call("_belay/history/page", json!({"before": start["first"], "holding": next})).unwrap();
        assert_eq!(page["start"]["turns"], prompts(&forwards));
        forwards.extend(news_of(&page));
        next = page["next"].clone();
    }
    assert_eq!(without_marks(forwards.into_iter().chain(newest)), whole);
}

#[test]
fn a_session_opened_by_its_newest_page_gets_its_meter_and_goes_on_with_its_whole_history() {
    let mut world = long_session();
    open_paged(&mut world);
    world.client.wait_for(|message| message["params"]["update"]["sessionUpdate"] == "usage_update");
    assert_eq!(world.client.events("reset").len(), 1);

    open_paged(&mut world);
    world.turn("At once.", []);
    assert_eq!(world.model.last_request().user_texts().len(), TURNS + 1);
}

#[test]
fn a_long_session_that_a_crash_cut_short_is_still_mended() {
    let mut world = long_session();
    let gate = scripted_model::Gate::new();
    world.model.then(Reply::text("Half").hold(&gate));
    world.begin_prompt("Cut short.");
    gate.wait_until_reached();
    open_paged(&mut world);
    world.client.wait_for(|message| message["params"]["event"]["cause"] == "interrupted");
}

#[test]
fn a_large_call_is_abridged_until_asked_for_and_is_found_all_the_same() {
    let mut world = World::new();
    world.set("mode", "autopilot");
    let text = format!("{}Ärger in the haystack\n", "hay\n".repeat(10_000));
    world.turn("Write of ärger, and more ärger.", [write("big.txt", &text)]);

    let (_, news) = open_paged(&mut world);
    assert!(!json!(news).to_string().contains("haystack"));
    let entry = news.iter().find(|news| news["abridged"] == true).unwrap()["entry"].clone();
    assert!(world.call("_belay/history/entry", json!({"entry": entry})).unwrap().to_string().contains("haystack"));

    let hits = world.call("_belay/history/find", json!({"query": "ÄRGER"})).unwrap()["hits"].clone();
    assert_eq!((&hits[0]["count"], &hits[1]), (&json!(2), &json!({"entry": entry, "count": 1})));
    let error = world.call("_belay/history/entry", json!({"entry": 999})).unwrap_err();
    assert_eq!(error["message"], "This session has no entry 999.");
}
