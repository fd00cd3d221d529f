#!/usr/bin/env bash
# demo.sh [JOB.yaml] starts Kubernetes on loopback, fragments four NVL72 racks, submits a Job that
# does not fit, and shows the controller making room. It exits 0 only if the Job then runs.
set -euo pipefail
job=$(realpath --canonicalize-existing "${1:-$(dirname "$0")/train.yaml}")
cd "$(dirname "$0")/../.."
source examples/kubernetes/setup.sh
exec python examples/kubernetes/demo.py "$job"
