#pragma once

#include <concepts>
#include <cstddef>

#include <rackfit/model/domains_touched.hpp>
#include <rackfit/model/job.hpp>
#include <rackfit/rules/count_rules.hpp>

namespace rackfit::detail::defrag {

/// Visits the nodes that the role keeps from others: its own, and all in its exclusive domains.
/// A node may be visited twice.
template <std::invocable<node_id> Visit>
void for_each_claimed(const tree& shape, const placement& role, Visit visit) {
    for_each_node(role, visit);
    const auto level = exclusive_level_of(shape, role.request);
    if (!level) return;
    for (const domain_id domain : domains_touched(shape, all_nodes(role), *level)) {
        for (const node_id node : shape.nodes(domain)) visit(node);
    }
}

/// Visits the node of each rank that lies elsewhere in `to` than in `from`.
template <std::invocable<node_id> Visit>
void for_each_arrival(const role_list& from, const role_list& to, Visit visit) {
    for (std::size_t role = 0; role < to.size(); ++role) {
        for (std::size_t rank = 0; rank < to[role].nodes.size(); ++rank) {
            const node_id node = to[role].nodes[rank];
            if (node != no_node && node != from[role].nodes[rank]) visit(node);
        }
    }
}

}  // namespace rackfit::detail::defrag
