//! Kiro's named sets of allow rules.

use super::built_in::QUERIES;
use crate::Capability::{All, Filesystem, FsRead, Shell, WebFetch, WebSearch};
use crate::{Effect, RuleText, Scope};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Preset {
    pub id: &'static str,
    pub description: &'static str,
    pub on_in: Vec<Scope>,
}

const PRESETS: &[(&str, &str)] = &[
    ("read-workspace", "Read the project, secret files aside."),
    ("edit-workspace", "Read and change the project's files, secret files aside."),
    ("read-all", "Read any file, secret ones too, and fetch and search the web."),
    ("read-only-shell", "Run system queries, and the query commands of git, cargo, npm, docker, kubectl and rustup."),
    (
        "dev-shell",
        "Run those queries, everyday git, cargo, npm, bun, yarn, mkdir, touch, mv, cp, ls, cat, grep and echo.",
    ),
    ("allow-all", "Do anything that no rule denies or asks about, outside the sandbox too."),
    ("approve-for-me", "Needs Kiro's classifier, which Belay does not have, so it allows nothing."),
];

const TOOL_QUERIES: &[&str] = &["cargo *", "npm *", "docker *", "kubectl *", "rustup *"];

const DEVELOPMENT: &[&str] = &[
    "git add *",
    "git commit *",
    "git branch *",
    "git checkout *",
    "git switch *",
    "git merge *",
    "git stash *",
    "git tag *",
    "git fetch *",
    "git pull *",
    "git mv *",
    "cargo *",
    "npm *",
    "bun *",
    "yarn *",
    "mkdir *",
    "touch *",
    "mv *",
    "cp *",
    "ls *",
    "cat *",
    "grep *",
    "echo *",
];

pub(crate) fn preset_id(id: &str) -> Result<&'static str, String> {
    let ids = || PRESETS.iter().map(|(id, _)| *id);
    let unknown = || format!("There is no preset `{id}`. The presets are {}.", ids().collect::<Vec<_>>().join(", "));
    ids().find(|known| known.eq_ignore_ascii_case(id)).ok_or_else(unknown)
}

pub(super) fn list(on: &[(&str, Scope)]) -> Vec<Preset> {
    let on_in = |id| on.iter().filter(|(on, _)| *on == id).map(|(_, scope)| *scope).collect();
    PRESETS.iter().map(|&(id, description)| Preset { id, description, on_in: on_in(id) }).collect()
}

/// Each rule, and whether it holds only for queries.
pub(super) fn rules(id: &str) -> Vec<(RuleText, bool)> {
    let allow =
        |capability, patterns: &[&str]| (RuleText::new(Effect::Allow, capability, patterns.iter().copied()), false);
    let queries = || (allow(Shell, &[QUERIES, TOOL_QUERIES].concat()).0, true);
    match id {
        "allow-all" => vec![allow(All, &[])],
        "read-workspace" => vec![allow(FsRead, &["./**"])],
        "edit-workspace" => vec![allow(Filesystem, &["./**"])],
        "read-all" => vec![allow(FsRead, &[]), allow(WebFetch, &[]), allow(WebSearch, &[])],
        "read-only-shell" => vec![queries()],
        "dev-shell" => vec![queries(), allow(Shell, DEVELOPMENT)],
        _ => Vec::new(),
    }
}
