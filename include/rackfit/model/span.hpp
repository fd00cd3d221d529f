#pragma once

/// \file
/// How far a set of nodes reaches over the tree, and what that does to its bandwidth. Vacant ranks
/// are passed over. Each function takes O(n log n + n levels) for n nodes.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <vector>

#include <rackfit/model/domains_touched.hpp>
#include <rackfit/model/placement.hpp>
#include <rackfit/topology/tree.hpp>

namespace rackfit {

/// How many domains the nodes touch at each level above the nodes, the widest first.
template <node_input Nodes>
[[nodiscard]] std::vector<std::uint32_t> span_of(const tree& shape, const Nodes& nodes) {
    std::vector<std::uint32_t> counts;
    for (const level_id level : shape.levels()) {
        if (level == shape.node_level()) break;
        counts.push_back(detail::size32(domains_touched(shape, nodes, level)));
    }
    return counts;
}

/// The narrowest level, from the request's `prefer_within` upwards, in one domain of which the
/// placement lies. Nothing if it has no such preference, or touches several of the widest.
[[nodiscard]] inline std::optional<level_id> level_reached(const tree& shape,
                                                           const placement& placed) {
    const auto preferred = shape.find_level(placed.request.prefer_within);
    for (std::uint32_t level = preferred ? to_index(*preferred) + 1 : 0; level-- > 0;) {
        if (domains_touched(shape, all_nodes(placed), level_id{level}).size() == 1)
            return level_id{level};
    }
    return std::nullopt;
}

/// The least bandwidth between any two GPUs of the nodes, in GB/s. Nothing if there is no node, or
/// if traffic between nodes crosses a level whose bandwidth is not known.
template <node_input Nodes>
[[nodiscard]] std::optional<std::uint32_t> slowest_link(const tree& shape, const Nodes& nodes) {
    std::vector<domain_id> domains = domains_touched(shape, nodes, shape.node_level());
    if (domains.empty()) return std::nullopt;
    std::optional<std::uint32_t> slowest = shape.bandwidth(domains.front());
    // Every fork of the subtree is the common ancestor of two neighbours in depth-first order.
    for (std::size_t i = 1; i < domains.size(); ++i) {
        const auto link = shape.bandwidth(shape.common_ancestor(domains[i - 1], domains[i]));
        if (!link) return std::nullopt;
        slowest = std::min(slowest.value_or(*link), *link);
    }
    return slowest;
}

/// The least bandwidth inside any one slice of the placement, as `slowest_link` gives it.
[[nodiscard]] inline std::optional<std::uint32_t> slowest_slice_link(const tree& shape,
                                                                     const placement& placed) {
    std::optional<std::uint32_t> slowest;
    for (std::uint32_t number = 0; number < placed.slice_count(); ++number) {
        const auto nodes = placed.slice(number);
        if (std::ranges::count(nodes, no_node) == std::ssize(nodes)) continue;
        const auto link = slowest_link(shape, nodes);
        if (!link) return std::nullopt;
        slowest = std::min(slowest.value_or(*link), *link);
    }
    return slowest;
}

}  // namespace rackfit
