#!/usr/bin/env bash
# Checks each way of embedding rackfit, from a folder outside the checkout, and installs what that
# takes. `run.sh CHECK...` runs only some of the `checks` below.
# RACKFIT names a program that is built already; without it, the Release program is used.
set -euo pipefail
if [[ -n ${RACKFIT-} ]]; then RACKFIT=$(realpath "$RACKFIT"); fi
cd "$(dirname "$0")/../.."
source cmake/setup.sh
source tests/embedding/packages.sh
source tests/embedding/languages.sh
source tests/embedding/compilers.sh

checks=(installed git archives completion conan vcpkg c python go hosts oldest compilers)
checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# Shows what a command printed only if it fails.
quietly() {
    "$@" >output.log 2>&1 && return
    cat output.log >&2
    fail "$*"
}

# Sets RACKFIT.
need_program() {
    [[ -z ${RACKFIT-} ]] || return 0
    (cd "$checkout" && build release rackfit-cli)
    RACKFIT=$checkout/build/release/rackfit
}

for check in "$@"; do
    [[ " ${checks[*]} " == *" $check "* ]] || fail "there is no check '$check', only ${checks[*]}"
done
install_packages git jq
if command -v ccache >/dev/null; then export CMAKE_CXX_COMPILER_LAUNCHER=ccache; fi
passed=0
for check in "${@:-${checks[@]}}"; do
    echo "-- $check (at $SECONDS s)"
    cd "$(mktemp -d "$scratch/$check.XXX")"
    "check_$check"
    passed=$((passed + 1))
done
echo "$passed passed, 0 failed"
