#!/usr/bin/env bash
# The commands that docs/embedding.md shows. controller_test.py runs them.
set -euo pipefail

sbatch --hold --nodes 8 --comment rackfit:slice=4 train.sh
sbatch --hold --nodes 2 --comment rackfit:movable,cost=10 eval.sh
examples/slurm/controller.py topology.conf journal.json
examples/slurm/controller.py topology.conf journal.json --apply
