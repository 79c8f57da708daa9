//! A confined command's environment: no credentials, no way to the desktop, and caches of its own.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use super::personal;
use crate::environment::Variables;

/// They name what cannot be reached, and a program that finds them tries anyway.
const UNREACHABLE: &[&str] =
    &["DBUS_SESSION_BUS_ADDRESS", "DISPLAY", "SSH_AUTH_SOCK", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR"];

/// With no network, retries only put the failure off.
const IMPATIENT: &[(&str, &str)] = &[
    ("CARGO_NET_RETRY", "0"),
    // With none, pip would not say that the network was the cause.
    ("PIP_RETRIES", "1"),
    ("npm_config_fetch_retries", "0"),
    ("npm_config_update_notifier", "false"),
];

/// Caches that tools must write even when all is fetched. The user's own feed programs that run unconfined.
const CACHES: &[(&str, &str)] = &[
    ("CCACHE_DIR", "ccache"),
    ("CLANG_MODULE_CACHE_PATH", "clang"),
    ("GOCACHE", "go-build"),
    ("PIP_CACHE_DIR", "pip"),
    ("UV_CACHE_DIR", "uv"),
    ("XDG_CACHE_HOME", ""),
    ("npm_config_cache", "npm"),
];

const CACHE_FOLDER: &str = ".cache";

/// `temporary` is the private temporary folder, as the command sees it.
pub(super) fn confined(variables: &Variables, temporary: &Path) -> Variables {
    let mut confined = variables.clone();
    confined.retain(|name, _| !is_dropped(&name.to_string_lossy().to_uppercase()));
    confined.extend(IMPATIENT.iter().map(|(name, value)| (name.into(), value.into())));
    confined.extend(["TMPDIR", "TMP", "TEMP"].map(|name| (name.into(), temporary.into())));
    let cache = temporary.join(CACHE_FOLDER);
    confined.extend(CACHES.iter().map(|(name, folder)| (name.into(), cache.join(folder).into())));
    confined
}

/// Call only before any command has run in `temporary`: one could have put links of its own there.
pub(super) fn prepare_cache(variables: &Variables, temporary: &Path) -> std::io::Result<()> {
    let cache = temporary.join(CACHE_FOLDER);
    fs::create_dir_all(&cache)?;
    let Some(users) = personal::cache(variables) else { return Ok(()) };
    let mut fetched = personal::FETCHED.iter().filter(|name| users.join(name).exists());
    fetched.try_for_each(|name| symlink(users.join(name), cache.join(name)))
}

/// A proxy would take requests meant for loopback.
fn is_dropped(name: &str) -> bool {
    UNREACHABLE.contains(&name) || personal::names_credential(name) || name.rsplit('_').next() == Some("PROXY")
}
