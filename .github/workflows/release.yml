name: Release

on:
  push:
    tags: ['v*']
  # Tests and builds without drafting a release.
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    name: ${{ matrix.platform }} ${{ matrix.script }}
    strategy:
      fail-fast: false
      matrix:
        platform: [linux-x64, macos-arm64, macos-x64, windows-x64]
        # Separate jobs, because a debug and a release build together can fill a runner's disk.
        script: ['test:rust', package]
        include:
          - platform: linux-x64
            runner: ubuntu-24.04
            # An executable needs at least the glibc that it was linked with, so it is built on Debian 12.
            container: rust:bookworm
          - platform: macos-arm64
            runner: macos-26
          - platform: macos-x64
            runner: macos-26-intel
          - platform: windows-x64
            runner: windows-2025
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: rustup toolchain install 1.100 --profile minimal --no-self-update
      - run: rustup default 1.100
      - run: npm run ${{ matrix.script }}
      - if: matrix.script == 'package'
        uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.platform }}
          if-no-files-found: error
          path: |
            target/release/bundle/deb/*.deb
            target/release/bundle/dmg/*.dmg
            target/release/bundle/nsis/*.exe

  draft:
    needs: build
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: installers
      - run: find installers -type f -exec gh release create "$GITHUB_REF_NAME" --draft --notes '' {} +
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
