//! What of a project would run, in exact words, and the user's answer to each thing, pinned to its content.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use belay_config::kiro::{CommandLine, CustomAgent, Hook, HookAction, Kiro, McpServer, Origin, Scope, Transport};
use belay_config::{Effect, RuleText};
use belay_permissions::{Places, Policy};
use belay_protocol::{Trust, TrustItem, TrustKind, TrustState};
use serde::{Deserialize, Serialize};

use super::{Loaded, Setup, hash};
use crate::{Error, Result};

/// Whether the user trusted each digest. Old ones stay, so that going back to a branch asks nothing.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Answers(BTreeMap<String, bool>);

#[derive(Clone, Copy)]
pub(super) enum Runs<'a> {
    Hook(&'a Hook),
    Server(&'a McpServer),
    Rules(&'a CustomAgent),
}

impl Setup {
    pub fn trust(&self) -> Trust {
        let loaded = self.loaded();
        let (things, digests): (Vec<Runs<'_>>, Vec<String>) = loaded.needing_trust().unzip();
        let answers: Vec<Option<bool>> = digests.iter().map(|digest| loaded.answers.0.get(digest).copied()).collect();
        let state = match answers.iter().min() {
            None => TrustState::NotNeeded,
            Some(None) => TrustState::Undecided,
            Some(Some(false)) => TrustState::Declined,
            Some(Some(true)) => TrustState::Trusted,
        };
        let items = things.iter().zip(&answers).map(|(thing, answer)| thing.item(*answer == Some(true))).collect();
        Trust { state, items, digest: hash(&digests.concat()) }
    }

    /// A "no" declines what is new. Where nothing is, it takes back the trust in everything.
    pub fn answer_trust(&self, digest: &str, trusted: bool, policy: &Policy) -> Result<()> {
        self.reload(policy);
        let loaded = self.loaded();
        let mut digests: Vec<String> = loaded.needing_trust().map(|(_, digest)| digest).collect();
        if trusted && hash(&digests.concat()) != digest {
            return Err(Error::invalid(
                "What this project would run has changed since it was shown. Look at it again.",
            ));
        }
        let is_new = |digest: &String| !loaded.answers.0.contains_key(digest);
        if !trusted && digests.iter().any(is_new) {
            digests.retain(is_new);
        } else if !trusted {
            digests.extend(loaded.answers.0.keys().cloned());
        }
        self.save_answers(digests, trusted, policy)
    }

    pub(super) fn save_answers(
        &self,
        digests: impl IntoIterator<Item = String>,
        trusted: bool,
        policy: &Policy,
    ) -> Result<()> {
        let mut answers = Answers::read(&self.answers_file);
        answers.0.extend(digests.into_iter().map(|digest| (digest, trusted)));
        let failed =
            |error| Error::invalid(format!("Your answer cannot be saved in {}: {error}", self.answers_file.display()));
        answers.write(&self.answers_file).map_err(failed)?;
        self.reload(policy);
        Ok(())
    }
}

/// What still waits for an answer, as plain text.
pub fn trust_in_words(trust: &Trust) -> String {
    let item =
        |item: &TrustItem| format!("{} ({})\n    {}", item.title, item.path, item.detail.replace('\n', "\n    "));
    trust.items.iter().filter(|item| !item.trusted).map(item).collect::<Vec<_>>().join("\n")
}

pub(crate) fn answers_file(places: &Places) -> PathBuf {
    places.data.join("trust").join(format!("{}.json", hash(&places.owner().to_string_lossy())))
}

impl Loaded {
    pub(super) fn trusts(&self, thing: Runs<'_>) -> bool {
        !thing.needs_trust() || self.answers.0.get(&thing.digest(&self.kiro)) == Some(&true)
    }

    fn needing_trust(&self) -> impl Iterator<Item = (Runs<'_>, String)> {
        let hooks = self.kiro.every_hook().filter(|hook| hook.enabled).map(Runs::Hook);
        let servers = self.kiro.every_server().filter(|server| !server.disabled).map(Runs::Server);
        let things = hooks.chain(servers).chain(self.kiro.agents.iter().map(Runs::Rules));
        things.filter(|thing| thing.needs_trust()).map(|thing| (thing, thing.digest(&self.kiro)))
    }
}

impl Answers {
    /// A file that cannot be read trusts nothing, and the user is asked again.
    pub(super) fn read(file: &Path) -> Self {
        std::fs::read(file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    fn write(&self, file: &Path) -> io::Result<()> {
        std::fs::create_dir_all(file.parent().unwrap_or(file))?;
        belay_config::write_whole(file, &serde_json::to_vec(self)?)
    }
}

impl Runs<'_> {
    pub(super) fn item(self, trusted: bool) -> TrustItem {
        let kind = match self {
            Self::Hook(_) => TrustKind::Hook,
            Self::Server(_) => TrustKind::Server,
            Self::Rules(_) => TrustKind::Rules,
        };
        let (title, detail) = (visible(&self.title()), visible(&self.detail(without_secret)));
        TrustItem { kind, title, detail, path: self.origin().path.display().to_string(), trusted }
    }

    /// Covers all that is shown, and the text of the project's scripts that it starts.
    pub(super) fn digest(self, kiro: &Kiro) -> String {
        let scripts = match self {
            Self::Hook(hook) => CommandLine::of_hook(hook, &kiro.roots.project).scripts,
            Self::Server(server) => CommandLine::of_server(server, &kiro.roots.project).scripts,
            Self::Rules(_) => BTreeSet::new(),
        };
        let scripts: Vec<Option<String>> =
            scripts.iter().map(|path| kiro.scripts.get(path).map(|text| hash(text))).collect();
        let (path, detail) = (kiro.roots.shown(&self.origin().path), self.detail(|_, value| value));
        hash(&serde_json::json!([path, self.title(), detail, scripts]).to_string())
    }

    fn needs_trust(self) -> bool {
        let allows = |agent: &CustomAgent| {
            !agent.rules.presets.is_empty() || agent.rules.rules.iter().any(|(_, rule)| rule.effect == Effect::Allow)
        };
        self.origin().scope == Scope::Project && !matches!(self, Self::Rules(agent) if !allows(agent))
    }

    fn origin(&self) -> &Origin {
        match self {
            Self::Hook(hook) => &hook.origin,
            Self::Server(server) => &server.origin,
            Self::Rules(agent) => &agent.origin,
        }
    }

    fn title(self) -> String {
        match self {
            Self::Hook(hook) => {
                let matcher = hook.matcher().map(|matcher| format!(" for {matcher}")).unwrap_or_default();
                format!("Hook {:?}, on {}{matcher}", hook.name, hook.trigger.id())
            }
            Self::Server(server) => format!("MCP server {:?}", server.name),
            Self::Rules(agent) => format!("Rules of the agent {:?}", agent.name),
        }
    }

    /// `shown` gives the text for a named value.
    fn detail(self, shown: for<'v> fn(&str, &'v str) -> &'v str) -> String {
        let listed =
            |label: &str, names: &[String]| (!names.is_empty()).then(|| format!("{label}: {}", names.join(", ")));
        let lines: Vec<String> = match self {
            Self::Hook(hook) => {
                let action = match &hook.action {
                    HookAction::Command(line) => line.clone(),
                    HookAction::Agent(prompt) => format!("Tells the agent: {prompt}"),
                };
                let first = hook.confirm.as_ref().map(|confirm| match &confirm.confirm_command {
                    Some(line) => format!("Before that, it runs: {line}"),
                    None => format!("Before that, it asks: {}", confirm.question),
                });
                [action].into_iter().chain(first).collect()
            }
            Self::Server(server) => {
                let (label, values, more) = match &server.transport {
                    Transport::Stdio { env, cwd, .. } => ("Variable", env, listed("Folder", cwd.as_slice())),
                    Transport::Http { headers, oauth, .. } => {
                        let secret = oauth.client_secret.as_ref().map(|secret| shown("secret", secret).to_owned());
                        let named = [
                            oauth.client_id.clone(),
                            secret,
                            oauth.client_metadata_url.clone(),
                            oauth.redirect_uri.clone(),
                        ];
                        let all: Vec<String> =
                            named.into_iter().flatten().chain(oauth.scopes.iter().flatten().cloned()).collect();
                        ("Header", headers, listed("Signs in with", &all))
                    }
                };
                let values = values.iter().map(|(name, value)| format!("{label}: {name}={}", shown(name, value)));
                let lists = [
                    more,
                    listed("Runs without asking", &server.auto_approve),
                    listed("Hides", &server.disabled_tools),
                ];
                [server.line()].into_iter().chain(values).chain(lists.into_iter().flatten()).collect()
            }
            // Those that restrict too: dropping one widens the others.
            Self::Rules(agent) => {
                let rule = |(_, RuleText { capability, effect, patterns, exclude }): &(u32, RuleText)| {
                    let subject = if patterns.is_empty() { "everything".into() } else { patterns.join(", ") };
                    let except = listed("; except", exclude).unwrap_or_default();
                    format!("{} {}: {subject}{except}", effect.id(), capability.id())
                };
                let presets = agent.rules.presets.iter().map(|(_, id)| format!("preset: {id}"));
                presets.chain(agent.rules.rules.iter().map(rule)).collect()
            }
        };
        lines.join("\n")
    }
}

/// Hides what looks like a key. Nothing that could be a command or name a variable does.
fn without_secret<'v>(name: &str, value: &'v str) -> &'v str {
    let is_named_so =
        ["key", "token", "secret", "password", "auth"].iter().any(|word| name.to_lowercase().contains(word));
    let is_opaque =
        value.trim_start_matches("Bearer ").chars().all(|c| c.is_ascii_alphanumeric() || "-_.+/=".contains(c));
    if is_named_so && is_opaque && value.len() >= 8 && !value.starts_with(['.', '/']) { "(hidden)" } else { value }
}

/// Spells out the characters that could hide or reorder the words around them.
fn visible(text: &str) -> String {
    let hides = |c: char| {
        c.is_control() && !"\n\t".contains(c)
            || matches!(c, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.chars().map(|c| if hides(c) { c.escape_unicode().to_string() } else { c.into() }).collect()
}
