//! ACP over one WebSocket. A client that stalls, floods or vanishes costs a bounded amount, and then its connection.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use agent_client_protocol::Lines;
use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade, close_code};
use futures::stream::{SplitSink, SplitStream};
use futures::{SinkExt, StreamExt};
use tokio::sync::{Notify, mpsc};
use tokio::time::{Instant, timeout};
use tokio_tungstenite::tungstenite;

use super::access::Holder;
use super::server::Site;
use crate::acp::{self, FAREWELL};
use crate::crowding::screened;

const MOST_MESSAGE_BYTES: usize = 32 << 20;
/// What may wait to be sent. It has room for the replay of a very long session.
const MOST_BACKLOG_BYTES: usize = 64 << 20;
/// Also keeps proxies from closing a quiet connection.
const PING_GAP: Duration = Duration::from_secs(20);
/// A client answers a ping only after reading all before it, so this finds one that has stalled as well.
const MOST_SILENCE: Duration = Duration::from_secs(60);

/// A close code, and the reason for it.
type Ending = (u16, &'static str);
const LEFT: Ending = (close_code::NORMAL, "");

#[derive(Default)]
struct Backlog {
    bytes: AtomicUsize,
    overflowed: Notify,
}

pub fn limit(upgrade: WebSocketUpgrade) -> WebSocketUpgrade {
    upgrade.max_message_size(MOST_MESSAGE_BYTES).max_frame_size(MOST_MESSAGE_BYTES).read_buffer_size(16 << 10)
}

pub async fn serve(socket: WebSocket, site: &Site, holder: &Holder) {
    let (mut output, input) = socket.split();
    let (received, incoming) = futures::channel::mpsc::channel(0);
    let (outgoing, waiting) = mpsc::unbounded_channel();
    let backlog = Arc::new(Backlog::default());
    let sink = futures::sink::unfold((outgoing, backlog.clone()), async |(outgoing, backlog), line: String| {
        if backlog.bytes.fetch_add(line.len(), Ordering::Relaxed) > MOST_BACKLOG_BYTES {
            backlog.overflowed.notify_one();
        } else {
            outgoing.send(line).ok();
        }
        Ok::<_, io::Error>((outgoing, backlog))
    });
    // It ends when its input does, however the socket ended, and so the sessions see every client leave in one way.
    let served = acp::serve_as(site.agent.clone(), site.standing.clone(), Lines::new(sink, incoming.map(Ok)));
    let carried = async {
        let (code, reason) = tokio::select! {
            biased;
            () = holder.revoked.cancelled() => (close_code::POLICY, "This device is no longer paired."),
            () = site.stopping.cancelled() => (close_code::AWAY, "Belay is stopping."),
            // Before anything is written, so that no message follows one that was left out.
            () = backlog.overflowed.notified() => (close_code::AGAIN, "The client is 64 MB behind. Load the session again."),
            _ = write(&mut output, waiting, &backlog) => LEFT,
            ending = read(input, received) => ending,
        };
        let farewell = async {
            output.send(Message::Close(Some(CloseFrame { code, reason: reason.into() }))).await.ok();
            output.close().await
        };
        timeout(FAREWELL, farewell).await.ok();
    };
    let _ = tokio::join!(served, carried);
}

async fn read(mut input: SplitStream<WebSocket>, mut received: futures::channel::mpsc::Sender<String>) -> Ending {
    loop {
        match timeout(MOST_SILENCE, input.next()).await {
            Err(_) => return (close_code::AWAY, "The client answered no ping for a minute."),
            Ok(None | Some(Ok(Message::Close(_)))) => return LEFT,
            Ok(Some(Ok(Message::Text(text)))) => {
                if !text.trim().is_empty() && received.send(screened(text.as_str()).to_owned()).await.is_err() {
                    return LEFT;
                }
            }
            Ok(Some(Ok(_))) => {}
            Ok(Some(Err(error))) => {
                return match error.into_inner().downcast_ref() {
                    Some(tungstenite::Error::Capacity(_)) => (close_code::SIZE, "A message may be 32 MB long."),
                    _ => (close_code::PROTOCOL, "That is not a WebSocket frame of UTF-8 text."),
                };
            }
        }
        // One message a round, so that a flood gets no more of the thread than any other client.
        tokio::task::yield_now().await;
    }
}

async fn write(
    output: &mut SplitSink<WebSocket, Message>,
    mut waiting: mpsc::UnboundedReceiver<String>,
    backlog: &Backlog,
) -> Result<(), axum::Error> {
    let mut pings = tokio::time::interval_at(Instant::now() + PING_GAP, PING_GAP);
    pings.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    loop {
        let message = tokio::select! {
            biased;
            _ = pings.tick() => Message::Ping(Default::default()),
            line = waiting.recv() => {
                let Some(line) = line else { return Ok(()) };
                backlog.bytes.fetch_sub(line.len(), Ordering::Relaxed);
                Message::text(line)
            }
        };
        output.feed(message).await?;
        if waiting.is_empty() {
            output.flush().await?;
        }
    }
}
