//! The events of a response (server-sent, or Ollama's lines of JSON), in batches of all that has arrived.
//!
//! hyper hands over a body one HTTP chunk at a time, with a switch of tasks for each. A small task of our own takes
//! those switches, so that the caller's task, which may be large or the runtime's main one, wakes once for each batch.

use std::future::{poll_fn, ready};
use std::io;
use std::pin::pin;
use std::task::Poll;
use std::time::Duration;

use futures::{AsyncBufReadExt, Stream, StreamExt, TryStreamExt};
use parking_lot::Mutex;
use reqwest::Response;
use sse_stream::SseByteStream;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use crate::http::root_cause;
use crate::provider::Api;
use crate::{Endpoint, Error, refusal};

const MAX_EVENT_BYTES: usize = 16 << 20;
const BATCH_BYTES: usize = 64 << 10;
/// How much is kept of a body that may turn out to be a page or an error instead of a stream.
const HEAD_BYTES: usize = 8 << 10;
/// A body's end normally comes with its last event. Waiting longer would cost more than a new connection.
const DRAIN_WAIT: Duration = Duration::from_millis(25);

/// The `data` of each event.
type Batch = Result<Vec<String>, Error>;

pub(crate) struct Events {
    endpoint: Endpoint,
    batches: mpsc::Receiver<Batch>,
    reader: JoinHandle<()>,
}

impl Events {
    pub fn new(endpoint: Endpoint, api: Api, response: Response) -> Self {
        let (sender, batches) = mpsc::channel(1);
        Self { reader: tokio::spawn(read(endpoint.clone(), api, response, sender)), endpoint, batches }
    }

    /// The end of the body is an error too: only the events can say that a reply is whole.
    pub async fn next(&mut self) -> Batch {
        self.batches.recv().await.unwrap_or_else(|| Err(Error::cut(&self.endpoint, "")))
    }

    /// Reads to the end of the body, without which the connection could not serve the next request.
    pub async fn drain(mut self) {
        let rest = async { while self.batches.recv().await.is_some() {} };
        if tokio::time::timeout(DRAIN_WAIT, rest).await.is_ok() {
            // The connection is put back in the pool by yet another task.
            tokio::task::yield_now().await;
        }
    }
}

impl Drop for Events {
    fn drop(&mut self) {
        self.reader.abort();
    }
}

/// The bytes since the last event.
#[derive(Default)]
struct Unparsed {
    length: usize,
    /// Their start, until there has been an event.
    head: Option<Vec<u8>>,
}

async fn read(endpoint: Endpoint, api: Api, response: Response, batches: mpsc::Sender<Batch>) {
    let unparsed = Mutex::new(Unparsed { length: 0, head: Some(Vec::new()) });
    let chunks = response.bytes_stream().map(|chunk| {
        let chunk = chunk.map_err(io::Error::other)?;
        let mut unparsed = unparsed.lock();
        unparsed.length += chunk.len();
        if let Some(head) = &mut unparsed.head {
            head.extend(chunk.iter().take(HEAD_BYTES - head.len()));
        }
        if unparsed.length > MAX_EVENT_BYTES {
            Err(io::ErrorKind::FileTooLarge.into())
        } else {
            Ok::<_, io::Error>(chunk)
        }
    });
    let mut events = pin!(if api == Api::Ollama {
        let lines = chunks.into_async_read().lines().map_err(|cause| sse_stream::Error::Body(cause.into()));
        lines.try_filter(|line| ready(line.starts_with('{'))).map_ok(Some).left_stream()
    } else {
        SseByteStream::new(chunks).map_ok(|event| event.data).right_stream()
    });
    let (mut batch, mut bytes) = (Vec::new(), 0);
    let failure = loop {
        let next = if batch.is_empty() { Poll::Ready(events.next().await) } else { arrived(&mut events).await };
        match next {
            Poll::Ready(Some(Ok(data))) => {
                *unparsed.lock() = Unparsed::default();
                if let Some(data) = data.filter(|data| !data.trim().is_empty()) {
                    bytes += data.len();
                    batch.push(data);
                }
                if bytes < BATCH_BYTES {
                    continue;
                }
            }
            Poll::Ready(end) => break end.and_then(Result::err),
            Poll::Pending => {}
        }
        bytes = 0;
        if batches.send(Ok(std::mem::take(&mut batch))).await.is_err() {
            return;
        }
    };
    let error = explain(&endpoint, failure, &unparsed.lock());
    for last in (!batch.is_empty()).then_some(Ok(batch)).into_iter().chain(error.map(Err)) {
        if batches.send(last).await.is_err() {
            return;
        }
    }
}

/// The next item if its bytes are here already, which shows once the connection's task has had one turn.
async fn arrived<S: Stream + Unpin>(stream: &mut S) -> Poll<Option<S::Item>> {
    let mut waited = false;
    poll_fn(|context| match stream.poll_next_unpin(context) {
        Poll::Pending if !waited => {
            waited = true;
            // Unlike `yield_now`, this does not poll the operating system.
            context.waker().wake_by_ref();
            Poll::Pending
        }
        next => Poll::Ready(next),
    })
    .await
}

/// Why the body ended, if there is more to say than that it did.
fn explain(endpoint: &Endpoint, failure: Option<sse_stream::Error>, unparsed: &Unparsed) -> Option<Error> {
    match failure {
        Some(_) if unparsed.length > MAX_EVENT_BYTES => Some(Error::too_large(endpoint, "an event over 16 MiB")),
        Some(cause @ sse_stream::Error::Body(_)) => Some(Error::cut(endpoint, &root_cause(&cause).to_string())),
        Some(cause) => Some(Error::bad_response(endpoint, "sent a stream that cannot be read", &cause.to_string())),
        None => {
            let head = String::from_utf8_lossy(unparsed.head.as_deref()?);
            let head = head.trim();
            let streamed =
                ["data:", "event:", ":"].iter().any(|field| head.starts_with(field) || field.starts_with(head));
            (!streamed).then(|| refusal::in_place_of_stream(endpoint, head))
        }
    }
}
