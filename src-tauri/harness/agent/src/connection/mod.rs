//! From settings and keys to a model. Settings are read afresh each time, since another process may change them.

mod auto;
mod keys;
mod saving;
mod settings;
mod setup;

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use belay_models::{Effort, ErrorKind, Model, ModelInfo};
use belay_protocol::FailureCode;
use parking_lot::Mutex;

pub use self::auto::Purpose;
use self::setup::{Offer, Setup};
use crate::{Client, Error, Result};

/// The choice that leaves the model to Belay.
pub const AUTO: &str = "auto";
/// For the meter, when nobody has said how large the window is.
const ASSUMED_WINDOW: u64 = 128_000;
/// How long Auto passes over a model that failed.
const REST: Duration = Duration::from_secs(300);

pub struct Connections {
    data_folder: PathBuf,
    /// By id. Kept between turns for their open connections and what they have learnt about their servers.
    models: Mutex<HashMap<String, Model>>,
    /// What servers said of their models in this run, by base URL and model.
    listed: Mutex<HashMap<(String, String), Option<ModelInfo>>>,
    /// When each model last failed under Auto, by id.
    failures: Mutex<HashMap<String, Instant>>,
}

/// What a session can be set to.
#[derive(Default)]
pub struct Choices {
    pub default: Option<String>,
    pub options: Vec<ModelOption>,
}

pub struct ModelOption {
    pub id: String,
    pub label: String,
    pub connection: String,
    pub efforts: &'static [Effort],
}

/// A model that is ready to be asked.
#[derive(Clone)]
pub struct Picked {
    pub model: Model,
    pub id: String,
    pub label: String,
    pub window: Window,
    /// Auto's reason, unless it stayed where it was.
    pub why: Option<String>,
}

/// The size of the context window, and whether that is only assumed.
#[derive(Clone, Copy)]
pub struct Window {
    pub tokens: u64,
    pub assumed: bool,
}

impl Default for Window {
    fn default() -> Self {
        Self::of(None)
    }
}

impl Window {
    pub fn of(tokens: Option<u64>) -> Self {
        Self { tokens: tokens.unwrap_or(ASSUMED_WINDOW), assumed: tokens.is_none() }
    }
}

impl Connections {
    pub fn new(data_folder: PathBuf) -> Self {
        Self { data_folder, models: Mutex::default(), listed: Mutex::default(), failures: Mutex::default() }
    }

    /// Touches neither the network nor the keychain. Empty if the settings cannot be read.
    pub fn options(&self) -> Choices {
        let Ok(setup) = self.setup() else { return Choices::default() };
        let mut options: Vec<_> = setup
            .offers()
            .map(|offer| ModelOption {
                id: offer.id(),
                label: offer.model.id.clone(),
                connection: offer.link.saved.name.clone(),
                efforts: belay_models::efforts(&offer.model.id),
            })
            .collect();
        if options.len() > 1 {
            let efforts = options.iter().map(|option| option.efforts).max_by_key(|all| all.len()).unwrap_or_default();
            options
                .insert(0, ModelOption { id: AUTO.into(), label: "Auto".into(), connection: String::new(), efforts });
        }
        Choices { default: setup.default_choice(), options }
    }

    /// The default choice, for a session to hold on to once it has begun: a later default may be another server.
    /// `None` if it is the environment's, which the next launch may name differently.
    pub fn lasting_default(&self) -> Option<String> {
        self.setup().ok().filter(|setup| setup.links.iter().all(|link| !link.from_environment))?.default_choice()
    }

    /// An empty `choice` is the default one. `client` is asked for the key, if one is needed.
    pub async fn pick(&self, choice: &str, purpose: Purpose<'_>, client: &dyn Client) -> Result<Picked> {
        let setup = self.setup()?;
        let (offer, why) = self.choose(&setup, choice, purpose)?;
        self.ready(&setup, offer, why, client).await
    }

    /// Under Auto, the model to go on with when `failed` is down.
    pub async fn next(
        &self,
        choice: &str,
        failed: &Picked,
        error: &belay_models::Error,
        client: &dyn Client,
    ) -> Option<Picked> {
        use ErrorKind::{Cut, Quota, RateLimit, Server, Timeout, Unreachable};
        let setup = self.setup().ok().filter(|setup| setup.is_auto(choice))?;
        if !matches!(error.kind(), Unreachable | Server | Timeout | Cut | RateLimit | Quota) {
            return None;
        }
        let whole_server = matches!(error.kind(), Unreachable | Quota);
        let on_it = setup.offers().filter(|offer| whole_server && offer.link.serves(failed.model.endpoint()));
        self.failures.lock().extend(on_it.map(Offer::id).chain([failed.id.clone()]).map(|id| (id, Instant::now())));
        for offer in auto::allowed(&setup).into_iter().filter(|offer| !self.is_resting(*offer)) {
            let why = format!("{} failed, and this is the next in your list. {error}", failed.label);
            if let Ok(picked) = self.ready(&setup, offer, Some(why), client).await {
                return Some(picked);
            }
        }
        None
    }

    /// The window of a model, or of the one that Auto would start on. Does not touch the keychain.
    pub fn window(&self, choice: &str) -> Window {
        let tokens = || {
            let setup = self.setup().ok()?;
            let (offer, _) = self.choose(&setup, choice, Purpose::Conversation { warm: None }).ok()?;
            self.facts(&setup, offer).window
        };
        Window::of(tokens())
    }

    /// Asks the server about the model, once in a run, unless there is nothing to learn. Returns whether the window
    /// changed. A local server knows the real one only once it has loaded the model, so call this after a reply.
    pub async fn learn(&self, picked: &Picked) -> bool {
        let (endpoint, model) = (picked.model.endpoint(), picked.model.id());
        let name = (endpoint.base_url().to_owned(), model.to_owned());
        if self.listed.lock().contains_key(&name) || self.setup().is_ok_and(|setup| setup.fixed_window.is_some()) {
            return false;
        }
        self.listed.lock().insert(name.clone(), None);
        let listed = belay_models::list_models(endpoint).await.unwrap_or_default();
        // Ollama lists the tag that may be left out when asking.
        let listed = listed
            .into_iter()
            .find(|listed| listed.id.trim_end_matches(":latest") == model.trim_end_matches(":latest"));
        self.listed.lock().insert(name, listed);
        let window = self.window(&picked.id);
        (window.tokens, window.assumed) != (picked.window.tokens, picked.window.assumed)
    }

    fn choose<'a>(&self, setup: &'a Setup, choice: &str, purpose: Purpose<'_>) -> Result<(Offer<'a>, Option<String>)> {
        let chosen = if setup.is_auto(choice) {
            auto::choose(setup, purpose, |offer| self.is_resting(offer), |offer| self.facts(setup, offer))
        } else {
            setup.find(choice).map(|offer| (offer, None))
        };
        chosen.ok_or_else(|| {
            let message = if setup.offers().next().is_some() {
                "This session's model is no longer set up. Choose another one."
            } else {
                "No model is set up. Choose one in Settings or with `belay auth login`, or set BELAY_PROVIDER, \
                 BELAY_BASE_URL and BELAY_MODEL."
            };
            Error::new(FailureCode::NoModel, message)
        })
    }

    async fn ready(&self, setup: &Setup, offer: Offer<'_>, why: Option<String>, client: &dyn Client) -> Result<Picked> {
        let endpoint = keys::unlock(offer.link, None, setup, &|account| client.key(account)).await?;
        let (id, label, facts) = (offer.id(), offer.model.id.clone(), self.facts(setup, offer));
        let mut models = self.models.lock();
        let known = models.remove(&id).filter(|model| *model.endpoint() == endpoint);
        let model = known.unwrap_or_else(|| Model::new(endpoint, &label));
        models.insert(id.clone(), model.clone());
        let model = model.with_window(facts.window).with_tariff(facts.tariff);
        Ok(Picked { model, id, label, window: Window::of(facts.window), why })
    }

    fn facts(&self, setup: &Setup, offer: Offer<'_>) -> setup::Facts {
        let name = (offer.link.endpoint.base_url().to_owned(), offer.model.id.clone());
        offer.facts(setup.fixed_window, self.listed.lock().get(&name).and_then(Option::as_ref))
    }

    fn is_resting(&self, offer: Offer<'_>) -> bool {
        self.failures.lock().get(&offer.id()).is_some_and(|failed| failed.elapsed() < REST)
    }

    fn setup(&self) -> Result<Setup> {
        Setup::load(&self.data_folder)
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}
