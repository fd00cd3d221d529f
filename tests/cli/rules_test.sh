# shellcheck shell=bash

test_spread_keeps_replicas_apart() {
    expect 0 place topology.conf --role 4/4 --replicas 4 --spread --json
    for first in a01 b01 c01 d01; do has out "\"$first\""; done
    expect 1 place topology.conf --role 4/4 --replicas 5 --spread
    has out 'replicas_per'
}

test_a_cap_on_a_grouping_is_kept_and_a_misspelt_one_refused() {
    expect 0 tag topology.conf power=a --nodes 'a[01-18],b[01-18]' --save state.json
    expect 0 tag state.json power=b --nodes 'c[01-18],d[01-18]' --commit
    expect 0 place state.json --nodes 8 --nodes-per power=4 --json
    has out '"a04","c01"'
    expect 1 place state.json --nodes 9 --nodes-per power=4
    expect 2 place state.json --nodes 8 --nodes-per powr=4
    has err 'powr'
}

test_the_level_reached_is_told() {
    expect 0 place topology.conf --nodes 20 --prefer-within rack --json
    has out '"reached":"block"'
}

test_ranks_share_nodes() {
    expect 0 equip topology.conf --gpus 4 --save state.json
    expect 0 place state.json --nodes 4 --slice 4 --gpus 2 --json
    has out '"placement":["a01","a01","a02","a02"],"gpus":[[0,1],[2,3],[0,1],[2,3]]'
    expect 0 place state.json --nodes 2 --gpus 2 --ranks-per-node 1 --json
    has out '"placement":["a01","a02"]'
}

test_rules_are_edited_by_pattern_and_cleared() {
    expect 0 place topology.conf --id eval-1 --nodes 2 --save state.json
    expect 0 place state.json --id eval-2 --nodes 2 --commit
    expect 0 place state.json --id train --nodes 2 --commit
    expect 0 tag state.json new --nodes 'a[01-02],a[10-18]' --commit
    expect 0 set-terms state.json --match 'eval-*' --all-of new --json --commit
    has out '"edited":["eval-1","eval-2"],"damaged":[{"id":"eval-2"'
    expect 0 set-terms state.json eval-2 --clear selector --json
    has out '"damaged":[]'
    expect 0 repair state.json --json
    has out '"placement":["a10","a11"]'
}

test_a_bad_edit_changes_no_job() {
    expect 0 place topology.conf --id a --nodes 4 --save state.json
    expect 0 place state.json --id b --nodes 3 --commit
    cp state.json before.json
    expect 2 set-terms state.json --match '*' --slice 2 --commit
    has err "job 'b'"
    expect 2 set-terms state.json --match 'z*' --movable --commit
    expect 2 set-terms state.json a --clear selecter --commit
    same state.json before.json
}

test_an_owner_starts_in_its_hold() {
    expect 0 hold topology.conf team --nodes 'a[01-18],b[01-18],c[01-18],d[01-18]' --owner red --save state.json
    expect 1 place state.json --nodes 2 --owner blue
    expect 0 place state.json --nodes 2 --owner red
}
