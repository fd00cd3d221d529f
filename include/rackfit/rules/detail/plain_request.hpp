#pragma once

/// \file
/// The conditions on a request under which the fast paths are taken.

#include <cstdint>

#include <rackfit/rules/resolve.hpp>

namespace rackfit::detail {

/// Whether the request is for whole nodes, is not balanced, and names no level, tag, node or hold,
/// as most do not.
[[nodiscard]] inline bool is_plain(const request& wanted) noexcept {
    return !names_a_level(wanted) && !wanted.balanced && takes_any_free_node(wanted);
}

/// The same, and the topology adds no rule of its own.
[[nodiscard]] inline bool is_plain(const tree& shape, const request& wanted) noexcept {
    return is_plain(wanted) && !shape.hierarchy().disconnected;
}

/// `to = from`, for plain requests. Naming every member makes it an error to add one, and forget it
/// in this file.
inline void copy_plain(const request& from, request& to) noexcept {
    [[maybe_unused]] const auto& [nodes, slice, spares, spread, balanced, borrow, min_nodes,
                                  duration, level, within, preferred, exclusive, at_most, groups,
                                  tags, avoid, caps, points, hold, owner, bonds, replica_caps,
                                  replica, part, per_node] = from;
    to.nodes = nodes;
    to.slice = slice;
    to.spares = spares;
    to.spread = spread;
    to.borrow = borrow;
    to.min_nodes = min_nodes;
    to.duration = duration;
    to.replica = replica;
}

/// Whether a request is valid, and of the commonest kind: one slice, or nodes anywhere, and nothing
/// else. Its two sizes say all about it, and any free nodes of one leaf meet it.
[[nodiscard]] inline bool is_bare(const tree& shape, const request& wanted) noexcept {
    return (wanted.slice == wanted.nodes || wanted.slice == 1) && wanted.nodes - 1 < max_nodes &&
           wanted.spares == 0 && !wanted.spread && !wanted.borrow && !wanted.min_nodes &&
           !wanted.duration && wanted.replica == 0 && is_plain(wanted) &&
           shape.slice_level() != shape.node_level();
}

/// The nodes that a request takes with its spares, if it is valid and any such number of free nodes
/// in one leaf would meet it. Otherwise 0.
[[nodiscard]] inline std::uint32_t need_in_one_leaf(const tree& shape, const request& wanted) {
    if (wanted.nodes > shape.largest_domain(shape.leaf_level()) || wanted.borrow ||
        (wanted.spread && wanted.nodes != wanted.slice)) {
        return 0;
    }
    if (!takes_any_free_node(wanted) || !wanted.nodes_per.empty() || !wanted.replicas_per.empty())
        return 0;
    const auto rule = resolve(shape, wanted);
    const bool fits = rule && rule->slice_level != shape.node_level() &&
                      rule->most[shape.node_level()] >= rule->need;
    return fits ? rule->need : 0;
}

}  // namespace rackfit::detail
