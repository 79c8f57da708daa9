//! Sessions in a clone on a host, and the other hosts whose sessions a harness relays.
//!
//! A relayed session's id is `ID@HOST`. Every method takes it as it takes any other.

use crate::*;

methods! {
    /// Answers once the clone is there. The set-up command and the prompt go on with no client.
    StartCloud = "_belay/cloud/start": CloudStart => NewSession;
    GetCloud = "_belay/cloud/get": SessionRef => CloudState;
    /// Answers at once, and goes on as after a start.
    SetUpCloud = "_belay/cloud/setup": CloudSetup => Empty;
    DeliverCloud = "_belay/cloud/deliver": CloudDelivery => CloudState;
    ListHosts = "_belay/hosts/list": Empty => Hosts;
    /// Tries the token, and saves all but that. The client keeps it in the keychain, under the answer's `account`.
    AddHost = "_belay/hosts/add": NewHost => RemoteHost;
    RemoveHost = "_belay/hosts/remove": HostRef => Empty;
    /// The most recently used, up to a page of `session/list`.
    ListHostSessions = "_belay/hosts/sessions": HostRef => HostSessions;
}

/// A relayed session's id on its host, and that host's name.
pub fn split_relayed(session: &str) -> Option<(&str, &str)> {
    session.split_once('@')
}

wire! {
    #[derive(Default)]
    #[serde(default)]
    pub struct CloudStart {
        /// With none, this harness is the host.
        pub host: Option<String>,
        pub url: String,
        /// Empty for the repository's default.
        pub base: String,
        /// Sending it approves it. It runs with network.
        pub setup: String,
        pub prompt: String,
        /// Deliver only when asked, not after each finished turn.
        pub hold: bool,
    }

    pub struct CloudSetup {
        pub session_id: String,
        /// Empty to go on without one.
        pub command: String,
    }

    pub struct CloudDelivery {
        pub session_id: String,
        /// In place of the session's own, from now on.
        pub branch: Option<String>,
    }

    pub struct CloudState {
        pub url: String,
        pub base: String,
        pub branch: String,
        pub setup: String,
        pub hold: bool,
        /// The first prompt, until it has entered the conversation.
        pub waiting: Option<String>,
        pub pushed: Option<Pushed>,
        /// Why the work has stopped.
        pub problem: Option<CloudProblem>,
    }

    pub struct Pushed {
        pub branch: String,
        pub commit: String,
        pub pull_request: Option<String>,
    }

    pub struct CloudProblem {
        pub stage: CloudStage,
        pub message: String,
    }

    #[derive(Copy, Eq)]
    pub enum CloudStage {
        Setup,
        Turn,
        Delivery,
    }

    pub struct Hosts {
        pub hosts: Vec<RemoteHost>,
        /// This harness is a host itself.
        pub serving: bool,
    }

    pub struct RemoteHost {
        pub name: String,
        pub address: String,
        /// The keychain entry for its token.
        pub account: String,
    }

    pub struct NewHost {
        pub address: String,
        /// Empty for the name in the address.
        pub name: String,
        pub token: String,
        /// The user states that a tunnel encrypts the way to this `http` address.
        pub tunnel: bool,
    }

    pub struct HostRef {
        pub name: String,
    }

    pub struct HostSessions {
        pub sessions: Vec<SessionSummary>,
    }
}
