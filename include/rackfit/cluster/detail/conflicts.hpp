#pragma once

/// \file
/// The least that a cluster asks of whatever it records: that no two claims collide.

#include <rackfit/cluster/detail/hold_table.hpp>
#include <rackfit/rules/detail/entries.hpp>
#include <rackfit/rules/detail/index/claims.hpp>

#ifndef RACKFIT_SEPARATE_COMPILATION
#include <rackfit/rules/check_available.hpp>
#endif

namespace rackfit::detail {

/// No node gets two runners or two keepers, and only a borrower runs on a spare. The view does not
/// have the job.
[[nodiscard]] inline result<> check_unclaimed(const state_view& view, const claims& known,
                                              const placement& role) {
    const auto taken = [&](node_id node, cause why) {
        return unavailable(view.state(), node, why);
    };
    for (const node_id node : role.nodes) {
        if (node == no_node) continue;
        const bool is_shared = role.request.portion && known.tenancy().part_used().contains(node);
        if (view.is(node, node_flag::running) && !is_shared) return taken(node, cause::running);
        if (view.is(node, node_flag::spare) && !role.request.borrow)
            return taken(node, cause::spare);
    }
    for (const node_id node : role.spares) {
        if (view.is(node, node_flag::spare)) return taken(node, cause::spare);
        if (view.is(node, node_flag::running) && !known.is_borrowing(node))
            return taken(node, cause::running);
    }
    return {};
}

/// The hold has a name of its own and a period, and no other has one of its nodes then. \pre Its
/// nodes exist.
[[nodiscard]] inline result<> check_hold(const state_reader& state, const hold_table& others,
                                         const hold& added) {
    if (auto valid = check_hold_name(state, added.name); !valid) return valid;
    const auto [from, until] = added.during;
    if (from < 0 || from >= until || until > max_seconds)
        return invalid("hold: it must end after it starts, within 0 to ", max_seconds);
    for (const node_id node : added.nodes) {
        if (others.has(node, added.during)) return unavailable(state, node, cause::held);
    }
    return {};
}

}  // namespace rackfit::detail
