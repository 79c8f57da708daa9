//! Lines over standard input and output. A slow reader never blocks the agent, and a bad line ends nothing.

use std::io::{self, BufRead, BufWriter, Read, Write};
use std::sync::mpsc;
use std::thread;

use agent_client_protocol::Lines;
use futures::{Sink, SinkExt, Stream, StreamExt};

use crate::acp::FAREWELL;
use crate::crowding::screened;

const MOST_LINE_BYTES: u64 = 64 << 20;

/// The writing thread, which may still hold lines when the connection ends.
pub struct Output {
    done: mpsc::Receiver<()>,
}

pub fn transport() -> (Lines<impl Sink<String, Error = io::Error>, impl Stream<Item = io::Result<String>>>, Output) {
    let (mut received, incoming) = futures::channel::mpsc::channel(16);
    thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Ok(Some(line)) = read_line(&mut input) {
            if !line.is_empty() && futures::executor::block_on(received.send(line)).is_err() {
                break;
            }
        }
    });
    let (outgoing, to_write) = mpsc::channel();
    let (writing, done) = mpsc::channel();
    thread::spawn(move || {
        write_lines(&to_write).ok();
        drop(writing);
    });
    let sink = futures::sink::unfold(outgoing, async |outgoing, line| {
        outgoing.send(line).map(|()| outgoing).map_err(|_| io::ErrorKind::BrokenPipe.into())
    });
    (Lines::new(sink, incoming.map(Ok)), Output { done })
}

impl Output {
    pub fn finish(self) {
        self.done.recv_timeout(FAREWELL).ok();
    }
}

/// What is not a line of text comes back as words that are not JSON, and so gets the protocol's parse error.
fn read_line(input: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut bytes = Vec::new();
    if input.by_ref().take(MOST_LINE_BYTES).read_until(b'\n', &mut bytes)? == 0 {
        return Ok(None);
    }
    if bytes.len() as u64 == MOST_LINE_BYTES && !bytes.ends_with(b"\n") {
        input.skip_until(b'\n')?;
        return Ok(Some("(a line longer than 64 MB)".to_owned()));
    }
    let line = str::from_utf8(&bytes).unwrap_or("(a line that is not UTF-8)");
    Ok(Some(screened(line.trim_start_matches('\u{feff}').trim()).to_owned()))
}

fn write_lines(lines: &mpsc::Receiver<String>) -> io::Result<()> {
    let mut output = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    while let Ok(first) = lines.recv() {
        for line in std::iter::once(first).chain(lines.try_iter()) {
            writeln!(output, "{line}")?;
        }
        output.flush()?;
    }
    Ok(())
}
