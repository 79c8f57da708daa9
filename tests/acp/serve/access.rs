//! Who gets in, and by which address.

use std::io::Read;
use std::net::TcpStream;
use std::process::{Command, Stdio};
use std::sync::Arc;

use tempfile::TempDir;
use tokio_rustls::rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned, crypto};

use super::sign_in;
use crate::client::Process;
use crate::socket::Link;

const TOKEN: &str = "a-token-of-my-own-choice";

/// A folder to start servers in, with a small UI.
struct Place(TempDir);

impl Place {
    fn new() -> Self {
        let place = Self(TempDir::new().unwrap());
        std::fs::create_dir_all(place.0.path().join("ui/assets")).unwrap();
        for (file, text) in [("ui/index.html", "THE APP"), ("ui/assets/a.js", "ITS CODE"), ("ui/private", "PRIVATE")] {
            place.write(file, text);
        }
        place
    }

    fn write(&self, file: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.0.path().join(file), bytes).unwrap();
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_belay"));
        command.env_clear().env("BELAY_HOME", "data").current_dir(&self.0).stderr(Stdio::piped());
        command.arg("serve").args(arguments.split_whitespace());
        command
    }

    fn start(&self, arguments: &str) -> (Process, Link) {
        Link::start(self.command(&format!("--listen 0 --ui ui {arguments}")))
    }

    fn refusal(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(!output.status.success() && output.stdout.is_empty());
        String::from_utf8(output.stderr).unwrap()
    }
}

#[test]
fn nothing_is_served_without_the_token_and_it_is_never_logged() {
    let place = Place::new();
    let (mut server, link) = place.start("");
    let in_query = format!("GET /acp?token={}", link.token);
    for line in ["GET /", "GET /assets/a.js", "GET /acp", "GET /other", "POST /login", &in_query] {
        let (status, response) = link.http(line, &[]);
        assert!(status == 401 && !response.contains("THE APP") && !response.contains("ITS CODE"), "{response}");
    }
    assert_eq!(link.try_socket(&[]).err(), Some(401));
    assert_eq!(link.try_socket(&[("authorization", &link.bearer()[..30])]).err(), Some(401));
    let get = |path: &str| link.http(&format!("GET {path}"), &[("authorization", &link.bearer())]);
    assert!(get("/").1.ends_with("THE APP") && get("/").1.contains("frame-ancestors 'none'"));
    assert_eq!(["/private", "/assets/../private"].map(|path| get(path).0), [404, 404]);
    let (status, probe) = link.http("GET /healthz", &[("host", "10.1.2.3:7420")]);
    assert!(status == 200 && probe.ends_with("\r\n\r\nok"));

    server.kill().unwrap();
    let log = std::io::read_to_string(server.stderr.take().unwrap()).unwrap();
    assert!(log.contains("Listening") && !log.contains(&link.token[..20]), "{log}");
}

#[test]
fn another_page_or_another_name_is_refused_even_with_the_token() {
    let place = Place::new();
    let (_server, link) = place.start("");
    let status = |name, value: &str| link.try_socket(&[("authorization", &link.bearer()), (name, value)]).err();
    for origin in ["https://other.example", "null", "http://127.0.0.1:1", "http://localhost"] {
        assert_eq!(status("origin", origin), Some(403), "{origin}");
    }
    for host in ["other.example", "localhost.other.example", "other.example@localhost", "0.0.0.0"] {
        assert_eq!(status("host", host), Some(403), "{host}");
    }
    assert_eq!(status("origin", &format!("http://{}", link.address)), None);
    assert_eq!(["localhost:9000", "LOCALHOST", "[::1]:7420"].map(|host| status("host", host)), [None; 3]);
}

#[test]
fn a_cookie_that_another_port_has_seen_does_not_reach_the_agent() {
    let place = Place::new();
    let (_server, link) = place.start("");
    takes_both_halves_of_a_pass(&link, &format!("http://{}", link.address));
    // A server behind a tunnel prints the tunnel's address, so it is given its port.
    let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let (_server, link) =
        Link::start(place.command(&format!("--listen {address} --ui ui --tunnel https://belay.test")));
    takes_both_halves_of_a_pass(&Link { address, ..link }, "https://belay.test");
}

fn takes_both_halves_of_a_pass(link: &Link, origin: &str) {
    let (line, cookie, proof) = sign_in(link, origin);
    assert!(line.contains("HttpOnly") && line.contains("SameSite=Strict") && !line.contains(&link.token), "{line}");
    assert!(link.http("GET /assets/a.js", &[("cookie", &format!("other=1; {cookie}"))]).1.ends_with("ITS CODE"));

    let (cookie, origin) = (("cookie", cookie.as_str()), ("origin", origin));
    let protocols = format!("acp, belay-proof.{proof}");
    let proof = ("sec-websocket-protocol", protocols.as_str());
    for lacking in [[cookie, origin], [proof, origin], [cookie, proof]] {
        assert_eq!(link.try_socket(&lacking).err(), Some(401));
    }
    assert_eq!(link.http("POST /login", &[cookie, origin]).0, 401);
    link.try_socket(&[cookie, origin, proof]).unwrap();
}

#[test]
fn wrong_tokens_are_limited_and_shut_out_only_a_token_that_could_be_guessed() {
    let place = Place::new();
    place.write("token", TOKEN);
    let ((_a, long), (_b, mut short)) = (place.start(""), place.start("--token-file token"));
    short.token = TOKEN.into();
    for (link, right_one) in [(long, None), (short, Some(429))] {
        let statuses: Vec<_> = (0..11).map(|_| link.try_socket(&[("authorization", "Bearer wrong")]).err()).collect();
        assert_eq!(statuses, [&[Some(401); 10][..], &[Some(429)]].concat());
        assert_eq!(link.try_socket(&[("authorization", &link.bearer())]).err(), right_one);
    }
}

#[test]
fn silent_connections_make_way_and_clients_are_limited() {
    let place = Place::new();
    let (_server, link) = place.start("");
    let mut silent: Vec<_> = (0..130).map(|_| TcpStream::connect(&link.address).unwrap()).collect();
    link.socket();
    assert_eq!(silent[0].read(&mut [0]).unwrap(), 0);
    drop(silent);

    let connect = || link.try_socket(&[("authorization", &link.bearer())]);
    let clients: Vec<_> = std::iter::repeat_with(connect).take(600).map_while(Result::ok).collect();
    assert_eq!((clients.len(), connect().err()), (512, Some(503)));
    drop(clients);
    crate::world::eventually(|| connect().is_ok());
}

#[test]
fn a_given_token_is_read_as_people_save_it_and_never_printed() {
    let place = Place::new();
    place.write("token", format!("\u{feff}{TOKEN} \r\n\r\n"));
    let (_server, mut link) = place.start("--token-file token");
    assert_eq!(link.token, "");
    link.token = TOKEN.into();
    let cookie = sign_in(&link, &format!("http://{}", link.address)).1;
    let (_restarted, link) = place.start("--token-file token");
    assert_eq!(link.http("GET /", &[("cookie", &cookie)]).0, 200);

    let commented = format!("# mine\n{TOKEN}");
    for (bytes, cause) in [(&b"short"[..], "16 to"), (commented.as_bytes(), "one line"), (b"\xff\xfea\0", "UTF-8")] {
        place.write("token", bytes);
        let refusal = place.refusal("--token-file token");
        assert!(refusal.contains(cause) && !refusal.contains(TOKEN), "{refusal}");
    }
}

#[test]
fn what_cannot_be_served_is_refused_with_its_cause() {
    let place = Place::new();
    let (_server, link) = place.start("");
    let taken = format!("--listen {}", link.address);
    for (arguments, cause) in [
        ("--listen 0.0.0.0:0", "needs TLS"),
        (taken.as_str(), "Another program listens"),
        ("--tunnel belay.example.com", "is like https://"),
        ("--tunnel https://example.com/belay", "no path"),
        ("--tls-cert ui/private", "no certificate"),
        ("--token-file gone", "gone cannot be read"),
        ("--ui ui/assets", "not a build"),
    ] {
        assert!(place.refusal(arguments).contains(cause), "{arguments}");
    }
}

#[test]
fn a_certificate_file_gives_tls_under_its_names() {
    let place = Place::new();
    let made = rcgen::generate_simple_self_signed(["belay.test".to_owned()]).unwrap();
    place.write("cert.pem", format!("\u{feff}{}", made.cert.pem().replace('\n', "\r\n")));
    place.write("key.pem", rcgen::KeyPair::generate().unwrap().serialize_pem());
    assert!(place.refusal("--tls-cert cert.pem --tls-key key.pem").contains("is not that of"));
    place.write("key.pem", made.signing_key.serialize_pem());
    let (_server, link) = place.start("--tls-cert cert.pem --tls-key key.pem");
    let port: u16 = link.address.strip_prefix("belay.test:").unwrap().parse().unwrap();

    let mut roots = RootCertStore::empty();
    roots.add(made.cert.der().clone()).unwrap();
    #[expect(deprecated, reason = "the provider that the harness itself uses")]
    let config = ClientConfig::builder_with_provider(Arc::new(crypto::ring::default_provider()));
    let config = config.with_safe_default_protocol_versions().unwrap().with_root_certificates(roots);
    let config = Arc::new(config.with_no_client_auth());
    let https = |line, header| {
        let tls = ClientConnection::new(config.clone(), "belay.test".try_into().unwrap()).unwrap();
        let stream = StreamOwned::new(tls, TcpStream::connect(("127.0.0.1", port)).unwrap());
        link.http_over(stream, line, &[("authorization", &link.bearer()), header])
    };
    let origin = format!("https://{}", link.address);
    let signed_in = https("POST /login", ("origin", &origin)).1;
    assert!(signed_in.contains("set-cookie: __Host-belay") && signed_in.contains("Secure"), "{signed_in}");
    assert_eq!(https("GET /", ("host", "other.test")).0, 403);
}
