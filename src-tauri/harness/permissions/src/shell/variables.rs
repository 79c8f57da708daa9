//! Tells the variables that rules look through from those that could change which code runs.

/// They choose colours, verbosity, a locale, a port or a build target.
const HARMLESS: &[&str] = &[
    "CARGO_INCREMENTAL",
    "CARGO_TERM_COLOR",
    "CGO_ENABLED",
    "CI",
    "CLICOLOR",
    "COLUMNS",
    "DEBUG",
    "DOTNET_NOLOGO",
    "FORCE_COLOR",
    "GOARCH",
    "GOMAXPROCS",
    "GOOS",
    "LANG",
    "LC_ALL",
    "LC_COLLATE",
    "LC_CTYPE",
    "LINES",
    "LOG_LEVEL",
    "NODE_ENV",
    "NODE_NO_WARNINGS",
    "NO_COLOR",
    "PORT",
    "PYTHONDONTWRITEBYTECODE",
    "PYTHONHASHSEED",
    "PYTHONUNBUFFERED",
    "RUST_BACKTRACE",
    "RUST_LOG",
    "RUST_TEST_THREADS",
    "TERM",
    "TZ",
    "VERBOSE",
];

pub(super) fn is_harmless(name: &str) -> bool {
    HARMLESS.contains(&name)
}

/// Whether setting it, without exporting it, is the script's own business. Few programs read a lower-case name.
#[cfg(unix)]
pub(super) fn is_local(name: &str) -> bool {
    let is_lower = name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
    is_harmless(name) || is_lower && !name.ends_with("_proxy") && !name.contains("_config_") && name != "histchars"
}
