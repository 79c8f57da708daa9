//! The models that are set up: the saved connections, after the one that the environment describes.

use std::path::Path;

use belay_config::{Connection, ModelEntry, ModelSettings, Overrides};
use belay_models::{Endpoint, ModelInfo, OLLAMA_WINDOW, Price, Provider, Tariff, catalogued};
use belay_protocol::FailureCode;

use super::{AUTO, variable};
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct Setup {
    pub links: Vec<Link>,
    pub auto_by_default: bool,
    pub auto_may_leave: bool,
    pub fixed_window: Option<u64>,
    pub overridden_by: Vec<&'static str>,
}

/// A connection whose address has been checked.
pub(super) struct Link {
    pub saved: Connection,
    /// Without its key and headers.
    pub endpoint: Endpoint,
    pub from_environment: bool,
}

/// One model of one connection.
#[derive(Clone, Copy)]
pub(super) struct Offer<'a> {
    pub link: &'a Link,
    pub model: &'a ModelEntry,
}

pub(super) struct Facts {
    pub window: Option<u64>,
    pub tariff: Option<Tariff>,
}

impl Setup {
    pub fn load(data_folder: &Path) -> Result<Self> {
        let (settings, overrides) = (ModelSettings::load(data_folder)?, Overrides::read(variable)?);
        let in_file = |saved: Connection| {
            let name = saved.name.clone();
            Link::new(saved).map_err(|error| {
                Error::new(FailureCode::NoModel, format!("The connection {name:?} in settings.json: {error}"))
            })
        };
        let mut links = settings.connections.into_iter().map(in_file).collect::<Result<Vec<_>>>()?;
        let described = described(&overrides, &links)?;
        let auto_by_default = settings.auto_by_default && described.is_none();
        links.splice(..0, described);
        if let Some(file) = overrides.certificate_file {
            links.iter_mut().for_each(|link| link.saved.certificate_file = Some(file.clone()));
        }
        let (fixed_window, overridden_by) = (overrides.context_window, overrides.names);
        Ok(Self { links, auto_by_default, auto_may_leave: settings.auto_may_leave, fixed_window, overridden_by })
    }

    /// The first is the default. A server that the environment names without a model hides the saved ones, so that a
    /// prompt meant for it goes nowhere else.
    pub fn offers(&self) -> impl Iterator<Item = Offer<'_>> {
        let links = self.links.iter().take_while(|link| !(link.from_environment && link.saved.models.is_empty()));
        links.flat_map(Link::offers)
    }

    pub fn default_choice(&self) -> Option<String> {
        let auto = self.auto_by_default && self.offers().nth(1).is_some();
        if auto { Some(AUTO.to_owned()) } else { self.offers().next().map(Offer::id) }
    }

    /// Some gateways have a model named `auto`.
    pub fn is_auto(&self, choice: &str) -> bool {
        if choice.is_empty() { self.auto_by_default } else { choice == AUTO && self.find(choice).is_none() }
    }

    pub fn find(&self, choice: &str) -> Option<Offer<'_>> {
        self.offers().find(|offer| choice.is_empty() || offer.id() == choice)
    }
}

/// The environment's connection. What it leaves out comes from the first saved one that agrees with the rest.
fn described(overrides: &Overrides, saved: &[Link]) -> Result<Option<Link>> {
    let Overrides { provider, base_url, model, .. } = overrides;
    if provider.is_none() && base_url.is_none() && (model.is_none() || saved.is_empty()) {
        return Ok(None);
    }
    let provider: Option<Provider> = provider.as_deref().map(str::parse).transpose()?;
    let agreeing = || {
        saved.iter().filter(move |link| {
            let address = base_url.as_deref().map(|url| Endpoint::new(link.endpoint.provider(), Some(url)));
            provider.is_none_or(|provider| provider == link.endpoint.provider())
                && address.is_none_or(|address| address.is_ok_and(|address| link.serves(&address)))
        })
    };
    let has_model = |link: &&Link| link.offers().any(|offer| Some(&offer.model.id) == model.as_ref());
    let mut connection = match agreeing().find(has_model).or_else(|| agreeing().next()) {
        Some(link) => link.saved.clone(),
        None => {
            let provider = provider.unwrap_or(Provider::OpenAiCompatible);
            let (name, provider) = (provider.label().to_owned(), provider.id().to_owned());
            Connection { name, provider, base_url: base_url.clone(), ..Connection::default() }
        }
    };
    if let Some(id) = model {
        connection.models.retain(|known| known.id == *id);
        connection.models.push(ModelEntry { id: id.clone(), ..ModelEntry::default() });
    }
    connection.models.truncate(1);
    Ok(Some(Link { from_environment: true, ..Link::new(connection)? }))
}

impl Link {
    pub fn new(saved: Connection) -> Result<Self> {
        let endpoint = Endpoint::new(saved.provider.parse()?, saved.base_url.as_deref())?;
        Ok(Self { saved, endpoint, from_environment: false })
    }

    pub fn offers(&self) -> impl Iterator<Item = Offer<'_>> {
        self.saved.models.iter().map(move |model| Offer { link: self, model })
    }

    pub fn serves(&self, endpoint: &Endpoint) -> bool {
        self.endpoint.base_url() == endpoint.base_url()
    }
}

impl Offer<'_> {
    pub fn id(self) -> String {
        let (name, model) = (&self.link.saved.name, &self.model.id);
        if self.link.from_environment { model.clone() } else { format!("{name}/{model}") }
    }

    /// A local Ollama passes its cloud models' requests on.
    pub fn is_local(self) -> bool {
        self.link.endpoint.is_loopback() && ![":cloud", "-cloud"].iter().any(|tag| self.model.id.ends_with(tag))
    }

    /// What the user set beats what the server lists, and that the catalogue, but no window beats the server's most.
    pub fn facts(self, fixed_window: Option<u64>, listed: Option<&ModelInfo>) -> Facts {
        let known = catalogued(&self.link.endpoint, &self.model.id);
        let told = (self.link.endpoint.provider() == Provider::Ollama).then_some(OLLAMA_WINDOW);
        let saved = self.model.context_window.filter(|&tokens| tokens > 0);
        let wanted = saved.or(listed.and_then(|listed| listed.context_window)).or(told).or(known.window);
        let largest = listed.and_then(|listed| listed.largest_window).unwrap_or(u64::MAX);
        let price = self.model.price.map(|price| Price {
            input: price.input,
            output: price.output,
            cache_read: price.cache_read,
            cache_write: price.cache_write,
        });
        Facts {
            window: fixed_window.or(wanted.map(|tokens| tokens.min(largest))),
            tariff: price.or(listed.and_then(|listed| listed.price)).map(Tariff::from).or(known.tariff),
        }
    }
}
