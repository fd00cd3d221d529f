#!/usr/bin/env bash
# run.sh PROGRAM [UNITTEST_ARGUMENT...] tests examples/slurm against real Slurm daemons. It needs root.
#
# They get a network with loopback alone, so they meet no other Slurm and nobody can reach them; and
# process ids of their own, so that nothing outlives the test however it ends.
set -euo pipefail

if (($$ != 1)) || [[ $1 != --inside ]]; then
    as_root=()
    ((EUID == 0)) || as_root=(sudo)
    exec "${as_root[@]}" unshare --net --uts --pid --mount-proc --kill-child \
        bash "$0" --inside "$(realpath "$1")" "${@:2}"
fi

umask 022
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo # With 127.0.0.1 alone, the C library resolves no name.
# This shell stays, to reap the processes that Slurm leaves to init.
env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin RACKFIT="$2" PYTHONDONTWRITEBYTECODE=1 \
    python3 "$(dirname "$0")/controller_test.py" "${@:3}" &
wait $!
