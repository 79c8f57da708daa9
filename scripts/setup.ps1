# What run.ps1 and test.ps1 share. It installs what is missing with winget, and is quick when nothing is.

$ErrorActionPreference = 'Stop'
$Root = Split-Path $PSScriptRoot
$RustVersion = (Select-String -LiteralPath "$Root/Cargo.toml" -Pattern '^rust-version = "(.*)"').Matches[0].Groups[1].Value

function Initialize-Build {
    if (-not (Test-BuildTools)) {
        Install-WithWinget Microsoft.VisualStudio.2022.BuildTools `
            '--override', '--passive --wait --add Microsoft.VisualStudio.Workload.VCTools --includeRecommended'
    }
    if (-not (Test-Program cargo)) { Install-WithWinget Rustlang.Rustup }
    if (-not (Test-Rust)) {
        # The user's default toolchain stays as it is.
        $env:RUSTUP_TOOLCHAIN = $RustVersion
        if (-not ((rustup toolchain list) -like "$RustVersion-*")) {
            Invoke-Checked { rustup toolchain install $RustVersion --no-self-update }
        }
    }
    if (-not (Test-Node)) { Install-WithWinget OpenJS.NodeJS.LTS }
    if (Test-Outdated ui/node_modules/.package-lock.json ui/package-lock.json) {
        Invoke-Checked { npm.cmd --prefix ui ci --no-audit --no-fund }
    }
}

function Test-BuildTools {
    $finder = "${env:ProgramFiles(x86)}/Microsoft Visual Studio/Installer/vswhere.exe"
    (Test-Path $finder) -and (& $finder -products * -requires Microsoft.VisualStudio.Component.VC.Tools.* -property installationPath)
}

function Test-Rust {
    "$(rustc --version)" -match '\d+\.\d+' -and [version]$Matches[0] -ge [version]$RustVersion
}

function Test-Node {
    (Test-Program npm.cmd) -and (node --version) -match '(\d+)\.(\d+)' -and $(
        $major, $minor = [int]$Matches[1], [int]$Matches[2]
        ($major -eq 20 -and $minor -ge 19) -or ($major -eq 22 -and $minor -ge 12) -or $major -ge 24
    )
}

function Test-Program([string]$Name) {
    [bool](Get-Command $Name -ErrorAction SilentlyContinue)
}

function Test-Outdated([string]$Product, [string[]]$Sources) {
    if (-not (Test-Path $Product)) { return $true }
    $made = (Get-Item -Force $Product).LastWriteTime
    [bool](Get-Item $Sources | Where-Object LastWriteTime -gt $made)
}

function Install-WithWinget([string]$Id, [string[]]$Options = @()) {
    if (-not (Test-Program winget)) { throw "Install $Id, or winget (App Installer in the Microsoft Store), then run this again." }
    Invoke-Checked { winget install --exact --id $Id --source winget @Options }
    # An installer changes the saved PATH, not this process's.
    $saved = 'Machine', 'User' | ForEach-Object { [Environment]::GetEnvironmentVariable('Path', $_) }
    $env:Path = ($saved + $env:Path) -join ';'
}

# PowerShell goes on after a program has failed.
function Invoke-Checked([scriptblock]$Command) {
    & $Command
    if ($LASTEXITCODE -ne 0) { throw "Failed with exit code ${LASTEXITCODE}:$Command" }
}
