//! Connecting to models. No message from the harness holds a key or a secret header's value.

use crate::*;

methods! {
    GetSettings = "_belay/settings/get": Empty => Settings;
    /// Looks for model servers on this machine.
    DiscoverServers = "_belay/connection/discover": Empty => ServerList;
    TestConnection = "_belay/connection/test": ConnectionTest => Server;
    SaveConnection = "_belay/connection/save": Connection => Settings;
    RemoveConnection = "_belay/connection/remove": ConnectionRef => Settings;
    PreferModels = "_belay/connection/prefer": ModelPreferences => Settings;
    /// Makes a scratch project, and a session on it that plays a recorded script.
    StartTour = "_belay/tour/start": Empty => NewSession;
    /// Sent by the harness to a client that holds the keychain.
    GetKey = "_belay/key/get": KeyRequest => KeyAnswer;
}

wire! {
    pub struct Settings {
        /// The model that a new session starts on, if one is set up. Under Auto, the first in the list.
        pub connection: Option<Connection>,
        /// Every connection, in the order in which Auto tries them.
        pub connections: Vec<SavedConnection>,
        /// What a new session is set to: `auto`, or a model's `choice`.
        pub default_choice: Option<String>,
        /// Auto may use remote models although a local one is set up.
        pub auto_may_leave: bool,
        /// The environment variables that override what is saved.
        pub overridden_by: Vec<String>,
        /// Why the saved settings or the environment cannot be used.
        pub problem: Option<String>,
        pub providers: Vec<ProviderInfo>,
        pub data_folder: String,
        pub version: String,
    }

    /// A preset.
    pub struct ProviderInfo {
        pub id: String,
        pub label: String,
        /// `None` if the user must give one.
        pub base_url: Option<String>,
        /// The form of a base URL, for a placeholder.
        pub example_url: String,
        pub key_variable: Option<String>,
        /// That variable is set, so no key need be typed.
        pub key_in_environment: bool,
    }

    /// One model on one server. Saving it adds or replaces the connection, and adds or replaces this one of its models.
    /// What is left out stays as it was saved.
    #[derive(Default)]
    pub struct Connection {
        pub provider: String,
        pub base_url: String,
        pub model: String,
        /// In tokens. 0 leaves it to the server and the catalogue again. Ollama is told to use this size.
        pub context_window: Option<u64>,
        /// The keychain holds a key for this server. If not, the keychain is never opened for one.
        pub uses_key: bool,
        /// Which connection to replace. Without it, the one with this provider and base URL, or else a new one.
        #[ts(optional)]
        #[serde(skip_serializing_if = "Option::is_none")]
        pub name: Option<String>,
        #[ts(optional)]
        #[serde(skip_serializing_if = "Option::is_none")]
        pub headers: Option<Vec<Header>>,
        /// A PEM file of authorities to trust beside the system's. An empty text removes it.
        #[ts(optional)]
        #[serde(skip_serializing_if = "Option::is_none")]
        pub certificate_file: Option<String>,
        /// As the server listed it or the user typed it.
        #[ts(optional)]
        #[serde(skip_serializing_if = "Option::is_none")]
        pub price: Option<Price>,
        /// Do not make this model the default.
        #[ts(optional)]
        #[serde(skip_serializing_if = "Option::is_none")]
        pub keep_default: Option<bool>,
    }

    /// Sent with each request to a connection's origin.
    pub struct Header {
        pub name: String,
        /// A secret's value is given only to a test, and never saved: put it in the keychain, under the account that
        /// the test returns. Without it, a test uses the keychain's.
        pub value: Option<String>,
        /// Must be true for a name such as `Authorization` or `X-Api-Key`.
        #[serde(default)]
        pub secret: bool,
    }

    /// US dollars for a million tokens. A missing cache price is the input price.
    #[derive(Copy)]
    pub struct Price {
        pub input: f64,
        pub output: f64,
        pub cache_read: Option<f64>,
        pub cache_write: Option<f64>,
    }

    pub struct SavedConnection {
        /// Unique.
        pub name: String,
        pub provider: String,
        pub base_url: String,
        pub uses_key: bool,
        pub headers: Vec<Header>,
        pub certificate_file: Option<String>,
        /// The server is on this computer.
        pub local: bool,
        /// The environment describes it, so it cannot be changed or removed here.
        pub from_environment: bool,
        /// The keychain entries that no other connection uses. Forget them when it is removed.
        pub own_accounts: Vec<String>,
        pub models: Vec<SavedModel>,
    }

    pub struct SavedModel {
        pub id: String,
        /// Its value in the session's `model` option and in `defaultChoice`.
        pub choice: String,
        /// The window in effect. `None` if nobody knows it, and the user should be asked.
        pub context_window: Option<u64>,
        pub price: Option<Price>,
    }

    /// Removes one model or, without `model`, the connection. A connection goes with its last model.
    #[ts(optional_fields)]
    pub struct ConnectionRef {
        pub name: String,
        pub model: Option<String>,
    }

    /// What is left out stays as it is.
    #[ts(optional_fields)]
    pub struct ModelPreferences {
        /// `auto`, or a model's `choice`, which also moves that model to the top of the list.
        pub default_choice: Option<String>,
        pub auto_may_leave: Option<bool>,
    }

    /// A server to try. What is left out comes from the environment or the saved connection to that server.
    #[derive(Default)]
    #[ts(optional_fields)]
    pub struct ConnectionTest {
        pub provider: String,
        pub base_url: String,
        pub key: Option<String>,
        /// If given, this model is also sent a tiny request.
        pub model: Option<String>,
        pub headers: Option<Vec<Header>>,
        pub certificate_file: Option<String>,
    }

    pub struct Server {
        pub provider: String,
        pub label: String,
        pub base_url: String,
        /// The name under which the keychain holds this server's key: its origin.
        pub key_account: String,
        /// The same for each secret header, by the header's name.
        pub header_accounts: std::collections::BTreeMap<String, String>,
        pub models: Vec<ModelChoice>,
    }

    pub struct ModelChoice {
        pub id: String,
        /// From the server, else the catalogue.
        pub context_window: Option<u64>,
        /// The server's own price, to be saved with the model. The catalogue's needs no saving.
        pub price: Option<Price>,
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
