name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  # A hosted runner is a whole virtual machine with sudo, which is what the node tests need. It has cgroup v2,
  # and those tests have so far been run on v1 only: see docs/releasing.md.
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # The scripts install Kubernetes, Helm and the linters with it.
      - uses: mamba-org/setup-micromamba@v2
      - name: Install the oldest supported Rust
        run: |
          version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
          rustup toolchain install "$version" --profile minimal --component clippy,rustfmt
          rustup default "$version"
      - name: Run every check, as root
        run: |
          sudo git config --system --add safe.directory "$PWD"
          sudo env "PATH=$PATH" "RUSTUP_HOME=$HOME/.rustup" "NODE_LOGS=$RUNNER_TEMP/node-logs" .ci/run
      - name: Make the node's logs readable
        if: failure()
        run: sudo chown -R "$USER" "$RUNNER_TEMP/node-logs" || true
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: node-logs
          path: ${{ runner.temp }}/node-logs
          if-no-files-found: ignore

  # .ci/run pulls no base image, so the Dockerfile's build from source is checked here, on each architecture.
  image:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: docker build --tag readygate:ci .
      - run: docker run --rm --read-only --network none readygate:ci validate job/migrate

  # .ci/run checks licences, sources and bans. Advisories need the internet.
  advisories:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      - name: Check the crates against RustSec
        run: |
          source scripts/setup/tools.sh
          need_tools cargo-deny
          cargo-deny --locked check advisories
