# Packs Belay for every system. A tag also drafts a release. docs/install.md lists the secrets, which are all optional.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest system with WebKitGTK 4.1, since a program needs the C library that it was built with, or a newer one.
          - { runner: ubuntu-22.04, formats: deb rpm appimage }
          - { runner: ubuntu-22.04-arm, formats: deb rpm appimage }
          - { runner: macos-15, formats: dmg }
          - { runner: macos-15-intel, formats: dmg }
          - { runner: windows-2025, formats: nsis }
    runs-on: ${{ matrix.runner }}
    env:
      FORMATS: ${{ matrix.formats }}
      SIGN_RPM: ${{ startsWith(matrix.runner, 'ubuntu') && secrets.RPM_SIGNING_KEY != '' }}
      SIGN_MACOS: ${{ startsWith(matrix.runner, 'macos') && secrets.APPLE_CERTIFICATE != '' }}
      SIGN_WINDOWS: ${{ startsWith(matrix.runner, 'windows') && secrets.WINDOWS_CERTIFICATE != '' }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: grep -qF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - name: Install Rust
        run: rustup default "$(sed -n 's/^rust-version = "\(.*\)".*/\1/p' Cargo.toml)"

      # No secret is present while the dependencies' code is run. Signing packs the same programs again.
      - name: Build and pack
        run: |
          read -ra formats <<<"$FORMATS"
          scripts/package "${formats[@]}"

      - name: Sign the .rpm
        if: env.SIGN_RPM == 'true'
        env:
          TAURI_SIGNING_RPM_KEY: ${{ secrets.RPM_SIGNING_KEY }}
          TAURI_SIGNING_RPM_KEY_PASSPHRASE: ${{ secrets.RPM_SIGNING_KEY_PASSPHRASE }}
        run: scripts/package --built release rpm

      - name: Sign and notarise the app
        if: env.SIGN_MACOS == 'true'
        env:
          APPLE_CERTIFICATE: ${{ secrets.APPLE_CERTIFICATE }}
          APPLE_CERTIFICATE_PASSWORD: ${{ secrets.APPLE_CERTIFICATE_PASSWORD }}
          APPLE_SIGNING_IDENTITY: ${{ secrets.APPLE_SIGNING_IDENTITY }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_PASSWORD: ${{ secrets.APPLE_PASSWORD }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
        run: scripts/package --built release dmg

      - name: Import the Windows certificate
        if: env.SIGN_WINDOWS == 'true'
        shell: pwsh
        env:
          CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
          PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD }}
        run: |
          $file = Join-Path $env:RUNNER_TEMP certificate.pfx
          [IO.File]::WriteAllBytes($file, [Convert]::FromBase64String($env:CERTIFICATE))
          $password = ConvertTo-SecureString $env:PASSWORD -AsPlainText -Force
          $own = Import-PfxCertificate $file Cert:\CurrentUser\My -Password $password | Where-Object HasPrivateKey
          Remove-Item $file
          "WINDOWS_CERTIFICATE_THUMBPRINT=$($own.Thumbprint)" >> $env:GITHUB_ENV
      - name: Sign the installer
        if: env.SIGN_WINDOWS == 'true'
        run: scripts/package --built release nsis

      - name: Gather the packages, and the harness alone
        run: |
          shopt -s nullglob
          mkdir packages
          cp target/release/bundle/*/*.{deb,rpm,AppImage,dmg} target/release/bundle/nsis/*.exe target/sidecar/* packages
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: packages
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sums=$(sha256sum -- *)
          echo "$sums" >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes -- *
