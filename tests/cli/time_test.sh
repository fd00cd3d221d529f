# shellcheck shell=bash

test_a_waiting_job_holds_nodes_that_only_short_jobs_enter() {
    expect 0 place topology.conf --id rest --nodes 54 --slice 18 --save state.json
    expect 0 place state.json --id early --nodes 8 --slice 8 --duration 60 --now 0 --commit
    expect 0 earliest state.json --id big --nodes 16 --slice 16 --now 0 --commit
    has out "can start at 60"
    expect 1 place state.json --nodes 4 --slice 4 --duration 90 --now 0
    expect 1 place state.json --nodes 4 --slice 4 --duration 30
    expect 0 place state.json --id short --nodes 4 --slice 4 --duration 30 --now 0 --commit
    expect 0 earliest state.json --id big --nodes 16 --slice 16 --now 10 --commit
    has out "can start at 60, in 50 s"
    expect 0 release state.json short --commit
    expect 0 release state.json early --commit
    expect 0 place state.json --id big --nodes 16 --slice 16 --hold big --now 60 --commit
    expect 0 release-hold state.json big --commit
    has state.json '"holds": []'
}

test_a_maintenance_window_is_saved_and_expires() {
    expect 0 place topology.conf --id long --nodes 2 --duration 500 --now 0 --save state.json
    expect 0 hold state.json firmware --domain r0 --from 100 --until 200 --commit
    has out "long may still run then"
    has state.json '"until"'
    expect 1 hold state.json other --nodes a01 --from 199
    expect 0 hold state.json other --nodes a01 --from 200
    expect 2 hold state.json backwards --nodes b01 --from 9 --until 9
    expect 2 hold state.json nothing
    expect 0 release-hold state.json --now 199
    has out "No hold"
    expect 0 release-hold state.json --now 200
    has out "firmware: released"
}

test_a_gang_and_a_part_of_a_node_have_an_earliest_start() {
    expect 0 equip topology.conf --gpus 4 --save state.json
    expect 0 place state.json --nodes 72 --duration 60 --now 0 --commit
    expect 0 earliest state.json --id g --role 18/18 --role 18/18 --within block --duration 9 --now 0 --commit
    has out 'g: can start at 60, in 60 s, on a[01-18],b[01-18]'
    expect 0 earliest state.json --id p --gpus 1 --now 0
    has out 'p: can start at 60, in 60 s, on c01'
}

test_a_job_with_no_duration_starts_on_nodes_whose_hold_is_over() {
    expect 0 hold topology.conf firmware --domain r0 --from 100 --until 200 --save state.json
    expect 1 place state.json --id all --nodes 72 --now 150 --commit
    expect 0 place state.json --id all --nodes 72 --now 200 --commit
}

test_seconds_may_have_a_unit() {
    for typed in 86400 86400s 1440m "1440 min" 24h 1d; do
        expect 0 place topology.conf --id all --nodes 72 --duration "$typed" --now 0 --save state.json
        expect 0 earliest state.json --nodes 1 --now 0
        has out "can start at 86400"
    done
    for typed in 1y 1h30m h 50%; do
        expect 2 place topology.conf --nodes 1 --duration "$typed"
        has err "--duration: '$typed' is not a time"
    done
    expect 2 hold state.json firmware --domain r0 --until 2h
    has err "--until: '2h' is not a number"
}
