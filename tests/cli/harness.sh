#!/usr/bin/env bash
# harness.sh PROGRAM FILE runs each function of FILE whose name starts with test_. Each has a folder
# of its own, with a topology.conf of two blocks of two racks: r0 to r3, whose nodes are a01 to d18.
set -euo pipefail
program=$(realpath "$1")

rackfit() {
    "$program" "$@"
}

fail() {
    echo "${FUNCNAME[-2]}: $*"
    tail -v -n 40 out err
    exit 1
}

# expect STATUS ARGUMENT... runs the program, and leaves what it printed in the files out and err.
expect() {
    local status=0
    rackfit "${@:2}" >out 2>err || status=$?
    ((status == $1)) || fail "rackfit ${*:2} gave status $status, not $1"
}

# has FILE TEXT and lacks FILE TEXT take the text literally.
has() {
    [[ -f $1 && $(<"$1") == *"$2"* ]] || fail "$1 lacks: $2"
}

lacks() {
    [[ -f $1 && $(<"$1") != *"$2"* ]] || fail "$1 is missing, or has: $2"
}

is_empty() {
    [[ -f $1 && ! -s $1 ]] || fail "$1 is missing, or not empty"
}

same() {
    cmp -s "$1" "$2" || fail "$1 and $2 differ"
}

# shellcheck source=/dev/null
source "$2"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
passed=0
for test in $(compgen -A function test_); do
    mkdir "$scratch/$test"
    cd "$scratch/$test"
    printf 'BlockName=r%s Nodes=%s[01-18]\n' 0 a 1 b 2 c 3 d >topology.conf
    echo BlockSizes=18,36 >>topology.conf
    touch out err
    "$test"
    passed=$((passed + 1))
done
echo "$passed tests passed"
((passed > 0))
