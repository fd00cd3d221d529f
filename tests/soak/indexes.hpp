#pragma once

/// \file
/// The indexes that no query of a cluster shows, beside what its nodes and jobs say.

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "support/racks.hpp"

namespace soak {

using indexes = rackfit::detail::cluster_indexes;

inline bool knows_leaves_of_tags(const support::cluster& state, const indexes& known) {
    const rackfit::tree& shape = state.tree();
    return std::ranges::all_of(state.tags(), [&](const std::string& tag) {
        const rackfit::detail::tagged_nodes& tagged = known.tags[tag];
        const rackfit::node_set nodes = state.nodes_tagged(tag, shape.nodes());
        std::uint32_t mixed = 0;
        for (std::uint32_t at = 0; at < shape.leaves().size(); ++at) {
            const rackfit::node_range leaf = shape.nodes(shape.leaves()[at]);
            const auto has = [&](const auto& set) {
                return (set.at(at / 64) >> at % 64 & 1U) != 0;
            };
            const std::uint32_t count = nodes.count(leaf);
            if (has(tagged.whole_leaves) != (count > 0 && count == leaf.size()) ||
                has(tagged.mixed_leaves) != (count > 0 && count < leaf.size()))
                return false;
            mixed += has(tagged.mixed_leaves) ? 1U : 0U;
        }
        return mixed == tagged.mixed_count;
    });
}

inline bool knows_closed_nodes(const support::cluster& state, const indexes& known) {
    using rackfit::node_flag;
    rackfit::node_set closed{state.tree().nodes()};
    for (const node_flag flag : rackfit::all_flags) {
        if (flag != node_flag::running && flag != node_flag::held) closed |= state.nodes(flag);
    }
    return closed == known.nodes().closed();
}

inline bool knows_rooms(const support::cluster& state, const indexes& known) {
    std::vector<rackfit::detail::room_order::entry> due;
    bool is_uniform = true;
    for (const rackfit::node_id node : state.tree().nodes()) {
        const rackfit::node_room& room = state.room(node);
        if (state.part_used_nodes().contains(node) && room.gpu_total() > 0)
            due.push_back({room.gpu_total(), room.cpu, room.memory, node});
        is_uniform = is_uniform && state.capacity(node) == state.capacity(rackfit::node_id{0});
    }
    std::sort(due.begin(), due.end());
    const auto& parts = known.claims.tenancy();
    return parts.is_uniform() == is_uniform &&
           std::equal(due.begin(), due.end(), parts.by_room().from(0), parts.by_room().end());
}

inline bool knows_stays(const support::cluster& state, const indexes& known) {
    const rackfit::tree& shape = state.tree();
    std::vector<std::size_t> weights(shape.largest_domain(shape.rack_level()) + 1);
    for (const auto& job : state.jobs()) {
        const auto stay = known.stays[*rackfit::detail::insider::jobs_of(state).find(job.id)];
        if (stay.during != expected_stay(job) || stay.is_movable != job.terms.movable) return false;
        std::uint64_t nodes = 0;
        for (const rackfit::placement& role : job.roles) {
            const std::size_t unit = role.request.slice + role.request.spares;
            if (unit < weights.size()) weights[unit] += unit * role.nodes.size();
            for (const rackfit::node_id node : role.nodes)
                nodes |= std::uint64_t{1} << (to_index(node) - to_index(role.nodes[0])) % 64;
        }
        if (stay.nodes != 0 && (stay.nodes != nodes || stay.count != job.size())) return false;
    }
    const auto heaviest = std::ranges::max_element(weights) - weights.begin();
    return known.weights.dominant() == std::max<std::ptrdiff_t>(heaviest, 1);
}

inline bool knows_ends(const support::cluster& state, const indexes& known) {
    const rackfit::tree& shape = state.tree();
    rackfit::node_set beside_its_end{shape.nodes()};
    for (const auto& job : state.jobs()) {
        for (const rackfit::placement& role : job.roles) {
            for (const rackfit::node_id node : role.nodes) {
                if (node != rackfit::no_node &&
                    known.ends[shape.leaf_of(node)] == expected_stay(job).until)
                    beside_its_end.insert(node);
            }
        }
    }
    return std::ranges::all_of(shape.leaves(), [&](rackfit::domain_id leaf) {
        return known.ends[leaf] == 0 || beside_its_end.count(shape.nodes(leaf)) > 0;
    });
}

}  // namespace soak
