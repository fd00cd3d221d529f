#pragma once

#include <concepts>
#include <span>
#include <vector>

#include <rackfit/core/detail/sorted.hpp>
#include <rackfit/topology/node_set.hpp>
#include <rackfit/topology/tree.hpp>

namespace rackfit {

/// A range of nodes. Vacant ranks in it are passed over.
template <class Range>
concept node_input =
    std::ranges::input_range<Range> && std::same_as<std::ranges::range_value_t<Range>, node_id>;

/// The domains of `level` that the nodes touch, in ascending order. O(n log n + n levels).
template <node_input Nodes>
[[nodiscard]] std::vector<domain_id> domains_touched(const tree& shape, const Nodes& nodes,
                                                     level_id level) {
    std::vector<domain_id> domains;
    for (const node_id node : nodes) {
        if (node == no_node) continue;
        const domain_id domain = shape.domain_of(node, level);
        if (domains.empty() || domains.back() != domain) domains.push_back(domain);
    }
    detail::sort_unique(domains);
    return domains;
}

namespace detail {

/// Removes from `from` the domains of `level` that the nodes touch.
inline void drop_domains_of(const tree& shape, std::span<const node_id> nodes, level_id level,
                            node_set& from) noexcept {
    node_range last;
    for (const node_id node : nodes) {
        if (node == no_node || last.contains(node)) continue;
        last = shape.nodes(shape.domain_of(node, level));
        from.erase(last);
    }
}

}  // namespace detail
}  // namespace rackfit
