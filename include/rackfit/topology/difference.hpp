#pragma once

/// \file
/// How two views of one cluster differ. Nodes are matched by label. Domains are matched by the
/// nodes that they share, since each source has its own names for them.

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include <rackfit/topology/topology.hpp>

namespace rackfit {

/// Nodes that lie in `from` in the first view, but in the second in `to`, which is not its match.
struct regrouping {
    domain_id from;                ///< Of the first view.
    domain_id to;                  ///< Of the second view.
    std::vector<node_id> nodes{};  ///< Of the first view.
};

/// What `difference` finds. Each identifier is of the view that has the node or domain.
struct topology_difference {
    /// Nodes whose labels the second view lacks, in ascending order.
    std::vector<node_id> only_in_first{};

    std::vector<node_id> only_in_second{};  ///< Likewise, those that the first view lacks.

    /// Nodes that both have, but group differently: between NVLink domains first, then ever wider
    /// ones. A node is listed once, at the narrowest.
    std::vector<regrouping> moved{};

    /// Whether the views agree.
    [[nodiscard]] bool empty() const noexcept {
        return only_in_first.empty() && only_in_second.empty() && moved.empty();
    }
};

namespace detail {

/// A node in the first view, and in the second.
using node_pair = std::pair<node_id, node_id>;

/// Matches the domains of two levels one to one, the greatest overlap first, and returns the other
/// overlaps. Among equals, domains with one label match, and known ones before stand-ins.
template <labelled_tree Topology>
[[nodiscard]] std::vector<regrouping> unmatched(const Topology& first, level_id first_level,
                                                const Topology& second, level_id second_level,
                                                const std::vector<node_pair>& nodes) {
    std::map<std::pair<domain_id, domain_id>, std::vector<node_id>> shared;
    for (const auto& [one, other] : nodes) {
        shared[{first.tree().domain_of(one, first_level),
                second.tree().domain_of(other, second_level)}]
            .push_back(one);
    }
    std::vector<regrouping> overlaps;
    overlaps.reserve(shared.size());
    for (auto& [pair, members] : shared)
        overlaps.push_back({pair.first, pair.second, std::move(members)});
    std::ranges::sort(overlaps, {}, [&](const regrouping& each) {
        return std::tuple{-std::ssize(each.nodes), first.label(each.from) != second.label(each.to),
                          first.tree().is_unknown(each.from) || second.tree().is_unknown(each.to),
                          each.from, each.to};
    });
    std::vector<bool> first_taken(first.tree().domains().size());
    std::vector<bool> second_taken(second.tree().domains().size());
    std::vector<regrouping> rest;
    for (regrouping& each : overlaps) {
        if (first_taken[to_index(each.from)] || second_taken[to_index(each.to)]) {
            rest.push_back(std::move(each));
        } else {
            first_taken[to_index(each.from)] = second_taken[to_index(each.to)] = true;
        }
    }
    std::ranges::sort(rest, {}, [](const regrouping& each) { return each.nodes.front(); });
    return rest;
}

}  // namespace detail

/// Compares the NVLink domains, whatever their level is called, and each wider level whose name
/// both views have. The result is empty exactly if they have the same nodes, grouped alike at those
/// levels. The matching is greedy, so it need not name the fewest nodes. O(levels * n log n).
template <labelled_tree Topology>
[[nodiscard]] topology_difference difference(const Topology& first, const Topology& second) {
    topology_difference found;
    std::vector<detail::node_pair> common;
    for (const node_id node : first.tree().nodes()) {
        if (const auto twin = second.find_node(first.label(node))) {
            common.emplace_back(node, *twin);
        } else {
            found.only_in_first.push_back(node);
        }
    }
    for (const node_id node : second.tree().nodes()) {
        if (!first.find_node(second.label(node))) found.only_in_second.push_back(node);
    }
    std::vector<bool> is_listed(first.tree().nodes().size());
    const auto compare = [&](level_id one, level_id other) {
        for (regrouping& each : detail::unmatched(first, one, second, other, common)) {
            for (const node_id node : each.nodes) is_listed[to_index(node)] = true;
            found.moved.push_back(std::move(each));
        }
        std::erase_if(common,
                      [&](const auto& node) -> bool { return is_listed[to_index(node.first)]; });
    };
    compare(first.tree().slice_level(), second.tree().slice_level());
    for (std::uint32_t level = to_index(first.tree().slice_level()); level-- > 0;) {
        const auto twin = second.tree().find_level(first.tree().name(level_id{level}));
        if (twin && *twin < second.tree().slice_level()) compare(level_id{level}, *twin);
    }
    return found;
}

}  // namespace rackfit
