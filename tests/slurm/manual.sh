#!/usr/bin/env bash
# Runs the commands of docs/slurm.md on the sandbox's cluster. It needs root, or sudo.
set -euo pipefail

cd "$(dirname "$0")/../.."

sandbox() {
    examples/slurm/sandbox.sh
}

sandbox <<'END'
set -euo pipefail

# await PATTERN COMMAND... waits until the command prints it.
await() {
    local _
    for _ in {1..360}; do
        if [[ $("${@:2}" </dev/null) =~ $1 ]]; then return; fi
        sleep 0.5
    done
    echo "${*:2} has not printed $1" >&2
    exit 1
}
nodes_of() { squeue --noheader --states=running --name="$1" --format=%N; }

for _ in 1 2 3 4 5 6; do sbatch --exclusive --nodes 2 --job-name eval --wrap 'sleep 900'; done
await '^(R.?){6}$' squeue --noheader --format=%t
scancel 2 4 6
await '^(R.?){3}$' squeue --noheader --format=%t
sbatch --exclusive --nodes 4 --job-name train --wrap 'sleep 900'
await Resources squeue
squeue
rackfit-controller slurm --rules rules.yaml --once
await '"make_room".*"applied": false' rackfit-controller slurm --rules rules.yaml --once
rackfit-controller slurm --rules rules.yaml --apply --journal journal.json --grace 5 --every 2 &
await '^(R.?){4}$' squeue --noheader --format=%t
await '^[abc].1-4.$' nodes_of train
await 'No reservations' scontrol show reservations
squeue

scancel --name train
sbatch --hold --comment rackfit:spares=1 --exclusive --nodes 3 --job-name tune --wrap 'sleep 900'
await '^a.1-3.$' nodes_of tune
await '"orders": ..,' cat journal.json
scontrol update NodeName=a2 State=DOWN Reason=broken
await '^a.1,3-4.$' nodes_of tune
kill $! && wait $!

scancel --name tune
touch flashed
printf '#!/bin/sh\necho "$*" >>flashed\n' >flash.sh && chmod +x flash.sh
rackfit-controller slurm --rules rules.yaml --apply --journal journal.json --grace 5 \
    --cooldown 0 --maintain firmware --rack b --hook ./flash.sh &
await 'b1 b2 b3 b4' cat flashed
await '^idle$' sinfo --noheader --nodes 'b[1-4]' --format %T
kill $! && wait $!

rackfit-controller slurm --remove --apply --journal journal.json
await 'No reservations' scontrol show reservations
END
