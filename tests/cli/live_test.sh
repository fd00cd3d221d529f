# shellcheck shell=bash

write_listings() {
    printf 'a[01-04] alloc\na[05-18],b[01-18],c[01-18],d[01-17] idle\n' >sinfo.txt
    cat >jobs.txt <<'JOBS'
JobId=1 JobState=RUNNING NodeList=a[01-02]
JobId=2 JobState=RUNNING NodeList=a[03-04] Contiguous=1
JobId=3 JobState=PENDING Reason=Resources NumNodes=18 Priority=9
JobId=4 JobState=PENDING Reason=Priority NumNodes=2 Priority=5
JOBS
}

test_causes_and_the_queue_are_shown() {
    write_listings
    expect 0 convert topology.conf --with sinfo.txt --with jobs.txt --save state.json
    expect 0 show state.json
    has out 'tainted unlisted: d18'
    expect 1 place state.json --nodes 68
    has out "1 tainted, 4 busy; the taints are 'unlisted'"
    expect 0 place state.json --nodes 68 --tolerate unlisted
    expect 0 list state.json
    has out 'since it asks for contiguous nodes'
    has out $'waiting 3: Resources\nwaiting 4: Priority'
}

test_a_waiting_job_is_taken_by_its_identifier() {
    write_listings
    expect 0 convert topology.conf --with sinfo.txt --with jobs.txt --save state.json
    jq -c '{op: "load", cluster: .}, {op: "batch"}' state.json | expect 0 serve
    has out '"value":20'
    expect 0 defrag state.json --id 3
    expect 0 place state.json --id 3 --avoid 'b01' --commit
    has out 'c[01-18]'
    expect 0 list state.json
    lacks out 'waiting 3'
    expect 2 place state.json --id 5
    has err 'one in the queue'
}

test_reading_again_prints_what_changed() {
    write_listings
    expect 0 convert topology.conf --with sinfo.txt --with jobs.txt --save state.json
    printf '1 R a[01-02]\n3 R b[01-18]\n' >jobs.txt
    printf 'a[01-18],b[01-18],c[01-18],d[01-18] idle\n' >sinfo.txt
    expect 0 convert state.json --with sinfo.txt --with jobs.txt --commit
    has out $'Jobs started: 3\nJobs ended: 2\nNodes open again: d18'
}

test_export_takes_a_role() {
    expect 0 place topology.conf --id g --role 1 --role 2/2 --save state.json
    expect 0 export state.json g --role 1 --as hostfile
    [[ $(wc -l <out) == 2 ]] || fail 'the role has two nodes'
    expect 2 export state.json g --role 2
}

test_an_edit_and_a_poorer_listing_keep_what_slurm_bars() {
    printf '%s\n' 'JOBID|STATE|NODELIST|EXC_NODES' '7|RUNNING|a01|a[02-18]' >rich.txt
    cut -d '|' -f 1-3 rich.txt >poor.txt
    expect 0 convert topology.conf --with rich.txt --save state.json
    expect 0 set-terms state.json 7 --avoid b01 --commit
    expect 0 convert state.json --with poor.txt --commit
    expect 0 repair state.json --failed a01 --commit
    expect 0 export state.json 7
    has out b02
}

test_following_keeps_our_cordon_and_our_hold() {
    expect 0 cordon topology.conf --nodes a01 --save state.json
    expect 0 hold state.json team --nodes b01 --owner ann --commit
    printf 'NODELIST STATE\na01 drain\na[02-18],b[01-18],c[01-18],d[01-18] idle\n' >drained.txt
    echo 'ReservationName=team StartTime=2026-01-01T00:00:00 EndTime=2036-01-01T00:00:00 Nodes=c01' >reservation.txt
    expect 0 convert state.json --with drained.txt --with reservation.txt --commit
    expect 0 convert state.json --with <(sed s/drain/idle/ drained.txt) --commit
    [[ $(jq -c '[.cordoned, [.holds[].name]]' state.json) == '[["a01"],["team","team (2)"]]' ]] || fail 'ours are gone'
    expect 0 earliest state.json --nodes 18 --slice 18 --owner ann --avoid 'd01' --now 0 --commit
}

test_the_schedulers_drain_and_our_cordon_are_lifted_separately() {
    printf '%s\n' 'NODELIST|STATE|REASON' 'a[01-02]|drain|bad cable' \
        'a[03-18],b[01-18],c[01-18],d[01-18]|idle|none' >sinfo.txt
    expect 0 cordon topology.conf --nodes a01 --save state.json
    expect 0 convert state.json --with sinfo.txt --commit
    expect 0 uncordon state.json --domain r0
    has out "Still cordoned, for 'scheduler': a[01-02]"
    expect 0 uncordon state.json --domain r0 --reason scheduler
    has out '1 node changed: a02'
    expect 0 cordon state.json --nodes a02 --commit
    expect 0 convert state.json --with <(sed s/drain/idle/ sinfo.txt) --commit
    [[ $(jq -c .cordoned state.json) == '["a01","a02"]' ]] || fail 'ours are gone'
}

test_a_rule_that_pins_holds_for_a_name_with_blanks_and_for_a_missing_column() {
    printf '%s\n' 'JOBID NAME STATE NODELIST' '7 final run RUNNING a01' '8 other RUNNING a02' >jobs.txt
    echo 'job_rules: [{name: final run}, {movable: true}]' >rules.yaml
    expect 0 convert topology.conf --with jobs.txt --with rules.yaml
    [[ $(jq -c '[.jobs[] | select(.movable).id]' out) == '["8"]' ]] || fail 'the wrong jobs may move'
    echo 'job_rules: [{qos: urgent}, {movable: true}]' >rules.yaml
    expect 0 convert topology.conf --with jobs.txt --with rules.yaml
    [[ $(jq -c '[.jobs[] | select(.movable).id]' out) == '[]' ]] || fail 'a job may move'
    has err 'tests the qos, which this listing lacks'
}

test_free_text_in_two_columns_is_refused_and_a_time_keeps_its_zone() {
    printf '%s\n' 'JOBID STATE NAME NODELIST COMMENT' '7 RUNNING x a01 see a05 a06' >jobs.txt
    expect 2 convert topology.conf --with jobs.txt
    has err 'two columns have free text'
    printf '%s\n' 'JOBID|STATE|NODELIST|START_TIME' '7|RUNNING|a01|1970-01-02T00:00:00+00:00' >jobs.txt
    TZ=JST-9 expect 0 convert topology.conf --with jobs.txt
    has out '"start": 86400'
}

# pods FILTER prints nodes n1 and n2 of 4 GPUs and the waiting pod ml/a of 4, as the filter of jq changes them.
pods() {
    jq -n 'def node: {kind: "Node", metadata: {name: ., labels: {"nvidia.com/gpu.clique": "u.\(.)"}},
            status: {conditions: [{type: "Ready", status: "True"}], capacity: {"nvidia.com/gpu": "4", cpu: "64"}}}
            | .status.allocatable = .status.capacity;
        {kind: "List", items: [("n1", "n2" | node), {kind: "Pod", metadata: {name: "a", namespace: "ml"},
            spec: {containers: [{resources: {requests: {"nvidia.com/gpu": "4", cpu: "60"}}}]}, status: {phase: "Pending"}}]}
        | '"$1"
}

test_a_waiting_pod_goes_only_where_it_can_run() {
    local change
    for change in '.items[0].status.allocatable.cpu = "8"' \
        '.items[1].status.capacity["rdma/ib"] = "1" | .items[2].spec.containers[0].resources.requests["rdma/ib"] = "1"' \
        '.items[0].spec.taints = [{key: "nvidia.com/gpu", effect: "NoExecute"}]' \
        '.items[2].spec.nodeSelector["nvidia.com/gpu.clique"] = "u.n2" |
            .items[2].metadata.annotations["kueue.x-k8s.io/podset-required-topology"] = "nvidia.com/gpu.clique"'; do
        pods "$change" >cluster.json
        expect 0 place cluster.json --id ml/a --json
        has out '"placement":["n2"]'
    done
}

test_pods_read_without_their_nodes_keep_their_portions() {
    pods '.items[2].spec |= (.nodeName = "n1" | .containers[0].resources.requests = {"nvidia.com/gpu": "1"})' >cluster.json
    expect 0 convert cluster.json --save state.json
    expect 0 convert state.json --with <(jq '.items |= .[2:]' cluster.json) --commit
    [[ $(jq '.jobs[0].portion.gpus' state.json) == 1 ]] || fail 'the pod has a whole node'
}
