#pragma once

/// \file
/// Shortcuts ahead of `check` and `check_available`, for the usual commits.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <rackfit/model/placement.hpp>
#include <rackfit/rules/detail/index/open_nodes.hpp>
#include <rackfit/rules/detail/plain_request.hpp>

namespace rackfit::detail {

/// How many of a role's nodes in a row, spares last, need only share a leaf for it to be in shape:
/// all of them, or each slice. 0 if the request is not valid, or asks more than that.
[[nodiscard]] inline std::uint32_t run_in_one_leaf(const tree& shape, const request& wanted) {
    if (wanted.spares == 0 && !wanted.portion && is_simple(shape, wanted)) return wanted.slice;
    return wanted.bonds.empty() ? need_in_one_leaf(shape, wanted) : 0;
}

/// Whether the nodes are in ascending order, spares last, in runs that each share a leaf.
[[nodiscard]] inline bool is_plainly_in_shape(const tree& shape, const placement& placed) {
    const request& wanted = placed.request;
    const std::uint32_t run = run_in_one_leaf(shape, wanted);
    if (run == 0 || placed.nodes.size() != wanted.nodes || !placed.gpus.empty() ||
        placed.spares.size() != (wanted.spares == 0 ? 0 : run - wanted.nodes)) {
        return false;
    }
    const std::size_t ranks = placed.nodes.size();
    const auto node_at = [&](std::size_t at) {
        return at < ranks ? placed.nodes[at] : placed.spares[at - ranks];
    };
    std::uint32_t least = 0;
    for (std::size_t first = 0; first < ranks; first += run) {
        if (!shape.nodes().contains(node_at(first))) return false;
        const node_range leaf = shape.nodes(shape.leaf_of(node_at(first)));
        for (std::size_t at = first; at < first + run; ++at) {
            const node_id node = node_at(at);
            if (to_index(node) < least || !leaf.contains(node)) return false;
            least = to_index(node) + 1;
        }
    }
    return true;
}

/// Whether the job may have all its nodes whole. \pre They exist.
[[nodiscard]] inline bool has_usable_nodes(const open_nodes& open, const placement& placed) {
    const tree& shape = open.state().shape;
    const node_set& free = open.state().nodes().free();
    bool all = placed.request.selector.empty();
    if (all) for_each_node(placed, [&](node_id node) { all = all && free.contains(node); });
    if (all || !open.applies()) return all;

    node_range leaf;
    std::uint64_t usable = 0;
    all = true;
    for_each_node(placed, [&](node_id node) {
        if (!leaf.contains(node)) usable = open.usable(leaf = shape.nodes(shape.leaf_of(node)));
        all = all && (usable & bit(to_index(node) - leaf.first())) != 0;
    });
    return all;
}

/// Whether it is one rank of a portion, on GPUs that it may use and that have room.
[[nodiscard]] inline bool is_admissible_tenant(const open_nodes& open, const placement& placed) {
    const tree& shape = open.state().shape;
    if (!is_simple_tenant(shape, placed.request) || placed.nodes.size() != 1 ||
        placed.gpus.size() != 1 || !placed.spares.empty() || !open.applies())
        return false;
    const node_id node = placed.nodes[0];
    const portion& part = *placed.request.portion;
    return shape.nodes().contains(node) && part.gpus > 0 &&
           count_bits(placed.gpus[0]) == part.gpus && open.may_share(node) &&
           open.selected({to_index(node), to_index(node) + 1}) != 0 &&
           has_room(open.state().claims.tenancy().room(node), part, placed.gpus[0]);
}

/// Settles most commits of one role in one pass. False means only that the full checks must decide.
[[nodiscard]] inline bool is_plainly_admissible(const cluster_indexes& state,
                                                const placement& placed, const access& allowed) {
    const open_nodes open{state, placed.request, allowed};
    if (placed.request.portion) return is_admissible_tenant(open, placed);
    return is_plainly_in_shape(state.shape, placed) && has_usable_nodes(open, placed);
}

}  // namespace rackfit::detail
