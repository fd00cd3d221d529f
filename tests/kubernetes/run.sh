#!/usr/bin/env bash
# Tests the controller on a real control plane, which it installs and starts on loopback. Any
# arguments go to pytest: `-m core` is what CI runs, and `-m soak` is not run unless it is named.
set -euo pipefail
cd "$(dirname "$0")/../.."
source examples/kubernetes/setup.sh
exec pytest --rootdir tests/kubernetes -p no:cacheprovider tests/kubernetes "$@"
