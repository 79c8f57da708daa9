# Usage: powershell -ExecutionPolicy Bypass -File scripts\run.ps1 [DIR]
# Installs what is missing, builds Belay and starts it, on the project folder DIR if one is given.

. "$PSScriptRoot/setup.ps1"
$toolchain = $env:RUSTUP_TOOLCHAIN
Push-Location -LiteralPath $Root
try {
    Initialize-Build
    # Building the window again would make Cargo link the app again.
    if (Test-Outdated ui/dist/index.html (@('ui/*.*', 'ui/src') + (Get-ChildItem ui/src -Recurse).FullName)) {
        Invoke-Checked { npm.cmd --prefix ui run build }
    }
    Invoke-Checked { cargo build --locked --release -p belay -p belay-desktop --features tauri/custom-protocol }
} finally {
    # The app and its commands get the user's own folder and toolchain.
    Pop-Location
    $env:RUSTUP_TOOLCHAIN = $toolchain
}
$target = if ($env:CARGO_TARGET_DIR) { $env:CARGO_TARGET_DIR } else { "$Root/target" }
& "$target/release/belay-desktop.exe" @args
