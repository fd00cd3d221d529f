#!/usr/bin/env bash
# Prints the processor time that $CXX takes over a file that includes placement, and one that also
# calls it, beside one that includes <vector>, <algorithm> and <string>. Each is the least of five.
set -euo pipefail
cd "$(dirname "$0")/.."

seconds() {
    local TIMEFORMAT='%U %S'
    for _ in 1 2 3 4 5; do
        time "${CXX:-c++}" -std=c++20 -Iinclude -x c++ -c -o /dev/null - <<<"$1"
    done 2>&1 | awk 'NF != 2 { print > "/dev/stderr"; exit 1 } { print $1 + $2 }' | sort -n | sed -n 1p
}

baseline=$(seconds $'#include <vector>\n#include <algorithm>\n#include <string>')
report() {
    local time
    time=$(seconds "$2")
    awk -v name="$1" -v time="$time" -v baseline="$baseline" \
        'BEGIN { printf "%-28s %5.2f s %5.1f times the baseline of %.2f s\n", name, time, time / baseline, baseline }'
}

report "includes place.hpp" '#include <rackfit/place/place.hpp>'
report "includes rackfit.hpp" '#include <rackfit/rackfit.hpp>'
report "places and commits a job" '#include <rackfit/rackfit.hpp>
bool start(rackfit::cluster& state) { return state.commit(1, *place(state, {})).has_value(); }'
