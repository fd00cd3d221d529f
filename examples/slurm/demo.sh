#!/usr/bin/env bash
# demo.sh [--seed N] runs one workload twice on a real Slurm with blocks, alone and with
# rackfit-controller, and compares the two. It exits 0 only if every job finished. It needs root, or sudo.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
exec "$here/sandbox.sh" 24.11 python "$here/demo.py" "$@"
