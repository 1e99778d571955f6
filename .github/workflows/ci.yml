name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    # The scripts install Debian's packages.
    container: rust:1.100-bookworm
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        script: [.ci/run, scripts/test-editor, scripts/test-install, scripts/test-long, scripts/test-web]
    steps:
      - uses: actions/checkout@v4
      - run: |
          echo "CARGO_TARGET_DIR=$RUNNER_TEMP/target" >>"$GITHUB_ENV"
          git config --global --add safe.directory '*'
          rustup component add clippy rustfmt
      - run: ${{ matrix.script }}
