# The scripts do the work, so each check can be repeated on any Debian 12 machine.
name: checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    name: ${{ matrix.command }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      image: debian:12
      options: --init --privileged # The test of Slurm makes namespaces.
    strategy:
      fail-fast: false
      matrix:
        command:
          - .ci/run
          - .ci/run headers page
          - .ci/run manual
          - tests/embedding/run.sh
          - tests/kubernetes/run.sh
          - tests/slurm/run.sh 24.11
          - tests/slurm/run.sh 22.05
    steps:
      - name: Install what the actions need
        run: apt-get update -qq && apt-get install -y -qq bzip2 ca-certificates git
      - uses: actions/checkout@v4
      - name: Let git use the checkout, which another user owns
        run: git config --global --add safe.directory '*'
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: ${{ matrix.command }}
