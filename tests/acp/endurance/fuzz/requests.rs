//! HTTP requests to the ports that the harness listens on.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::process::Stdio;

use super::*;
use crate::client::Process;
use crate::socket::Link;

/// The first line of the answer, which is empty if there is none.
fn status(address: &str, request: &[u8]) -> String {
    let (mut stream, mut line) = (TcpStream::connect(address).unwrap(), String::new());
    stream.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
    // It may hang up before all is sent. A whole head is left open, since a server need not answer one that has left.
    _ = stream.write_all(request);
    if !request.ends_with(b"\r\n\r\n") || request.trim_ascii().is_empty() {
        _ = stream.shutdown(Shutdown::Write);
    }
    if let Err(error) = BufReader::new(stream.take(1024)).read_line(&mut line) {
        assert_eq!(error.kind(), std::io::ErrorKind::ConnectionReset);
    }
    line
}

/// With one of its lines damaged, or on every fourth case the whole.
fn damaged_head(head: &str, case: u64) -> Vec<u8> {
    if case.is_multiple_of(4) {
        return damaged(format!("{head}\r\n\r\n").as_bytes(), case);
    }
    let mut lines: Vec<Vec<u8>> = head.lines().map(Into::into).collect();
    let chosen = (case / 4) as usize % lines.len();
    let start = lines[chosen].iter().position(|byte| *byte == b' ').unwrap() + 1;
    let value = damaged(&lines[chosen].split_off(start), case);
    lines[chosen].extend(value);
    [lines.join(&b"\r\n"[..]), b"\r\n\r\n".to_vec()].concat()
}

#[test]
fn cookies_and_headers_sent_to_belay_serve() {
    let mut world = wary("openai-compatible");
    let mut serve = world.setup.command();
    serve.args(["serve", "--listen", "127.0.0.1:0"]).stderr(File::create(world.root.join("../log")).unwrap());
    let (_server, link) = Link::start(serve);
    let (address, origin) = (&link.address, format!("http://{}", link.address));
    let signed_in = link.http("POST /login", &[("authorization", &link.bearer()), ("origin", &origin)]).1;
    let cookie = signed_in.split("set-cookie: ").nth(1).unwrap().split(';').next().unwrap();
    let proof = signed_in.lines().last().unwrap();
    let head = |line: &str, token: &str, proof: &str| {
        format!(
            "{line} HTTP/1.1\r\nhost: {address}\r\norigin: {origin}\r\ncookie: a=\"b%20\"; {cookie}; c\r\n\
             authorization: Bearer {token}\r\nbelay-proof: {proof}\r\nuser-agent: Mozilla/5.0 (iPhone) Safari/604.1\r\n\
             connection: upgrade\r\nupgrade: websocket\r\nsec-websocket-version: 13\r\n\
             sec-websocket-key: dGhlIHNhbXBsZSBub25jZQ==\r\nsec-websocket-protocol: acp, belay-proof.{proof}"
        )
    };
    for case in cases(200) {
        survives(&mut world, case, |_| {
            for line in ["GET /acp", "POST /login", "DELETE /login", "GET /assets/a%20b.js?c=d"] {
                status(address, &damaged_head(&head(line, &link.token, proof), case));
            }
            let with_cookie_alone = status(address, &damaged_head(&head("GET /acp", "wrong", "wrong"), case));
            assert!(!with_cookie_alone.contains("101"));
        });
    }
    assert!(status(address, (head("GET /acp", "wrong", proof) + "\r\n\r\n").as_bytes()).contains("101"));
}

#[test]
fn a_browsers_return_from_signing_in() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../tests/acp/mcp-servers/guarded.js");
    let mut remote = Process(Some(Command::new("node").arg(script).stdout(Stdio::piped()).spawn().unwrap()));
    let port = BufReader::new(remote.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let mut world = wary("openai-compatible");
    let servers = json!({"mcpServers": {"a": {"url": format!("http://127.0.0.1:{port}/mcp")}}});
    put(&world, "../.kiro/settings/mcp.json", servers.to_string());
    world.session = world.new_session();
    assert_eq!(crate::puppet::settled(&mut world)["state"], "needsSignIn");
    let begin = |world: &mut World| {
        let url = world.call("_belay/mcp/signIn", json!({"name": "a"})).unwrap()["url"].take();
        let url = url::Url::parse(url.as_str().unwrap()).unwrap();
        let parameter = |name| url.query_pairs().find(|(key, _)| key == name).unwrap().1.into_owned();
        (url::Url::parse(&parameter("redirect_uri")).unwrap().authority().to_owned(), parameter("state"))
    };
    let query = "code=a%2Fb+c&iss=http%3A%2F%2F127.0.0.1&error=access_denied&error_description=Not+%C3%A9";
    let head = |query: &str| format!("GET /oauth/callback?{query} HTTP/1.1\r\nhost: localhost\r\ncookie: a=b");
    let (address, _) = begin(&mut world);
    let stray = head(&format!("state=other&{query}"));
    for case in cases(200) {
        survives(&mut world, case, |_| assert!(!status(&address, &damaged_head(&stray, case)).contains("200")));
    }
    assert!(status(&address, (stray + "\r\n\r\n").as_bytes()).contains("400"));
    // With the right state the rest is read too. The service never gave this code.
    for case in cases(20) {
        survives(&mut world, case, |world| {
            let (address, state) = begin(world);
            let rest = damaged_text(pick(&[query, "code=a%2Fb+c"], case), case);
            let visit = head(&format!("state={state}&{rest}")) + "\r\n\r\n";
            assert!(!status(&address, visit.as_bytes()).contains("200"));
        });
    }
}
