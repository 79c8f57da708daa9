//! Which models are set up: `settings.json` in the data folder, and the environment over it. Never holds a key.

use std::fs::File;
use std::path::Path;

use belay_protocol::{Header, Price};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Problem, read_text, write_whole};

const FILE: &str = "settings.json";

/// The part of the file that is about models.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ModelSettings {
    /// New sessions are on Auto, and not on the first connection's first model.
    pub auto_by_default: bool,
    /// Auto may use remote models although a local one is set up.
    pub auto_may_leave: bool,
    pub connections: Vec<Connection>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Connection {
    pub name: String,
    pub provider: String,
    pub base_url: Option<String>,
    /// The keychain holds a key for this server.
    #[serde(default)]
    pub uses_key: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub headers: Vec<Header>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub certificate_file: Option<String>,
    pub models: Vec<ModelEntry>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ModelEntry {
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context_window: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub price: Option<Price>,
}

/// What the environment says about models.
#[derive(Debug, Default, PartialEq)]
pub struct Overrides {
    pub provider: Option<String>,
    pub base_url: Option<String>,
    pub model: Option<String>,
    pub context_window: Option<u64>,
    pub certificate_file: Option<String>,
    /// The variables that are set.
    pub names: Vec<&'static str>,
}

impl ModelSettings {
    pub fn load(data_folder: &Path) -> Result<Self, Problem> {
        let path = data_folder.join(FILE);
        Self::parse(&read_text(&path)?.unwrap_or_default(), &path)
    }

    /// Changes the file and keeps its other settings and its comments. One that cannot be parsed is left as it is.
    pub fn update<E: From<Problem>>(
        data_folder: &Path,
        change: impl FnOnce(&mut Self) -> Result<(), E>,
    ) -> Result<(), E> {
        let path = data_folder.join(FILE);
        // The app and a terminal may both be saving.
        let lock = File::create(data_folder.join("settings.lock")).and_then(|file| file.lock().map(|()| file));
        let _lock = lock.map_err(|error| Problem::in_file(&path, error))?;
        let text = read_text(&path)?.unwrap_or_default();
        let mut settings = Self::parse(&text, &path)?;
        change(&mut settings)?;
        let root =
            CstRootNode::parse(&text, &ParseOptions::default()).map_err(|error| Problem::in_file(&path, error))?;
        if let Ok(Value::Object(fields)) = serde_json::to_value(settings) {
            set_fields(&root.object_value_or_set(), &fields);
        }
        // A link into someone's dotfiles stays a link.
        let real = path.canonicalize().unwrap_or_else(|_| path.clone());
        Ok(write_whole(&real, root.to_string().as_bytes()).map_err(|error| Problem::in_file(&path, error))?)
    }

    fn parse(text: &str, path: &Path) -> Result<Self, Problem> {
        let settings: Option<Self> = jsonc_parser::parse_to_serde_value(text, &ParseOptions::default())
            .map_err(|error| Problem::in_file(path, error))?;
        let settings = settings.unwrap_or_default();
        for (position, Connection { name, .. }) in settings.connections.iter().enumerate() {
            if settings.connections[..position].iter().any(|earlier| earlier.name.eq_ignore_ascii_case(name)) {
                return Err(Problem::in_file(path, format!("two connections are named {name:?}")));
            }
        }
        Ok(settings)
    }
}

impl Overrides {
    pub fn read(variable: impl Fn(&str) -> Option<String>) -> Result<Self, Problem> {
        let mut names = Vec::new();
        let mut set = |name| {
            let value = variable(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
            value.inspect(|_| names.push(name))
        };
        let (provider, base_url, model) = (set("BELAY_PROVIDER"), set("BELAY_BASE_URL"), set("BELAY_MODEL"));
        let context_window = set("BELAY_CONTEXT_WINDOW").map(|window| {
            window.replace(['_', ','], "").parse().ok().filter(|&tokens| tokens > 0).ok_or_else(|| Problem {
                source_name: "BELAY_CONTEXT_WINDOW".into(),
                cause: "it must be a number of tokens, such as 128000".into(),
            })
        });
        let certificate_file = set("BELAY_CERTIFICATE_FILE");
        Ok(Self { provider, base_url, model, context_window: context_window.transpose()?, certificate_file, names })
    }
}

/// Writes only what differs, so that the comments around the rest stay.
fn set_fields(object: &CstObject, fields: &Map<String, Value>) {
    for (name, value) in fields {
        match object.get(name) {
            Some(property) if property.value().is_some_and(|old| bring_up_to_date(&old, value)) => {}
            Some(property) => property.set_value(input(value)),
            None => drop(object.append(name, input(value))),
        }
    }
}

/// Returns false if `old` has another shape, and must be replaced.
fn bring_up_to_date(old: &CstNode, value: &Value) -> bool {
    match (value, old.as_object(), old.as_array()) {
        (Value::Object(fields), Some(object), _) => {
            let stale = |name: String| !fields.contains_key(&name);
            let properties = object.properties().into_iter();
            properties
                .filter(|property| property.name().and_then(|name| name.decoded_value().ok()).is_some_and(stale))
                .for_each(|property| property.remove());
            set_fields(&object, fields);
            true
        }
        (Value::Array(items), _, Some(array)) => {
            let identity = |item: &Value| item.get("name").or(item.get("id")).cloned();
            let identity_of = |old: &CstNode| identity(&old.to_serde_value()?);
            let gone = |old: &CstNode| !items.iter().any(|item| identity(item) == identity_of(old));
            array.elements().into_iter().filter(gone).for_each(CstNode::remove);
            for (position, item) in items.iter().enumerate() {
                let same = |old: &CstNode| identity_of(old) == identity(item);
                let mut rest = array.elements().into_iter().skip(position);
                if !rest.next().is_some_and(|old| same(&old) && bring_up_to_date(&old, item)) {
                    rest.filter(same).for_each(CstNode::remove);
                    array.insert(position, input(item));
                }
            }
            array.elements().into_iter().skip(items.len()).for_each(CstNode::remove);
            true
        }
        _ => old.to_serde_value().as_ref() == Some(value),
    }
}

pub(crate) fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(name, value)| (name.clone(), input(value))).collect())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAVED: &str = "\u{feff}{ // mine\r\n\"other\": 1, \"connections\": [\r\n\
        {\"name\": \"a\", \"provider\": \"ollama\", \"certificateFile\": \"x\", \"models\": [{\"id\": \"m\"}]},\r\n\
        // at work\r\n{\"name\": \"b\", \"provider\": \"vllm\", /* the big one */ \"models\": [{\"id\": \"n\",}]},],}";

    fn folder_with(text: &str) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(FILE), text).unwrap();
        folder
    }

    #[test]
    fn problems_name_their_source() {
        for (text, cause) in
            [(SAVED.replace("certificateFile", "baseURL"), "baseURL"), (SAVED.replace("\"b\"", "\"A\""), "named")]
        {
            let problem = ModelSettings::load(folder_with(&text).path()).unwrap_err().to_string();
            assert!(problem.contains("settings.json") && problem.contains(cause), "{problem}");
        }
        let window = |text: &str| Overrides::read(|name| (name == "BELAY_CONTEXT_WINDOW").then(|| text.to_owned()));
        assert_eq!(window("8,000").unwrap().context_window, Some(8000));
        assert_eq!(window("big").unwrap_err().source_name, "BELAY_CONTEXT_WINDOW");
    }

    #[test]
    fn any_change_is_saved_and_the_comments_of_what_stays_are_kept() {
        let changes: [fn(&mut Vec<Connection>); 4] = [
            |all| all[0].certificate_file = None,
            |all| drop(all.remove(0)),
            |all| all.insert(0, Connection { name: "c \"d\"".into(), ..Connection::default() }),
            |all| all[1].models.insert(0, ModelEntry { id: "o".into(), context_window: Some(9), price: None }),
        ];
        for change in changes {
            let folder = folder_with(SAVED);
            let mut expected = ModelSettings::load(folder.path()).unwrap();
            change(&mut expected.connections);
            let update = |settings: &mut ModelSettings| {
                change(&mut settings.connections);
                Ok::<_, Problem>(())
            };
            ModelSettings::update(folder.path(), update).unwrap();
            let text = std::fs::read_to_string(folder.path().join(FILE)).unwrap();
            assert_eq!(ModelSettings::load(folder.path()).unwrap(), expected, "{text}");
            assert!(
                ["// mine", "\"other\"", "// at work", "the big one"].iter().all(|kept| text.contains(kept)),
                "{text}"
            );
        }
    }
}
