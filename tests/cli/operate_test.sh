# shellcheck shell=bash

# A job of 4 nodes in each of r0 to r2, which may move; a pinned one fills r3.
busy() {
    local rack=(--nodes 4 --slice 4 --policy most_free --movable --now 0)
    expect 0 place topology.conf --id "$1" "${rack[@]}" --duration 1000 --save state.json
    expect 0 place state.json --id team/b "${rack[@]}" --duration 90000 --cost 50 --commit
    expect 0 place state.json --id team/c "${rack[@]}" --duration 90000 --cost 60 --commit
    expect 0 place state.json --id team/pinned --nodes 18 --slice 18 --now 0 --duration 50000 --commit
}

test_maintenance_is_printed_begun_and_ended_wave_by_wave() {
    busy a
    expect 0 cordon state.json --nodes 'a18,b18,c18' --reason 'bad cable' --commit
    cp state.json before.json
    expect 0 maintain state.json --all
    has out 'r3 is blocked by the pinned job team/pinned, which is due to end at 50000'
    same state.json before.json
    expect 0 maintain state.json --all --at-once 2 --commit
    expect 1 maintain state.json --commit
    has out 'under way'
    expect 0 maintain state.json --done --commit
    has out '34 nodes opened. 2 racks left.'
    expect 0 maintain state.json --commit
    expect 0 maintain state.json --done --as scontrol --commit
    has out 'State=RESUME'
    lacks out 18
    expect 1 maintain state.json
    has out 'every rack that waits has a pinned job'
    expect 0 uncordon state.json --nodes a18
    has out "Still cordoned, for 'bad cable': a18"
}

test_a_plain_uncordon_lifts_the_wave_and_leaves_a_drain() {
    expect 0 cordon topology.conf --nodes a01 --save state.json
    expect 0 maintain state.json --domain r0 --commit
    expect 0 uncordon state.json --domain r0 --commit
    has out '17 nodes changed'
    has out 'Still cordoned, with no reason: a01'
}

test_a_wave_lifts_its_own_drain_as_slurm_reports_it_and_no_other() {
    expect 0 cordon topology.conf --nodes d01 --reason maintenance --save state.json
    expect 0 maintain state.json --domain r0 --domain r3 --at-once 2 --commit
    printf '%s\n' 'NODELIST|STATE|REASON' 'a[02-18],d[01-18]|drain|rackfit: wave of maintenance' \
        'a01|drain|bad cable' 'b[01-18],c[01-18]|idle|none' >sinfo.txt
    expect 0 convert state.json --with sinfo.txt --commit
    expect 0 maintain state.json --done --as scontrol --commit
    has out "NodeName='a[02-18],d[02-18]' State=RESUME"
}

test_a_wave_whose_job_overruns_is_planned_again() {
    busy a
    expect 0 maintain state.json --domain r0 --now 900 --commit
    has out 'r0 waits for a'
    expect 1 maintain state.json --done --commit
    expect 0 maintain state.json --now 2000 --commit
    has out 'move   a: leaves 4 in'
    expect 0 maintain state.json --done --commit
    has out '18 nodes opened. 0 racks left.'
}

test_defrag_may_advise_waiting() {
    busy a
    cp state.json before.json
    expect 1 defrag state.json --nodes 16 --slice 16 --may-wait --now 990 --commit --json
    has out '"status":"wait"'
    has out '"until":1000'
    same state.json before.json
    expect 0 defrag state.json --nodes 16 --slice 16 --may-wait --now 10
    expect 2 defrag state.json --drain r0 --may-wait --now 10
    has err '--may-wait: only a job can wait'
}

test_why_sets_the_ways_side_by_side() {
    busy a
    jq '.queue = [{id: "77", nodes: 16, slice: 16, priority: 1, reason: "Resources"}]' state.json >queued.json
    expect 0 why queued.json 77 --now 400
    has out "The scheduler's reason: Resources"
    has out 'The rule that binds: slice'
    has out 'r0 is 2 nodes short, and runs a'
    has out 'Wait    it starts in 10 min'
    has out 'Move    move a, at a cost of 4'
    has out 'Evict   evict a, at a cost of 8'
    has out 'Change  take slices of 8'
    expect 0 why queued.json new --nodes 2 --json
    has out '"fits":true'
    expect 2 why queued.json 78
    has err "the queue has no job '78'"
    expect 2 why queued.json a
    has err 'is running'
}

# Programs that write each call to the file `calls`, with bars between the arguments.
stand_ins() {
    cat >scontrol <<'END'
#!/bin/bash
(IFS='|' && echo "${0##*/}|$*" >>calls)
case "${0##*/} $1" in
'scontrol requeuehold') echo PENDING >job_state ;;
'scontrol release') echo RUNNING >job_state ;;
'scontrol update') [[ ! -e refuses || $* != *StartTime* ]] && echo "${3#*=}" >"$(md5sum <<<"${2#*=}")" ;;
'squeue '*) if [[ $3 == *%v ]]; then cat "$(md5sum <<<"${2#*=}")" 2>/dev/null || true; else cat job_state; fi ;;
'kubectl get') [[ $2 != nodes ]] || exec echo "${CORDONED-}"
    jq -n --arg job "$JOB" '{items: [{metadata: {name: "pod-0", labels: {app: $job}}},
    {metadata: {name: "big"}}, {metadata: {name: "bystander"}}]}' ;;
esac
END
    chmod +x scontrol
    ln -s scontrol squeue
    ln -s scontrol kubectl
    echo RUNNING >job_state
}

test_a_plan_is_a_script_in_which_names_stay_text() {
    # shellcheck disable=SC2016 # It is the name.
    local name='it'\''s $(touch injected); `touch injected` "*"'
    busy "team/$name"
    stand_ins
    PATH=$PWD:$PATH expect 0 defrag state.json --id team/big --nodes 16 --slice 16 --as scontrol
    [[ ! -e calls ]] || fail 'printing ran a command'
    PATH=$PWD:$PATH sh out
    has calls "scontrol|requeuehold|Incomplete|team/$name"
    has calls '|Nodes=a[01-16]|'
    has calls 'JobId=team/big|ReservationName=rackfit_'

    expect 0 defrag state.json --id team/big --nodes 16 --slice 16 --as kubectl
    JOB=$name PATH=$PWD:$PATH sh out
    has calls 'kubectl|delete|pod|--namespace=team|--ignore-not-found|pod-0'
    lacks calls bystander
    if JOB=other PATH=$PWD:$PATH sh out 2>err; then fail 'it found no pod, and went on'; fi
    [[ $(tail -n 1 calls) == 'kubectl|uncordon|a01|'* ]] || fail 'it left nodes cordoned'
    [[ ! -e injected ]] || fail 'a name was run'
}

test_a_script_leaves_no_hold_no_reservation_and_no_other_cordon_changed() {
    busy team/a
    stand_ins
    expect 0 defrag state.json --id team/big --nodes 16 --slice 16 --as scontrol
    PATH=$PWD:$PATH sh out
    has calls $'JobId=team/a|ReservationName=\n'
    has calls $'JobId=team/big|ReservationName=\n'
    [[ $(grep -c 'scontrol|delete' calls) == 2 ]] || fail 'a reservation is left'

    rm calls && touch refuses
    if PATH=$PWD:$PATH sh out; then fail 'it went on after a refusal'; fi
    [[ $(tail -n 1 calls) == 'scontrol|release|team/a' ]] || fail 'the job is left held'

    rm calls
    expect 0 defrag state.json --id team/big --nodes 16 --slice 16 --as kubectl
    if CORDONED=node/b18 PATH=$PWD:$PATH sh out 2>err; then fail 'it ran on a stale state'; fi
    has err 'b18 has been cordoned'
    lacks calls 'cordon|'
}

test_a_name_that_would_be_a_flag_or_a_list_gets_no_script() {
    busy '1,2'
    cp state.json before.json
    expect 2 defrag state.json --drain r0 --as scontrol --commit
    has err "--as: '1,2' cannot be named in a command"
    same state.json before.json
    expect 2 defrag state.json --id big --nodes 1 --as kubectl
    has err 'NAMESPACE/NAME'
}

# The job of 16 nodes waits for 4,000 s, unless one of 8 is moved.
write_history() {
    printf '%s\n' 'name,submit,start,seconds,nodes,movable' a,0,0,10,10,no b,0,0,5000,8,yes \
        c,0,0,10,10,no d,0,0,5000,8,yes e,1000,5000,9000,16,no f,6000,6000,10,1,no >jobs.csv
}

test_a_replay_opens_with_its_conclusion() {
    write_history
    expect 0 replay jobs.csv --racks 2 --policy best_fit+defrag --html page.html
    has out 'rackfit gains 71 (from 64 to 71) GPU-hours'
    has out 'Restarts caused by moves: 1 '
    has out 'It uses 44.5% of the node-hours, where the record has 44.5%'
    has page.html '"title":"Assumptions"'
    expect 0 replay jobs.csv --racks 8
    has out 'There is no gain'
    cut -d , -f 1,2,4,5 jobs.csv >no_starts.csv
    expect 2 replay jobs.csv
    has err --cluster
    expect 2 replay no_starts.csv --racks 2
    has err 'when it started'
}

test_a_job_that_a_replay_drops_is_left_out_of_the_record_too() {
    write_history
    echo huge,0,0,6000,128,no >>jobs.csv
    expect 0 replay jobs.csv --racks 2
    has out '1 of the jobs cannot run on this cluster'
    has out 'It uses 44.5% of the node-hours, where the record has 44.5%'
}

test_a_replay_says_what_it_has_done_to_the_jobs() {
    printf 'name,submit,start,seconds,nodes\nrack,0,9000,3600,18\nboth,1,9000,60,54\nnever,2,2,0,1\n' >jobs.csv
    expect 0 replay jobs.csv --racks 3
    has out 'The history has 2 jobs that ran, and 1 that did not'
    has out 'changes the size of 2 jobs'
    grep -qE 'up to 16 nodes +2.5 h +0' out || fail "the record and the runs are in different rows"
    expect 0 replay jobs.csv --racks 2
    has out "The largest, 'both', takes 48 nodes in slices of 16"
}

test_a_replay_warns_if_the_baseline_misses_the_waits() {
    write_history
    awk -F , -v OFS=, 'NR > 1 { $3 += 500000 } 1' jobs.csv >late.csv
    expect 0 replay late.csv --racks 2 --policy best_fit+defrag
    has out "misses the record's mean wait by more than"
}

test_size_finds_the_racks_for_a_wait() {
    write_history
    expect 0 size --trace jobs.csv --wait 0 --no-failures --slices 16
    has out '2 racks, with slices of 16 and 0 spares'
    printf 'submit,seconds,nodes\n0,100,23\n' >large.csv
    expect 0 size --trace large.csv --share 100% --no-failures
    has out '2 racks, with'
    expect 2 size --mix odd --wait 60
    has err '--demand'
    expect 2 size --trace jobs.csv
    has err 'give a target'
}

test_serve_takes_the_text_of_a_trace_and_opens_no_file() {
    write_history
    jq -c -n --rawfile trace jobs.csv '{op: "replay", racks: 2, trace: $trace},
        {op: "size", trace: $trace, wait: 9000, no_failures: true},
        {op: "replay", racks: 2, trace: "jobs.csv"}' | expect 0 serve
    cut -d '"' -f 4 out | paste -s -d ' ' - >statuses
    has statuses 'ok ok invalid'
}
