#pragma once

/// \file
/// Where a job that takes a part of a node goes when its node is lost: by best fit, as `place`
/// does.

#include <cstdint>
#include <optional>

#include <rackfit/place/detail/lodging.hpp>
#include <rackfit/repair/detail/overlay.hpp>

namespace rackfit::detail {

/// The GPUs that a portion should use. \pre The room is enough for it.
[[nodiscard]] inline gpu_mask best_gpus(const node_room& room, const portion& wanted) {
    const tightest_portion policy;
    portion_contest contest{wanted, policy};
    contest.consider({}, room, true, 0);
    return contest.gpus();
}

/// The tenant on the best of the nodes that it may share or, failing those, of the `whole` ones.
/// Only the nodes in `region` are looked at.
template <indexed_occupancy Cluster, node_input Region>
[[nodiscard]] std::optional<placement> find_lodging(const overlay<Cluster>& nodes,
                                                    const typename Cluster::job_type& job,
                                                    const placement& role, const Region& region,
                                                    const node_set* whole = nullptr) {
    const tree& shape = nodes.state().tree();
    const tightest_portion policy;
    portion_contest contest{*role.request.portion, policy};
    for (const node_id node : region) {
        if (whole != nullptr && whole->contains(node)) {
            const node_range rack = shape.nodes(shape.domain_of(node, shape.slice_level()));
            contest.consider(node, nodes.room(node), false, whole->count(rack));
        } else if (nodes.takes_tenant(job, node) &&
                   is_selected(nodes.state(), role.request.selector, node) &&
                   nodes.may_enter(job, role, shape.leaf_of(node))) {
            contest.consider(node, nodes.room(node), true, 0);
        }
    }
    if (!contest.has_winner()) return std::nullopt;
    return placement{.request = role.request, .nodes = {contest.node()}, .gpus = contest.gpus()};
}

}  // namespace rackfit::detail
