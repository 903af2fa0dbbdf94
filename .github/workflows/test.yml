name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile default
      - run: .ci/run
    env:
      # Fixed, since each release of clippy finds new faults.
      RUSTUP_TOOLCHAIN: "1.95"

  others:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: windows-latest, rust: stable }
          - { system: macos-latest, rust: stable }
          - { system: ubuntu-24.04-arm, rust: stable }
          # The oldest that Cargo.toml allows.
          - { system: ubuntu-latest, rust: "1.89" }
    runs-on: ${{ matrix.system }}
    env:
      RUSTUP_TOOLCHAIN: ${{ matrix.rust }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: scripts/test
