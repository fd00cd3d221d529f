# shellcheck shell=bash

test_place_prints_a_line_for_each_rack_and_saves_nothing_unasked() {
    expect 0 place topology.conf --nodes 32 --slice 16 --spares 1
    has out 'job1: 32 nodes on 1 block, 2 racks'
    has out 'b0/r1  b[01-16]  spare: b17'
    has out 'Nothing was saved'
    is_empty err
}

test_a_job_that_does_not_fit_is_status_1_and_changes_nothing() {
    expect 0 place topology.conf --nodes 60 --slice 15 --save state.json
    cp state.json before.json
    expect 1 place state.json --nodes 4 --slice 4 --commit
    has out 'blocked: the slice does not fit; rack b0/r0 is 1 node short'
    expect 1 place state.json --nodes 19 --slice 19 --json
    has out '"status":"impossible"'
    has out '"largest_slice":3'
    same state.json before.json
}

test_bad_input_is_status_2_and_names_the_flag_or_the_line() {
    expect 2 place topology.conf --nodes 10 --slice 4
    has err '--nodes: 10 is not a multiple of the slice, 4'
    is_empty out
    expect 2 place topology.conf --nodes many --json
    has out "{\"status\":\"invalid\",\"message\":\"--nodes: 'many' is not a number\"}"
    expect 2 place topology.conf --nodes 1 --at-most row=1
    has err "--at-most: there is no level 'row'"
    expect 2 place topology.conf --nodes 1 --commit
    has err 'is not a state file; use --save FILE'
    expect 2 show missing.conf
    has err 'missing.conf: cannot open it'
    echo 'BlockName=r4 Nodes=e[9-1]' >>topology.conf
    expect 2 convert topology.conf
    has err "topology.conf:6: hostlist: the range '9-1' runs backwards"
    expect 2 place topology.conf
    expect 2 dance
    expect 2
}

test_flags_become_the_request_of_the_saved_job() {
    expect 0 place topology.conf --id 'a b' --nodes 32 --slice 8 --group block=16 --spread \
        --at-most rack=4 --none-of old --movable --cost 7 --now 60 --json --save state.json
    has out '"span":{"block":2,"rack":4},"optimal":true'
    has state.json '{"id":"a b","movable":true,"cost":7,"checkpoint":60,"nodes":32,"slice":8,'
    has state.json '"at_most":{"rack":4},"groups":{"block":16},"selector":{"none_of":["old"]}'
    expect 0 place state.json --nodes 1 --policy most_free
    has out a09
    expect 2 place state.json --id 'a b' --nodes 1
    has err "--id: 'a b' is in use"
}

test_releasing_every_job_gives_the_empty_state_again() {
    rackfit convert - <topology.conf >empty.json
    expect 0 place empty.json --id train --nodes 8 --slice 4 --save state.json
    expect 0 release state.json train --nodes 'a[01-04]' --commit
    has out 'train: released in part'
    expect 0 release state.json train --commit
    expect 0 release state.json train --commit
    has out 'there is no such job'
    same state.json empty.json
}

test_show_draws_each_node_and_counts_slices() {
    expect 0 place topology.conf --nodes 4 --slice 4 --spares 1 --save state.json
    sed -i 's/"down": \[\]/"down": ["a18"]/' state.json
    expect 0 show state.json
    has out 'r0 ####s............x'
    has out 'x 1 down   # 4 busy   s 1 spare   . 66 free'
    expect 0 show state.json --slice 9,16 --json
    has out '"slices":[{"slice":9,"fit":7,"stranded":3},{"slice":16,"fit":3,"stranded":18}]'
}

test_a_warning_goes_to_standard_error() {
    echo 'BlockName=r4 Nodes=a01,e01' >>topology.conf
    expect 0 convert topology.conf
    has err "topology.conf:6: node 'a01' is in 'r0' already"
    lacks out warning
}

test_commands_that_write_one_file_at_once_lose_no_job() {
    expect 0 convert topology.conf --save state.json
    for _ in {1..12}; do
        rackfit place state.json --nodes 1 --commit >/dev/null &
        rackfit place state.json --nodes 1 --save state.json >/dev/null &
    done
    wait
    expect 0 show state.json --json
    has out '"jobs":24'
}

test_a_word_that_nothing_takes_is_named() {
    expect 2 plase topology.conf
    has err "there is no command 'plase'; see rackfit --help"
    expect 2 reserve topology.conf --per-rak 4
    has err "there is no flag '--per-rak'; see rackfit reserve --help"
    expect 2 restore topology.conf a01
    has err "nothing takes 'a01'"
    expect 0 place topology.conf --nodes 1 --policy best-fit
    expect 2 place topology.conf --nodes 1 --policy end-together
    has err '--policy: end_together needs the time'
}

test_a_drained_rack_is_given_back_and_tags_select_nodes() {
    expect 0 defrag topology.conf --drain r0 --save state.json
    expect 0 cordon state.json --nodes a01,b01 --commit
    has out '1 node changed: b01'
    expect 0 uncordon state.json --domain b0 --commit
    has out '19 nodes changed'
    expect 0 place state.json --nodes 72
    expect 0 tag state.json new --domain r3 --commit
    expect 0 tag state.json new --nodes 'd[01-17]' --remove --commit
    expect 0 place state.json --nodes 1 --all-of new
    has out d18
    expect 2 cordon state.json
}

test_list_shows_jobs_with_their_terms_and_holds() {
    expect 0 place topology.conf --id train --nodes 4 --slice 4 --priority 3 --save state.json
    expect 0 set-terms state.json train --movable --checkpoint 70 --commit
    expect 0 hold state.json firmware --domain r1 --from 100 --commit
    expect 0 list state.json
    has out 'job train: 4 nodes, movable, priority 3: a[01-04]'
    has out 'hold firmware, from 100: b[01-18]'
    expect 0 set-terms state.json train --pinned --commit
    expect 0 list state.json --json
    has out '{"id":"train","priority":3,"checkpoint":70,'
    expect 2 set-terms state.json nobody --movable
}

test_a_job_keeps_off_the_nodes_that_it_avoids_after_it_is_saved() {
    expect 0 place topology.conf --id j --nodes 1 --avoid 'a[01-02],a04' --save state.json
    has out a03
    expect 0 repair state.json --failed a03 --commit
    has out "a03 -> a05"
    expect 1 place state.json --nodes 72 --avoid a01
    has out "1 avoided"
    expect 2 place state.json --nodes 1 --avoid nowhere
    has err "there is no node 'nowhere'"
}

test_caps_balance_preferences_and_own_holds_are_saved_and_kept() {
    expect 0 tag topology.conf feed=x --domain r0 --domain r1 --save state.json
    expect 0 hold state.json team --domain r3 --owner red --commit
    expect 0 place state.json --id j --nodes 20 --balanced --nodes-per feed=4 --prefer feed=x=-1 --owner red --commit
    has out 'c[01-10]'
    has out 'd[01-10]'
    for key in balanced nodes_per prefer '"owner"'; do has state.json "$key"; done
    expect 0 repair state.json --failed d01 --commit
    has out "d01 -> d11"
    expect 0 place state.json --id guest --nodes 7 --slice 7 --avoid 'a[01-18],b[01-18],c[01-18]' --hold team --commit
    expect 0 release state.json j --commit
    expect 0 repair state.json --failed d12 --commit
    has out "d12 -> d02"
    expect 2 place state.json --nodes 1 --nodes-per power=4
    has err "there is no level or grouping 'power'"
}
