#!/usr/bin/env bash
# Builds and runs the tests. Any arguments go to ctest, as in `tests/run.sh -R place`.
# PRESET names another of the presets in CMakePresets.json, such as debug or sanitize.
set -euo pipefail
cd "$(dirname "$0")/.."
source cmake/setup.sh

install_packages "${test_packages[@]}"
build "${PRESET:-test}"
run_tests "${PRESET:-test}" "$@"
