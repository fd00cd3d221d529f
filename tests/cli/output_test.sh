# shellcheck shell=bash

test_help_has_examples_and_ends_its_last_line() {
    for command in '' place release show capacity convert serve; do
        expect 0 $command --help
        has out Examples:
        [[ -z $(tail -c 1 out) ]] || fail "the help of '$command' lacks a final newline"
    done
}

test_no_line_of_the_map_ends_in_a_blank() {
    printf 'BlockName=empty%s\n' 1 2 3 >>topology.conf
    expect 0 show topology.conf
    has out empty3
    lacks out $' \n'
}

test_colour_is_for_a_terminal_only() {
    expect 0 show topology.conf
    lacks out $'\e'
    script --version >out 2>err || fail "this test needs util-linux's script"
    # shellcheck disable=SC2154 # The harness sets it.
    local command="'$program' show topology.conf"
    NO_COLOR='' script -qec "$command" /dev/null </dev/null >out
    has out $'\e['
    NO_COLOR=1 script -qec "$command" /dev/null </dev/null >out
    lacks out $'\e'
}

test_a_name_cannot_move_the_cursor_or_forge_a_line() {
    expect 0 place topology.conf --nodes 1 --id $'{}\e[2J\nok'
    has out '{}\x1b[2J\x0aok: 1 node'
}

test_output_that_cannot_be_written_is_an_error() {
    [[ -c /dev/full ]] || fail 'this test needs /dev/full'
    if rackfit convert topology.conf >/dev/full 2>err; then fail 'it succeeded'; fi
    has err 'cannot write'
}

test_the_status_tells_that_the_state_was_saved_though_the_output_is_lost() {
    expect 0 place topology.conf --nodes 1 --id first --save state.json
    rackfit place state.json --nodes 1 --id closed --commit >&- 2>err || fail 'closed: it failed'
    has err 'the state is saved'
    rackfit place state.json --nodes 1 --id full --commit >/dev/full 2>err || fail 'full: it failed'
    has state.json '"closed"'
    has state.json '"full"'
    expect 0 show state.json
}
