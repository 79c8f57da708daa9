//! Judges what a tool call would touch: rules and an action give a verdict and its reason. Never runs anything.

mod action;
mod decision;
mod git_credentials;
mod ignore_files;
mod judge;
mod places;
mod policy;
mod programs;
mod rule;
mod rules;
mod secrets;
mod shell;
mod snapshot;
mod toolchain;
mod watched;

pub use action::{Action, Mode};
pub use belay_config::{
    Capability, Effect, NetworkAccess, RuleProblem as Problem, RuleText, RulesFile, SandboxSettings, slashed,
};
pub use decision::{Decision, Part, Verdict};
pub use places::{Places, resolve};
pub use policy::{EditError, Policy};
pub use programs::tracks_below;
pub use rule::{Rule, Scope, Source};
pub use rules::Preset;
pub use snapshot::{Exposure, Seen, Snapshot};
pub use toolchain::Toolchain;
