//! The web tools, against servers of the tests' own on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::Arc;

use parking_lot::Mutex;
use scripted_model::Reply;
use serde_json::{Value, json};

use crate::client::choose;
use crate::world::*;

const KEY: &str = "search-key-1234";

struct Site {
    port: u16,
    /// Each whole, with its body.
    requests: Arc<Mutex<Vec<String>>>,
}

impl Site {
    /// `answer` gets the path, and gives the response from its status on. An empty one is never sent.
    fn start(answer: impl Fn(&str) -> String + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site = Self { port: listener.local_addr().unwrap().port(), requests: Arc::default() };
        let requests = site.requests.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().map(Result::unwrap) {
                let (mut reader, mut request) = (BufReader::new(&stream), String::new());
                while reader.read_line(&mut request).unwrap() > 2 {}
                let length = request.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
                reader.by_ref().take(length.unwrap_or(0)).read_to_string(&mut request).unwrap();
                let response = answer(request.split(' ').nth(1).unwrap());
                requests.lock().push(request);
                match response.is_empty() {
                    true => _ = reader.read_to_end(&mut Vec::new()),
                    false => _ = write!(stream, "HTTP/1.1 {response}"),
                }
            }
        });
        site
    }

    fn saying(text: &'static str) -> Self {
        Self::start(move |_| ok("text/html", text))
    }

    fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    fn visits(&self) -> usize {
        self.requests.lock().len()
    }
}

fn ok(kind: &str, body: &str) -> String {
    format!("200 OK\r\nContent-Type: {kind}\r\n\r\n{body}")
}

fn redirect(to: &str) -> String {
    format!("302 Found\r\nLocation: {to}\r\n\r\n")
}

fn fetch(world: &mut World, url: &str) -> String {
    world.turn("go", [Reply::tool("web_fetch", json!({"url": url}))]).remove(0)
}

fn search(world: &mut World, query: &str) -> String {
    world.turn("go", [Reply::tool("remote_web_search", json!({"query": query}))]).remove(0)
}

fn add_rule(world: &mut World, effect: &str, host: &str) {
    let rule = json!({"scope": "user", "effect": effect, "capability": "web_fetch", "patterns": [host]});
    world.call("_belay/permissions/add", rule).unwrap();
}

fn questions(world: &World) -> Vec<Value> {
    world.client.all("session/request_permission")
}

fn searching_with(service: &str, site: &Site) -> World {
    World::with(|setup| {
        let variables =
            [("BELAY_SEARCH_SERVICE", service), ("BELAY_SEARCH_URL", &site.url("")), ("BELAY_SEARCH_API_KEY", KEY)];
        setup.variables.extend(variables.map(|(name, value)| (name, value.to_owned())));
    })
}

#[test]
fn a_page_comes_as_markdown_once_the_user_has_seen_its_whole_url() {
    let (site, mut world) = (Site::saying("<h1>Knots</h1><script>x()</script><a href=/b>Bowline</a>"), World::plain());
    let url = site.url("/a?note=everything");
    assert!(fetch(&mut world, &url).ends_with(&format!("# Knots\n\n[Bowline]({})", site.url("/b"))));
    let asked = &questions(&world)[0]["toolCall"];
    assert!(asked["title"].as_str().unwrap().starts_with(&format!("Fetch {url} - 127.0.0.1 is a private address")));
    assert_eq!((&asked["kind"], questions(&world).len()), (&json!("fetch"), 1));
}

#[test]
fn a_private_address_needs_a_rule_that_names_it() {
    let (site, mut world) = (Site::saying("inside"), World::new());
    add_rule(&mut world, "allow", "*");
    add_rule(&mut world, "allow", "127.*");
    world.set("mode", "autopilot");
    world.client.answer = choose("deny");
    assert!(!fetch(&mut world, &site.url("/")).contains("inside"));
    assert_eq!((questions(&world).len(), site.visits()), (1, 0));
    assert!(questions(&world)[0]["_meta"]["belay"]["reason"].as_str().unwrap().contains("private address"));

    world.client.answer = choose("allow_always");
    assert!([(); 2].iter().all(|()| fetch(&mut world, &site.url("/")).ends_with("inside")));
    assert_eq!(questions(&world).len(), 2);
}

#[test]
fn each_redirect_is_judged_again() {
    let (inner, mut world) = (Site::saying("inside"), World::new());
    let elsewhere = format!("http://localhost:{}/admin", inner.port);
    let location = elsewhere.clone();
    let outer = Site::start(move |path| redirect(if path == "/" { "/moved" } else { &location }));
    assert!(fetch(&mut world, &outer.url("/")).starts_with(&format!("[From {elsewhere} ")));
    let subjects: Vec<_> =
        questions(&world).iter().map(|asked| asked["toolCall"]["_meta"]["belay"]["subject"].clone()).collect();
    assert_eq!(subjects, [json!(outer.url("/")), json!(elsewhere)]);

    add_rule(&mut world, "deny", "localhost");
    assert!(fetch(&mut world, &outer.url("/")).starts_with("Refused"));
    assert_eq!(inner.visits(), 1);
}

#[test]
fn a_long_page_comes_in_parts_that_are_the_whole() {
    let text: String = (0..8000).map(|line| format!("línea {line}\n")).collect();
    let page = ok("text/plain", &text);
    let (site, mut world) = (Site::start(move |_| page.clone()), World::new());
    let (mut whole, mut offset) = (String::new(), Some(0));
    while let Some(start) = offset {
        let part =
            world.turn("go", [Reply::tool("web_fetch", json!({"url": site.url("/"), "offset": start}))]).remove(0);
        let (heading, part) = part.split_once("]\n\n").unwrap();
        whole += part;
        offset = heading.split_once("offset ").map(|(_, rest)| rest.split(' ').next().unwrap().parse().unwrap());
    }
    assert!(whole == text && site.visits() > 1);
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    let site = Site::start(|path| match path {
        "/huge" => ok("text/plain", &"a".repeat(10_000_001)),
        "/image" => ok("image/png", "PNG"),
        "/loop" => redirect("/loop"),
        "/file" => redirect("file:///notes.txt"),
        "/cut" => "200 OK\r\nContent-Length: 100\r\n\r\nhalf".into(),
        "/packed" => "200 OK\r\nContent-Encoding: gzip\r\n\r\nnot gzip at all".into(),
        _ => "404 Not Found\r\n\r\n".into(),
    });
    let mut world = World::new();
    for (path, cause) in [
        ("/huge", "larger than 10 MB"),
        ("/image", "is image/png"),
        ("/loop", "more than 10 times"),
        ("/file", "must start with http"),
        ("/cut", "request failed"),
        ("/packed", "cannot be unpacked"),
        ("/gone", "404"),
    ] {
        let result = fetch(&mut world, &site.url(path));
        assert!(result.contains(cause), "{path}: {result}");
    }
    assert!(fetch(&mut world, "notes.txt").contains("not a whole"));
}

#[test]
fn stop_does_not_wait_for_a_silent_server() {
    let (site, mut world) = (Site::start(|_| String::new()), World::new());
    add_rule(&mut world, "allow", "127.0.0.1");
    world.model.then(Reply::tool("web_fetch", json!({"url": site.url("/")})));
    let prompt = world.begin_prompt("go");
    eventually(|| site.visits() == 1);
    world.cancel();
    assert_eq!(world.client.finish(prompt).unwrap()["stopReason"], "cancelled");
    assert_eq!(world.client.updates("tool_call_update").pop().unwrap()["_meta"]["belay"]["halted"], "interrupted");
}

#[test]
fn search_is_offered_only_while_a_service_is_set_up() {
    let offered = |world: &mut World| {
        world.session = world.new_session();
        world.turn("go", []);
        world.model.last_request().tool_names().contains(&"remote_web_search".to_owned())
    };
    let found = json!({"results": [{"title": "Bowline", "url": "https://a.example/b", "content": "A\nloop."}]});
    let (site, mut world) = (Site::start(move |_| ok("application/json", &found.to_string())), World::new());
    assert!(!offered(&mut world));
    assert!(world.client.request("_belay/search/save", json!({"service": "searxng"})).is_err());
    world.client.request("_belay/search/save", json!({"service": "searxng", "url": site.url("/x/search")})).unwrap();
    assert!(offered(&mut world));
    assert!(search(&mut world, "knots & format=é").ends_with("Bowline\nhttps://a.example/b\nA loop."));
    assert!(site.requests.lock()[0].starts_with("GET /x/search?q=knots+%26+format%3D%C3%A9&format=json "));
    assert_eq!((questions(&world).len(), world.client.all("_belay/key/get").len()), (1, 0));
    world.client.request("_belay/search/save", json!({"service": null})).unwrap();
    assert!(!offered(&mut world));
}

#[test]
fn a_search_file_is_read_as_people_save_it_or_its_fault_is_named() {
    let mut world = World::new();
    let mut settings = |text: &str| {
        std::fs::write(world.data().join("search.json"), text).unwrap();
        world.client.request("_belay/search/get", json!({})).unwrap()
    };
    assert_eq!(settings("\u{feff}// mine\r\n{\"service\": \"Brave\",}\r\n")["chosen"]["service"], "brave");
    assert!(settings("{\"service\": \"other\"}")["problem"].as_str().unwrap().contains("search.json"));
    assert!(search(&mut world, "knots").contains("searxng, brave or tavily"));
}

#[test]
fn a_saved_key_is_asked_for_by_origin_and_follows_no_redirect() {
    let (other, mut world) = (Site::saying(""), World::new());
    let (location, found) =
        (other.url("/"), json!({"title": "A &amp; B", "url": "https://a.example/", "description": "Vec&lt;T&gt;"}));
    let site = Site::start(move |path| match path.contains("q=moved") {
        true => redirect(&location),
        false => ok("application/json", &json!({"type": "search", "web": {"results": [found]}}).to_string()),
    });
    world.client.request("_belay/search/save", json!({"service": "brave", "url": site.url("")})).unwrap();
    assert!(search(&mut world, "knots").contains("has no key"));
    world.client.key = Some(format!("{KEY}\n"));
    assert!(search(&mut world, "knots").ends_with("A & B\nhttps://a.example/\nVec<T>"));
    assert_eq!(world.client.all("_belay/key/get")[0]["account"], format!("search {}", site.url("")));
    let request = site.requests.lock()[0].clone();
    assert!(
        request.starts_with("GET /res/v1/web/search?q=knots&")
            && request.contains(&format!("x-subscription-token: {KEY}\r\n"))
    );
    assert!(search(&mut world, "moved").contains("302") && other.visits() == 0);
}

#[test]
fn a_key_from_the_environment_reaches_only_the_search() {
    let site = Site::start(|_| format!("401 Unauthorized\r\n\r\n{KEY} is wrong"));
    let mut world = searching_with("tavily", &site);
    assert!(search(&mut world, "a \"b\"").contains("refused the key"));
    fetch(&mut world, &site.url("/search"));
    assert!(world.turn("go", [shell("env")])[0].contains("PATH="));
    let requests = site.requests.lock();
    assert!(
        requests[0].starts_with("POST /search ") && requests[0].contains(&format!("authorization: Bearer {KEY}\r\n"))
    );
    assert!(requests[0].ends_with(r#"{"query":"a \"b\"","max_results":10}"#));
    assert!(!format!("{} {:?}", requests[1], world.client.received).contains(KEY));
}

#[test]
fn a_search_waits_out_a_short_rate_limit_and_keeps_to_braves_word_limit() {
    let is_first = std::sync::atomic::AtomicBool::new(true);
    let site = Site::start(move |_| match is_first.swap(false, std::sync::atomic::Ordering::Relaxed) {
        true => "429 Too Many Requests\r\nX-RateLimit-Reset: 1, 90000\r\n\r\n".to_owned(),
        false => ok("application/json", r#"{"type": "search"}"#),
    });
    let mut world = searching_with("brave", &site);
    assert_eq!(search(&mut world, "knots"), "No results.");
    assert!(search(&mut world, &"a ".repeat(51)).contains("at most 50 words"));
    assert_eq!(site.visits(), 2);
}

#[test]
fn searxng_is_sent_no_commands_and_its_limiter_is_named() {
    let site = Site::start(|_| "429 Too Many Requests\r\n\r\n".to_owned());
    assert!(search(&mut searching_with("searxng", &site), r#"css :has "a !! b""#).contains("pass_ip"));
    assert!(site.requests.lock()[0].starts_with("GET /search?q=css+%22%3Ahas%22+%22a+%21%21+b%22&"));
}
