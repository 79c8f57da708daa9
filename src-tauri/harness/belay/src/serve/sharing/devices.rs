//! The paired devices. Only hashes of their secrets are kept, so the file lets nobody in.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use belay_config::write_whole;
use belay_protocol::{PairedDevice, SharingRoute};
use blake3::Hash;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::serve::access::{Door, Holder, Pass, hash, new_secret};

const INVITATION_LIFE: Duration = Duration::from_secs(300);

pub struct Devices {
    file: PathBuf,
    state: Mutex<State>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct State {
    route: Option<SharingRoute>,
    devices: Vec<Device>,
    /// By the wall clock, which goes on while the machine sleeps.
    #[serde(skip)]
    invitation: Option<(Hash, SystemTime)>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Device {
    id: String,
    name: String,
    paired_at: i64,
    #[serde(with = "hashes")]
    hashes: Arc<Holder>,
}

impl Devices {
    pub fn read(file: PathBuf) -> Result<Self, String> {
        let state = match std::fs::read(&file) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(State::default()),
            bytes => bytes.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)),
        };
        let state = state.map_err(|cause| {
            format!("Cannot read {}: {cause}. Delete it, and pair each device again.", file.display())
        })?;
        Ok(Self { file, state: Mutex::new(state) })
    }

    pub fn list(&self) -> Vec<PairedDevice> {
        let describe = |device: &Device| PairedDevice {
            id: device.id.clone(),
            name: device.name.clone(),
            paired_at: device.paired_at as f64,
            connected: Arc::strong_count(&device.hashes) > 1,
        };
        self.state.lock().devices.iter().map(describe).collect()
    }

    pub fn route(&self) -> Option<SharingRoute> {
        self.state.lock().route.clone()
    }

    pub fn remember(&self, route: SharingRoute) -> io::Result<()> {
        let mut state = self.state.lock();
        state.route = Some(route);
        self.save(&state)
    }

    pub fn invite(&self) -> String {
        let token = new_secret();
        self.state.lock().invitation = Some((hash(&token), SystemTime::now() + INVITATION_LIFE));
        token
    }

    pub fn is_inviting(&self) -> bool {
        self.state.lock().invited().is_some()
    }

    pub fn withdraw_invitation(&self) {
        self.state.lock().invitation = None;
    }

    /// The device is out even if the file cannot be written.
    pub fn revoke(&self, id: &str) -> io::Result<()> {
        let mut state = self.state.lock();
        state.devices.extract_if(.., |device| device.id == id).for_each(|device| device.hashes.revoked.cancel());
        self.save(&state)
    }

    fn save(&self, state: &State) -> io::Result<()> {
        write_whole(&self.file, &serde_json::to_vec_pretty(state)?)
    }
}

impl State {
    fn invited(&self) -> Option<Hash> {
        self.invitation.filter(|(_, until)| SystemTime::now() < *until).map(|(token, _)| token)
    }
}

impl Door for Devices {
    /// An invitation is only for trading.
    fn by_token(&self, _: &str) -> Option<Arc<Holder>> {
        None
    }

    fn by_cookie(&self, cookie: &str) -> Option<Arc<Holder>> {
        let (state, cookie) = (self.state.lock(), hash(cookie));
        state.devices.iter().find(|device| device.hashes.cookie == cookie).map(|device| device.hashes.clone())
    }

    fn trade(&self, token: &str, browser: &str) -> io::Result<Option<Pass>> {
        let mut state = self.state.lock();
        if state.invited() != Some(hash(token)) {
            return Ok(None);
        }
        let pass = Pass::from_secret(&new_secret());
        let mut next = State { invitation: None, ..state.clone() };
        next.devices.push(Device {
            id: new_secret()[..12].to_owned(),
            name: name_of(browser),
            paired_at: jiff::Timestamp::now().as_millisecond(),
            hashes: Arc::new(pass.holder()),
        });
        self.save(&next)?;
        *state = next;
        Ok(Some(pass))
    }

    fn refusal(&self) -> &'static str {
        "That code has been used, or is over five minutes old. Show a new one in the desktop app."
    }
}

/// Made of known words only, since a device could call itself anything.
fn name_of(user_agent: &str) -> String {
    let first =
        |known: &[(&str, &'static str)]| known.iter().find(|(mark, _)| user_agent.contains(mark)).map(|known| known.1);
    let browsers = [
        ("Edg", "Edge"),
        ("Firefox", "Firefox"),
        ("FxiOS", "Firefox"),
        ("Chrome", "Chrome"),
        ("CriOS", "Chrome"),
        ("Safari", "Safari"),
    ];
    let systems = [
        ("iPhone", "iPhone"),
        ("iPad", "iPad"),
        ("Android", "Android"),
        ("Macintosh", "Mac"),
        ("Windows", "Windows"),
        ("Linux", "Linux"),
    ];
    format!("{} on {}", first(&browsers).unwrap_or("A browser"), first(&systems).unwrap_or("a device"))
}

mod hashes {
    use serde::{Deserializer, Serializer, de::Error};

    use super::*;

    pub fn serialize<S: Serializer>(holder: &Holder, serializer: S) -> Result<S::Ok, S::Error> {
        [holder.cookie, holder.proof].map(|hash| hash.to_string()).serialize(serializer)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Arc<Holder>, D::Error> {
        let [cookie, proof] =
            <[String; 2]>::deserialize(deserializer)?.map(|hex| hex.parse().map_err(D::Error::custom));
        Ok(Arc::new(Holder { cookie: cookie?, proof: proof?, revoked: Default::default() }))
    }
}
