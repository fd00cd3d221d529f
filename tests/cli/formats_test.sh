# shellcheck shell=bash
# Reading and writing other programs' formats, through harness.sh.

test_live_state_joins_the_topology() {
    printf '%s\n' 'a[01-18] drained' 'b01 down' 'b[02-18],c[01-18],d[01-18] idle' >sinfo.txt
    expect 0 place topology.conf --with sinfo.txt --with - --nodes 18 --slice 18 <<<'7 R c01'
    has out 'd[01-18]'
    expect 2 show topology.conf --with absent
    has err 'absent: cannot open it'
}

test_the_user_chooses_levels_and_topologies() {
    printf '%s\n' node,rack,cell n1,r,x n2,r,y >table.csv
    expect 0 convert table.csv --levels cell,rack
    has out '"levels": ["cell","rack","node"]'
    rackfit convert topology.conf --as yaml >topology.yaml
    expect 2 convert topology.yaml --topology other
    has err "there is no topology 'other' among 'default'"
}

test_convert_writes_what_it_reads() {
    expect 0 convert topology.conf --as conf
    same out topology.conf
    rackfit convert topology.conf --as yaml --form tree >tree.yaml
    expect 0 diff topology.conf tree.yaml
    expect 0 convert topology.conf --as dot
    has out 'rack r3\nd[01-18]'
    expect 2 convert topology.conf --as xml
    has err "--as: 'xml' is not one of"
    expect 2 convert topology.conf --as conf --save other.conf
}

test_place_takes_the_spellings_of_slurm() {
    expect 0 place topology.conf --nodes 8 --segment=4 --spread-segments --consolidate-segments \
        --exclusive=topo --save state.json
    for member in '"slice":4' '"spread":true' '"within":"block"' '"exclusive":"rack"'; do
        has state.json "$member"
    done
    expect 2 place topology.conf --nodes 9 --segment 4
    has err '--nodes: 9 is not a multiple of the segment, 4'
    expect 2 place topology.conf --nodes 8 --segment 4 --slice 2
    has err '--slice: it cannot be given with --segment'
    expect 2 place topology.conf --nodes 8 --spread-segments
    has err '--segment: it is needed'
}

test_export_writes_a_job_for_its_launcher() {
    expect 0 convert topology.conf --with - --save state.json <<<'7 R b[01-02],a01'
    expect 0 export state.json 7
    has out 'b[01-02],a01'
    expect 0 export state.json 7 --as hostfile
    same out <(printf '%s\n' b01 b02 a01)
    expect 0 export state.json 7 --as affinity
    has out 'values: ["a01"]'
    expect 2 export state.json 7 --as imex
    has err 'add --into FOLDER'
    expect 0 export state.json 7 --as imex --into imex
    same imex/nodes_config.r1.cfg <(printf '%s\n' b01 b02)
    expect 2 export state.json 8
    has err "there is no job '8'"
}

test_diff_names_the_nodes_that_came_back_elsewhere() {
    local uuid=abcdef00-0000-4000-8000-00000000000
    printf '%s\n' "a[01-17]: ${uuid}1, 7" "a18,b[01-18]: ${uuid}2, 7" "c[01-17]: ${uuid}3, 7" \
        'c18: N/A, N/A' "d[01-17]: ${uuid}4, 7" >gpus.txt
    expect 1 diff topology.conf gpus.txt --with - <<<'b03 down'
    has out 'only in topology.conf: d18'
    has out "another rack: a18 (b0/r0 -> ${uuid}2/7)"
    has out 'another rack: c18 (b1/r2 -> (unknown))'
    has out 'down only in topology.conf: b03'
    expect 0 diff gpus.txt gpus.txt --json
    has out '"same":true'
}
