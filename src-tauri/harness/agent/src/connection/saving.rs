//! Changes the saved connections. No secret is ever written.

use belay_config::{Connection as Saved, ModelEntry, ModelSettings};
use belay_models::{Endpoint, Provider};
use belay_protocol::{Connection, ConnectionRef, Header, ModelPreferences, Price};

use super::settings::without_secret;
use super::setup::Link;
use super::{AUTO, Connections};
use crate::{Error, Result};

/// Parts of the names of headers that carry credentials.
const SECRET_SIGNS: &[&str] = &["auth", "key", "token", "secret", "cookie", "password"];

impl Connections {
    /// Whether [`Self::save`] would take it.
    pub fn check(new: &Connection) -> Result<()> {
        check(new).map(drop)
    }

    pub fn save(&self, new: Connection) -> Result<()> {
        let endpoint = check(&new)?;
        let certificate_file = new.certificate_file.as_deref().map(absolute).transpose()?;
        ModelSettings::update(&self.data_folder, |settings| {
            let all = &mut settings.connections;
            let name = new.name.as_deref().map(str::trim).filter(|name| !name.is_empty());
            let is_there = |saved: &Saved| Link::new(saved.clone()).is_ok_and(|link| link.endpoint == endpoint);
            let known = all.iter().position(|saved| name.map_or_else(|| is_there(saved), |name| is_named(saved, name)));
            let position = known.unwrap_or(all.len());
            if known.is_none() {
                let name = name.map_or_else(|| free_name(&endpoint, all), str::to_owned);
                all.push(Saved { name, ..Saved::default() });
            }
            let saved = &mut all[position];
            if !is_there(saved) {
                // Another server has other models, and is not to get the headers that were meant for this one.
                (saved.models, saved.headers) = Default::default();
            }
            saved.provider = endpoint.provider().id().to_owned();
            (saved.base_url, saved.uses_key) = (Some(endpoint.base_url().to_owned()), new.uses_key);
            if let Some(headers) = new.headers {
                saved.headers = headers.into_iter().map(without_secret).collect();
            }
            saved.certificate_file = certificate_file.unwrap_or(saved.certificate_file.take());

            let id = new.model.trim();
            let place = saved.models.iter().position(|model| model.id == id).unwrap_or(saved.models.len());
            if place == saved.models.len() {
                saved.models.push(ModelEntry { id: id.to_owned(), ..ModelEntry::default() });
            }
            let model = &mut saved.models[place];
            model.context_window = new.context_window.or(model.context_window).filter(|&tokens| tokens > 0);
            model.price = new.price.or(model.price);
            if new.keep_default != Some(true) {
                make_default(settings, position, place);
            }
            Ok::<_, Error>(())
        })?;
        // The server may have been started again, with another window or without its fault.
        self.listed.lock().clear();
        self.failures.lock().clear();
        Ok(())
    }

    pub fn remove(&self, ConnectionRef { name, model }: ConnectionRef) -> Result<()> {
        ModelSettings::update(&self.data_folder, |settings| {
            let all = &mut settings.connections;
            let unknown = || Error::invalid(format!("No saved connection is named {name:?}."));
            let position = all.iter().position(|saved| is_named(saved, &name)).ok_or_else(unknown)?;
            let models = &mut all[position].models;
            if let Some(id) = model.as_ref().filter(|&id| models.iter().all(|model| model.id != *id)) {
                return Err(Error::invalid(format!("The connection {name:?} has no model {id:?}.")));
            }
            models.retain(|kept| model.as_ref().is_some_and(|id| kept.id != *id));
            if models.is_empty() {
                all.remove(position);
            }
            Ok(())
        })
    }

    pub fn prefer(&self, preferences: ModelPreferences) -> Result<()> {
        ModelSettings::update(&self.data_folder, |settings| {
            settings.auto_may_leave = preferences.auto_may_leave.unwrap_or(settings.auto_may_leave);
            match preferences.default_choice.as_deref() {
                Some(AUTO) => settings.auto_by_default = true,
                Some(choice) => {
                    let found = settings.connections.iter().enumerate().find_map(|(position, saved)| {
                        let id = choice.strip_prefix(&saved.name)?.strip_prefix('/')?;
                        Some((position, saved.models.iter().position(|model| model.id == id)?))
                    });
                    let (position, place) =
                        found.ok_or_else(|| Error::invalid(format!("No saved model is {choice:?}.")))?;
                    make_default(settings, position, place);
                }
                None => {}
            }
            Ok(())
        })
    }
}

fn check(new: &Connection) -> Result<Endpoint> {
    let endpoint = Endpoint::new(new.provider.parse()?, Some(&new.base_url))?;
    if new.model.trim().is_empty() {
        return Err(Error::invalid("Name the model to use."));
    }
    if new.name.as_ref().is_some_and(|name| name.len() > 80 || name.contains(|c: char| c == '/' || c.is_control())) {
        return Err(Error::invalid("A connection's name must be one short line without a slash."));
    }
    if let Some(Price { input, output, cache_read, cache_write }) = new.price
        && ![Some(input), Some(output), cache_read, cache_write].iter().flatten().all(|rate| (0.0..1e6).contains(rate))
    {
        return Err(Error::invalid("A price is the US dollars for a million tokens, and cannot be negative."));
    }
    let mut checked = endpoint.clone();
    for Header { name, value, secret } in new.headers.iter().flatten() {
        checked = checked.with_header(name, value.as_deref().unwrap_or_default(), *secret)?;
        if !secret && SECRET_SIGNS.iter().any(|sign| name.to_ascii_lowercase().contains(sign)) {
            return Err(Error::invalid(format!("The header {name} carries a credential. Mark it as secret.")));
        }
        if !secret && value.is_none() {
            return Err(Error::invalid(format!("The header {name} has no value.")));
        }
    }
    Ok(endpoint)
}

/// `None` for a blank path. Whoever reads the setting next will be in another folder.
fn absolute(file: &str) -> Result<Option<String>> {
    let path = Some(file.trim()).filter(|file| !file.is_empty()).map(std::path::absolute).transpose();
    Ok(path.map_err(Error::invalid)?.map(|path| path.display().to_string()))
}

fn make_default(settings: &mut ModelSettings, position: usize, place: usize) {
    settings.connections[position].models[..=place].rotate_right(1);
    settings.connections[..=position].rotate_right(1);
    settings.auto_by_default = false;
}

fn is_named(saved: &Saved, name: &str) -> bool {
    saved.name.eq_ignore_ascii_case(name.trim())
}

fn free_name(endpoint: &Endpoint, all: &[Saved]) -> String {
    let provider = endpoint.provider();
    let stem = if provider == Provider::OpenAiCompatible { endpoint.host() } else { provider.label() };
    let mut names = [stem.to_owned()].into_iter().chain((2..).map(|serial| format!("{stem} {serial}")));
    names.find(|name| !all.iter().any(|saved| is_named(saved, name))).unwrap_or_default()
}
