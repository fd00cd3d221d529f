# shellcheck shell=bash
# Sourced before each block of the manual. It plays the programs of a cluster that has the racks of
# files/topology.conf.

# Unless FULL is set, a simulation of many jobs gets a few: the tests' program is not optimised.
rackfit() {
    local arguments=("$@") at
    for at in "${!arguments[@]}"; do
        if [[ -z $FULL && ${arguments[at]} == --jobs ]]; then arguments[at + 1]=100; fi
    done
    "$RACKFIT" "${arguments[@]}"
}

sinfo() {
    if [[ $* == --json ]]; then
        echo '{"sinfo": [{"node": {"state": ["DOWN"]}, "nodes": {"nodes": ["gpu071"]}},
            {"node": {"state": ["IDLE"]}, "nodes": {"nodes": ["gpu[001-070,072]"]}}]}'
    else
        printf '%s\n' 'PARTITION AVAIL TIMELIMIT NODES STATE NODELIST' 'gpu* up infinite 72 idle gpu[001-072]'
    fi
}

squeue() {
    if [[ $* == --json ]]; then
        echo '{"jobs": [{"job_id": 7, "job_state": ["RUNNING"], "qos": "normal", "nodes": "gpu[001-004]"}]}'
    else
        echo 'JOBID PARTITION NAME USER ST TIME NODES NODELIST(REASON)'
    fi
}

sacct() {
    printf '%s\n' 'JobID|Submit|Start|Elapsed|NNodes|Timelimit' \
        '7|2026-01-05T10:00:00|2026-01-05T10:00:00|02:00:00|32|04:00:00' \
        '8|2026-01-05T10:05:00|2026-01-05T12:00:00|01:00:00|48|02:00:00'
}

sbatch() {
    [[ $* == *'--nodelist gpu['* ]]
}

kubectl() {
    cat nodes.json
}

# The GPUs disagree with the file about three nodes.
pdsh() {
    local node fabric=5f0c7e52-9a41-4c6d-b1e8-3d27a90c44f1
    for node in {1..71}; do
        case $node in
        18) echo "gpu018: $fabric, 2" ;;
        54) echo 'gpu054: [N/A], [N/A]' ;;
        *) printf 'gpu%03d: %s, %d\n' "$node" "$fabric" $(((node - 1) / 18 + 1)) ;;
        esac
    done
}
