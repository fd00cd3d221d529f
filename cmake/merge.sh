#!/usr/bin/env bash
# merge.sh SOURCE... prints one translation unit that has each source in a namespace of its own.
#
# Nearly all of a compiler's time goes on the headers and on what they instantiate, and such a unit
# pays for that once. The headers come first, so that they stay outside the namespaces.
set -euo pipefail

# The headers that a source includes, by paths that hold from anywhere.
headers_of() {
    local kind name
    sed -nE 's/^#include ([<"])([^>"]*).*/\1 \2/p' "$1" | while read -r kind name; do
        if [[ $kind == '"' && -e ${1%/*}/$name ]]; then name=${1%/*}/$name; fi
        echo "#include <$name>"
    done
}

sources=()
for source in "$@"; do sources+=("$(realpath --no-symlinks "$source")"); done
for source in "${sources[@]}"; do headers_of "$source"; done | LC_ALL=C sort -u
for number in "${!sources[@]}"; do
    printf 'namespace { namespace unit%d {\n#include <%s>\n}}\n' "$number" "${sources[number]}"
done
