#pragma once

/// \file
/// Shortcuts ahead of `check` and `check_available`, for the usual commits.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <rackfit/cluster/detail/node_index.hpp>
#include <rackfit/model/placement.hpp>
#include <rackfit/rules/detail/plain_request.hpp>

namespace rackfit::detail {

/// The usual commit: a bare request on free nodes of one leaf, in ascending order. Returns them, or
/// else an empty leaf_nodes, and further checks must decide.
[[nodiscard]] inline leaf_nodes admit_bare(const tree& shape, const node_index& index,
                                           const placement& placed) noexcept {
    if (!is_bare(shape, placed.request) || placed.nodes.size() != placed.request.nodes ||
        !placed.spares.empty() || !placed.gpus.empty() ||
        !shape.nodes().contains(placed.nodes[0])) {
        return {};
    }
    leaf_nodes ranks{shape.leaf_of(placed.nodes[0]), to_index(placed.nodes[0])};
    const std::uint32_t width = std::min(shape.nodes(ranks.leaf).last() - ranks.first, word_bits);
    for (const node_id node : placed.nodes) {
        const std::uint32_t offset = to_index(node) - ranks.first;
        if (offset >= width || bit(offset) <= ranks.bits) return {};
        ranks.bits |= bit(offset);
    }
    return index.are_free(ranks) ? ranks : leaf_nodes{};
}

/// How many of a role's nodes in a row, spares last, need only share a leaf for it to be in shape:
/// all of them, or each slice. 0 if the request is not valid, or asks more than that.
[[nodiscard]] inline std::uint32_t run_in_one_leaf(const tree& shape, const request& wanted) {
    if (is_plain(shape, wanted) && wanted.spares == 0 && !wanted.spread && !wanted.borrow) {
        return shape.slice_level() != shape.node_level() && validate_sizes(wanted) ? wanted.slice
                                                                                   : 0;
    }
    return wanted.bonds.empty() ? need_in_one_leaf(shape, wanted) : 0;
}

/// Most other commits, settled in one pass: free nodes in ascending order, in runs that each share
/// a leaf. False means only that the full checks must decide.
[[nodiscard]] inline bool is_plainly_admissible(const tree& shape, const node_set& free,
                                                const placement& placed) {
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
            if (to_index(node) < least || !leaf.contains(node) || !free.contains(node))
                return false;
            least = to_index(node) + 1;
        }
    }
    return true;
}

}  // namespace rackfit::detail
