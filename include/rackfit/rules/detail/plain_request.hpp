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

/// `to = from`, where `to` is the default. That takes a third of the time for most requests.
[[gnu::noinline]] inline void copy_request(const request& from, request& to) {
    if (names_a_level(from) || from.balanced || !takes_any_selected_node(from) ||
        !from.hold.empty() || !from.hold_owner.empty()) {
        to = from;
        return;
    }
    copy_plain(from, to);
    if (!from.selector.empty()) to.selector = from.selector;
    if (from.portion) to.portion = from.portion;
}

/// Whether a request is valid, and of the commonest kind: one slice, or nodes anywhere, and nothing
/// else. Its two sizes say all about it, and any free nodes of one leaf meet it.
[[nodiscard]] inline bool is_bare(const tree& shape, const request& wanted) noexcept {
    return (wanted.slice == wanted.nodes || wanted.slice == 1) && wanted.nodes - 1 < max_nodes &&
           wanted.spares == 0 && !wanted.spread && !wanted.borrow && !wanted.min_nodes &&
           !wanted.duration && wanted.replica == 0 && is_plain(wanted) &&
           shape.slice_level() != shape.node_level();
}

/// `validate_sizes`, without its call for one slice that has no spares.
[[nodiscard]] inline bool has_valid_sizes(const request& wanted) {
    const bool is_usual = wanted.slice == wanted.nodes && wanted.nodes - 1 < max_nodes &&
                          wanted.spares == 0 && is_time(wanted.duration.value_or(0));
    return (is_usual && !wanted.min_nodes && !wanted.borrow) || validate_sizes(wanted).has_value();
}

/// Whether a request has valid sizes, and asks only for slices, wherever they lie. It may have
/// spares, a duration, a selector, holds and a portion, which is not checked.
[[nodiscard, gnu::always_inline]] inline bool is_simple(const tree& shape, const request& wanted) {
    return !names_a_level(wanted) && takes_any_selected_node(wanted) && !wanted.balanced &&
           !wanted.spread && !wanted.borrow && !wanted.min_nodes && wanted.replica == 0 &&
           !shape.hierarchy().disconnected && shape.slice_level() != shape.node_level() &&
           has_valid_sizes(wanted);
}

/// Whether a request is valid, and simple, and for one rank of a portion.
[[nodiscard]] inline bool is_simple_tenant(const tree& shape, const request& wanted) {
    return wanted.portion && wanted.nodes == 1 && wanted.spares == 0 && is_simple(shape, wanted) &&
           validate(*wanted.portion).has_value();
}

/// The whole nodes of a valid request, with its spares.
[[nodiscard]] inline std::uint32_t need_of(const request& wanted) noexcept {
    return wanted.nodes + (wanted.spares == 0 ? 0 : wanted.nodes / wanted.slice * wanted.spares);
}

/// That number, if the request is valid and any so many nodes of one leaf would meet it, of those
/// that its selector and the holds allow. Otherwise 0.
[[nodiscard, gnu::noinline]] inline std::uint32_t need_in_one_leaf(const tree& shape,
                                                                   const request& wanted) {
    if (wanted.nodes > shape.largest_domain(shape.leaf_level()) || wanted.portion) return 0;
    if (is_simple(shape, wanted)) return need_of(wanted);
    if (wanted.borrow || (wanted.spread && wanted.nodes != wanted.slice) ||
        !takes_any_selected_node(wanted) || !wanted.nodes_per.empty() ||
        !wanted.replicas_per.empty()) {
        return 0;
    }
    const auto rule = resolve(shape, wanted);
    const bool fits = rule && rule->slice_level != shape.node_level() &&
                      rule->most[shape.node_level()] >= rule->need;
    return fits ? rule->need : 0;
}

}  // namespace rackfit::detail
