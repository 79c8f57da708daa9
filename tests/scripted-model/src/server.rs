//! HTTP/1.1 with keep-alive, one thread for each connection.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::time::Instant;

use serde_json::json;

use crate::encode::{Step, steps};
use crate::reply::{Ending, Part};
use crate::{Api, CONTEXT_WINDOW, MODEL, Reply, Request, Shared, State};

pub(crate) fn accept(listener: &TcpListener, shared: &Arc<Shared>) {
    for connection in listener.incoming().flatten() {
        let mut state = shared.state.lock();
        if state.stopped {
            return;
        }
        state.accepted += 1;
        let (serial, shared) = (state.accepted, shared.clone());
        state.open.extend(connection.try_clone().map(|handle| (serial, handle)));
        std::thread::spawn(move || {
            // Clients hang up whenever they like.
            let _ = serve(&connection, &shared);
            let _ = connection.shutdown(Shutdown::Both);
            shared.state.lock().open.remove(&serial);
        });
    }
}

fn serve(connection: &TcpStream, shared: &Shared) -> io::Result<()> {
    connection.set_nodelay(true)?;
    let mut reader = BufReader::new(connection);
    loop {
        let request = read_request(&mut reader)?;
        let api = request.api();
        let reply = answer(request, &mut shared.state.lock());
        shared.changed.notify_all();
        write_reply(connection, &reply, api)?;
        if reply.ending == Ending::Cut {
            return Ok(());
        }
    }
}

fn read_request(reader: &mut impl BufRead) -> io::Result<Request> {
    let mut head = Vec::new();
    let mut request = loop {
        if reader.read_until(b'\n', &mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut parsed = httparse::Request::new(&mut headers);
        if parsed.parse(&head).map_err(io::Error::other)?.is_complete() {
            let header =
                |h: &httparse::Header<'_>| (h.name.to_lowercase(), String::from_utf8_lossy(h.value).into_owned());
            break Request {
                method: parsed.method.unwrap_or_default().to_owned(),
                target: parsed.path.unwrap_or_default().to_owned(),
                headers: parsed.headers.iter().map(header).collect(),
                text: String::new(),
                body: json!(null),
            };
        }
    };
    let length = request.header("content-length").map_or(Ok(0), str::parse::<u64>).map_err(io::Error::other)?;
    reader.take(length).read_to_string(&mut request.text)?;
    request.body = serde_json::from_str(&request.text).unwrap_or_default();
    Ok(request)
}

fn answer(request: Request, state: &mut State) -> Reply {
    let path = request.path();
    let route = state.routes.get(&request.target).or_else(|| state.routes.get(path)).cloned();
    let asks = request.asked_api().is_some();
    let side = state.side_reply.clone().filter(|_| asks && request.tool_names().is_empty());
    let scripted = asks && route.is_none() && side.is_none();
    let mut reply = if let Some(reply) = route {
        reply
    } else if state.key.is_some() && state.key.as_deref() != request.key() {
        Reply::error(401, &format!("Incorrect API key provided: {}.", request.key().unwrap_or("none")))
    } else if path.ends_with("/v1/models") {
        let model = json!({"id": MODEL, "max_input_tokens": CONTEXT_WINDOW, "max_model_len": CONTEXT_WINDOW});
        Reply::status(200, json!({"object": "list", "data": [model], "has_more": false}))
    } else if !asks {
        Reply::error(404, "No such route")
    } else if let Some(fault) = request.fault() {
        Reply::error(400, &format!("Invalid history: {fault}"))
    } else if let Some(rule) = state.rule {
        rule(&request)
    } else {
        side.or_else(|| state.script.pop_front()).unwrap_or_else(|| Reply::error(400, "The script has no reply left"))
    };
    for part in &mut reply.parts {
        if let Part::Call { id: id @ None, .. } = part {
            state.calls += 1;
            *id = Some(format!("call_{}", state.calls));
        }
    }
    if state.rule.is_none() {
        if scripted { &mut state.requests } else { &mut state.other_requests }.push(request);
    }
    reply
}

fn write_reply(connection: &TcpStream, reply: &Reply, api: Api) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, connection);
    let headers: String = reply.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    if let Some((status, body)) = &reply.response {
        let kind = if headers.contains("content-type") { "" } else { "content-type: application/json\r\n" };
        let head = format!("{kind}content-length: {}", body.len());
        write!(out, "HTTP/1.1 {status} Scripted\r\n{head}\r\n{headers}\r\n{body}")?;
        return out.flush();
    }
    let kind = if api == Api::Ollama { "application/x-ndjson" } else { "text/event-stream" };
    write!(out, "HTTP/1.1 200 OK\r\ncontent-type: {kind}\r\ntransfer-encoding: chunked\r\n{headers}\r\n")?;
    let (mut seed, mut due) = (reply.split, Instant::now());
    for step in steps(reply, api) {
        match step {
            Step::Send(event) => {
                let mut rest = event.as_bytes();
                while !rest.is_empty() {
                    let (chunk, more) = rest.split_at(seed.as_mut().map_or(usize::MAX, next_length).min(rest.len()));
                    write!(out, "{:x}\r\n", chunk.len())?;
                    out.write_all(chunk)?;
                    out.write_all(b"\r\n")?;
                    rest = more;
                }
                if let Some(gap) = reply.gap {
                    out.flush()?;
                    due += gap;
                    std::thread::sleep(due.saturating_duration_since(Instant::now()));
                }
            }
            Step::Hold(gate) => {
                out.flush()?;
                gate.pass(connection);
            }
        }
    }
    if reply.ending != Ending::Cut {
        out.write_all(b"0\r\n\r\n")?;
    }
    out.flush()
}

/// From 1 to 16, by a linear congruential generator.
fn next_length(seed: &mut u64) -> usize {
    *seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
    (*seed >> 60) as usize + 1
}
