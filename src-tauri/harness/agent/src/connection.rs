//! From settings and keys to a model. A key goes only to the server that it was given for.

use std::collections::HashMap;
use std::path::PathBuf;

use belay_config::{Connection as Saved, ModelSettings};
use belay_models::{Candidate, Endpoint, Key, Model, ModelInfo, Provider};
use belay_protocol::{Connection, ConnectionTest, FailureCode, ModelChoice, ProviderInfo, Server, Settings};
use parking_lot::Mutex;

use crate::{Client, Error, Result};

/// For the meter, when nobody has said how large the window is.
const ASSUMED_WINDOW: u64 = 128_000;

pub struct Connections {
    data_folder: PathBuf,
    /// Kept between turns for its open connections.
    last: Mutex<Option<Model>>,
    /// What servers said when asked for a window, by base URL and model.
    windows: Mutex<HashMap<(String, String), Option<u64>>>,
}

/// The size of the context window, and whether that is only assumed.
#[derive(Clone, Copy)]
pub struct Window {
    pub tokens: u64,
    pub assumed: bool,
}

impl Window {
    pub fn of(tokens: Option<u64>) -> Self {
        Self { tokens: tokens.unwrap_or(ASSUMED_WINDOW), assumed: tokens.is_none() }
    }
}

impl Connections {
    pub(crate) fn new(data_folder: PathBuf) -> Self {
        Self { data_folder, last: Mutex::default(), windows: Mutex::default() }
    }

    /// Reads the settings afresh, since the user or another process may have changed them.
    pub(crate) async fn model(&self, client: &dyn Client) -> Result<(Model, Window)> {
        let settings = self.load()?;
        let Some((endpoint, id)) = chosen(&settings.connection)? else {
            let advice = "Choose one in Settings, or set BELAY_PROVIDER, BELAY_BASE_URL and BELAY_MODEL.";
            return Err(Error::new(FailureCode::NoModel, format!("No model is set up. {advice}")));
        };
        let endpoint = with_key(endpoint, &settings, client).await?;
        let mut last = self.last.lock();
        let known = last.take().filter(|model| model.id() == id && *model.endpoint() == endpoint);
        let model = last.insert(known.unwrap_or_else(|| Model::new(endpoint, id)));
        Ok((model.clone(), self.window(&settings.connection)))
    }

    /// The name and window of the model in use, without touching the keychain.
    pub(crate) fn in_use(&self) -> (Option<String>, Window) {
        let connection = self.load().map(|settings| settings.connection).unwrap_or_default();
        (connection.model.clone(), self.window(&connection))
    }

    /// Asks the server for the model's window, once in a run. Returns whether that told us anything.
    pub(crate) async fn learn_window(&self, model: &Model) -> bool {
        let name = (model.endpoint().base_url().to_owned(), model.id().to_owned());
        if self.windows.lock().contains_key(&name) {
            return false;
        }
        let listed = belay_models::list_models(model.endpoint()).await.unwrap_or_default();
        let tokens = listed.into_iter().find(|listed| listed.id == model.id()).and_then(|listed| listed.context_window);
        self.windows.lock().insert(name, tokens);
        tokens.is_some()
    }

    fn window(&self, saved: &Saved) -> Window {
        let learnt = || {
            let (endpoint, model) = chosen(saved).ok()??;
            *self.windows.lock().get(&(endpoint.base_url().to_owned(), model.to_owned()))?
        };
        Window::of(saved.context_window.or_else(learnt))
    }

    pub fn settings(&self) -> Settings {
        let describe = || -> Result<_> {
            let ModelSettings { connection: saved, overridden_by } = self.load()?;
            let connection = chosen(&saved)?.map(|(endpoint, model)| Connection {
                provider: endpoint.provider().id().to_owned(),
                base_url: endpoint.base_url().to_owned(),
                model: model.to_owned(),
                context_window: saved.context_window,
                uses_key: saved.uses_key,
                name: None,
                headers: None,
                certificate_file: None,
                price: None,
                keep_default: None,
            });
            Ok((connection, overridden_by.into_iter().map(str::to_owned).collect()))
        };
        let described = describe();
        let problem = described.as_ref().err().map(Error::to_string);
        let (connection, overridden_by) = described.unwrap_or_default();
        let providers = Provider::ALL.map(|provider| ProviderInfo {
            id: provider.id().to_owned(),
            label: provider.label().to_owned(),
            example_url: String::new(),
            base_url: provider.default_base_url().map(str::to_owned),
            key_variable: provider.key_variable().map(str::to_owned),
            key_in_environment: provider.key_variable().and_then(variable).is_some(),
        });
        let (data_folder, version) = (self.data_folder.display().to_string(), env!("CARGO_PKG_VERSION").to_owned());
        Settings {
            connections: Vec::new(),
            default_choice: None,
            auto_may_leave: false,
            connection,
            overridden_by,
            problem,
            providers: providers.into(),
            data_folder,
            version,
        }
    }

    pub async fn discover(&self) -> Vec<Server> {
        let found = belay_models::discover(Candidate::usual()).await;
        found.into_iter().map(|local| server(local.name, &local.endpoint, local.models)).collect()
    }

    pub async fn test(&self, test: ConnectionTest, client: &dyn Client) -> Result<Server> {
        let endpoint = Endpoint::new(test.provider.parse()?, Some(&test.base_url))?;
        let endpoint = match test.key.filter(|key| !key.trim().is_empty()) {
            Some(key) => endpoint.with_key(Some(Key::new(&key)?)),
            None => with_key(endpoint, &self.load().unwrap_or_default(), client).await?,
        };
        let models = match test.model {
            Some(model) => {
                Model::new(endpoint.clone(), model).check().await?;
                // Some servers have no list. One that answers is good enough.
                belay_models::list_models(&endpoint).await.unwrap_or_default()
            }
            None => belay_models::list_models(&endpoint).await?,
        };
        Ok(server(endpoint.provider().label(), &endpoint, models))
    }

    pub(crate) fn save(&self, connection: Connection) -> Result<()> {
        let endpoint = Endpoint::new(connection.provider.parse()?, Some(&connection.base_url))?;
        if connection.model.trim().is_empty() {
            return Err(Error::invalid("Name the model to use."));
        }
        let saved = Saved {
            provider: Some(endpoint.provider().id().to_owned()),
            base_url: Some(endpoint.base_url().to_owned()),
            model: Some(connection.model.trim().to_owned()),
            context_window: connection.context_window.filter(|&tokens| tokens > 0),
            uses_key: connection.uses_key,
        };
        Ok(saved.save(&self.data_folder)?)
    }

    fn load(&self) -> Result<ModelSettings> {
        Ok(ModelSettings::load(&self.data_folder, variable)?)
    }
}

/// The server and the model, if both are given. A base URL alone means a compatible server.
fn chosen(saved: &Saved) -> Result<Option<(Endpoint, &str)>> {
    let provider = match (&saved.provider, &saved.base_url) {
        (Some(provider), _) => provider.parse()?,
        (None, Some(_)) => Provider::OpenAiCompatible,
        (None, None) => return Ok(None),
    };
    let endpoint = Endpoint::new(provider, saved.base_url.as_deref())?;
    Ok(saved.model.as_deref().map(|model| (endpoint, model)))
}

async fn with_key(endpoint: Endpoint, settings: &ModelSettings, client: &dyn Client) -> Result<Endpoint> {
    let in_use =
        chosen(&settings.connection).ok().flatten().is_some_and(|(used, _)| used.origin() == endpoint.origin());
    // A provider's variable is for its own service, or for the server that the same environment names.
    let named_beside = in_use && settings.overridden_by.contains(&"BELAY_BASE_URL");
    let usual = endpoint.provider().key_variable().filter(|_| endpoint.needs_key() || named_beside);
    let key = match [in_use.then_some("BELAY_API_KEY"), usual].into_iter().flatten().find_map(variable) {
        Some(key) => Some(key),
        None if (in_use && settings.connection.uses_key) || endpoint.needs_key() => {
            client.key(&endpoint.origin()).await.map_err(|problem| Error::new(FailureCode::Key, problem))?
        }
        None => None,
    };
    Ok(endpoint.with_key(key.as_deref().map(Key::new).transpose()?))
}

fn server(label: &str, endpoint: &Endpoint, models: Vec<ModelInfo>) -> Server {
    Server {
        provider: endpoint.provider().id().to_owned(),
        label: label.to_owned(),
        base_url: endpoint.base_url().to_owned(),
        key_account: endpoint.origin(),
        header_accounts: Default::default(),
        models: models
            .into_iter()
            .map(|model| ModelChoice { id: model.id, context_window: model.context_window, price: None })
            .collect(),
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}
