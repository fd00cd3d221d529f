#!/usr/bin/env bash
# A script that was written against the program of 1.0.0: its exit statuses, its JSON, and the files
# that it writes. Usage, in an empty folder: commands.sh PROGRAM
set -euo pipefail
program=$1

# gives STATUS TEST ARGUMENT... requires that status, and that jq's TEST is true of the JSON.
gives() {
    local status=0
    "$program" "${@:3}" --json >answer.json || status=$?
    ((status == $1)) && jq -e "$2" answer.json >/dev/null && return
    echo "rackfit ${*:3} gave status $status and $(<answer.json); 1.0.0 gave $1 and $2"
    return 1
}

# writes ARGUMENT... requires that it prints the standard input.
writes() {
    "$program" "$@" </dev/null >written.txt
    diff - written.txt
}

printf 'BlockName=A Nodes=a[1-4]\nBlockName=B Nodes=b[1-4]\nBlockSizes=4,8\n' >racks.conf
printf 'BlockName=A Nodes=a[1-4]\nBlockName=B Nodes=b[1-3]\nBlockSizes=4,8\n' >fewer.conf
echo 'b4 down' >sinfo.txt
printf '3\n10\n6\n4\n7\n' >items.txt
printf 'nodes,duration,arrival\n4,3600,0\n' >jobs.csv

gives 0 '.levels == ["block", "rack", "node"] and .down == ["b4"]' convert racks.conf --with sinfo.txt
gives 2 '.status == "invalid"' show missing.conf
gives 2 '.status == "invalid"' place racks.conf --nodes 3 --slice 2
gives 1 '.status == "impossible"' place racks.conf --nodes 5 --segment 5 --within rack
gives 0 '.placement == ["a1", "a2"]' place racks.conf --id eval --nodes 2 --slice 2 --movable --policy first_fit --save s.json
gives 0 '.changed | length == 4' tag s.json new --domain B --commit
gives 0 '.placement == ["b1"]' place s.json --id db --nodes 1 --all-of new --policy first_fit --duration 60 --now 0 --commit
gives 0 '.status == "ok"' set-terms s.json eval --cost 7 --commit
gives 1 '.status == "blocked" and .slices_fit == 0' place s.json --nodes 4 --slice 4
gives 0 '.from == 60' earliest s.json --nodes 4 --slice 4 --now 0
gives 0 '.changed == ["b4"]' cordon s.json --nodes b4 --commit
gives 0 '.cost == 7 and .moves[0].placement == ["b2", "b3"]' defrag s.json --id big --nodes 4 --slice 4 --commit
gives 0 '.busy == 7 and .cordoned == 1' show s.json
gives 0 '[.jobs[].id] | sort == ["big", "db", "eval"]' list s.json
gives 1 '.repairs[0].status == "blocked"' repair s.json --failed b2 --commit
gives 0 '.damaged[0].id == "eval"' health s.json
gives 0 '.changed == ["b4"]' uncordon s.json --nodes b4 --commit
gives 0 '.repairs[0].placement == ["b4", "b3"]' repair s.json --commit
gives 0 '.restored == ["b2"]' restore s.json --nodes b2 --commit
gives 0 '.placement == ["b1", "b2"]' grow s.json db --extra 1
gives 0 '.reserved == ["b2"]' reserve s.json --per-rack 1
gives 0 '.equipped == ["b2"]' equip s.json --nodes b2 --gpus 4
gives 0 '.in_the_way == ["big"]' hold s.json firmware --domain A --from 100 --until 200 --commit
gives 0 '.released == ["firmware"]' release-hold s.json --now 200 --commit
gives 0 '.removed == ["b4"]' carry s.json --to fewer.conf
gives 0 '.found' release s.json db --commit
gives 0 '.text == "b[4,3]\n"' export s.json eval
gives 0 '.same' diff racks.conf racks.conf
gives 1 '.only_in_first == ["b4"] and .moved == [] and .conditions.down.only_in_second == []' diff racks.conf fewer.conf
gives 0 '.bins_used == 2' pack items.txt
gives 0 '.recommended == 16' capacity --racks 128 --rack-size 18 --unavailability 2%
gives 0 '.policies[0] | .name == "best_fit" and .figures.useful.mean == 4 and .waits[0].nodes == 4' \
    simulate --cluster racks.conf --trace jobs.csv --policy best_fit --no-failures --seeds 1

printf 'b4\nb3\n' | writes export s.json eval --as hostfile
printf 'a%d\n' 1 2 3 4 | writes export s.json big --as imex
for format in conf yaml; do
    "$program" convert s.json --as "$format" >"written.$format"
    gives 0 .same diff racks.conf "written.$format"
done
