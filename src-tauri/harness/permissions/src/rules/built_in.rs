//! The rules that no file can remove: what is protected, and what goes unasked.

use super::literal;
use crate::Capability::{Context, Diagnostics, Filesystem, FsRead, FsWrite, Shell};
use crate::Effect::{Allow, Ask, Deny};
use crate::RuleText;
use crate::places::Layout;

/// Commands that tell about the system or the repository, and those that only steer the shell.
pub(super) const QUERIES: &[&str] = &[
    "git *",
    "pwd *",
    "whoami",
    "uname *",
    "id *",
    "date *",
    "hostname",
    "nproc *",
    "arch",
    "which *",
    "command -v *",
    "cd *",
    "set *",
    "true",
    "false",
    ":",
    "exit *",
    "Get-Location",
    "Set-Location *",
];

const KIRO_STATE: &[&str] =
    &["settings", "workspace-roots", "sandbox-state", "web-session", "cloud-cache", "sandbox-curl"];

const SETTINGS_FILES: &[&str] = &[
    "settings/permissions.yaml",
    "settings/permissions.json",
    "settings/kiroignore",
    "settings/sandbox.json",
    "settings/mcp.json",
];

/// What is in these folders of a `.kiro` gets run.
const KIRO_CODE: &[&str] = &["agents", "hooks", "workflows", "powers"];

/// Each rule, and whether it holds only for queries.
pub(super) fn rules(layout: &Layout) -> Vec<(RuleText, bool)> {
    let in_kiro_home = |names: &[&str]| -> Vec<String> {
        layout
            .kiro
            .iter()
            .flat_map(|kiro| names.iter().map(|name| format!("{}/{name}", literal(&kiro.written))))
            .collect()
    };
    let mut data = RuleText::new(Deny, Filesystem, [literal(&layout.data.written)]);
    // A project that Belay keeps below its data folder, such as a scratch one, stays open.
    if layout.project.resolved != layout.data.resolved && layout.project.resolved.starts_with(&layout.data.resolved) {
        data.exclude = vec![".".into(), literal(&layout.project.written)];
    }
    let settings = ["./.kiro/settings", "./.kiroignore", "**/.kiroignore"].map(String::from).into_iter();
    let settings = settings.chain(in_kiro_home(KIRO_STATE)).chain(in_kiro_home(&["powers/installed/*/mcp.json"]));
    // Dotfiles are often links into a repository, which may be the project.
    let linked: Vec<_> = SETTINGS_FILES
        .iter()
        .copied()
        .filter(|name| layout.kiro.as_ref().is_some_and(|kiro| kiro.written.join(name).is_symlink()))
        .collect();
    let settings = settings.chain(in_kiro_home(&linked));
    let code = ["./.git", "**/.git", "./.vscode", "**/*.code-workspace"].map(String::from).into_iter();
    let code = code.chain(KIRO_CODE.iter().map(|name| format!("./.kiro/{name}"))).chain(in_kiro_home(KIRO_CODE));
    let mut rules = vec![
        (data, false),
        (RuleText::new(Deny, FsWrite, settings), false),
        (RuleText::new(Ask, FsWrite, code), false),
        (RuleText::new(Allow, FsRead, ["./**"]), false),
        (RuleText::new(Allow, Shell, QUERIES.iter().copied()), true),
        (RuleText::new(Allow, Diagnostics, ["*"]), false),
        (RuleText::new(Allow, Context, ["*"]), false),
    ];
    if !layout.credentials.is_empty() {
        // A file tool runs in the harness, whose own variables are the rest of them.
        let credentials = layout.credentials.iter().map(|path| literal(path)).chain(["/proc/**/environ".into()]);
        rules.insert(1, (RuleText::new(Deny, Filesystem, credentials), false));
    }
    rules
}
