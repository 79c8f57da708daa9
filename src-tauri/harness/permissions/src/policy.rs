//! One session's rules. Every call looks at the files' stamps first, so an edit applies to the next one.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use belay_config::{RuleEdit, RulesFile};
use parking_lot::Mutex;

use crate::ignore_files::IgnoreFiles;
use crate::rules::{self, Sources};
use crate::shell::Dialect;
use crate::{
    Action, Capability, Decision, Effect, Mode, Places, Preset, Problem, Rule, RuleText, SandboxSettings, Scope,
    Snapshot, Source, Toolchain, Verdict, judge, toolchain,
};

/// Making one touches no disk. Its methods block for a few `stat` calls; judging a recursive command walks a tree.
pub struct Policy {
    sources: Mutex<Sources>,
    ignore_files: Arc<IgnoreFiles>,
    confined: AtomicBool,
    pub(crate) dialect: Dialect,
}

/// Why a rule or a preset was not saved or removed. Nothing has changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct EditError(pub(crate) String);

impl Policy {
    pub fn open(places: Places) -> Self {
        Self {
            sources: Mutex::new(Sources::new(places)),
            ignore_files: Arc::default(),
            confined: AtomicBool::new(false),
            dialect: Dialect::NATIVE,
        }
    }

    /// The verdict on a call that would do all of `actions`.
    pub fn decide(&self, actions: &[Action], mode: &Mode) -> Decision {
        judge::decide(&self.snapshot(), self.dialect, actions, mode)
    }

    /// Whether the agent could read `path` without a question, in any mode.
    pub fn reads_unasked(&self, path: &Path) -> bool {
        self.decide(&[Action::Read(path.to_owned())], &Mode::Supervised).verdict == Verdict::Allow
    }

    /// What would happen to typed text. With no capability, a lone word that looks like a path is read, and all else run.
    pub fn explain(&self, capability: Option<Capability>, typed: &str, mode: &Mode) -> Decision {
        let (snapshot, line, typed) = (self.snapshot(), typed, typed.trim());
        let layout = &snapshot.rules.layout;
        let path = layout.absolute(typed);
        let is_path = !typed.contains(' ') && typed.contains(['/', '\\', '.']) || path.exists();
        let action = match capability.unwrap_or(if is_path { Capability::FsRead } else { Capability::Shell }) {
            Capability::FsRead => Action::Read(path),
            Capability::FsWrite | Capability::Filesystem => Action::Write(path),
            Capability::Shell | Capability::Builtin | Capability::All => {
                Action::Shell { line: line.into(), cwd: layout.project.resolved.clone() }
            }
            capability => Action::Use { capability, resource: typed.into() },
        };
        judge::decide(&snapshot, self.dialect, &[action], mode)
    }

    /// The rules as they are now, for one search, listing or sandbox.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot::new(self.sources.lock().current(), self.ignore_files.clone(), self.confined.load(Ordering::Relaxed))
    }

    /// Every rule in force, the built-in ones first.
    pub fn rules(&self) -> Vec<Rule> {
        self.sources.lock().current().all().cloned().collect()
    }

    /// What is wrong in the rules files, and in each ignore file that has been met.
    pub fn problems(&self) -> Vec<Problem> {
        self.snapshot().problems()
    }

    /// Saves a rule in the session, the workspace file or the user's file. Saving it twice keeps one.
    pub fn add_rule(
        &self,
        scope: Scope,
        effect: Effect,
        capability: Capability,
        pattern: &str,
    ) -> Result<(), EditError> {
        let text = RuleText::new(effect, capability, [pattern.trim()]);
        let mut sources = self.sources.lock();
        rules::check(&text, &sources.current().layout).map_err(EditError)?;
        sources.edit(scope, &RuleEdit::Add(text))
    }

    /// Removes the rule with this [`Rule::id`].
    pub fn revoke(&self, id: &str) -> Result<(), EditError> {
        let rule = self.rules().into_iter().find(|rule| rule.id() == id);
        let rule = rule.ok_or_else(|| EditError("That rule no longer exists.".into()))?;
        if !rule.revocable() {
            return Err(EditError(format!("The rule {rule} cannot be revoked here.")));
        }
        let edit = RuleEdit::Remove(rule.text);
        match rule.source {
            Source::File { path, .. } => Ok(edit.apply(&path)?),
            _ => self.sources.lock().edit(rule.scope, &edit),
        }
    }

    /// The session's own rules that deny or ask, which its owner must keep for as long as the session.
    pub fn session_restrictions(&self) -> Vec<RuleText> {
        self.sources.lock().session_restrictions()
    }

    pub fn set_session_restrictions(&self, restrictions: Vec<RuleText>) {
        self.sources.lock().set_session_restrictions(restrictions);
    }

    /// Every preset, with the scopes in which it is on.
    pub fn presets(&self) -> Vec<Preset> {
        self.sources.lock().current().presets()
    }

    /// Turns a preset on or off in the session, the workspace file or the user's file.
    pub fn set_preset(&self, scope: Scope, id: &str, on: bool) -> Result<(), EditError> {
        let id = rules::preset_id(id).map_err(EditError)?.to_owned();
        self.sources.lock().edit(scope, &if on { RuleEdit::AddPreset(id) } else { RuleEdit::RemovePreset(id) })
    }

    /// Replaces the `agent` scope with the rules found in the agent's `file`. The caller has checked that it is trusted.
    pub fn set_agent_rules(&self, file: &Path, rules: RulesFile) {
        self.sources.lock().set_agent(file, rules);
    }

    /// The toolchains whose files are at the project's root, each with the shell patterns that are not allowed yet.
    pub fn toolchain_rules(&self) -> Vec<Toolchain> {
        toolchain::find(&self.sources.lock().current())
    }

    /// From now on it is as if `sandbox.json` said `enabled`.
    pub fn confine(&self) {
        self.confined.store(true, Ordering::Relaxed);
    }

    /// The global `sandbox.json`, tightened by the project's. Read anew each time.
    pub fn sandbox_settings(&self) -> Result<SandboxSettings, Problem> {
        self.snapshot().sandbox_settings()
    }
}

impl From<Problem> for EditError {
    fn from(problem: Problem) -> Self {
        Self(problem.to_string())
    }
}
