#!/usr/bin/env bash
# Shows that .ci/layers refuses each kind of fault, on a copy of the headers and the examples.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT

# refuses FILE LINE MESSAGE
refuses() {
    rm -rf "${copy:?}"/*
    cp -r "$root/include" "$root/examples" "$copy"
    mkdir -p "$(dirname "$copy/$1")"
    echo "$2" >>"$copy/$1"
    if "$root/.ci/layers" "$copy" 2>"$copy/said" || ! grep -qF "$3" "$copy/said"; then
        echo "With '$2' in $1, .ci/layers did not fail with: $3" >&2
        exit 1
    fi
}

headers=include/rackfit
refuses $headers/model/new.hpp '#include <rackfit/io/load.hpp>' 'model may not include io'
refuses $headers/place/new.hpp '#include <rackfit/cluster/cluster.hpp>' 'place may not include cluster'
refuses $headers/core/error.hpp '#include <rackfit/core/result.hpp>' 'in a cycle'
refuses $headers/core/new.hpp '#include "../io/load.hpp"' 'write it as <rackfit/...>'
refuses $headers/core/new.hpp '#include <rackfit/core/../io/load.hpp>' 'there is no header'
refuses $headers/extra/new.hpp '#pragma once' 'extra: it is in no layer'
refuses examples/cli/new.cpp 'namespace wire = rackfit::io::detail;' 'may not use detail'
refuses examples/new.cpp '#include <rackfit/core/detail/text.hpp>' 'may not use detail'
