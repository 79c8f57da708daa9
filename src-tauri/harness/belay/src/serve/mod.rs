//! `belay serve`: the same harness on a WebSocket, and the same UI in a browser.

mod access;
mod pages;
mod reach;
mod routes;
mod secret_file;
mod server;
mod sharing;
mod socket;
mod tls;

use std::error::Error;
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use belay_agent::Agent;

use self::access::Token;
use self::pages::Pages;
use self::reach::{Reach, Tunnel, USUAL_PORT};
use self::server::Server;
pub use self::sharing::Sharing;
use self::tls::Tls;
use crate::acp::{FAREWELL, Standing};

const EXAMPLES: &str = "Examples:
  belay serve                          For this machine; open the link that it prints
  belay serve --token-file token --tunnel https://belay.example.com
  belay serve --token-file token --listen 0.0.0.0:7420 --tls-cert chain.pem --tls-key key.pem";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// An address and port, or a port. Any address but loopback needs --tls-cert or --tunnel
    #[arg(long, value_name = "ADDR", default_value_t = (Ipv4Addr::LOCALHOST, USUAL_PORT).into(), value_parser = address)]
    listen: SocketAddr,
    /// Take the token from this file, in place of making a new one
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Serve TLS with this certificate chain, in PEM form
    #[arg(long, value_name = "FILE")]
    tls_cert: Option<PathBuf>,
    /// The certificate's private key, if it is in a file of its own
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// State that a tunnel or proxy at this address encrypts the way here. May be repeated
    #[arg(long, value_name = "URL")]
    tunnel: Vec<Tunnel>,
    /// Serve this build of the UI, in place of the one inside belay
    #[arg(long, value_name = "DIR")]
    ui: Option<PathBuf>,
    /// Free a session's memory and MCP servers once it has had no client and no work for this long
    #[arg(long, value_name = "SECONDS", default_value_t = 3600, value_parser = clap::value_parser!(u32).range(1..))]
    free_after: u32,
}

pub fn run(options: Options) -> Result<(), Box<dyn Error>> {
    let secrets = [&options.token_file, &options.tls_cert, &options.tls_key].into_iter().flatten();
    let secrets = secrets.map(std::path::absolute).collect::<Result<_, _>>()?;
    let tls = options.tls_cert.map(|file| Tls::read(&file, options.tls_key.as_deref())).transpose()?;
    let reach = Reach { address: options.listen, tls, tunnels: options.tunnel };
    let given = options.token_file.as_deref().map(access::read_token).transpose()?;
    let token = given.clone().unwrap_or_else(access::new_secret);
    let pages = match options.ui {
        Some(folder) => Pages::read(&folder).map_err(|cause| {
            format!("{} is not a build of Belay's UI, with index.html and assets: {cause}.", folder.display())
        })?,
        None => Pages::built_in(),
    };
    if pages.is_empty() {
        eprintln!("{}", pages::NO_UI);
    }
    #[cfg(unix)]
    allow_many_files();
    let agent = Arc::new(Agent::open(belay_credentials::create_data_folder()?)?);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        let asked_to_stop = stop_signal()?;
        let server = Server::start(agent.clone(), Standing::Remote, reach, Arc::new(Token::new(&token)), pages).await?;
        agent.become_host(secrets, crate::unattended::unattended());
        let fragment = if given.is_some() { String::new() } else { format!("#token={token}") };
        eprintln!("Listening on {}. Whoever has the token can run commands as you.", server.reach().address);
        println!("{}/{fragment}", server.reach().url());
        let freeing = agent.close_abandoned(Duration::from_secs(options.free_after.into()));
        tokio::select! { () = asked_to_stop => {}, () = freeing => {} }
        // Clients first: to them a closed session is one that is gone, and these will be here again.
        server.stop().await;
        tokio::time::timeout(FAREWELL, agent.close_all()).await.ok();
        Ok(())
    });
    runtime.shutdown_background();
    served
}

fn address(text: &str) -> Result<SocketAddr, String> {
    if let Ok(port) = text.parse::<u16>() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    let found =
        text.to_socket_addrs().map_err(|cause| format!("{cause}; an address is like 127.0.0.1:{USUAL_PORT}"))?;
    found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| "that name has no address".to_owned())
}

/// Each working session holds several, and a shell's usual limit is 256 or 1,024.
#[cfg(unix)]
fn allow_many_files() {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    // The most that macOS takes.
    const WANTED: u64 = 10_240;
    let limit = getrlimit(Resource::Nofile);
    let current = limit.current.map(|current| current.max(limit.maximum.unwrap_or(WANTED).min(WANTED)));
    setrlimit(Resource::Nofile, Rlimit { current, ..limit }).ok();
}

/// Listens from the moment that it is called.
#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
    })
}

#[cfg(windows)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::windows::{ctrl_c, ctrl_close, ctrl_shutdown};
    let (mut interrupt, mut close, mut shutdown) = (ctrl_c()?, ctrl_close()?, ctrl_shutdown()?);
    Ok(async move {
        tokio::select! { _ = interrupt.recv() => {}, _ = close.recv() => {}, _ = shutdown.recv() => {} }
    })
}
