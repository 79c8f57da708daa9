# shellcheck shell=bash
# What the other scripts share, on Linux and macOS. Source it from the repository's root.
# It installs only what is missing, and is quick when nothing is.

BUILD_PACKAGES=(build-essential pkg-config ca-certificates libwebkit2gtk-4.1-dev bubblewrap xdg-utils)
TEST_PACKAGES=(
  git iproute2 procps util-linux mount bsdutils python3 tmux
  webkit2gtk-driver xvfb dbus xdotool openbox fonts-dejavu-core chromium chromium-driver
  gnome-keyring libsecret-tools libglib2.0-bin libgtk-3-bin python3-gi gir1.2-gtk-3.0
)
RUST_VERSION=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
TARGET=${CARGO_TARGET_DIR:-$PWD/target}

set_up_for_building() {
  ensure_system "${BUILD_PACKAGES[@]}"
  ensure_rust
  ensure_node
  ensure_packages ui
}

set_up_for_testing() {
  ensure_system "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
  set_up_for_building
  ensure_packages tests/acp/mcp-servers
  ensure_packages tests/acp/sdk
  # Its lock file lacks other systems' optional binaries, which `npm ci` insists on.
  ensure_packages tests/acp/editors install --no-save
  if cargo clippy --version &>/dev/null && cargo fmt --version &>/dev/null; then
    return
  elif has rustup; then
    rustup component add clippy rustfmt
  elif has dpkg-query && is_installed rustc-web; then
    apt_install rust-web-clippy rustfmt-web
  else
    fail "Clippy and rustfmt are missing. Install them the way Rust was installed."
  fi
}

# Building the window again would make Cargo link the app again.
build_window_if_changed() {
  if [[ ! -f ui/dist/index.html || $(find ui/src ui/*.* -newer ui/dist/index.html -print -quit) ]]; then
    npm --prefix ui run build
  fi
}

ensure_system() {
  if [[ $OSTYPE == darwin* ]]; then
    if ! xcode-select --print-path &>/dev/null; then
      xcode-select --install
      fail "Finish installing Apple's command line tools, then run this again."
    fi
  elif has apt-get; then
    is_installed "$@" || apt_install "$@"
  elif ! pkg-config --exists webkit2gtk-4.1; then
    fail "Install your distribution's counterparts of these Debian packages, then run this again: $*"
  fi
}

ensure_rust() {
  PATH=${CARGO_HOME:-$HOME/.cargo}/bin:$PATH
  if has cargo && is_new_enough "$(rustc --version 2>/dev/null | cut -d ' ' -f 2)"; then
    return
  elif has rustup; then
    # The user's default toolchain stays as it is.
    export RUSTUP_TOOLCHAIN=$RUST_VERSION
    rustup which rustc &>/dev/null || rustup toolchain install "$RUST_VERSION" --no-self-update
  elif ! has rustc && has apt-get && debian_has_rust; then
    apt_install rustc-web cargo-web
  else
    has curl || ensure_system curl
    curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs |
      sh -s -- -y --no-modify-path --default-toolchain "$RUST_VERSION"
    hash -r
  fi
}

# Unoptimised, since it takes far longer to build than to run.
ensure_cargo_deny() {
  PATH=$PATH:$TARGET/tools/bin
  has cargo-deny || cargo install --locked --debug --config profile.dev.debug=false --root "$TARGET/tools" cargo-deny@0.19.0
}

# Debian keeps a current Rust for its browsers, beside the old default one.
debian_has_rust() {
  apt_update
  is_new_enough "$(LC_ALL=C apt-cache policy rustc-web | sed -n 's/ *Candidate: \([0-9]\)/\1/p')"
}

# Runs a command of Rust's for another system, in a build folder of its own. CROSS_RUST may name another toolchain's.
cross() {
  PATH=${CROSS_RUST:+$CROSS_RUST/bin:}$PATH CARGO_TARGET_DIR=$TARGET/cross CARGO_BUILD_BUILD_DIR=$TARGET/cross "$@"
}

ensure_cross_target() {
  [[ -d $(cross rustc --print target-libdir --target "$1") ]] || { [[ ! ${CROSS_RUST:-} ]] && rustup target add "$1"; }
}

is_new_enough() {
  printf '%s\n' "$RUST_VERSION" "$1" | sort --version-sort --check &>/dev/null
}

ensure_node() {
  local private=$TARGET/node
  PATH=$private/node_modules/.bin:$PATH
  node_suits && return
  if ! has npm; then
    if has apt-get; then
      apt_install npm
    elif has brew; then
      brew install node
    else
      fail "Install Node.js 22.12 or newer, with npm, then run this again."
    fi
    node_suits && return
  fi
  # The system's Node is too old for Vite, but can fetch a newer one for this repository alone.
  npm install --prefix "$private" --no-audit --no-fund node@22.24.0 npm@10
  hash -r
}

ensure_packages() {
  if [[ ! $1/node_modules/.package-lock.json -nt $1/package-lock.json ]]; then
    local folder=$1 && shift
    npm --prefix "$folder" "${@:-ci}" --no-audit --no-fund
  fi
}

node_suits() {
  has npm && [[ $(node --version) =~ ^v([0-9]+)\.([0-9]+) ]] || return 1
  local major=${BASH_REMATCH[1]} minor=${BASH_REMATCH[2]}
  ((major == 20 && minor >= 19 || major == 22 && minor >= 12 || major >= 24))
}

is_installed() {
  [[ $(dpkg-query --show --showformat '${db:Status-Status}\n' "$@" 2>&1 | sort -u) == installed ]]
}

apt_install() {
  echo "Installing what is missing of: $*"
  apt_update
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends --no-remove "$@"
}

# One broken third-party source makes the update fail, though Debian's own lists have arrived.
apt_update() {
  [[ ${apt_updated:-} ]] || as_root apt-get update || true
  apt_updated=yes
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif has sudo; then
    sudo "$@"
  else
    echo "This needs root's password: $*"
    su --login root --command "$(printf '%q ' "$@")"
  fi
}

has() {
  command -v "$1" >/dev/null
}

fail() {
  echo "$1" >&2
  exit 1
}
