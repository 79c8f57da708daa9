# Usage: powershell -ExecutionPolicy Bypass -File scripts\test.ps1
# Installs what is missing, then runs every check and test.

. "$PSScriptRoot/setup.ps1"
Push-Location -LiteralPath $Root
try {
    Initialize-Build
    if (-not (Test-Program git)) { Install-WithWinget Git.Git }
    if (-not ((Test-Program cargo-clippy) -and (Test-Program cargo-fmt))) {
        Invoke-Checked { rustup component add clippy rustfmt }
    }
    if (-not (Test-Program cargo-deny)) { Invoke-Checked { cargo install --locked --debug cargo-deny@0.19.0 } }

    Invoke-Checked { cargo fmt --all --check }
    Invoke-Checked { cargo deny --locked --workspace check licenses sources bans }
    foreach ($script in 'licences', 'lint', 'check', 'test', 'build') {
        Invoke-Checked { npm.cmd --prefix ui run $script }
    }
    Invoke-Checked { cargo clippy --locked --workspace --all-targets '--' -D warnings }
    Invoke-Checked { cargo test --locked --workspace --no-fail-fast }
} finally {
    Pop-Location
}
