//! A rule as people see it: what it says, where it comes from, and how to point at it.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use crate::{Effect, RuleText};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    pub scope: Scope,
    pub source: Source,
    /// Its capability, effect and patterns.
    pub text: RuleText,
}

/// Whose rule it is. Scopes have no rank: the strictest rule wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scope {
    BuiltIn,
    /// The administrator's `managed-settings.json`. Only denies and asks.
    Managed,
    User,
    /// The user's rules for this project, kept outside it.
    Workspace,
    /// The project's own files. Only denies and asks.
    Repository,
    Agent,
    Session,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    BuiltIn,
    /// A rules file or an ignore file. Lines count from 1.
    File {
        path: PathBuf,
        line: u32,
    },
    /// A preset, by id.
    Preset(&'static str),
    /// An answer or a choice in this session.
    Session,
}

impl Rule {
    /// Stays the same while the rule does, even if its line moves.
    pub fn id(&self) -> String {
        let mut hasher = DefaultHasher::new();
        (self.scope, &self.text).hash(&mut hasher);
        match &self.source {
            Source::File { path, .. } => path.hash(&mut hasher),
            Source::Preset(id) => id.hash(&mut hasher),
            Source::BuiltIn | Source::Session => {}
        }
        format!("{:016x}", hasher.finish())
    }

    /// Whether [`crate::Policy::revoke`] can remove it. A preset's rules go when it is turned off.
    pub fn revocable(&self) -> bool {
        self.scope.is_editable() && !matches!(self.source, Source::Preset(_))
    }
}

impl Scope {
    /// The name on the wire, which is Kiro's where Kiro has the scope.
    pub fn id(self) -> &'static str {
        match self {
            Self::BuiltIn => "kiro",
            Self::Managed => "administration",
            Self::User => "user",
            Self::Workspace => "workspace",
            Self::Repository => "repository",
            Self::Agent => "agent",
            Self::Session => "session",
        }
    }

    /// Whether Belay saves rules and presets there.
    pub(crate) fn is_editable(self) -> bool {
        matches!(self, Self::User | Self::Workspace | Self::Session)
    }

    pub(crate) fn permits(self, effect: Effect) -> bool {
        effect != Effect::Allow || !matches!(self, Self::Managed | Self::Repository)
    }
}

/// Such as ``deny shell `rm *` (/home/me/.kiro/settings/permissions.yaml, line 4)``.
impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST_SHOWN: usize = 4;
        write!(f, "{} {}", self.text.effect.id(), self.text.capability.id())?;
        for (index, pattern) in self.text.patterns.iter().enumerate().take(MOST_SHOWN) {
            write!(f, "{} `{pattern}`", if index == 0 { "" } else { "," })?;
        }
        write!(f, "{} ({})", if self.text.patterns.len() > MOST_SHOWN { ", …" } else { "" }, self.source)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BuiltIn => write!(f, "built in"),
            Self::File { path, line } => write!(f, "{}, line {line}", path.display()),
            Self::Preset(id) => write!(f, "preset {id}"),
            Self::Session => write!(f, "this session"),
        }
    }
}
