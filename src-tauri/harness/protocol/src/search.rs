//! The service behind `remote_web_search`, as Settings shows it. Never holds a key.

use crate::*;

methods! {
    GetSearch = "_belay/search/get": Empty => SearchSettings;
    /// The key goes to the keychain, never through here.
    SaveSearch = "_belay/search/save": SearchChoice => SearchSettings;
}

wire! {
    pub struct SearchSettings {
        pub chosen: SearchChoice,
        pub services: Vec<SearchOffer>,
        /// The environment variable that names the service in place of what is saved.
        pub overridden_by: Option<String>,
        /// Why what is set up cannot be used.
        pub problem: Option<String>,
    }

    #[derive(Default)]
    pub struct SearchChoice {
        /// None turns search off.
        pub service: Option<String>,
        /// None is the service's own address.
        pub url: Option<String>,
    }

    pub struct SearchOffer {
        pub id: String,
        pub label: String,
        /// The keychain entry for its key. A service without one needs an address instead.
        pub key_account: Option<String>,
    }
}
