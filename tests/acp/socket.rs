//! The way to a `belay serve`: its link, and WebSockets to it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};
use std::sync::mpsc;

use futures::{SinkExt, StreamExt};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::handshake::client::Request;
use tokio_tungstenite::tungstenite::stream::MaybeTlsStream;
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

use crate::client::{Input, Process};

#[derive(Clone, Debug)]
pub struct Link {
    /// Host and port.
    pub address: String,
    pub token: String,
}

pub type Socket = WebSocket<MaybeTlsStream<TcpStream>>;

impl Link {
    pub fn start(mut command: Command) -> (Process, Self) {
        let (mut process, mut line) = (Process(Some(command.stdout(Stdio::piped()).spawn().unwrap())), String::new());
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        (process, Self::read(&line))
    }

    pub fn read(link: &str) -> Self {
        let (address, fragment) = link.trim().split_once("://").unwrap().1.split_once('/').unwrap();
        Self { address: address.to_owned(), token: fragment.trim_start_matches("#token=").to_owned() }
    }

    pub fn bearer(&self) -> String {
        format!("Bearer {}", self.token)
    }

    pub fn request(&self) -> Request {
        self.request_with(&[("authorization", &self.bearer())])
    }

    pub fn request_with(&self, headers: &[(&'static str, &str)]) -> Request {
        let mut request = format!("ws://{}/acp", self.address).into_client_request().unwrap();
        for (name, value) in headers {
            request.headers_mut().insert(*name, value.parse().unwrap());
        }
        request
    }

    /// A socket that nothing reads by itself, or the status with which it was refused.
    pub fn try_socket(&self, headers: &[(&'static str, &str)]) -> Result<Socket, u16> {
        match tungstenite::connect(self.request_with(headers)) {
            Ok((socket, _)) => Ok(socket),
            Err(tungstenite::Error::Http(response)) => Err(response.status().as_u16()),
            Err(error) => panic!("{error}"),
        }
    }

    pub fn socket(&self) -> Socket {
        self.try_socket(&[("authorization", &self.bearer())]).unwrap()
    }

    /// `line` is a method and a path. Returns the status and the whole response.
    pub fn http(&self, line: &str, headers: &[(&str, &str)]) -> (u16, String) {
        self.http_over(TcpStream::connect(&self.address).unwrap(), line, headers)
    }

    pub fn http_over(&self, mut stream: impl Read + Write, line: &str, headers: &[(&str, &str)]) -> (u16, String) {
        let host = headers.iter().all(|(name, _)| *name != "host").then_some(("host", self.address.as_str()));
        let head: String = headers.iter().chain(&host).map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        stream.write_all(format!("{line} HTTP/1.1\r\n{head}connection: close\r\n\r\n").as_bytes()).unwrap();
        let mut response = Vec::new();
        stream.read_to_end(&mut response).unwrap();
        let response = String::from_utf8_lossy(&response).into_owned();
        (response[9..12].parse().unwrap(), response)
    }
}

/// Dropping the input ends the connection.
pub fn open(request: Request) -> (Input, mpsc::Receiver<String>) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let (socket, _) = runtime.block_on(tokio_tungstenite::connect_async_with_config(request, None, true)).unwrap();
    let ((output, mut input), (received, lines)) = (socket.split(), mpsc::channel());
    let (sent, to_send) = futures::channel::mpsc::unbounded();
    let carry = async move {
        let read = async {
            while let Some(Ok(message)) = input.next().await {
                if let Message::Text(text) = message {
                    received.send(text.to_string()).ok();
                }
            }
        };
        tokio::select! { () = read => {}, _ = to_send.map(Ok).forward(output.sink_map_err(drop)) => {} }
    };
    std::thread::spawn(move || runtime.block_on(carry));
    (Box::new(move |line| sent.unbounded_send(Message::text(String::from_utf8_lossy(line).as_ref())).unwrap()), lines)
}

/// Reads to the end, and returns the close code if there was one.
pub fn close_code(socket: &mut Socket) -> Option<u16> {
    loop {
        if let Message::Close(frame) = socket.read().ok()? {
            return frame.map(|frame| frame.code.into());
        }
    }
}
