#!/usr/bin/env bash
# Shows that .ci/layers refuses each kind of fault, on a copy of the headers.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT

# refuses HEADER LINE MESSAGE
refuses() {
    rm -rf "$copy/rackfit"
    cp -r "$root/include/rackfit" "$copy"
    mkdir -p "$(dirname "$copy/rackfit/$1")"
    echo "$2" >>"$copy/rackfit/$1"
    if "$root/.ci/layers" "$copy/rackfit" 2>"$copy/said" || ! grep -qF "$3" "$copy/said"; then
        echo "With '$2' in $1, .ci/layers did not fail with: $3" >&2
        exit 1
    fi
}

refuses model/new.hpp '#include <rackfit/io/load.hpp>' 'model may not include io'
refuses place/new.hpp '#include <rackfit/cluster/cluster.hpp>' 'place may not include cluster'
refuses core/error.hpp '#include <rackfit/core/result.hpp>' 'in a cycle'
refuses core/new.hpp '#include "../io/load.hpp"' 'write it as <rackfit/...>'
refuses core/new.hpp '#include <rackfit/core/../io/load.hpp>' 'there is no header'
refuses extra/new.hpp '#pragma once' 'extra: it is in no layer'
