#!/usr/bin/env bash
# Prints the processor time that $CXX takes over some files of a host, beside one that includes
# <vector>, <algorithm> and <string>. Each is the least of $RUNS, or five.
set -euo pipefail
cd "$(dirname "$0")/.."

# seconds SOURCE [FLAG...]
seconds() {
    local TIMEFORMAT='%U %S'
    for _ in $(seq "${RUNS:-5}"); do
        time "${CXX:-c++}" -std=c++20 -Iinclude "${@:2}" -x c++ -c -o /dev/null - <<<"$1"
    done 2>&1 | awk 'NF != 2 { print > "/dev/stderr"; exit 1 } { print $1 + $2 }' | sort -n | sed -n 1p
}

baseline=$(RUNS=9 seconds $'#include <vector>\n#include <algorithm>\n#include <string>')
echo "The baseline takes $baseline s."

# report NAME SOURCE [FLAG...]
report() {
    local time
    time=$(seconds "${@:2}")
    awk -v name="$1" -v time="$time" -v baseline="$baseline" \
        'BEGIN { printf "%-42s %5.1f s %5.1f baselines\n", name, time, time / baseline }'
}

report_both() {
    report "$1" "$2"
    report "$1, separately" "$2" -DRACKFIT_SEPARATE_COMPILATION
}

for header in rackfit.hpp defrag/plan_defrag.hpp repair/repair.hpp; do
    report_both "includes ${header#*/}" "#include <rackfit/$header>"
done
report_both "places and commits a job" '#include <rackfit/rackfit.hpp>
bool start(rackfit::cluster& state) { return state.commit(1, *place(state, {})).has_value(); }'
report_both "calls every planner" "$(<tests/package/every_planner.cpp)"
report "includes compiled.hpp" '#include <rackfit/compiled.hpp>' -DRACKFIT_SEPARATE_COMPILATION
