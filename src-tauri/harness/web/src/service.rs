//! Which search service is set up: `search.json` in the data folder, or the environment over it. No file holds a key.

use std::io;
use std::path::Path;

use belay_protocol::{SearchChoice, SearchOffer, SearchSettings};

use crate::{Result, Route, Target};

const FILE: &str = "search.json";
const MOST_FILE_BYTES: u64 = 64 << 10;
// No command inherits a variable that starts with `BELAY_`.
const SERVICE_VARIABLE: &str = "BELAY_SEARCH_SERVICE";
const URL_VARIABLE: &str = "BELAY_SEARCH_URL";
pub(crate) const KEY_VARIABLE: &str = "BELAY_SEARCH_API_KEY";

pub struct Service {
    pub(crate) kind: Kind,
    pub(crate) base: Target,
    pub(crate) from_environment: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Searxng,
    Brave,
    Tavily,
}

pub fn search_settings(data_folder: &Path) -> SearchSettings {
    let (service, problem) =
        Service::load(data_folder).map_or_else(|problem| (None, Some(problem)), |found| (found, None));
    let offer = |kind: Kind| SearchOffer {
        id: kind.id(),
        label: kind.label().into(),
        key_account: Service::new(&kind.id(), None, false).ok().and_then(|usual| usual.key_account()),
    };
    SearchSettings {
        chosen: service.map(|service| service.choice()).unwrap_or_default(),
        services: Kind::ALL.map(offer).into(),
        overridden_by: variable(SERVICE_VARIABLE).map(|_| SERVICE_VARIABLE.into()),
        problem,
    }
}

pub fn save_search(data_folder: &Path, choice: SearchChoice) -> Result<SearchSettings> {
    let checked = Service::chosen(choice, false)?.map(|service| service.choice()).unwrap_or_default();
    let path = data_folder.join(FILE);
    let replace = || belay_config::write_whole(&path, (serde_json::to_string_pretty(&checked)? + "\n").as_bytes());
    replace().map_err(|cause| format!("{} cannot be saved: {cause}.", path.display()))?;
    Ok(search_settings(data_folder))
}

impl Service {
    /// Costs one look at a file.
    pub fn load(data_folder: &Path) -> Result<Option<Self>> {
        if let service @ Some(_) = variable(SERVICE_VARIABLE) {
            let choice = SearchChoice { service, url: variable(URL_VARIABLE) };
            return Self::chosen(choice, true)
                .map_err(|cause| format!("{SERVICE_VARIABLE} or {URL_VARIABLE}: {cause}"));
        }
        let path = data_folder.join(FILE);
        let choice = read(&path).map_err(|cause| format!("{cause}."));
        choice.and_then(|choice| Self::chosen(choice, false)).map_err(|cause| format!("{}: {cause}", path.display()))
    }

    pub fn label(&self) -> &'static str {
        self.kind.label()
    }

    /// The keychain entry of its key, if it takes one. Named after the origin, so that it can go to no other.
    pub fn key_account(&self) -> Option<String> {
        (self.kind != Kind::Searxng).then(|| format!("search {}", self.base.url().origin().ascii_serialization()))
    }

    /// Only for the service that the environment names.
    pub fn key_from_environment(&self) -> Option<String> {
        variable(KEY_VARIABLE).filter(|_| self.from_environment)
    }

    fn chosen(choice: SearchChoice, from_environment: bool) -> Result<Option<Self>> {
        choice.service.map(|id| Self::new(&id, choice.url.as_deref(), from_environment)).transpose()
    }

    fn new(id: &str, url: Option<&str>, from_environment: bool) -> Result<Self> {
        let kind = Kind::ALL.into_iter().find(|kind| kind.label().eq_ignore_ascii_case(id.trim()));
        let kind = kind.ok_or("The search service must be searxng, brave or tavily.")?;
        let url = url.filter(|url| !url.trim().is_empty()).or(kind.usual_url());
        let base = Target::parse(url.ok_or("SearXNG needs the address of your instance.")?)?;
        if kind != Kind::Searxng && base.url().scheme() == "http" && !base.is_loopback() {
            return Err("A key is sent only over https://.".into());
        }
        Ok(Self { kind, base, from_environment })
    }

    pub(crate) fn is_nearby(&self) -> bool {
        Route::evident(&self.base).is_some_and(|route| !route.private().is_empty())
    }

    fn choice(&self) -> SearchChoice {
        let url = Some(self.base.url().to_string()).filter(|url| Some(&**url) != self.kind.usual_url());
        SearchChoice { service: Some(self.kind.id()), url }
    }
}

impl Kind {
    const ALL: [Self; 3] = [Self::Searxng, Self::Brave, Self::Tavily];

    fn id(self) -> String {
        self.label().to_ascii_lowercase()
    }

    fn label(self) -> &'static str {
        match self {
            Self::Searxng => "SearXNG",
            Self::Brave => "Brave",
            Self::Tavily => "Tavily",
        }
    }

    fn usual_url(self) -> Option<&'static str> {
        match self {
            Self::Searxng => None,
            Self::Brave => Some("https://api.search.brave.com/"),
            Self::Tavily => Some("https://api.tavily.com/"),
        }
    }
}

fn read(path: &Path) -> io::Result<SearchChoice> {
    match path.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(SearchChoice::default()),
        // Opening a pipe would wait for ever.
        Ok(file) if !file.is_file() || file.len() > MOST_FILE_BYTES => {
            return Err(io::Error::other("it is not a file of at most 64 kB"));
        }
        _ => {}
    }
    let bytes = std::fs::read(path)?;
    let parsed = jsonc_parser::parse_to_serde_value(&encoding_rs::UTF_8.decode(&bytes).0, &Default::default());
    parsed.map(Option::unwrap_or_default).map_err(|cause| io::Error::other(cause.to_string()))
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}
