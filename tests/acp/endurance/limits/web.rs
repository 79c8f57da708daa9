//! What a web page or a search service sends.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use super::*;

#[test]
fn a_page_or_a_search_past_a_limit_tells_the_model_which() {
    let site = scripted_model::ScriptedModel::start();
    let mut world = capped_with(&[("BELAY_SEARCH_SERVICE", "searxng"), ("BELAY_SEARCH_URL", &site.origin())]);
    let fetch = |path: &str| Reply::tool("web_fetch", json!({"url": site.origin() + path}));
    let search = |query: &str| Reply::tool("remote_web_search", json!({"query": query}));
    site.route("/search", Reply::status(200, tiny_values(4_000_000)));
    site.route("/large", Reply::status(200, letters(10_000_001)));
    site.route("/deep", Reply::status(200, "<div>".repeat(1_000_000)).header("content-type", "text/html"));
    for (call, limit) in [
        (search("a"), "250,000 JSON values"),
        (search(&letters(401)), "400 characters"),
        (fetch("/large"), "10 MB"),
        (fetch("/deep"), "512 deep"),
        (fetch(&format!("/{}", letters(8192))), "8,192"),
    ] {
        names(&world.turn("go", [call])[0], limit);
    }
    site.route("/search", Reply::status(200, letters(10_000_001)));
    names(&world.turn("go", [search("a")])[0], "10 MB");
}

#[test]
fn a_page_and_a_search_come_in_part() {
    let site = scripted_model::ScriptedModel::start();
    let search = [("BELAY_SEARCH_SERVICE", "searxng"), ("BELAY_SEARCH_URL", &site.origin())];
    let results = vec![json!({"url": "https://example.invalid/found", "title": "a"}); 1000];
    site.route("/search", Reply::status(200, json!({"results": results})));
    site.route("/long", Reply::status(200, "é".repeat(100_000)).header("content-type", "text/plain; charset=utf-8"));
    for (window, part) in [("1000000", 39_000..=40_000), ("40000", 10_000..=20_000)] {
        let mut world = capped_with(&[search[0], search[1], ("BELAY_CONTEXT_WINDOW", window)]);
        let page = world.turn("go", [Reply::tool("web_fetch", json!({"url": site.origin() + "/long"}))]).remove(0);
        assert!(part.contains(&(page.matches('é').count() * 'é'.len_utf8())), "{}", page.len());
        let found = world.turn("go", [Reply::tool("remote_web_search", json!({"query": "a"}))]).remove(0);
        assert_eq!(found.matches("/found").count(), 10);
    }
}

#[test]
fn a_page_is_limited_once_unpacked_too() {
    let packed = Command::new("sh").args(["-c", "yes | head -c 10000001 | gzip"]).output().unwrap().stdout;
    let site = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", site.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut stream = site.accept().unwrap().0;
        BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
        stream.write_all(&[b"HTTP/1.1 200 OK\r\ncontent-encoding: gzip\r\n\r\n", &packed[..]].concat())
    });
    names(&capped().turn("go", [Reply::tool("web_fetch", json!({"url": url}))])[0], "10 MB");
}
