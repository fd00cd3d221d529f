# shellcheck shell=bash

start_training() {
    expect 0 place topology.conf --id train --nodes 48 --slice 16 --spares 1 --min-nodes 16 \
        --save state.json
}

test_repair_names_each_rung_and_keeps_its_work_only_if_asked() {
    start_training
    cp state.json before.json
    expect 0 repair state.json --failed 'a03,b[01-02],c[01-03]'
    has out 'slice 0  spare    a03 -> a17'
    has out 'slice 1  rack     b[01-02] -> b[17-18]'
    has out 'slice 2  move     c[01-16] -> d[01-16]'
    same state.json before.json
    expect 0 repair state.json --failed 'a03,b[01-02],c[01-03]' --commit
    expect 0 health state.json
    has out '6 nodes down: a03,b[01-02],c[01-03]'
    has out 'train: slice 1: no spare left'
    lacks out 'slice 2'
}

test_a_blocked_job_is_saved_and_mended_when_nodes_return() {
    start_training
    expect 1 repair state.json --failed 'a[01-03]' --failed-domain b1/r3 --commit
    has out 'train: blocked: slice 0 is 1 node short in rack b0/r0'
    expect 0 restore state.json --nodes a01 --commit
    has out '1 slice still damaged'
    expect 0 repair state.json --commit
    has out 'a[02-03] -> a[17-18]'
    expect 0 restore state.json --nodes a02 --commit
    has out 'train: new spare a02'
    expect 0 repair state.json
    has out 'No job needs repair'
}

test_a_job_shrinks_only_when_asked() {
    start_training
    expect 1 repair state.json --failed 'a[01-03],c01,d[01-03]'
    expect 0 repair state.json --failed 'a[01-03],c01,d[01-03]' --shrink
    has out 'slice 0  shrink   a[01-16] given up'
    has out 'slice 2  spare    c01 -> c17'
}

test_the_reserve_is_lent_and_taken_back() {
    expect 0 reserve topology.conf --per-rack 2 --save state.json
    has out '8 nodes in reserve'
    expect 0 place state.json --id train --nodes 64 --slice 16 --commit
    expect 0 place state.json --id filler --nodes 8 --borrow --commit
    expect 1 repair state.json --failed a01 --rung spare --rung rack
    expect 0 repair state.json --failed a01
    has out 'filler: evicted'
}

test_carry_lists_the_slices_that_a_new_topology_breaks() {
    start_training
    sed 's/BlockName=r/BlockName=new/' topology.conf >renamed.conf
    expect 0 carry state.json --to renamed.conf --commit
    has out '0 nodes added, 0 removed, 0 slices damaged'
    sed 's/a\[01-18\]/a[02-18],x1/; s/d\[01-18\]/d[01-17],a01/' topology.conf >moved.conf
    expect 0 carry state.json --to moved.conf --commit
    has out '1 node added, 1 removed, 1 slice damaged'
    has out 'train: slice 0: 1 rank in another rack'
    expect 0 repair state.json
    has out 'a01 -> a17'
}

test_bad_input_is_named_and_changes_nothing() {
    start_training
    cp state.json before.json
    expect 2 repair state.json --failed a01,z9 --commit
    has err "--failed: there is no node 'z9'"
    expect 2 repair state.json --failed-domain r9 --commit
    has err "a path is as in 'b0/r0'"
    expect 2 repair state.json --failed a01 --rung pray --commit
    has err "--rung: 'pray' is not one of"
    expect 2 restore state.json --nodes z9 --commit
    expect 2 reserve state.json --per-rack 18 --commit
    expect 2 carry state.json --to before.json --commit
    has err 'no jobs'
    expect 2 carry state.json --to missing.conf --commit
    same state.json before.json
}

test_other_jobs_make_way_only_when_asked() {
    expect 0 place topology.conf --id train --nodes 64 --slice 16 --save state.json
    expect 0 place state.json --id small --nodes 2 --slice 2 --movable --commit
    expect 1 repair state.json --failed a01
    expect 1 repair state.json --failed a01 --defrag --max-moves 0
    expect 0 repair state.json --failed a01 --defrag
    has out 'slice 0  defrag   a01 -> a17'
    has out 'small: leaves 2 in b0/r0; takes 2 in b0/r1'
}

test_a_job_that_a_plan_has_stopped_is_left_to_the_plan() {
    expect 0 convert topology.conf
    jq -c '{op: "load", cluster: (.holds = [{name: "p", nodes: []}] | .plans = [{name: "p", steps: [], stopped: ["halted"]}] |
        .jobs = [{id: "halted", nodes: 2, placement: ["a01", null]}, {id: "runs", nodes: 1, placement: ["a02"]}])}' \
        out >messages
    printf '%s\n' '{"op":"repair","failed":"a[01-02]"}' '{"op":"health"}' \
        '{"op":"repair","failed":"a[01-02]","commit":true}' '{"op":"health"}' >>messages
    expect 0 serve <messages
    has out '"repairs":[{"id":"runs","status":"ok"'
    has out '"down":[],"damaged":[]'
    has out '"down":["a01","a02"],"damaged":[]'
    lacks out halted
}

test_repair_enters_a_distant_maintenance_window_if_it_knows_the_time() {
    expect 0 place topology.conf --id short --nodes 4 --slice 4 --duration 60 --now 0 --save state.json
    expect 0 hold state.json firmware --domain b0 --domain b1 --from 100 --until 200 --commit
    expect 1 repair state.json --failed a01
    expect 0 repair state.json --failed a01 --now 30
    has out 'a01 -> a05'
}
