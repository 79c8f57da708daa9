//! What Settings shows and tries. Nothing here changes a setting.

use belay_config::Connection as Saved;
use belay_models::{Candidate, Endpoint, Model, ModelInfo, Provider, catalogued};
use belay_protocol::{
    Connection, ConnectionTest, Header, ModelChoice, Price, ProviderInfo, SavedConnection, SavedModel, Server, Settings,
};

use super::keys::{self, Keychain};
use super::setup::{Link, Setup};
use super::{Connections, variable};
use crate::Result;

impl Connections {
    pub fn settings(&self) -> Settings {
        let (setup, problem) = match self.setup() {
            Ok(setup) => (setup, None),
            Err(error) => (Setup::default(), Some(error.to_string())),
        };
        let connection = setup.offers().next().map(|offer| Connection {
            provider: offer.link.endpoint.provider().id().to_owned(),
            base_url: offer.link.endpoint.base_url().to_owned(),
            model: offer.model.id.clone(),
            context_window: setup.fixed_window.or(offer.model.context_window),
            uses_key: offer.link.saved.uses_key,
            ..Connection::default()
        });
        let providers = Provider::ALL.map(|provider| ProviderInfo {
            id: provider.id().to_owned(),
            label: provider.label().to_owned(),
            base_url: provider.default_base_url().map(str::to_owned),
            example_url: provider.example_url().to_owned(),
            key_variable: provider.key_variable().map(str::to_owned),
            key_in_environment: provider.key_variable().and_then(variable).is_some(),
        });
        Settings {
            connection,
            connections: setup.links.iter().map(|link| self.describe(&setup, link)).collect(),
            default_choice: setup.default_choice(),
            auto_may_leave: setup.auto_may_leave,
            overridden_by: setup.overridden_by.iter().map(|&name| name.to_owned()).collect(),
            problem,
            providers: providers.into(),
            data_folder: self.data_folder.display().to_string(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
        }
    }

    pub async fn discover(&self) -> Vec<Server> {
        let found = belay_models::discover(Candidate::usual()).await;
        found.into_iter().map(|local| server(&local.endpoint, &[], local.models)).collect()
    }

    pub async fn test(&self, test: ConnectionTest, keychain: &Keychain<'_>) -> Result<Server> {
        let setup = self.setup().unwrap_or_default();
        let mut link = Link::new(Saved { provider: test.provider, base_url: Some(test.base_url), ..Saved::default() })?;
        let same_origin = || setup.links.iter().filter(|other| other.endpoint.origin() == link.endpoint.origin());
        let known = setup.links.iter().find(|other| other.serves(&link.endpoint)).map(|known| known.saved.clone());
        let known = known.unwrap_or_default();
        let certificate_file = test.certificate_file.or(known.certificate_file).filter(|file| !file.trim().is_empty());
        link.saved = Saved {
            uses_key: same_origin().any(|other| other.saved.uses_key),
            headers: test.headers.unwrap_or(known.headers),
            certificate_file: variable("BELAY_CERTIFICATE_FILE").or(certificate_file),
            ..link.saved
        };
        let endpoint = keys::unlock(&link, test.key.filter(|key| !key.trim().is_empty()), &setup, keychain).await?;
        let listed = belay_models::list_models(&endpoint).await;
        let Some(id) = test.model else { return Ok(server(&endpoint, &link.saved.headers, listed?)) };
        // Some servers have no list. One that answers is good enough.
        let listed = listed.unwrap_or_default();
        // Ollama would load the model a second time for another window.
        let window = listed.iter().find(|model| model.id == id).and_then(|model| model.context_window);
        Model::new(endpoint.clone(), id).with_window(window).check().await?;
        Ok(server(&endpoint, &link.saved.headers, listed))
    }

    fn describe(&self, setup: &Setup, link: &Link) -> SavedConnection {
        let others = setup.links.iter().filter(|other| !other.from_environment && other.saved.name != link.saved.name);
        let shared: Vec<_> = others.flat_map(keys::accounts).collect();
        let models = link.offers().map(|offer| {
            let facts = self.facts(setup, offer);
            let price = facts.tariff.map(|tariff| shown(tariff.usual));
            SavedModel { id: offer.model.id.clone(), choice: offer.id(), context_window: facts.window, price }
        });
        SavedConnection {
            name: link.saved.name.clone(),
            provider: link.endpoint.provider().id().to_owned(),
            base_url: link.endpoint.base_url().to_owned(),
            uses_key: link.saved.uses_key,
            headers: link.saved.headers.iter().cloned().map(without_secret).collect(),
            certificate_file: link.saved.certificate_file.clone(),
            local: link.endpoint.is_loopback(),
            from_environment: link.from_environment,
            own_accounts: keys::accounts(link).into_iter().filter(|account| !shared.contains(account)).collect(),
            models: models.collect(),
        }
    }
}

pub(super) fn without_secret(header: Header) -> Header {
    Header { value: header.value.filter(|_| !header.secret), ..header }
}

fn server(endpoint: &Endpoint, headers: &[Header], models: Vec<ModelInfo>) -> Server {
    let secrets = headers.iter().filter(|header| header.secret);
    let choice = |model: ModelInfo| ModelChoice {
        context_window: model.context_window.or_else(|| catalogued(endpoint, &model.id).window),
        price: model.price.map(shown),
        id: model.id,
    };
    Server {
        provider: endpoint.provider().id().to_owned(),
        label: endpoint.provider().label().to_owned(),
        base_url: endpoint.base_url().to_owned(),
        key_account: endpoint.origin(),
        header_accounts: secrets
            .map(|header| (header.name.clone(), keys::header_account(endpoint, &header.name)))
            .collect(),
        models: models.into_iter().map(choice).collect(),
    }
}

fn shown(belay_models::Price { input, output, cache_read, cache_write }: belay_models::Price) -> Price {
    Price { input, output, cache_read, cache_write }
}
