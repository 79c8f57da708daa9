//! JSON messages to and from a host, over a WebSocket.

use std::time::Duration;

use belay_agent::{Error, Result};
use belay_protocol::{FailureCode, RemoteHost};
use belay_web::{Target, Upgraded};
use futures::{SinkExt, StreamExt};
use serde_json::Value;
use tokio::time::{Instant, timeout, timeout_at};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::client::generate_key;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};

use crate::crowding::is_crowded;

/// A host pings three times in as long.
const MOST_SILENCE: Duration = Duration::from_secs(60);
const MOST_MESSAGE_BYTES: usize = 64 << 20;

pub struct Socket {
    stream: WebSocketStream<Upgraded>,
    heard: Instant,
}

pub async fn connect(host: &RemoteHost, token: &str) -> Result<Socket> {
    let (name, token) = (&host.name, token.trim());
    if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(Error::new(FailureCode::HostToken, format!("{name} needs its token: one word of ASCII.")));
    }
    let unreachable = |cause: &str| Error::new(FailureCode::Host, format!("{name} cannot be reached. {cause}"));
    let target = Target::parse(&format!("{}/acp", host.address)).map_err(Error::invalid)?;
    let opened = belay_web::open_socket(&target, token, &generate_key()).await.map_err(|cause| unreachable(&cause))?;
    let connection = opened.map_err(|status| match status {
        401 => Error::new(FailureCode::HostToken, format!("{name} refused the token.")),
        403 | 421 => unreachable("It does not answer to this address. Name the address in its --tunnel option."),
        429 => unreachable("It has had too many failed attempts. Wait a minute."),
        500.. => unreachable(&format!("The server answered {status}.")),
        _ => unreachable(&format!("The server answered {status}, unlike `belay serve`. Check the address.")),
    })?;
    let limit = Some(MOST_MESSAGE_BYTES);
    let limits = WebSocketConfig::default().max_message_size(limit).max_frame_size(limit);
    Ok(Socket {
        stream: WebSocketStream::from_raw_socket(connection, Role::Client, Some(limits)).await,
        heard: Instant::now(),
    })
}

impl Socket {
    /// `None` if the connection is lost.
    pub async fn send(&mut self, mut message: Value) -> Option<()> {
        message["jsonrpc"] = "2.0".into();
        timeout(MOST_SILENCE, self.stream.send(Message::text(message.to_string()))).await.ok()?.ok()
    }

    /// `None` if the connection is lost. Loses nothing when cancelled.
    pub async fn receive(&mut self) -> Option<Value> {
        loop {
            let message = timeout_at(self.heard + MOST_SILENCE, self.stream.next()).await.ok()??.ok()?;
            self.heard = Instant::now();
            let Message::Text(text) = message else { continue };
            if is_crowded(&text) {
                return None;
            } else if let Ok(message @ Value::Object(_)) = serde_json::from_str(&text) {
                return Some(message);
            }
        }
    }
}
