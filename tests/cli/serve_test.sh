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
    has out '{"name":"n2","path":["r0"],"use":"down","closed":true}'
    has out '"nodes":[{"name":"n3","path":["r1"],"use":"free","closed":false}]'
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

test_every_answer_echoes_its_request_id() {
    converse '{"op":"version","request_id":7}' '{"op":"dance","request_id":{"a":["b"]}}' "$load" \
        '{"request_id":"x","op":"place","job":{"id":"a","nodes":5}}' '[1]' '{"op":"version","more":1}'
    has statuses 'ok invalid ok impossible invalid invalid'
    [[ $(jq -sc 'map(.request_id)' out) == '[7,{"a":["b"]},null,"x",null,null]' ]] || fail 'the echoes differ'
    has out "\"version\":\"$(rackfit --version | cut -d ' ' -f 2)\",\"format\":1"
}

test_a_described_job_is_committed_only_while_its_nodes_are_free() {
    converse "$load" '{"op":"place","job":{"id":"a","nodes":2,"slice":2,"movable":true},"describe":true}'
    local job
    job=$(tail -n 1 out | jq -c .job)
    local commit="{\"op\":\"commit\",\"job\":$job"
    converse "$load" "$commit}" '{"op":"list"}' "$commit}" "${commit/\"a\"/\"b\"}}" '{"op":"commit"}'
    has statuses 'ok ok ok invalid conflict invalid'
    has out "\"jobs\":[$job]"
    converse "$load" '{"op":"cordon","nodes":"n1"}' "$commit}" "$commit,\"adopt\":true}" \
        "${commit/n2/n3},\"adopt\":true}" '{"op":"list"}'
    has statuses 'ok ok conflict ok ok ok'
    has out '"placement":["n1","n3"]'
}

test_a_described_plan_is_committed_or_taken() {
    local start=("$load" '{"op":"place","job":{"id":"a","nodes":1,"movable":true},"commit":true}') commit
    converse "${start[@]}" '{"op":"defrag","job":{"id":"b","nodes":1,"avoid":"n[2-4]"},"describe":true}'
    commit="{\"op\":\"commit\",\"plan\":$(tail -n 1 out | jq -c .plan)"
    converse "${start[@]}" "$commit}" "$commit}" '{"op":"list"}'
    [[ $(tail -n 1 out | jq -c '[.jobs[].placement[]]') == '["n2","n1"]' ]] || fail 'the jobs are elsewhere'
    has statuses 'ok ok ok conflict ok'
    converse "${start[@]}" "$commit,\"take\":\"room\"}" '{"op":"next_steps","plan":"room"}'
    has out '"steps":[{"kind":"move","id":"a"'
    converse "${start[@]}" '{"op":"cordon","nodes":"n2"}' "$commit}" '{"op":"show"}'
    has statuses 'ok ok ok conflict ok'
    has out '"jobs":1'
}

test_a_described_repair_is_the_whole_job() {
    converse "$load" '{"op":"place","job":{"id":"a","nodes":2,"cost":7},"commit":true}' \
        '{"op":"repair","failed":"n1","describe":true}'
    [[ $(tail -n 1 out | jq -c '.repairs[0].job | [.cost, .placement]') == '[7,["n3","n2"]]' ]] ||
        fail 'the job is not whole'
}

test_the_message_simulate_gives_what_the_command_does() {
    printf 'submit,seconds,nodes\n0,100,16\n10,100,16\n20,50,2\n' >jobs.csv
    expect 0 simulate --racks 1 --trace jobs.csv --policy best_fit --seeds 1 --json
    jq .policies out >wanted
    local simulate='{op: "simulate", racks: 1, policies: ["best_fit"], seeds: 1}'
    converse "$(jq -cRs "$simulate + {trace: .}" jobs.csv)" "$(jq -cn "$simulate + {trace: \"jobs.csv\"}")"
    has statuses 'ok invalid'
    head -n 1 out | jq .policies >found
    has found goodput
    same wanted found
}
