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
