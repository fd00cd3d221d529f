# shellcheck shell=bash
# shellcheck disable=SC2154 # The harness sets program.

# for_each_file CHECK calls CHECK FILE ARGUMENT... for each kind of file that the program writes. FILE
# is in the folder saved, and exists; the arguments make the program change it.
for_each_file() {
    mkdir saved
    expect 0 place topology.conf --id train --nodes 4 --slice 4 --save saved/state.json
    cp saved/state.json state.json
    "$1" saved/state.json release saved/state.json train --commit
    local file
    for file in copy.json nodes_config.r0.cfg report.{csv,svg,html}; do echo old >"saved/$file"; done
    "$1" saved/copy.json convert topology.conf --save saved/copy.json
    "$1" saved/nodes_config.r0.cfg export state.json train --as imex --into saved
    for file in csv svg html; do
        "$1" "saved/report.$file" simulate --racks 1 --jobs 2 --class 1/1=1 --seeds 1 --policy blind \
            "--$file" "saved/report.$file"
    done
}

# Without the fault the command does change the file, so the check was not idle.
changes_without_a_fault() {
    expect 0 "${@:2}"
    if cmp -s "$1" before; then fail "$1 was not written"; fi
}

survives_a_full_disk() {
    cp "$1" before
    local status=0
    (ulimit -f 0 && rackfit "${@:2}") 2>&1 | cat >err || status=$?
    ((status == 2)) || fail "rackfit ${*:2} gave status $status, not 2"
    has err 'cannot write it'
    same "$1" before
    [[ -z $(find saved -name '*.tmp') ]] || fail 'a temporary file was left'
    changes_without_a_fault "$@"
}

test_a_full_disk_leaves_each_old_file_and_nothing_else() {
    for_each_file survives_a_full_disk
}

# An overlay file system has none before Linux 6.10.
has_nameless_files() {
    python3 -c 'import os; os.open(".", os.O_TMPFILE | os.O_WRONLY)' 2>/dev/null
}

survives_a_kill() {
    rm -f saved/.*.tmp
    cp "$1" before
    local call status
    for call in fchmod fsync /^rename; do
        status=0
        { strace -f -o /dev/null -e "inject=$call:signal=KILL" "$program" "${@:2}" >out; } 2>err || status=$?
        ((status == 137)) || fail "rackfit ${*:2} was not killed at $call"
        same "$1" before
        if [[ $call != /^rename ]] && has_nameless_files; then
            [[ -z $(find saved -name '*.tmp') ]] || fail "a kill at $call left a file"
        fi
    done
    changes_without_a_fault "$@"
}

# It is killed before the new file has any bytes, when it has them all, and when they are on the disk.
test_a_kill_leaves_each_old_file() {
    strace -o /dev/null true 2>err || fail 'this test needs strace, and permission to trace a process'
    for_each_file survives_a_kill
    rm saved/{copy.json,*.cfg,report.*}
    expect 0 show saved
}

# As on NFS. Only the opening of the folder itself fails.
test_a_file_is_saved_where_none_can_be_without_a_name() {
    mkdir saved
    # The sanitizer cannot look for leaks in a process that is traced.
    ASAN_OPTIONS=detect_leaks=0 strace -f -o calls -P "$PWD/saved" -e inject=openat:error=EOPNOTSUPP \
        "$program" convert topology.conf --save saved/state.json >out 2>err || fail 'it was not saved'
    has calls 'O_TMPFILE'
    [[ $(ls -A saved) == state.json ]] || fail 'the folder has other files'
    expect 0 show saved/state.json
}
