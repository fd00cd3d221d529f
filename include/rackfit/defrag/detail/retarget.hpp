#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <rackfit/defrag/detail/aim.hpp>

namespace rackfit::detail::defrag {

/// The demand for a placement of the same size in the same racks. Within them any nodes will do, so
/// that one job that declines, or one node that fails, does not end the plan.
template <occupancy State>
[[nodiscard]] result<demand> demand_in_place_of(const State& state, const placement& target) {
    const tree& shape = state.tree();
    auto made = demand_for(state, target.request);
    if (!made) return made;
    made->rule.need = made->rule.least = made->most;
    node_set racks{shape.nodes()};
    const level_id level = std::min(made->rule.slice_level, rack_level(shape));
    for (const domain_id rack : domains_touched(shape, all_nodes(target), level))
        racks.insert(shape.nodes(rack));
    if (made->selected) racks &= *made->selected;
    made->selected = std::move(racks);
    return made;
}

/// The aim of an execution: its placements, then any slices that it opens, and last the slices of
/// that size that are free elsewhere, which it must not spend to open these.
template <job_occupancy State>
[[nodiscard]] result<aim<typename State::job_id>> aim_for(
    const State& state, const basic_execution<typename State::job_id>& run, const hold* own_hold) {
    aim<typename State::job_id> made{.is_gang = run.rest.is_gang,
                                     .drained = run.rest.drained,
                                     .own_hold = own_hold,
                                     .past = run.history};
    std::vector<placement> targets = run.rest.placements;
    const placement& opened = run.rest.opened;
    if (!opened.nodes.empty()) targets.push_back(opened);
    for (const placement& target : targets) {
        auto wanted = demand_in_place_of(state, target);
        if (!wanted) return wanted.error();
        made.demands.push_back(std::move(*wanted));
    }
    if (opened.nodes.empty()) return made;
    const std::uint32_t slice = opened.request.slice;
    if (const std::uint32_t elsewhere = slices_in(state.tree(), free_nodes(state), slice)) {
        made.demands.push_back(*demand_for(state, {.nodes = elsewhere * slice, .slice = slice}));
    }
    return made;
}

}  // namespace rackfit::detail::defrag
