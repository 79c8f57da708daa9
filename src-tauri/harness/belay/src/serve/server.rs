//! Accepts connections. Those that have shown no token yet cannot crowd out the ones that have.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use belay_agent::Agent;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use super::access::{Door, Failures};
use super::pages::Pages;
use super::reach::Reach;
use super::routes;
use crate::acp::{FAREWELL, Standing};

pub const MOST_SOCKETS: u32 = 512;
/// Connections that are not WebSockets. One more closes the oldest.
const MOST_CALLERS: usize = 128;
/// For TLS to be agreed, and then for each request's head.
const PATIENCE: Duration = Duration::from_secs(10);
const MOST_HEAD_BYTES: usize = 64 << 10;

/// Serves until it is dropped.
pub struct Server(Arc<Site>);

/// What every request to one server shares.
pub struct Site {
    pub agent: Arc<Agent>,
    pub standing: Standing,
    pub reach: Reach,
    pub door: Arc<dyn Door>,
    pub pages: Pages,
    pub failures: Mutex<Failures>,
    pub sockets: Arc<Semaphore>,
    pub stopping: CancellationToken,
}

impl Server {
    pub async fn start(
        agent: Arc<Agent>,
        standing: Standing,
        mut reach: Reach,
        door: Arc<dyn Door>,
        pages: Pages,
    ) -> Result<Self, String> {
        reach.check()?;
        let wanted = reach.address;
        let refuse = |cause: std::io::Error| match cause.kind() {
            std::io::ErrorKind::AddrInUse => format!("Another program listens on {wanted}. Choose another port."),
            std::io::ErrorKind::AddrNotAvailable => format!("{} is not an address of this machine.", wanted.ip()),
            _ => format!("Cannot listen on {wanted}: {cause}."),
        };
        let listener = TcpListener::bind(wanted).await.map_err(refuse)?;
        reach.address = listener.local_addr().map_err(refuse)?;
        let site = Arc::new(Site {
            agent,
            standing,
            reach,
            door,
            pages,
            failures: Mutex::default(),
            sockets: Arc::new(Semaphore::new(MOST_SOCKETS as usize)),
            stopping: CancellationToken::new(),
        });
        tokio::spawn(site.stopping.clone().run_until_cancelled_owned(accept(listener, site.clone())));
        Ok(Self(site))
    }

    pub fn reach(&self) -> &Reach {
        &self.0.reach
    }

    /// Tells the clients, and frees the port.
    pub async fn stop(self) {
        self.0.stopping.cancel();
        tokio::task::yield_now().await;
        tokio::time::timeout(FAREWELL, self.0.sockets.acquire_many(MOST_SOCKETS)).await.ok();
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.0.stopping.cancel();
    }
}

async fn accept(listener: TcpListener, site: Arc<Site>) {
    let router = routes::router(site.clone());
    let mut callers: VecDeque<JoinHandle<_>> = VecDeque::new();
    loop {
        let accepted = listener.accept().await;
        callers.retain(|caller| !caller.is_finished());
        if let Some(oldest) =
            (accepted.is_err() || callers.len() >= MOST_CALLERS).then(|| callers.pop_front()).flatten()
        {
            oldest.abort();
        }
        match accepted {
            Ok((stream, _)) => {
                let call = call(stream, site.clone(), router.clone());
                callers.push_back(tokio::spawn(site.stopping.clone().run_until_cancelled_owned(call)));
                // So that a caller is heard before a crowd behind it can push it out.
                tokio::task::yield_now().await;
            }
            // Most likely there are no file descriptors left, which passes.
            Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
        }
    }
}

async fn call(stream: TcpStream, site: Arc<Site>, router: Router) {
    stream.set_nodelay(true).ok();
    let Some(tls) = &site.reach.tls else { return answer(stream, router).await };
    if let Ok(Ok(stream)) = tokio::time::timeout(PATIENCE, tls.acceptor.accept(stream)).await {
        answer(stream, router).await;
    }
}

/// Ends when the connection does, or becomes a WebSocket.
async fn answer(stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static, router: Router) {
    let mut http = hyper::server::conn::http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(MOST_HEAD_BYTES);
    http.serve_connection(TokioIo::new(stream), TowerToHyperService::new(router)).with_upgrades().await.ok();
}
