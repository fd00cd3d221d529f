# shellcheck shell=bash

test_a_gang_is_placed_saved_and_released_as_one_job() {
    expect 0 place topology.conf --id g --role 10/10 --role 8/4 --replicas 4 --replica-within block \
        --save state.json
    has out 'g role 7: 8 nodes'
    has state.json '"bonds"'
    expect 1 place state.json --role 1
    expect 0 release state.json g --commit
    expect 0 defrag state.json --role 18/18 --role 18/18 --within block --commit
    expect 1 place state.json --role 1 --gpus 1
    has out 'short of GPUs; that is role 0 alone'
    expect 2 place state.json --role many
    has err "--role: expected N or N/SLICE, not 'many'"
}

test_small_jobs_share_a_node() {
    expect 1 place topology.conf --gpus 1
    has out 'impossible'
    expect 0 equip topology.conf --gpus 4 --cpu 64 --resource nic=1 --save state.json
    expect 0 place state.json --gpus 3 --resource nic=1 --commit
    expect 0 place state.json --gpus 1 --gpu-share 500 --json --commit
    has out '"placement":["a01"],"gpus":[3]'
    expect 0 show state.json
    has out 'r0 +.................'
    expect 1 equip state.json --gpus 8
    has out "node 'a01' belongs to job"
}

test_serve_places_a_batch_and_follows_a_mix() {
    expect 0 equip topology.conf --gpus 4 --save state.json
    local jobs='{"id":"a","nodes":64,"slice":16},{"id":"b","roles":[{"nodes":18,"slice":18}],"value":99}'
    printf '%s\n' "{\"op\":\"load\",\"cluster\":$(tr -d '\n' <state.json)}" \
        "{\"op\":\"batch\",\"jobs\":[$jobs]}" '{"op":"show"}' \
        '{"op":"place","job":{"id":"p","portion":{"gpus":1}},"mix":[{"portion":{"gpus":2}}]}' |
        expect 0 serve
    has out '"value":99,"upper_bound":99'
    has out '"waiting":["a"]'
    has out '"free":72'
    has out '"gpus":[0]'
}

test_the_flags_of_a_request_are_for_every_role() {
    expect 0 place topology.conf --role 4/4 --role 2/2 --spares 1 --json
    [[ $(jq '[.roles[].spare_nodes | length] == [1, 1]' out) == true ]] || fail 'a role has no spare'
    expect 2 place topology.conf --role 4/4 --exclusive row
    has err "--exclusive: there is no level 'row'"
    expect 2 place topology.conf --role 4/4 --order rack
    has err '--order: it cannot be given with these other flags'
}

test_a_role_grows_within_the_bonds_of_its_gang() {
    expect 0 place topology.conf --id g --role 8/8 --role 8/8 --within block --save state.json
    expect 0 grow state.json g --role 1 --extra 16 --commit
    has out 'g role 1: 24 nodes on 1 block, 2 racks'
    expect 1 grow state.json g --extra 8
    expect 2 grow state.json g --extra 3
    has err '--extra: must be a multiple of 8'
}
