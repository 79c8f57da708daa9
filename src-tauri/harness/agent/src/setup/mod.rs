//! A session's `.kiro/` setup: what to tell the model and when, and what is in force given the user's trust.
//!
//! Runs nothing of the project's, and reads nothing for the model that the agent could not read unasked.
//! Every method but the asynchronous ones blocks on the disk. `agent` names a custom agent, or is `None` for Belay's own.

mod context;
mod in_force;
mod powers;
mod report;
mod session;
mod slash;
mod tools;
mod trust;

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use belay_config::kiro::{Found, Kiro, McpServer, Roots, Scope, StagedPower, Steering};
use belay_permissions::{Exposure, Places, Policy};
use parking_lot::Mutex;

pub use report::check_setup;
pub use slash::SlashCommand;
pub use tools::SetupCall;
pub(crate) use trust::answers_file;
pub use trust::trust_in_words;

use self::trust::Answers;

pub struct Setup {
    roots: Roots,
    answers_file: PathBuf,
    loaded: Mutex<Loaded>,
    /// The subfolders' `AGENTS.md` files that have been met.
    nested: Mutex<BTreeMap<PathBuf, Steering>>,
    /// The Power that was last previewed, under its id.
    staged: Mutex<Option<(String, StagedPower)>>,
}

#[derive(Clone, Default)]
struct Loaded {
    kiro: Arc<Kiro>,
    answers: Arc<Answers>,
    /// It has changed since `refresh` last said so.
    is_news: bool,
}

/// Something to tell the model once in a conversation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Disclosure {
    /// A hash of the text, so an edited file is told again.
    pub key: String,
    pub text: String,
    /// For the user: what it is, and why it applies.
    pub label: String,
}

/// What the user or the model asked for by name.
#[derive(Clone, Debug)]
pub struct Disclosed {
    pub disclosure: Disclosure,
    /// To be started, for a Power that this activates.
    pub servers: Vec<McpServer>,
}

impl Setup {
    /// Touches no disk, and is empty until the first refresh.
    pub fn new(places: Places) -> Self {
        Self {
            answers_file: trust::answers_file(&places),
            roots: Roots { project: places.project, global: places.kiro_home, home: places.home },
            loaded: Mutex::default(),
            nested: Mutex::default(),
            staged: Mutex::default(),
        }
    }

    /// Returns whether anything has changed since the last call. Where nothing has, it reads no setup file.
    pub fn refresh(&self, policy: &Policy) -> bool {
        self.reload(policy);
        std::mem::take(&mut self.loaded.lock().is_news)
    }

    fn reload(&self, policy: &Policy) {
        let mut loaded = self.loaded.lock();
        let before = loaded.clone();
        let readable = self.readable(policy);
        if loaded.kiro.is_stale() || !loaded.kiro.agrees_with(&readable) {
            loaded.kiro = Arc::new(Kiro::load(self.roots.clone(), &readable));
        }
        loaded.answers = Arc::new(Answers::read(&self.answers_file));
        loaded.is_news |= !loaded.kiro.is_same(&before.kiro) || loaded.answers != before.answers;
    }

    fn loaded(&self) -> Loaded {
        self.loaded.lock().clone()
    }

    /// The user's own folder needs no allow rule, but only for the user's own files.
    fn readable<'a>(&'a self, policy: &'a Policy) -> impl Fn(&Found) -> bool + 'a {
        let snapshot = policy.snapshot();
        move |found| {
            let Found { path, real, is_dir, scope } = found;
            let is_in =
                |folder: &Path| path.starts_with(folder) && !path.components().any(|part| part == Component::ParentDir);
            let is_own = *scope == Scope::Global && self.roots.global.as_deref().is_some_and(is_in);
            let shows = |path| snapshot.exposure(path, *is_dir) != Exposure::Hidden;
            if is_own || is_in(&self.roots.project) && real.starts_with(&self.roots.project) {
                shows(real) && (path == real || shows(path))
            } else {
                policy.reads_unasked(path)
            }
        }
    }
}

impl Disclosure {
    fn new(label: String, text: String) -> Self {
        Self { key: hash(&text), text, label }
    }
}

impl From<Disclosure> for Disclosed {
    fn from(disclosure: Disclosure) -> Self {
        Self { disclosure, servers: Vec::new() }
    }
}

fn hash(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..32].to_owned()
}
