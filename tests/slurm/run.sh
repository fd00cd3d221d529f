#!/usr/bin/env bash
# run.sh [22.05|24.11] [PYTEST_ARGUMENT...] tests `rackfit-controller slurm` on real daemons.
# `-m core` selects the part that CI runs. It needs root, or sudo.
set -euo pipefail

cd "$(dirname "$0")"
version=24.11
if [[ ${1:-} =~ ^[0-9]+\.[0-9]+$ ]]; then version=$1 && shift; fi
exec ../../examples/slurm/sandbox.sh "$version" python -m pytest "$@"
