#pragma once

/// \file
/// Most gangs are small, and their roles may all use the same nodes. One leaf then keeps every rule
/// and bond, so such a gang is first tried as one slice.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/core/detail/sorted.hpp>
#include <rackfit/model/expected_stay.hpp>
#include <rackfit/rules/detail/plain_request.hpp>

namespace rackfit::detail {

/// The slice whose nodes would meet all the roles, if there is one that a leaf can hold.
[[nodiscard]] inline std::optional<request> as_one_slice(const tree& shape,
                                                         std::span<const request> roles) {
    const request& first = roles.front();
    const auto limits_nodes = [&](const bond& each) {
        return each.level == shape.name(shape.node_level());
    };
    std::uint32_t total = 0;
    for (const request& role : roles) {
        const std::uint32_t need = need_in_one_leaf(shape, role);
        total += need;
        if (need == 0 || total > shape.largest_domain(shape.leaf_level()) ||
            role.selector != first.selector || role.hold != first.hold ||
            role.hold_owner != first.hold_owner ||
            std::any_of(role.bonds.begin(), role.bonds.end(), limits_nodes))
            return std::nullopt;
    }
    if (shape.slice_level() != shape.leaf_level()) return std::nullopt;
    return request{.nodes = total,
                   .slice = total,
                   .duration = duration_of(roles),
                   .selector = first.selector,
                   .hold = first.hold,
                   .hold_owner = first.hold_owner};
}

/// Deals the nodes of that slice to the roles, the one with the largest slices first.
[[nodiscard]] inline role_list deal_out(const node_list& nodes, std::span<const request> roles) {
    std::vector<std::uint32_t> order(roles.size());
    std::iota(order.begin(), order.end(), 0U);
    sort_by(order, [&](std::uint32_t at) { return ~(roles[at].slice + roles[at].spares); });
    role_list placed(roles.size());
    const node_id* next = nodes.begin();
    for (const std::uint32_t at : order) {
        const node_id* const spares = next + roles[at].nodes;
        const node_id* const first = std::exchange(next, next + need_of(roles[at]));
        placed[at] = {roles[at], {first, spares}, {spares, next}};
    }
    return placed;
}

}  // namespace rackfit::detail
