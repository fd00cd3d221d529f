#!/usr/bin/env bash
# Times the Kubernetes controller on a real control plane with 128 racks, and gives its memory.
set -euo pipefail
cd "$(dirname "$0")/.."
source examples/kubernetes/setup.sh
exec python benchmarks/controller.py
