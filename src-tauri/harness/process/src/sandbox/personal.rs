//! Tells the user's other files, which a confined command has no business with, from the toolchains among them.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::environment::Variables;

/// Where people keep files, besides their home folder.
const PERSONAL: &[&str] = &["/Users", "/Volumes", "/home", "/media", "/mnt", "/srv"];

/// Programs need these whole, even if a project lies in one.
const SYSTEM: &[&str] = &[
    "/",
    "/Applications",
    "/Library",
    "/etc",
    "/nix",
    "/opt",
    "/opt/homebrew",
    "/private",
    "/private/tmp",
    "/private/var",
    "/private/var/folders",
    "/run",
    "/tmp",
    "/usr",
    "/usr/lib",
    "/usr/local",
    "/usr/local/lib",
    "/usr/local/share",
    "/usr/share",
    "/var",
    "/var/lib",
    "/var/tmp",
];

/// Toolchains, their settings and what they have fetched, in the home folder.
const IN_HOME: &str = ".android .asdf .bun .bundle .cabal .cargo .conan2 .conda .condarc .config/git .config/go \
    .config/mise .config/uv .cpan .deno .dotnet .elan .fnm .foundry .gem .ghcup .gitconfig .gitignore \
    .gitignore_global .goenv .gradle .hex .ivy2 .jdks .julia .local/bin .local/include .local/lib .local/pipx \
    .local/share/coursier .local/share/fnm .local/share/gem .local/share/hatch .local/share/mise .local/share/pipx \
    .local/share/pnpm .local/share/swiftly .local/share/uv .local/share/virtualenvs .local/state/nix .m2 .mix \
    .nimble .nix-profile .nodenv .nuget .nvm .opam .pixi .platformio .proto .pub-cache .pyenv .rbenv .rustup .rvm \
    .rye .sbt .sdkman .stack .swiftpm .tool-versions .virtualenvs .volta .yarn Android/Sdk Library/Android \
    Library/Caches/ms-playwright Library/Caches/pypoetry Library/Developer Library/Java Library/Python Library/pnpm \
    R anaconda3 go/pkg miniconda3 miniforge3 perl5";

/// Folders in the user's cache that hold fetched dependencies.
pub(super) const FETCHED: &[&str] =
    &["Cypress", "deno", "huggingface", "ms-playwright", "node", "node-gyp", "puppeteer", "pypoetry", "torch"];

/// Variables that move a toolchain to another place.
const MOVED_BY: &str = "ANDROID_HOME ASDF_DATA_DIR BUN_INSTALL CARGO_HOME CONDA_PREFIX DOTNET_ROOT FNM_DIR GEM_HOME \
    GIT_CONFIG_GLOBAL GOMODCACHE GOROOT GRADLE_USER_HOME JAVA_HOME LD_LIBRARY_PATH MISE_DATA_DIR NUGET_PACKAGES \
    NVM_DIR PKG_CONFIG_PATH PNPM_HOME PYENV_ROOT RUSTUP_HOME SSL_CERT_FILE VIRTUAL_ENV VOLTA_HOME";

/// Beside a folder on the `PATH`, these show that the folder above is one installation.
const INSTALLED: &[&str] = &["lib", "libexec", "packages", "pkg"];

/// The last word of a name whose value is a credential.
const CREDENTIALS: &[&str] =
    &["APIKEY", "AUTH", "AUTHTOKEN", "CREDENTIALS", "KEY", "PASSWD", "PASSWORD", "PAT", "SECRET", "TOKEN"];

/// The folders that hold the user's other files: their home, other homes, other disks, and the one around `project`.
pub fn personal_folders(project: &Path, home: Option<&Path>) -> Vec<PathBuf> {
    let is_system = |folder: &Path| SYSTEM.iter().any(|system| folder == Path::new(system));
    let around = project.ancestors().skip(1).filter(|folder| !is_system(folder)).last();
    let around = around.filter(|_| home.is_none_or(|home| !project.starts_with(home)));
    let folders = PERSONAL.iter().map(Path::new).chain(home).chain(around);
    folders.filter(|folder| !is_system(folder)).map(Path::to_owned).collect()
}

/// What stays readable in those folders. Most of it does not exist.
pub(super) fn toolchains(project: &Path, variables: &Variables) -> Vec<PathBuf> {
    let listed = |name: &str| variables.get(OsStr::new(name)).into_iter().flat_map(std::env::split_paths);
    let home = listed("HOME").next().unwrap_or_default();
    let mut folders: Vec<_> = IN_HOME.split_whitespace().map(|name| home.join(name)).collect();
    folders.extend(cache(variables).iter().flat_map(|cache| FETCHED.iter().map(|name| cache.join(name))));
    folders.extend(MOVED_BY.split_whitespace().flat_map(listed));
    for programs in listed("PATH") {
        let is_installation =
            |above: &&Path| !above.ends_with(".local") && INSTALLED.iter().any(|name| above.join(name).is_dir());
        folders.extend(programs.parent().filter(is_installation).map(Path::to_owned));
        folders.push(programs);
    }
    folders.retain(|folder| folder.is_absolute() && !project.starts_with(folder) && !home.starts_with(folder));
    folders
}

/// `variable` is in upper case.
pub(super) fn names_credential(variable: &str) -> bool {
    variable.rsplit('_').next().is_some_and(|word| CREDENTIALS.contains(&word))
}

pub(super) fn cache(variables: &Variables) -> Option<PathBuf> {
    let folder = |name: &str| variables.get(OsStr::new(name)).map(PathBuf::from);
    folder("XDG_CACHE_HOME").or_else(|| Some(folder("HOME")?.join(".cache")))
}
