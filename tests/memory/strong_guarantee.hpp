#pragma once

/// \file
/// Fails each allocation of a change in turn, and checks that nothing is lost.

#include <cstddef>
#include <functional>
#include <new>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/defrag/execution.hpp>

#include "soak/invariants.hpp"
#include "support/allocations.hpp"

namespace strong {

/// All that a change may touch.
struct host {
    support::cluster cluster;
    rackfit::basic_execution<std::string> run{};
};

/// It must succeed when it has the memory.
using change = std::function<void(host&)>;

/// Reading a job that is kept in brief writes it out, and a change should have to do that itself.
/// So the tests read copies.
inline support::cluster copy_of(const host& original) {
    return original.cluster;
}

/// All that can be seen of a cluster.
inline auto picture_of(const host& original) {
    const support::cluster state = copy_of(original);
    std::vector<rackfit::node_set> flags{state.free_nodes(), state.part_used_nodes()};
    for (const auto flag : rackfit::all_flags) flags.push_back(state.nodes(flag));
    std::vector<std::pair<rackfit::node_capacity, rackfit::node_room>> parts;
    for (const auto node : state.tree().nodes())
        parts.emplace_back(state.capacity(node), state.room(node));
    std::vector<std::pair<std::string, std::vector<rackfit::node_id>>> tags;
    for (const std::string& tag : state.tags()) tags.emplace_back(tag, state.nodes_tagged(tag));
    const std::vector jobs(state.jobs().begin(), state.jobs().end());
    for (const auto& job : jobs)
        soak::ensure(state.find_job(job.id) != nullptr, "each job can be found");
    soak::check_state(state);
    return std::tuple{
        jobs, flags, parts, tags, state.holds(), state.reserve(), state.unavailable()};
}

/// False if the change needed no more than `allowed` allocations. Once one has failed there may be
/// none to be had, so whatever undoes the change must not allocate.
inline bool runs_out(host& target, const change& make, std::size_t allowed) {
    support::allocation_counts& counts = support::allocations();
    const std::size_t calls = counts.calls;
    counts.fail_after = allowed;
    try {
        make(target);
    } catch (const std::bad_alloc&) {
        const std::size_t made = counts.calls - calls;
        REQUIRE(made == allowed);
        return true;
    }
    const bool has_failed = !counts.fail_after;
    counts.fail_after.reset();
    REQUIRE_FALSE(has_failed);
    return false;
}

/// After a failure all is as it was, and the same change then does just what it would have done.
inline bool survives(host& target, const change& make, std::size_t allowed, const host& start,
                     const host& expected) {
    const bool has_run_out = runs_out(target, make, allowed);
    if (has_run_out) {
        REQUIRE((picture_of(target) == picture_of(start)));
        REQUIRE((target.run == start.run));
        make(target);
    }
    REQUIRE((picture_of(target) == picture_of(expected)));
    REQUIRE((target.run == expected.run));
    return has_run_out;
}

/// Tries the change outside a transaction, and inside one that is then rolled back without
/// allocating. Returns the host after the change.
inline host check_each_allocation(const host& start, const change& make) {
    host expected = start;
    make(expected);
    REQUIRE((picture_of(expected) != picture_of(start) || expected.run != start.run));

    std::size_t failures = 0;
    for (std::size_t allowed = 0;; ++allowed, ++failures) {
        CAPTURE(allowed);
        host target = start;
        if (!survives(target, make, allowed, start, expected)) break;
    }
    for (std::size_t allowed = 0;; ++allowed, ++failures) {
        INFO("in a transaction");
        CAPTURE(allowed);
        host target = start;
        auto changes = target.cluster.transaction();
        const bool has_run_out = survives(target, make, allowed, start, expected);
        const std::size_t calls = support::allocations().calls;
        changes.roll_back();
        const std::size_t made = support::allocations().calls - calls;
        REQUIRE(made == 0);
        REQUIRE((picture_of(target) == picture_of(start)));
        if (!has_run_out) break;
    }
    CHECK(failures > 0);
    return expected;
}

}  // namespace strong
