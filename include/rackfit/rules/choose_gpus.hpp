#pragma once

/// \file
/// GPUs for ranks of which a host knows only the node.

#include <span>
#include <vector>

#include <rackfit/rules/state_view.hpp>

namespace rackfit {

/// For jobs that are about to be adopted: gives GPUs to each role that has a portion of some, and
/// names none. They are chosen among those that the state and the other jobs leave. A rank that
/// finds no room gets the first GPUs, so that adopting it says what is short. O(ranks).
template <divisible_occupancy State>
void choose_gpus(const State& state, std::span<basic_job<job_id_t<State>>> jobs) {
    detail::node_context host{state};
    const auto take = [&](node_id node, const portion& wanted, gpu_mask gpus) {
        if (state.tree().nodes().contains(node) &&
            detail::has_room(host.view.room(node), wanted, gpus))
            host.view.set_part(node, wanted, gpus, true);
    };

    std::vector<placement*> unnamed;
    for (auto& job : jobs) {
        for (placement& role : job.roles) {
            if (!role.request.portion || role.request.portion->gpus == 0 ||
                !detail::validate(*role.request.portion))
                continue;
            if (role.gpus.empty()) unnamed.push_back(&role);
            if (role.gpus.size() == role.nodes.size())
                detail::for_each_part(role, [&](node_id node, gpu_mask gpus) {
                    take(node, *role.request.portion, gpus);
                });
        }
    }

    // Whole GPUs first, since a share can still go on one that has another.
    detail::sort_by(unnamed,
                    [](const placement* role) { return ~role->request.portion->gpu_share; });
    for (placement* role : unnamed) {
        const portion& wanted = *role->request.portion;
        for (const node_id node : role->nodes) {
            const bool fits = state.tree().nodes().contains(node) &&
                              !detail::lacking_any(host.view.room(node), wanted);
            take(node, wanted,
                 role->gpus.emplace_back(fits ? detail::gpus_for(host.view.room(node), wanted)
                                              : ~gpu_mask{0} >> (max_gpus - wanted.gpus)));
        }
    }
}

}  // namespace rackfit
