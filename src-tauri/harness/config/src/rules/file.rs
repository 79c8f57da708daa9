//! Reads `permissions.yaml`, and the JSON files of the same shape.

use std::path::Path;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_saphyr::Spanned;

use super::{Capability, Effect, RuleProblem};

/// Names of tools, which people take for capabilities.
const TOOL_NAMES: &[&str] = &["*", "bash", "execute_bash", "execute_pwsh", "read", "read_file", "write", "web"];

/// What a rule says. It is stored as in a rules file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "Entry", try_from = "Entry")]
pub struct RuleText {
    pub capability: Capability,
    pub effect: Effect,
    /// None at all means everything.
    pub patterns: Vec<String>,
    /// Where one of these matches, the rule does not apply.
    pub exclude: Vec<String>,
}

/// A file's entries, each after its line number.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RulesFile {
    pub rules: Vec<(u32, RuleText)>,
    pub presets: Vec<(u32, String)>,
    /// Rules for capabilities that Belay does not have.
    pub skipped: Vec<RuleProblem>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Document {
    pub(super) rules: Option<Vec<Spanned<Entry>>>,
    pub(super) policies: Option<Vec<Spanned<String>>>,
    #[serde(rename = "workspaceTrusted")]
    pub(super) trusted: Option<bool>,
    #[serde(rename = "settings")]
    _managed_settings: Option<IgnoredAny>,
    #[serde(rename = "$schema")]
    _schema: Option<IgnoredAny>,
}

#[derive(Clone, Serialize, Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
pub(super) struct Entry {
    capability: String,
    effect: String,
    /// Not an `Option`: a `match:` left blank must not come to mean everything.
    #[serde(default, rename = "match", deserialize_with = "filled_list")]
    patterns: Vec<String>,
    exclude: Option<Vec<String>>,
}

impl RuleText {
    pub fn new(effect: Effect, capability: Capability, patterns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { capability, effect, patterns: patterns.into_iter().map(Into::into).collect(), exclude: Vec::new() }
    }
}

impl RulesFile {
    /// `path` is only for naming the file in a problem.
    pub fn parse(path: &Path, text: &str) -> Result<Self, RuleProblem> {
        let document = Document::parse(path, text)?;
        let presets = document.policies.into_iter().flatten().map(|id| (line_of(&id), id.value)).collect();
        let mut file = Self { presets, ..Self::default() };
        for entry in document.rules.into_iter().flatten() {
            let line = line_of(&entry);
            match entry.value.text().map_err(|cause| RuleProblem::blocking(path, Some(line), cause))? {
                Some(text) => file.rules.push((line, text)),
                None if entry.value.capability == "signin_method" => {}
                None => {
                    let cause =
                        format!("Belay has no capability `{}`, so this rule is skipped", entry.value.capability);
                    file.skipped.push(RuleProblem::skipped(path, line, cause));
                }
            }
        }
        Ok(file)
    }
}

impl Document {
    pub(super) fn parse(path: &Path, text: &str) -> Result<Self, RuleProblem> {
        if is_blank(text) {
            return Err(RuleProblem::blocking(path, None, "it is empty; write `rules: []` or delete the file"));
        }
        serde_saphyr::from_str(text).map_err(|error| {
            let line = error.location().map(|at| at.line() as u32).filter(|&line| line > 0);
            let message = error.without_snippet().to_string();
            let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
            let is_missing = cause.starts_with("cannot deserialize null");
            RuleProblem::blocking(path, line, if is_missing { "a value is missing" } else { cause })
        })
    }
}

impl Entry {
    /// `None` for a capability that Belay lacks. A mistyped one in a rule that restricts is an error.
    pub(super) fn text(&self) -> Result<Option<RuleText>, String> {
        let effect = Effect::from_id(&self.effect)
            .ok_or_else(|| format!("the effect `{}` is not one of deny, ask, allow and evaluate", self.effect))?;
        let Some(capability) = Capability::from_id(&self.capability) else {
            let name = self.capability.to_lowercase();
            let known = || Capability::EVERY.iter().map(|known| known.id());
            let mistyped = !name.is_ascii()
                || TOOL_NAMES.contains(&&*name)
                || known().any(|id| strsim::osa_distance(id, &name) <= 2);
            if mistyped && effect > Effect::Allow {
                return Err(format!(
                    "the capability `{name}` is not one of {}",
                    known().collect::<Vec<_>>().join(", ")
                ));
            }
            return Ok(None);
        };
        let trimmed = |list: &[String]| list.iter().map(|pattern| pattern.trim().to_owned()).collect();
        let exclude = trimmed(self.exclude.as_deref().unwrap_or_default());
        Ok(Some(RuleText { capability, effect, patterns: trimmed(&self.patterns), exclude }))
    }
}

impl TryFrom<Entry> for RuleText {
    type Error = String;

    fn try_from(entry: Entry) -> Result<Self, String> {
        entry.text()?.ok_or_else(|| format!("there is no capability `{}`", entry.capability))
    }
}

impl From<RuleText> for Entry {
    fn from(text: RuleText) -> Self {
        Self {
            capability: text.capability.id().into(),
            effect: text.effect.id().into(),
            patterns: text.patterns,
            exclude: Some(text.exclude).filter(|exclude| !exclude.is_empty()),
        }
    }
}

fn filled_list<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    let expected = || serde::de::Error::custom("`match` must be a list of patterns, such as [\"cargo *\"]");
    let serde_json::Value::Array(items) = serde_json::Value::deserialize(from)? else { return Err(expected()) };
    items.into_iter().map(|item| item.as_str().map(str::to_owned).ok_or_else(expected)).collect()
}

pub(super) fn is_blank(text: &str) -> bool {
    text.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with('#'))
}

fn line_of<T>(item: &Spanned<T>) -> u32 {
    item.referenced.line() as u32
}
