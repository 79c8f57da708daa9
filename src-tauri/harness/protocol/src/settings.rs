//! Connecting to a model.

use crate::wire;

wire! {
    pub struct Settings {
        /// The model that sessions use, if one is set up.
        pub connection: Option<Connection>,
        /// The environment variables that override what is saved.
        pub overridden_by: Vec<String>,
        /// Why the saved settings or the environment cannot be used.
        pub problem: Option<String>,
        pub providers: Vec<ProviderInfo>,
        pub data_folder: String,
        pub version: String,
    }

    pub struct ProviderInfo {
        pub id: String,
        pub label: String,
        pub base_url: Option<String>,
        pub key_variable: Option<String>,
        /// That variable is set, so no key need be typed.
        pub key_in_environment: bool,
    }

    pub struct Connection {
        pub provider: String,
        pub base_url: String,
        pub model: String,
        pub context_window: Option<u64>,
        /// The keychain holds a key for this server. If not, the keychain is never opened.
        pub uses_key: bool,
    }

    /// A server to try. With no key given, the environment's or the saved one is used.
    #[ts(optional_fields)]
    pub struct ConnectionTest {
        pub provider: String,
        pub base_url: String,
        pub key: Option<String>,
        /// If given, this model is also sent a tiny request.
        pub model: Option<String>,
    }

    pub struct Server {
        pub provider: String,
        pub label: String,
        pub base_url: String,
        /// The name under which the keychain holds this server's key: its origin.
        pub key_account: String,
        pub models: Vec<ModelChoice>,
    }

    pub struct ModelChoice {
        pub id: String,
        pub context_window: Option<u64>,
    }

    pub struct ServerList {
        pub servers: Vec<Server>,
    }

    pub struct KeyRequest {
        pub account: String,
    }

    pub struct KeyAnswer {
        pub key: Option<String>,
        /// Why the keychain could not be read.
        pub problem: Option<String>,
    }

    pub struct Empty {}
}
