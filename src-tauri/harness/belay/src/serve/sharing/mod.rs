//! Lets paired devices into a harness that the desktop app started. Until it is asked, it reads and opens nothing.

mod devices;
mod network;

use std::net::{IpAddr, Ipv4Addr};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_agent::{Agent, Client};
use belay_protocol::{Invitation, SharingRoute, SharingState};
use qrcodegen::{QrCode, QrCodeEcc};
use tokio::sync::Mutex;

use self::devices::Devices;
use super::pages::{NO_UI, Pages};
use super::reach::Reach;
use super::server::Server;
use super::tls::Tls;
use crate::acp::Standing;

#[derive(Default)]
pub struct Sharing {
    devices: tokio::sync::OnceCell<Arc<Devices>>,
    server: Mutex<Option<Server>>,
}

impl Sharing {
    pub async fn state(&self) -> Result<SharingState, String> {
        let (devices, server) = (self.devices().await?, self.server.lock().await);
        let (reach, route) = (server.as_ref().map(Server::reach), devices.route());
        let made = reach.filter(|_| matches!(route, Some(SharingRoute::Network { .. })));
        Ok(SharingState {
            url: reach.map(Reach::url),
            fingerprint: made.and_then(|reach| reach.tls.as_ref()).map(Tls::fingerprint),
            route,
            addresses: network::addresses().iter().map(ToString::to_string).collect(),
            inviting: devices.is_inviting(),
            devices: devices.list(),
        })
    }

    /// `owner` is asked for the keys that a device's turns need.
    pub async fn start(&self, agent: Arc<Agent>, owner: Arc<dyn Client>, route: SharingRoute) -> Result<(), String> {
        let (devices, mut server) = (self.devices().await?, self.server.lock().await);
        // A window that reloads asks again.
        if server.is_some() && devices.route().as_ref() == Some(&route) {
            return Ok(());
        }
        let (reach, pages) = (reach(&route)?, Pages::built_in());
        if pages.is_empty() {
            return Err(NO_UI.to_owned());
        }
        if let Some(former) = server.take() {
            former.stop().await;
        }
        let started = Server::start(agent, Standing::Guest(owner), reach, devices.clone(), pages).await?;
        devices.remember(route).map_err(|cause| format!("Cannot save how Belay is shared: {cause}."))?;
        *server = Some(started);
        Ok(())
    }

    pub async fn stop(&self) -> Result<(), String> {
        if let Some(server) = self.server.lock().await.take() {
            server.stop().await;
        }
        self.devices().await?.withdraw_invitation();
        Ok(())
    }

    pub async fn invite(&self) -> Result<Invitation, String> {
        let url = self.state().await?.url.ok_or("Turn sharing on first.")?;
        let link = format!("{url}/#token={}", self.devices().await?.invite());
        let code =
            QrCode::encode_text(&link, QrCodeEcc::Medium).map_err(|_| "The address is too long for a QR code.")?;
        let row = |y| (0..code.size()).map(|x| if code.get_module(x, y) { '1' } else { '0' }).collect();
        Ok(Invitation { link, code: (0..code.size()).map(row).collect() })
    }

    pub async fn revoke(&self, device: &str) -> Result<(), String> {
        self.devices().await?.revoke(device).map_err(|cause| {
            format!("The device is out for now, but that could not be saved, so a restart would let it in: {cause}.")
        })
    }

    async fn devices(&self) -> Result<&Arc<Devices>, String> {
        self.devices.get_or_try_init(async || Devices::read(data_file("sharing.json")?).map(Arc::new)).await
    }
}

fn reach(route: &SharingRoute) -> Result<Reach, String> {
    let (address, port, tls, tunnels): (IpAddr, _, _, _) = match route {
        SharingRoute::Network { address, port } => {
            let address = address.parse().map_err(|_| format!("{address:?} is not an IP address."))?;
            (address, port, Some(network::certificate(&data_file("sharing.pem")?, address)?), Vec::new())
        }
        SharingRoute::Tunnel { url, port } => (Ipv4Addr::LOCALHOST.into(), port, None, vec![url.parse()?]),
        SharingRoute::Certificate { certificate_file, key_file, port } => {
            let tls = Tls::read(Path::new(certificate_file), key_file.as_deref().map(Path::new))?;
            tls.first_name().ok_or("The certificate must name this machine, with no wildcard.")?;
            (Ipv4Addr::UNSPECIFIED.into(), port, Some(tls), Vec::new())
        }
    };
    Ok(Reach { address: (address, *port).into(), tls, tunnels })
}

fn data_file(name: &str) -> Result<PathBuf, String> {
    belay_credentials::data_folder().map(|folder| folder.join(name)).map_err(|error| error.to_string())
}
