//! Tells whether a repository's configuration holds a credential. Most do not, so this secret is known by its content.

use std::path::Path;

use belay_gitdir::small_text;

/// How the names of settings end whose value is a credential.
const KEYS: &[&str] = &["extraheader", "password", "smtppass", "token"];

const TOKEN_PREFIXES: &[&str] = &["gho_", "ghp_", "ghs_", "ghu_", "github_pat_", "glpat-"];
const LEAST_TOKEN_BYTES: usize = 20;

/// Touches the disk only for a path with the name of git's configuration.
pub(crate) fn are_in(path: &Path) -> bool {
    let is_named = |name: &str| path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name));
    (is_named("config") || is_named("config.worktree"))
        && path.with_file_name("HEAD").exists()
        && small_text(path).is_some_and(|config| config.to_lowercase().lines().any(has_credential))
}

/// Whether the setting with this name is one that could hold a credential.
pub(crate) fn may_be_under(key: &str) -> bool {
    let key = key.to_lowercase();
    KEYS.iter().chain(&["url", "proxy"]).any(|end| key.ends_with(end))
}

fn has_credential(line: &str) -> bool {
    let is_set = |(key, value): (&str, &str)| {
        KEYS.iter().any(|end| key.trim_end().ends_with(end)) && !matches!(value.trim(), "" | "\"\"" | "true" | "false")
    };
    let mut logins =
        line.split("://").skip(1).filter_map(|url| Some(url.split(['/', ' ']).next()?.rsplit_once('@')?.0));
    line.split_once('=').is_some_and(is_set) || logins.any(is_secret_login)
}

/// A token can stand where the user's name does, but `https://me@host` and `ssh://git@host` hold none.
fn is_secret_login(login: &str) -> bool {
    let is_opaque = login.len() >= LEAST_TOKEN_BYTES
        && login.contains(|char: char| char.is_ascii_digit())
        && !login.contains(['.', '%', '@']);
    login.contains(':') || is_opaque || TOKEN_PREFIXES.iter().any(|prefix| login.starts_with(prefix))
}
