# shellcheck shell=bash

load='{"op":"load","cluster":{"format":1,"levels":["rack","node"],'
load+='"topology":[{"name":"r0","nodes":"n[1-4]"}]}}'

# converse MESSAGE... leaves the answers in out, and their statuses on one line in statuses.
converse() {
    printf '%s\n' "$@" | expect 0 serve
    cut -d '"' -f 4 out | paste -s -d ' ' - >statuses
}

test_only_a_commit_changes_the_state() {
    local place='{"op":"place","job":{"id":"a","nodes":3,"slice":3}'
    converse "$load" "$place}" "$place,\"commit\":true}" "${place/\"a\"/\"b\"}}" \
        '{"op":"snapshot"}' '{"op":"release","id":"a"}' "$place}"
    has statuses 'ok ok ok blocked ok ok ok'
    has out '"nearest":{"level":"rack","path":["r0"],"short_by":2}'
    has out '"jobs":[{"id":"a","nodes":3,"slice":3,"placement":["n1","n2","n3"]}]'
}

test_a_bad_message_is_invalid_and_the_process_goes_on() {
    converse '{"op":"snapshot"}' "$load" '{"op":' '' '{"op":"dance"}' "${load/1-4/4-1}" \
        '{"op":"place","job":{"id":"a","nodes":1},"commit":true,"colour":1}' '{"op":"show"}'
    has statuses 'invalid ok invalid invalid invalid invalid invalid ok'
    has out 'colour: no such key'
    has out '"free":4,"jobs":0'
}

test_load_reads_sources_in_any_format() {
    local sources='{"op":"load","sources":[{"text":"SwitchName=r0 Nodes=n[1-2]\nSwitchName=r1 Nodes=n3"}'
    converse "$sources"',{"text":"n2 down\nn3,n9 idle","name":"sinfo"}]}' '{"op":"nodes"}' \
        '{"op":"nodes","domains":["r1"]}' "$sources"',{"text":"Include topology.conf"}]}' \
        '{"op":"load","sources":[]}' "$sources"'],"cluster":{}}' '{"op":"health"}'
    has statuses 'ok ok ok invalid invalid invalid ok'
    has out '"warnings":["'
    has out '{"name":"n2","path":["r0"],"use":"down"}'
    has out '"nodes":[{"name":"n3","path":["r1"],"use":"free"}]'
    has out 'sources[1]:1:'
    has out '"down":["n2"]'
}

test_a_state_has_its_lists_even_when_they_are_empty() {
    converse "$load" '{"op":"snapshot"}'
    has out '"down":[],"cordoned":[],"tags":{},"capacities":[],"holds":[],"jobs":[],"plans":[]'
}

test_each_answer_is_flushed_before_the_next_message_is_read() {
    coproc server { rackfit serve; }
    local messages=${server[1]}
    echo "$load" >&"$messages"
    read -r -t 60 answer <&"${server[0]}" || fail 'no answer came'
    exec {messages}>&-
    wait
    [[ $answer == '{"status":"ok"}' ]] || fail "the answer was $answer"
}

test_a_line_past_the_limit_is_invalid_and_the_state_is_kept() {
    {
        echo "$load"
        head -c 300M /dev/zero | tr '\0' ' '
        printf '\n%s\n' '{"op":"show"}'
    } | expect 0 serve
    has out '{"status":"invalid","message":"the line is longer than the limit of 256 MiB'
    has out '"free":4'
}
