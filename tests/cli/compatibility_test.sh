# shellcheck shell=bash
# What each release left in tests/compatibility must still work: see docs/compatibility.md.

releases=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../compatibility")

# lost_from OLD NEW prints each place at which the JSON of NEW does not say all that OLD did. It may
# have more keys, other words in a message, more warnings, other last digits in a fraction, a later
# format, and jobs in another order.
lost_from() {
    jq -nr --slurpfile old "$1" --slurpfile new "$2" '
        def lost($old; $new; $at):
            if ($old | type) != ($new | type) then $at
            elif ($old | type) == "object" then
                $old | keys[] as $key | lost($old[$key]; $new[$key]; "\($at).\($key)")
            elif $at | test("[.](message|warnings)$") then empty
            elif ($old | type) == "array" then
                ([$old, $new] | map(if $at | endswith(".jobs") then sort_by(.id) else . end)) as [$old, $new]
                | if ($old | length) != ($new | length) then $at
                else $old | keys[] as $index | lost($old[$index]; $new[$index]; "\($at)[\($index)]") end
            elif $old == $new or (($at | endswith(".format")) and $new > $old) then empty
            elif ($old | type) == "number" and any($old, $new; . != floor)
                and ($old - $new | fabs) <= 1e-9 * ($old | fabs) then empty
            else $at end;
        lost($old; $new; "")'
}

keeps() {
    lost_from "$1" "$2" >lost
    [[ ! -s lost ]] || fail "of $1, these are lost or changed: $(<lost)"
}

test_a_released_state_is_saved_again_whole() {
    for state in "$releases"/*/state.json; do
        expect 0 convert "$state"
        is_empty err
        keeps "$state" out
        # As a tool that knows only fractions would save it.
        sed -E 's/("(lower_bound|cost|nodes)": ?[0-9]+)/\1.0/g' "$state" | expect 0 convert -
        keeps "$state" out
    done
}

test_the_plans_in_the_state_of_1_0_can_be_carried_out() {
    local step
    {
        jq -c '{op: "load", cluster: .}' "$releases/1.0/state.json"
        echo '{"op":"replan","plan":"drain"}'
        for step in room:evict:filler room:stop:four room:move:five room:resume:four drain:resume:halted; do
            jq -Rc 'split(":") | {op: "report", plan: .[0], kind: .[1], id: .[2], outcome: "done"}' <<<"$step"
        done
        printf '{"op":"finish","plan":"%s"}\n' room drain gain
        echo '{"op":"list"}'
    } | expect 0 serve
    [[ $(jq -r .status out | sort -u) == ok ]] || fail 'a message was refused'
    has out '{"id":"waiting","movable":true,"priority":3'
    has out '"plans":[]'
}

test_serve_answers_a_released_transcript() {
    for transcript in "$releases"/*/transcript.txt; do
        sed -n 's/^< //p' "$transcript" >answers
        sed -n 's/^> //p' "$transcript" | expect 0 serve
        keeps answers out
    done
}

test_a_released_script_runs() {
    for script in "$releases"/*/commands.sh; do
        # shellcheck disable=SC2154 # The harness sets it.
        (cd "$(mktemp -d -p .)" && bash "$script" "$program")
    done
}

test_the_comparison_allows_additions_and_no_loss() {
    echo '{"a": [1, {"b": "x"}], "c": 0.5, "d": 2, "message": "old"}' >old.json
    echo '{"a": [1, {"b": "x", "new": 1}], "c": 0.5000000000001, "d": 2, "message": "new"}' >new.json
    keeps old.json new.json
    echo '{"a": [1, {"b": "y"}], "c": 0.51}' >new.json
    [[ $(lost_from old.json new.json | xargs) == '[0].a[1].b [0].c [0].d [0].message' ]] ||
        fail "it found $(lost_from old.json new.json)"
}
