//! The patterns on offer for "always". Each allows the call in hand; the first is as narrow as is useful.

use super::path::Located;
use crate::Capability;
use crate::places::Layout;
use crate::programs::{Kind, has_subcommands};
use crate::rules::literal;
use crate::shell::{Command, Word};

/// Subcommands that only lead to the word that says what is done.
const LEADING: &[&str] =
    &["compose", "dlx", "exec", "issue", "mod", "pip", "pr", "run", "tool", "-m", "python", "python3"];

/// Subcommands that can destroy or publish work with one more option, so the default is the exact line.
const DRASTIC: &[&str] = &[
    "branch", "checkout", "clean", "delete", "publish", "push", "rebase", "reset", "restore", "rm", "stash", "api",
    "config", "remote", "switch", "tag", "worktree",
];

/// Whatever their arguments, these check or test the project.
const CHECKERS: &[&str] = &["eslint", "jest", "mypy", "pyright", "pytest", "tsc", "vitest"];

/// `plain` are the command's words without harmless options, and `exact` is their text after its variables.
pub(super) fn for_command(
    command: &Command,
    plain: &[Word],
    exact: &str,
    kind: Kind,
    escalation: Option<&str>,
) -> Vec<String> {
    let prefix = |count: usize| {
        let words = command.variables.iter().map(String::as_str).chain(plain[..count].iter().map(|word| &*word.typed));
        Some(words.collect::<Vec<_>>().join(" ")).filter(|text| !text.contains('*')).map(|text| text + " *")
    };
    // A pattern has no way to escape `*`, so `rm *.o` cannot be saved as just that.
    let exact = Some(exact.to_owned()).filter(|exact| !exact.contains('*'));
    let Some(program) = plain.first().map(|word| &*word.text).filter(|_| escalation.is_none()) else {
        return exact.into_iter().collect();
    };
    let is_python = program.rsplit('/').next().is_some_and(|name| name.starts_with("python"));
    let leading = plain[1..].iter().take_while(|word| LEADING.contains(&&*word.text)).count();
    let is_name = |word: &Word| word.is_plain() && !word.text.starts_with(['-', '+']);
    let count = match plain.get(leading + 1) {
        Some(word) if (has_subcommands(program) || is_python || program == "node") && is_name(word) => {
            Some(leading + 2)
        }
        _ if has_subcommands(program) => None,
        _ => (kind <= Kind::Reveals || CHECKERS.contains(&program)).then_some(1),
    };
    let (usual, widest) =
        (count.and_then(prefix), prefix(1).filter(|_| command.variables.is_empty() && program != "sudo"));
    let is_drastic = plain[..count.unwrap_or(0)].iter().any(|word| DRASTIC.contains(&&*word.text));
    let [first, second] = if usual.is_none() || is_drastic { [exact, usual] } else { [usual, exact] };
    let Some(first) = first.filter(|first| crate::rules::is_savable(first)) else { return Vec::new() };
    let widest = widest.filter(|widest| *widest != first);
    [Some(first), second, widest].into_iter().flatten().collect()
}

pub(super) fn for_path(path: &Located, layout: &Layout, may_widen: bool) -> Vec<String> {
    let pattern = |path: &std::path::Path| match path.strip_prefix(&layout.project.resolved) {
        Ok(relative) => format!("./{}", literal(relative)),
        Err(_) => literal(path),
    };
    // In a pattern, a backslash reads as a separator.
    if pattern(&path.resolved).contains('\\') {
        return Vec::new();
    }
    let all_in = |folder: &std::path::Path| format!("{}/**", pattern(folder).trim_end_matches('/'));
    let wider = [
        path.resolved.parent().filter(|folder| folder.parent().is_some()),
        Some(&*layout.project.resolved).filter(|_| layout.holds(&path.resolved)),
    ];
    let mut offers: Vec<_> = [pattern(&path.resolved)]
        .into_iter()
        .chain(wider.into_iter().flatten().filter(|_| may_widen).map(all_in))
        .collect();
    offers.dedup();
    offers
}

pub(super) fn for_name(capability: Capability, name: &str) -> Vec<String> {
    if name.is_empty() || matches!(capability, Capability::WebSearch | Capability::Diagnostics) {
        return vec!["*".into()];
    }
    let server =
        name.split_once('/').filter(|_| capability == Capability::Mcp).map(|(server, _)| format!("{server}/*"));
    [name.to_owned()].into_iter().chain(server).filter(|_| !name.contains('*')).collect()
}
