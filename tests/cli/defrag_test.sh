# shellcheck shell=bash

# Each rack has a job of 4 nodes; only that in r0, and the dearer one in r1, may move.
scatter() {
    local rack=(--nodes 4 --slice 4 --policy most_free)
    expect 0 place topology.conf --id cheap "${rack[@]}" --movable --save state.json
    expect 0 place state.json --id dear "${rack[@]}" --movable --cost 50 --commit
    expect 0 place state.json --id fixed1 "${rack[@]}" --commit
    expect 0 place state.json --id fixed2 "${rack[@]}" --commit
}

test_defrag_prints_the_moves_the_bound_and_the_maps() {
    scatter
    cp state.json before.json
    expect 0 defrag state.json --id big --nodes 16 --slice 16
    has out 'move   cheap: leaves 4 in'
    has out 'at a cost of 4. The lower bound is 4: the plan is optimal'
    has out 'r0 ####..............'
    has out 'r0 ################..'
    same state.json before.json
    expect 0 defrag state.json --id big --nodes 16 --slice 16 --commit
    has state.json '"big"'
}

test_defrag_drains_consolidates_and_evicts() {
    scatter
    expect 0 defrag state.json --drain r1
    has out 'Drained and cordoned: b[01-18]'
    expect 0 defrag state.json --consolidate 18 --max-cost 10
    has out 'Slices gained: 1'
    expect 0 defrag state.json --nodes 16 --slice 16 --evict-below 1 --evict-only --json
    has out '"evictions":["cheap"]'
}

test_defrag_says_why_there_is_no_plan() {
    scatter
    expect 1 defrag state.json --nodes 48 --slice 16
    has out "job 'fixed1' has 4 nodes there and is pinned"
    expect 1 defrag state.json --nodes 32 --slice 16 --max-moves 1
    has out 'out of budget'
    expect 2 defrag state.json
    has err 'give one goal'
    expect 2 defrag state.json --drain r9
    has err "--drain: there is no domain 'r9'"
}

test_serve_carries_a_plan_out_across_a_restart() {
    scatter
    local plan='"plan":"p"'
    printf '%s\n' "{\"op\":\"load\",\"cluster\":$(tr -d '\n' <state.json)}" \
        '{"op":"defrag","job":{"id":"big","nodes":16,"slice":16},"take":"p"}' \
        '{"op":"snapshot"}' | expect 0 serve
    printf '%s\n' "$(sed -n '3s/"status":"ok"/"op":"load"/p' out)" \
        "{\"op\":\"finish\",$plan}" "{\"op\":\"next_steps\",$plan}" \
        "{\"op\":\"report\",$plan,\"kind\":\"move\",\"id\":\"cheap\",\"outcome\":\"failed\"}" \
        "{\"op\":\"replan\",$plan}" \
        "{\"op\":\"report\",$plan,\"kind\":\"move\",\"id\":\"cheap\",\"outcome\":\"done\"}" \
        "{\"op\":\"finish\",$plan,\"now\":90}" "{\"op\":\"abandon\",$plan}" \
        '{"op":"snapshot"}' >messages
    expect 0 serve <messages
    cut -d '"' -f 4 out | paste -s -d ' ' - >statuses
    has statuses 'ok conflict ok ok ok ok ok invalid ok'
    has out '{"status":"ok","id":"big","placement":["'
    has out '{"id":"big","start":90,"nodes":16'
    has out '"holds":[]'
}

test_defrag_shrinks_an_elastic_job() {
    expect 0 place topology.conf --id elastic --nodes 64 --min-nodes 32 --slice 16 --movable --save state.json
    expect 0 defrag state.json --nodes 16 --slice 16 --evict-below 1 --shrink
    has out '0 jobs moved, 1 shrunk and 0 evicted, at a cost of 32'
    expect 2 defrag state.json --nodes 16 --slice 16 --shrink
    has err 'evict'
}

test_a_cooldown_or_a_window_needs_the_time() {
    local limit
    for limit in cooldown window; do
        expect 2 defrag topology.conf --drain r0 "--$limit" 60
        has err "--$limit: it needs the time"
        expect 2 repair topology.conf --failed a01 "--$limit" 60
        has err "--$limit: it needs the time"
        expect 0 defrag topology.conf --drain r0 "--$limit" 60 --now 0
    done
    expect 0 defrag topology.conf --consolidate 16
}

test_a_window_counts_each_move_once_whatever_becomes_of_its_job() {
    expect 0 place topology.conf --id a --nodes 1 --movable --owner ann --save state.json
    expect 0 place state.json --id b --nodes 18 --slice 18 --movable --owner ann --commit
    expect 0 defrag state.json --drain-nodes a01 --now 100 --save moved.json
    expect 0 defrag moved.json --drain-nodes a02 --now 100 --save twice.json
    expect 0 release moved.json a --save ended.json
    expect 0 defrag state.json --drain-nodes a01 --evict-only --evict-below 1 --now 100 --save evicted.json
    local state moves
    for state in moved ended evicted twice; do
        moves=1
        [[ $state != twice ]] || moves=2
        expect 1 defrag "$state.json" --drain r1 --window 60 --now 159 --per-owner "$moves"
        expect 0 defrag "$state.json" --drain r1 --window 60 --now 159 --per-owner $((moves + 1))
        expect 0 defrag "$state.json" --drain r1 --window 60 --now 160 --per-owner 1
    done
}
