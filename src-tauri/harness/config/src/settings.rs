//! Which model to use: `settings.json` in the data folder, under the environment. Never holds a key.

use std::io::Write;
use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use serde::Deserialize;

use crate::{Problem, read_text};

const FILE: &str = "settings.json";

#[derive(Debug, Default, PartialEq)]
pub struct ModelSettings {
    pub connection: Connection,
    /// The environment variables that are in force.
    pub overridden_by: Vec<&'static str>,
}

/// Any part may be missing.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Connection {
    pub provider: Option<String>,
    pub base_url: Option<String>,
    pub model: Option<String>,
    pub context_window: Option<u64>,
    /// The keychain holds a key for this server.
    pub uses_key: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SettingsFile {
    connection: Connection,
}

impl ModelSettings {
    pub fn load(data_folder: &Path, variable: impl Fn(&str) -> Option<String>) -> Result<Self, Problem> {
        let path = data_folder.join(FILE);
        let text = read_text(&path)?.unwrap_or_default();
        let file: Option<SettingsFile> = jsonc_parser::parse_to_serde_value(&text, &ParseOptions::default())
            .map_err(|error| Problem::in_file(&path, error))?;
        let mut connection = file.unwrap_or_default().connection;

        let mut overridden_by = Vec::new();
        let mut set = |name| {
            let value = variable(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
            value.inspect(|_| overridden_by.push(name))
        };
        if let Some(provider) = set("BELAY_PROVIDER") {
            // What was saved for another provider would send this one's key to the wrong server.
            if !connection.provider.as_ref().is_some_and(|saved| saved.eq_ignore_ascii_case(&provider)) {
                connection = Connection { provider: Some(provider), ..Connection::default() };
            }
        }
        connection.base_url = set("BELAY_BASE_URL").or(connection.base_url);
        if let Some(model) = set("BELAY_MODEL")
            && connection.model.as_ref() != Some(&model)
        {
            (connection.model, connection.context_window) = (Some(model), None);
        }
        if let Some(window) = set("BELAY_CONTEXT_WINDOW") {
            let tokens = window.replace(['_', ','], "").parse().ok().filter(|&tokens| tokens > 0);
            connection.context_window = Some(tokens.ok_or_else(|| Problem {
                source_name: "BELAY_CONTEXT_WINDOW".into(),
                cause: "it must be a number of tokens, such as 128000".into(),
            })?);
        }
        Ok(Self { connection, overridden_by })
    }
}

impl Connection {
    /// Keeps the file's other settings and its comments. A file that cannot be parsed is left as it is.
    pub fn save(&self, data_folder: &Path) -> Result<(), Problem> {
        let path = data_folder.join(FILE);
        let text = read_text(&path)?.unwrap_or_default();
        let root =
            CstRootNode::parse(&text, &ParseOptions::default()).map_err(|error| Problem::in_file(&path, error))?;
        let object = root.object_value_or_set().object_value_or_set("connection");
        let text_or_null = |text: &Option<String>| text.clone().map_or(CstInputValue::Null, CstInputValue::String);
        for (name, value) in [
            ("provider", text_or_null(&self.provider)),
            ("baseUrl", text_or_null(&self.base_url)),
            ("model", text_or_null(&self.model)),
            (
                "contextWindow",
                self.context_window.map_or(CstInputValue::Null, |n| CstInputValue::Number(n.to_string())),
            ),
            ("usesKey", CstInputValue::Bool(self.uses_key)),
        ] {
            match object.get(name) {
                Some(property) => property.set_value(value),
                None => drop(object.append(name, value)),
            }
        }
        let replace = || {
            let mut draft = tempfile::NamedTempFile::new_in(data_folder)?;
            draft.write_all(root.to_string().as_bytes())?;
            draft.as_file().sync_all()?;
            std::io::Result::Ok(draft.persist(&path)?)
        };
        replace().map(drop).map_err(|error| Problem::in_file(&path, error))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(text: &str, variables: &[(&str, &str)]) -> Result<Connection, Problem> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(FILE), text).unwrap();
        let variable = |name: &str| variables.iter().find(|(n, _)| *n == name).map(|(_, value)| value.to_string());
        ModelSettings::load(folder.path(), variable).map(|settings| settings.connection)
    }

    const SAVED: &str = "\u{feff}{ // mine\r\n\"connection\": {\"provider\": \"ollama\", \"baseUrl\": \"http://a/v1\", \"model\": \"m\",},}";

    #[test]
    fn the_environment_beats_the_file() {
        let connection = load(SAVED, &[("BELAY_MODEL", "n"), ("BELAY_CONTEXT_WINDOW", "8,000")]).unwrap();
        assert_eq!((connection.base_url.unwrap(), connection.model.unwrap()), ("http://a/v1".into(), "n".into()));
        assert_eq!(connection.context_window, Some(8000));
    }

    #[test]
    fn another_provider_does_not_inherit_the_saved_server() {
        assert_eq!(load(SAVED, &[("BELAY_PROVIDER", "anthropic")]).unwrap().base_url, None);
    }

    #[test]
    fn problems_name_their_source() {
        let misspelt = load(r#"{"connection": {"baseURL": "x"}}"#, &[]).unwrap_err().to_string();
        assert!(misspelt.contains("settings.json") && misspelt.contains("baseURL"), "{misspelt}");
        assert_eq!(load("", &[("BELAY_CONTEXT_WINDOW", "big")]).unwrap_err().source_name, "BELAY_CONTEXT_WINDOW");
    }

    #[test]
    fn saving_keeps_comments() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(FILE), SAVED).unwrap();
        let connection = Connection { model: Some("a \"b\"".into()), context_window: Some(9), ..Connection::default() };
        connection.save(folder.path()).unwrap();
        assert!(std::fs::read_to_string(folder.path().join(FILE)).unwrap().contains("// mine"));
        assert_eq!(ModelSettings::load(folder.path(), |_| None).unwrap().connection, connection);
    }
}
