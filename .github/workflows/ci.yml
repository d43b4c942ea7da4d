name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.100 --component clippy,rustfmt && rustup default 1.100
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - run: .ci/run

  aarch64:
    runs-on: ubuntu-24.04-arm
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.100 --profile minimal && rustup default 1.100
      - run: cargo test --locked

  # These test modules write and read text, which is the only use of `unsafe`, and start no process.
  miri:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install nightly --profile minimal --component miri,rust-src
      - run: >-
          cargo +nightly miri test --locked -p dynojson-tests --test format -- golden:: reading:: strings:: encodings::
