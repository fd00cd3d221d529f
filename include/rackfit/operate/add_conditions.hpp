#pragma once

/// \file
/// Taking in what a fresh reading of the cluster says of its nodes.

#include <array>
#include <string>

#include <rackfit/cluster/cluster.hpp>

namespace rackfit {

/// Makes each node down, cordoned or tagged that is so in `reading`, all or nothing. Nodes are
/// matched by name, and those that `state` lacks are passed over. Nothing is taken away, since a
/// reading such as a bare topology may be silent on what is known already. O(nodes × tags).
template <key JobId, key ReadId, labelled_tree Topology>
void add_conditions(basic_cluster<JobId, Topology>& state,
                    const basic_cluster<ReadId, Topology>& reading) {
    const auto for_each_known = [&](const auto& nodes, auto record) {
        for (const node_id node : nodes) {
            const auto known = state.topology().find_node(reading.topology().label(node));
            if (known) record(*known).value();
        }
    };
    auto changes = state.transaction();
    for_each_known(reading.nodes(node_flag::down).to_vector(),
                   [&](node_id node) { return state.set_down(node); });
    reading.nodes(node_flag::cordoned).for_each([&](node_id cordoned) {
        for (const std::string& reason : reading.cordons(cordoned))
            for_each_known(std::array{cordoned},
                           [&](node_id node) { return state.set_cordoned(node, true, reason); });
    });
    for (const std::string& tag : reading.tags()) {
        if (tag.starts_with(cordon_prefix)) continue;
        for_each_known(reading.nodes_tagged(tag),
                       [&](node_id node) { return state.set_tag(node, tag); });
    }
    changes.commit();
}

}  // namespace rackfit
