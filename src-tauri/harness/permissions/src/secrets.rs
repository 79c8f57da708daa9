//! Knows, by name alone and in any letter case, the files that usually hold secrets.

use std::path::{Path, PathBuf, is_separator};

use crate::places::below;

const FOLDERS: &[&str] = &[".ssh", ".gnupg", ".aws", ".azure", ".kube", ".password-store"];

const NAMES: &[&str] = &[
    ".dev.vars",
    ".dockercfg",
    ".envrc",
    ".git-credentials",
    ".htpasswd",
    ".my.cnf",
    ".netrc",
    ".npmrc",
    ".pgpass",
    ".pypirc",
    ".s3cfg",
    ".vault-token",
    "_netrc",
    "credentials.json",
    "credentials.toml",
    "kubeconfig",
    "secrets.json",
    "secrets.toml",
    "secrets.yaml",
    "secrets.yml",
];

const EXTENSIONS: &[&str] = &["jks", "kdbx", "key", "keystore", "p12", "p8", "pem", "pfx", "ppk", "tfstate", "tfvars"];

const SSH_KEYS: &[&str] = &["id_dsa", "id_ecdsa", "id_ed25519", "id_rsa"];

/// Words that mark an environment file as a model to copy, with no real values.
const TEMPLATES: &[&str] = &["dist", "example", "sample", "template"];

/// What editors and people append to a copy, which holds the same secrets.
const COPIES: &[&str] = &["~", ".backup", ".bak", ".old", ".orig", ".swp"];

const IN_HOME: &[&str] = &[
    ".bash_history",
    ".cargo/credentials",
    ".config/gcloud",
    ".config/gh",
    ".config/git/credentials",
    ".docker/config.json",
    ".gem/credentials",
    ".local/share/keyrings",
    ".m2/settings.xml",
    ".zsh_history",
    "AppData/Roaming/GitHub CLI",
    "AppData/Roaming/gcloud",
    "Library/Keychains",
];

/// What `/proc/PID` shows of a process: its keys, or any file under another name.
const IN_PROCESS: &[&str] = &["cwd", "environ", "fd", "mem", "root", "task"];

pub(crate) fn is_secret(path: &Path) -> bool {
    // A search asks this of every file, so only the parts that could match are folded.
    let text = path.to_str().map_or_else(|| path.to_string_lossy(), Into::into);
    let has = |names: &[&str], could: fn(&&str) -> bool| {
        text.split(is_separator).filter(could).any(|part| names.contains(&&*part.to_lowercase()))
    };
    path.file_name().is_some_and(|name| is_secret_name(&name.to_string_lossy().to_lowercase()))
        || has(FOLDERS, |part| part.starts_with('.'))
        || text.contains("proc") && path.starts_with("/proc") && has(IN_PROCESS, |_| true)
}

/// The places in `home` where programs keep credentials.
pub(crate) fn places_in(home: &Path) -> impl Iterator<Item = PathBuf> {
    let dotfiles = NAMES.iter().filter(|name| name.starts_with('.'));
    FOLDERS.iter().chain(IN_HOME).chain(dotfiles).chain([&".cargo/credentials.toml"]).map(|name| home.join(name))
}

/// `path` is relative to the home folder.
pub(crate) fn is_secret_in_home(path: &Path) -> bool {
    let first = |text: &[u8]| text.first().map(u8::to_ascii_lowercase);
    let mut likely =
        IN_HOME.iter().filter(|secret| first(secret.as_bytes()) == first(path.as_os_str().as_encoded_bytes()));
    likely.any(|secret| below(path, Path::new(secret)).is_some())
}

fn is_secret_name(name: &str) -> bool {
    let name = COPIES.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name);
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    if extension == "env" || name.strip_prefix(".env").is_some_and(|rest| rest.starts_with(['.', '-', '_'])) {
        return !name.split(['.', '-', '_']).any(|word| TEMPLATES.contains(&word));
    }
    NAMES.contains(&name)
        // The public certificates that Python packages ship.
        || (EXTENSIONS.contains(&extension) && name != "cacert.pem")
        || (extension.is_empty() && SSH_KEYS.iter().any(|key| name.starts_with(key)))
}
