# shellcheck shell=bash

test_pack_reads_each_format() {
    printf '6\n10\n5\n4\n3\n3\n3\n2\n' >sizes.txt
    expect 0 pack sizes.txt
    has out '2 bins: proved optimal.'
    expect 0 pack sizes.txt --rule first
    has out 'bin 0: 0, 1'
    has out '3 bins: at least 2 are needed.'
    printf '2\n8 96\n2\n4 12 3\n1 60 2\n' | expect 0 pack - --json --time-limit-ms 5000
    has out '"bins_used":3,"optimal":true,"lower_bound":3'
    printf 'Name;GPU;CPU;Started\r\ntrain;8;90;1700\r\neval;0;6;1800\r\n' >pods.csv
    expect 0 pack pods.csv --columns cpu,gpu --capacity 96,8
    has out 'bin 0: train, eval'
}

test_pack_chooses_the_most_value_for_listed_bins() {
    printf 'name,nodes,count,value\nlarge,16,1,10\nhalf,8,3,6\n' >slices.csv
    printf 'rack,free\nr0,7\nr1,17\n' >racks.csv
    expect 1 pack slices.csv --bins-from racks.csv
    has out 'blocked: the 4 items cannot fit in 2 bins together'
    expect 0 pack slices.csv --bins-from racks.csv --most-value
    has out 'bin r1: half, half'
    has out 'left out: large, half'
    has out 'A value of 12 in 1 bin: proved optimal.'
}

test_pack_names_what_is_wrong() {
    printf 'name,gpu,cpu\ntrain,9,4\n\033[2Jeval,1,1\n' >pods.csv
    expect 1 pack pods.csv --capacity 8,96
    has out "impossible: 'train': item 0, of size (9, 4), fits no bin"
    expect 0 pack pods.csv --capacity 9,96
    lacks out $'\033'
    expect 2 pack pods.csv
    has err 'a table needs --capacity'
    expect 2 pack pods.csv --capacity 8
    has err 'for each of the columns gpu, cpu'
    expect 2 pack pods.csv --capacity 9,96 --most-value
    has err 'a fixed set of bins'
    expect 2 pack pods.csv --capacity 9,96 --order given
    has err '--order: needs a rule'
    expect 2 pack pods.csv --capacity 9,96 --rule norm --budget 5
    has err '--budget: is for a search, not for a rule'
    expect 2 pack absent.csv
    has err 'absent.csv: cannot open it'
}

test_serve_packs_without_a_cluster() {
    printf '{"op":"pack",%s}\n' '"capacity":[10],"items":[[6],[6],[4]]' \
        '"capacities":[3,10],"items":[6,4]' '"capacity":10,"items":[4,11]' \
        '"capacity":10,"items":[[1.5]]' '"capacity":10,"bin_count":1,"items":[4],"values":[]' |
        expect 0 serve
    has out '{"status":"ok","bins":[[0,2],[1]],"bins_used":2,"optimal":true,"lower_bound":2}'
    has out '"bins":[[],[0,1]],"bins_used":1'
    has out '"message":"item 1, of size 11, fits no bin","item":1'
    has out 'items[0][0]: must be a whole number'
    has out 'values: must have one number for each item'
}

test_pack_buys_the_cheapest_kinds() {
    printf 'name,gpu,count\npod,4,5\n' >pods.csv
    expect 0 pack pods.csv --kind 8=10x1 --kind 4=6 --json
    has out '"price":28,"lower_bound":28'
    expect 2 pack pods.csv --kind 8
    has err '--kind: expected'
}
