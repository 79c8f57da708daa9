//! Fills in an entry's `${NAME}`s, and keeps their values out of whatever is shown.

use std::collections::BTreeMap;
use std::path::PathBuf;

use belay_process::Environment;
use parking_lot::Mutex;

/// A shorter value is no secret, and hiding it would garble every message.
const LEAST_SECRET_BYTES: usize = 8;

pub struct Variables {
    pub environment: Environment,
    pub root: PathBuf,
    used: Mutex<BTreeMap<String, String>>,
}

impl Variables {
    pub fn new(environment: Environment, root: PathBuf) -> Self {
        Self { environment, root, used: Mutex::default() }
    }

    /// Also reads other editors' `${env:NAME}`, `${NAME:-default}` and `${workspaceFolder}`. A value is never expanded again.
    pub async fn expand(&self, mut text: &str) -> Result<String, String> {
        let mut expanded = String::new();
        while let Some((before, rest)) = text.split_once("${")
            && let Some((inside, after)) = rest.split_once('}')
        {
            expanded += before;
            expanded += &self.value(inside).await?;
            text = after;
        }
        Ok(expanded + text)
    }

    pub async fn expand_optional(&self, text: Option<&str>) -> Result<Option<String>, String> {
        match text {
            Some(text) => self.expand(text).await.map(Some),
            None => Ok(None),
        }
    }

    /// Puts each variable's name back in place of its value.
    pub fn conceal(&self, text: &str) -> String {
        self.used
            .lock()
            .iter()
            .fold(text.to_owned(), |text, (name, value)| text.replace(value, &format!("${{{name}}}")))
    }

    async fn value(&self, inside: &str) -> Result<String, String> {
        if inside == "workspaceFolder" {
            return Ok(self.root.display().to_string());
        }
        let (name, default) = inside.split_once(":-").map_or((inside, None), |(name, default)| (name, Some(default)));
        let name = name.strip_prefix("env:").unwrap_or(name);
        let is_name = name.starts_with(|c: char| !c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_name {
            return Ok(format!("${{{inside}}}"));
        }
        let value = self.environment.variable(name).await.filter(|value| default.is_none() || !value.is_empty());
        if let Some(value) = value.as_ref().filter(|value| value.len() >= LEAST_SECRET_BYTES) {
            self.used.lock().insert(name.to_owned(), value.clone());
        }
        value.or(default.map(str::to_owned)).ok_or_else(|| {
            format!(
                "It needs the variable {name}, which commands do not have. Set it in your shell's profile and start \
                 Belay again. Model keys are never passed on."
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn expands_each_form_once_and_never_a_model_key() {
        let inherited =
            [("TOKEN", "s3cret-${HOME}"), ("EMPTY", ""), ("MODEL_KEY", "k"), ("TERM", "xterm"), ("SHLVL", "1")];
        let variables = Variables::new(Environment::inheriting(inherited, ["MODEL_KEY"]), "/project".into());
        for (written, meant) in [
            ("Bearer ${TOKEN}", "Bearer s3cret-${HOME}"),
            ("${env:TOKEN}|${EMPTY}|${EMPTY:-a}|${UNSET:-b}", "s3cret-${HOME}||a|b"),
            ("${workspaceFolder}/a", "/project/a"),
            ("$TOKEN ${} ${1} ${a.b} ${TOKEN", "$TOKEN ${} ${1} ${a.b} ${TOKEN"),
        ] {
            assert_eq!(variables.expand(written).await.unwrap(), meant);
        }
        assert!(variables.expand("${MODEL_KEY}").await.unwrap_err().contains("MODEL_KEY"));
        assert_eq!(variables.conceal("bad token s3cret-${HOME}."), "bad token ${TOKEN}.");
    }
}
