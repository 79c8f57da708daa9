//! One request for each connection, answered by `git http-backend` or by the API.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::{Shared, TOKEN, bare_git, pulls};

pub struct Request {
    pub method: String,
    pub path: String,
    pub query: String,
    pub body: Vec<u8>,
    headers: HashMap<String, String>,
}

impl Request {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }
}

pub fn serve(mut connection: &TcpStream, shared: &Shared) -> io::Result<()> {
    let request = read(&mut BufReader::new(connection))?;
    shared.state.lock().credentials.extend(request.headers.get("authorization").cloned());
    let (status, rest) = if request.path.starts_with("/api/v3/") {
        let (status, body) = pulls::answer(&request, shared);
        (status, format!("Content-Type: application/json\r\n\r\n{body}").into_bytes())
    } else {
        serve_git(&request, shared)?
    };
    write!(connection, "HTTP/1.1 {status} Forge\r\nConnection: close\r\n")?;
    connection.write_all(&rest)
}

/// The status, then the headers and the body.
fn serve_git(request: &Request, shared: &Shared) -> io::Result<(u16, Vec<u8>)> {
    let Request { method, path, query, body, .. } = request;
    let basic = format!("Basic {}", BASE64_STANDARD.encode(format!("x-access-token:{TOKEN}")));
    if let Some(origin) = &shared.state.lock().moved_to {
        return Ok((301, format!("Location: {origin}{path}?{query}\r\n\r\n").into()));
    } else if request.header("authorization") != basic {
        return Ok((401, "WWW-Authenticate: Basic realm=\"GitHub\"\r\n\r\n".into()));
    }
    if shared.state.lock().read_only && query.ends_with("git-receive-pack") {
        return Ok((403, "Content-Type: text/plain\r\n\r\nWrite access to repository not granted.\n".into()));
    }
    let mut backend = bare_git();
    backend.arg("http-backend").env("GIT_PROJECT_ROOT", &shared.folder).envs([
        ("GIT_HTTP_EXPORT_ALL", "1"),
        ("REMOTE_USER", "belay"),
        ("REQUEST_METHOD", method),
        ("PATH_INFO", path),
        ("QUERY_STRING", query),
        ("CONTENT_TYPE", request.header("content-type")),
        ("HTTP_CONTENT_ENCODING", request.header("content-encoding")),
        ("HTTP_GIT_PROTOCOL", request.header("git-protocol")),
    ]);
    let mut backend = backend.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    backend.stdin.take().expect("it is piped").write_all(body)?;
    let answer = backend.wait_with_output()?.stdout;
    let status = answer.strip_prefix(b"Status: ").and_then(|rest| str::from_utf8(rest.get(..3)?).ok()?.parse().ok());
    Ok((status.unwrap_or(200), answer))
}

fn read(reader: &mut impl BufRead) -> io::Result<Request> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        if reader.read_until(b'\n', &mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let mut headers = [httparse::EMPTY_HEADER; 64];
    let mut parsed = httparse::Request::new(&mut headers);
    parsed.parse(&head).map_err(io::Error::other)?;
    let target = parsed.path.unwrap_or_default();
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let header =
        |one: &httparse::Header<'_>| (one.name.to_lowercase(), String::from_utf8_lossy(one.value).into_owned());
    let mut request = Request {
        method: parsed.method.unwrap_or_default().into(),
        path: path.into(),
        query: query.into(),
        body: Vec::new(),
        headers: parsed.headers.iter().map(header).collect(),
    };
    reader.take(request.header("content-length").parse().unwrap_or(0)).read_to_end(&mut request.body)?;
    Ok(request)
}
