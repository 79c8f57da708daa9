//! Keeps a message of countless tiny values from the SDK, which would parse it whole. Its request gets an error instead.

use std::collections::HashMap;
use std::io::{self, Cursor};
use std::sync::Arc;

use belay_json::{MOST_VALUES, has_more_values};
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::model::{ClientJsonRpcMessage, ErrorCode, RequestId};
use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH;
use rmcp::transport::streamable_http_client::{
    SseError, StreamableHttpClient, StreamableHttpError, StreamableHttpPostResponse, StreamableHttpResponseLimits,
};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use sse_stream::Sse;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio_util::io::StreamReader;

pub const CROWDED: &str = "Its answer has over 250,000 JSON values. Ask for less.";
pub const TOO_LARGE: &str = "Its answer is over 16 MiB. Ask for less.";
/// The SDK parses an answer that is not streamed before anything else sees it, so only its size can bound its values.
const MOST_BODY_BYTES: usize = 4 << 20;

/// A local server's output.
pub fn screened_lines(output: impl AsyncRead + Send + Unpin + 'static) -> impl AsyncRead + Send + Unpin {
    let lines = stream::try_unfold((BufReader::new(output), true), async |(mut output, at_start)| {
        let mut line = Vec::new();
        // A longer line goes on in pieces, and the SDK refuses it.
        if (&mut output).take(DEFAULT_MAX_LINE_LENGTH as u64).read_until(b'\n', &mut line).await? == 0 {
            return io::Result::Ok(None);
        }
        let ends = line.ends_with(b"\n");
        if at_start && ends && has_more_values(&line, MOST_VALUES) {
            line = (stand_in(&line).unwrap_or_default() + "\n").into();
        }
        Ok(Some((Cursor::new(line), (output, ends))))
    });
    StreamReader::new(lines.boxed())
}

/// An error in place of an answer. Any other message is dropped.
fn stand_in(message: &[u8]) -> Option<String> {
    #[derive(Deserialize)]
    struct Envelope {
        id: RequestId,
        method: Option<IgnoredAny>,
    }
    let Envelope { id, method } = serde_json::from_slice(message).ok()?;
    method.is_none().then(|| failure(&id, CROWDED))
}

fn failure(id: &RequestId, message: &str) -> String {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": ErrorCode::INTERNAL_ERROR, "message": message}}).to_string()
}

/// The client for a remote server.
#[derive(Clone)]
pub struct Screened(pub reqwest::Client);

type Events = BoxStream<'static, Result<Sse, SseError>>;
type Headers = HashMap<HeaderName, HeaderValue>;
type Outcome<T> = Result<T, StreamableHttpError<reqwest::Error>>;

impl StreamableHttpClient for Screened {
    type Error = reqwest::Error;

    async fn post_message(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        token: Option<String>,
        headers: Headers,
    ) -> Outcome<StreamableHttpPostResponse> {
        let request =
            if let ClientJsonRpcMessage::Request(request) = &message { Some(request.id.clone()) } else { None };
        let mut limits = StreamableHttpResponseLimits::default();
        limits.max_json_response_size = MOST_BODY_BYTES;
        Ok(match self.0.post_message_with_response_limits(uri, message, session, token, headers, limits).await? {
            StreamableHttpPostResponse::Sse(events, id) => {
                StreamableHttpPostResponse::Sse(screened_events(events, request), id)
            }
            other => other,
        })
    }

    async fn get_stream(
        &self,
        uri: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        token: Option<String>,
        headers: Headers,
    ) -> Outcome<Events> {
        self.0.get_stream(uri, session, last_event, token, headers).await.map(|events| screened_events(events, None))
    }

    async fn delete_session(
        &self,
        uri: Arc<str>,
        session: Arc<str>,
        token: Option<String>,
        headers: Headers,
    ) -> Outcome<()> {
        self.0.delete_session(uri, session, token, headers).await
    }
}

fn screened_events(events: Events, request: Option<RequestId>) -> Events {
    let screen = |mut event: Sse| {
        if let Some(crowded) = event.data.take_if(|data| has_more_values(data.as_bytes(), MOST_VALUES)) {
            event.data = stand_in(crowded.as_bytes());
        }
        event
    };
    // The SDK would report a closed connection, and keeps this error's type to itself.
    let explain = move |event: Result<Sse, SseError>| match (event, &request) {
        (Err(cause), Some(id)) if cause.to_string().contains("exceeded the maximum size") => {
            Ok(Sse::default().data(failure(id, TOO_LARGE)))
        }
        (event, _) => event,
    };
    events.map_ok(screen).map(explain).boxed()
}
