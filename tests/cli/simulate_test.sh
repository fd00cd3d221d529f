# shellcheck shell=bash

test_policies_are_compared_in_every_form() {
    expect 0 simulate --racks 8 --mix odd --jobs 60 --load 90% --seeds 2 --price 2 \
        --csv figures.csv --svg picture.svg --html report.html
    has out "8 racks, 144 nodes; 60 jobs; 2 seeds"
    has out "defrag+slice=18"
    has out "money lost a day"
    has out "up to 16 nodes"
    has figures.csv '"best_fit",rack_local,,1.0,0.0'
    has picture.svg "% goodput"
    has report.html '"timeline"'
    is_empty err
}

test_a_full_queue_that_all_starts_at_once_gets_a_warning() {
    expect 0 simulate --racks 2 --class 1/1=1 --jobs 5 --seeds 1 --policy best_fit
    has err 'the run ended as it began'
}

test_threads_do_not_change_the_answer() {
    expect 0 simulate --racks 8 --mix odd --jobs 40 --threads 1 --json
    mv out one
    expect 0 simulate --racks 8 --mix odd --jobs 40 --threads 4 --json
    same out one
}

test_a_trace_and_its_faults_run_on_a_cluster_file() {
    printf 'name,submit,gpus,duration\nlate,7200,64,3600\nearly,0,64,3600\nnever,0,8,0\n' >jobs.csv
    printf 'node,start,end\nd18,0,3600\n' >faults.csv
    expect 0 simulate --cluster topology.conf --trace jobs.csv --faults faults.csv --seeds 1 \
        --policy best-fit --csv figures.csv
    has out "no run time or no nodes: 1 job"
    has figures.csv '"best_fit",useful,,32.0,'
    has figures.csv '"best_fit",down,,1.0,'
    has figures.csv '"best_fit",hours,,3.0,'
    expect 2 simulate --racks 1 --trace jobs.csv --faults faults.csv
    has err "--fault-servers"
    expect 0 simulate --racks 1 --trace jobs.csv --faults faults.csv --fault-servers 9 --seeds 1
}

test_bad_input_is_named() {
    expect 2 simulate --policy defrag+fast
    has err "--policy: 'fast' is not one of"
    expect 2 simulate --class 5/2=1
    has err "--class: a slice must divide"
    expect 2 simulate --slowdown 100%
    has err "--slowdown: must be"
    expect 2 simulate --policy reserve=18
    has err "would leave no node"
    expect 2 simulate --trace missing.csv
    has err "missing.csv"
    expect 2 simulate --racks 1 --jobs 1 --csv no/such/folder.csv
    has err "--csv"
}
