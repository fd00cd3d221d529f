#pragma once

/// \file
/// Finds the spares that a role lacks.

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/repair/detail/eligibility.hpp>

namespace rackfit::detail {

/// The homes of the slices that have lost a rank.
template <indexed_occupancy Cluster>
[[nodiscard]] node_set racks_awaiting_repair(const Cluster& state) {
    node_set racks{state.tree().nodes()};
    for (const auto& job : state.jobs()) {
        for (const placement& role : job.roles) {
            for_each_bereaved(health<Cluster>{&state}, role, [&](const diagnosis& each) {
                if (each.home) racks.insert(state.tree().nodes(*each.home));
            });
        }
    }
    return racks;
}

/// Tops one of the roles up from free nodes, except in `spared`, and drops its spares that are
/// down. Returns the nodes added.
template <indexed_occupancy Cluster>
std::vector<node_id> top_up_role(overlay<Cluster>& nodes, const typename Cluster::job_type& job,
                                 std::span<const placement> roles, placement& role,
                                 const node_set& spared) {
    const tree& shape = nodes.state().tree();
    const level_id level = slice_level_of(shape, role.request);
    std::map<domain_id, std::uint32_t> lacking;
    for (std::uint32_t slice = 0; slice < role.slice_count(); ++slice) {
        const auto home = shared_domain(shape, role.slice(slice), level);
        if (home && spared.count(shape.nodes(*home)) == 0) lacking[*home] += role.request.spares;
    }
    for (const node_id node : std::exchange(role.spares, {})) {
        if (nodes.nodes().is_lost(node)) continue;
        role.spares.push_back(node);
        std::uint32_t& count = lacking[shape.domain_of(node, level)];
        count = excess(count, 1U);
    }
    const std::size_t sound = role.spares.size();
    for (const auto& [home, count] : lacking) add_spares(nodes, job, roles, role, home, count);
    return {role.spares.begin() + sound, role.spares.end()};
}

}  // namespace rackfit::detail
