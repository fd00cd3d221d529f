#pragma once

/// \file
/// Where one portion goes, among some nodes of a view.

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <rackfit/rules/state_view.hpp>

namespace rackfit::detail {

/// The best of the `usable` nodes that have room, by the host's policy. That is shown every
/// part-used node and, unless nodes are scored, of a rack's whole nodes only the first of each run
/// that are alike.
[[nodiscard]] inline std::optional<portion_slot> best_slot(const state_view& view,
                                                           const portion& wanted,
                                                           const node_set& usable) {
    const tree& shape = view.shape();
    const node_set part_used = view.part_used(usable.range());
    node_set whole = usable;
    whole -= part_used;
    whole |= view.free(usable.range());
    std::vector<portion_candidate> nodes;
    node_range rack;
    std::uint32_t rack_free = 0;
    const node_room* last_whole = nullptr;
    usable.for_each([&](node_id node) {
        if (!rack.contains(node)) {
            rack = shape.nodes(shape.domain_of(node, shape.slice_level()));
            rack_free = whole.count(overlap(rack, whole.range()));
            last_whole = nullptr;
        }
        const node_room& room = view.room(node);
        const bool is_shared = part_used.contains(node);
        if (is_shared || std::exchange(last_whole, &room) != &room || view.policy().scores_nodes) {
            nodes.push_back({node, 0, &room, nullptr, is_shared, rack_free});
        }
    });
    return view.policy().best_slot(wanted, nodes);
}

}  // namespace rackfit::detail
