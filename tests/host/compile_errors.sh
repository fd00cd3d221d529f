#!/usr/bin/env bash
# `compile_errors.sh COMPILER FLAG...` checks that a host's mistake which no call could report stops the
# compiler, with a message that says what is wrong.
set -euo pipefail
compile=("$@" -std=c++20 -fsyntax-only -x c++ -)

# expect HEADER MEMBERS CALL MESSAGE...
expect() {
    local output message
    if output=$("${compile[@]}" 2>&1 <<SOURCE
#include <rackfit/$1>
using namespace rackfit;
struct host {
    using job_id = int;
    const rackfit::tree& tree() const;
    bool is_free(node_id) const;
    std::vector<basic_job<int>> jobs() const;
    $2
};
auto call(const host& state) { return $3; }
SOURCE
    ); then
        echo "It compiled: $3" >&2
        return 1
    fi
    for message in "${@:4}"; do
        grep -qF "$message" <<<"$output" || { echo "No '$message' in: $output" >&2 && return 1; }
    done
}

expect place/earliest.hpp '' 'earliest(state, request{})' 'the state must say which have failed'
# Clang reports only the first failed assertion of a class.
expect place/place.hpp 'bool has_tag(node_id, const char*) const;' 'place(state, {})' 'has_tag: it must be'
expect place/place.hpp 'bool is(node_id, node_flag);' \
    'place(state, {}, host_policy{.filter = [](node_id) { return true; }})' \
    'is: it must be' 'filter: it must take'
