//! For clients on another device, and for the desktop app that lets them in.

use crate::*;

methods! {
    /// For a page, which cannot see WebSocket pings, to learn that its connection is alive.
    Ping = "_belay/ping": Empty => Empty;
    /// For a client that has no folder picker on the harness's machine.
    ListFolders = "_belay/folders/list": FolderRef => FolderList;
    /// For a client that has no keychain on the harness's machine. A key can never be read back.
    ChangeKey = "_belay/key/change": KeyChange => Empty;
    /// Only the client that started the harness may call the sharing methods.
    GetSharing = "_belay/sharing/get": Empty => SharingState;
    StartSharing = "_belay/sharing/start": SharingRoute => SharingState;
    /// Disconnects every device. They stay paired.
    StopSharing = "_belay/sharing/stop": Empty => SharingState;
    /// Withdraws the invitation before it.
    InviteDevice = "_belay/sharing/invite": Empty => Invitation;
    RevokeDevice = "_belay/sharing/revoke": DeviceRef => SharingState;
}

wire! {
    pub struct FolderRef {
        /// None is the home folder, for which a leading `~` stands too.
        pub path: Option<String>,
    }

    pub struct FolderList {
        pub path: String,
        pub parent: Option<String>,
        /// By name, without hidden ones.
        pub folders: Vec<Subfolder>,
        /// How many more there are than are listed.
        pub unlisted: u32,
    }

    pub struct Subfolder {
        pub name: String,
        pub path: String,
    }

    pub struct KeyChange {
        pub account: String,
        /// None forgets the key.
        pub key: Option<String>,
        /// Keep it in memory until the harness ends, and not in the keychain.
        #[serde(default)]
        pub hold: bool,
    }

    /// How a phone gets to this machine.
    #[serde(tag = "kind", rename_all_fields = "camelCase")]
    pub enum SharingRoute {
        /// One of this machine's addresses, with a certificate that Belay makes.
        Network { address: String, port: u16 },
        /// Belay listens on loopback, and the user's tunnel leads there from `url`.
        Tunnel { url: String, port: u16 },
        /// Every address of this machine.
        Certificate { certificate_file: String, key_file: Option<String>, port: u16 },
    }

    pub struct SharingState {
        /// Set while sharing is on.
        pub url: Option<String>,
        /// SHA-256 of the certificate that Belay made, while that is in use.
        pub fingerprint: Option<String>,
        /// The one in use, or else the last that was.
        pub route: Option<SharingRoute>,
        /// This machine's addresses on private networks.
        pub addresses: Vec<String>,
        /// An invitation has been neither used nor outlived.
        pub inviting: bool,
        pub devices: Vec<PairedDevice>,
    }

    pub struct PairedDevice {
        pub id: String,
        pub name: String,
        /// Milliseconds since 1970.
        pub paired_at: f64,
        pub connected: bool,
    }

    /// Pairs one device, within five minutes.
    pub struct Invitation {
        pub link: String,
        /// The link as a QR code: rows of `1` for dark and `0` for light, with no margin.
        pub code: Vec<String>,
    }

    pub struct DeviceRef {
        pub device_id: String,
    }
}
