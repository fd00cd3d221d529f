#!/usr/bin/env bash
# run.sh PROGRAM opens a replay with awkward job names in headless Chromium, where probe.js steps
# through its defragmentation as a user would.
set -euo pipefail
program=$(realpath "$1")
probe=$(realpath "$(dirname "$0")/probe.js")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cat >jobs.csv <<'END'
name,submit,start,nodes,duration,movable
a,0,0,10,10,no
</script><img src=x onerror=alert(1)><!--,0,0,8,5000,yes
b,0,0,10,10,no
"{{data}} & ""ü"" $& \",0,0,8,5000,no
<b>大</b>,10,5000,16,9000,no
last,6000,6000,1,10,no
END
"$program" replay jobs.csv --racks 2 --seeds 2 --policy defrag --html report.html >/dev/null
printf '<script>%s</script>' "$(<"$probe")" >>report.html

# Chromium's sandbox does not start as root or in most containers, and the page is our own. No name
# resolves, so it stays off the network.
timeout 60 chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
    --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=profile \
    --dump-dom "file://$PWD/report.html" >dom 2>log || cat log
grep -o 'data-verdict="[^"]*"' dom | tee verdict
[[ $(<verdict) == 'data-verdict="passed"' ]]
