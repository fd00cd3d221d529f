#pragma once

/// \file
/// Entering a whole plan at once. `execute.hpp` carries one out step by step.

#include <string>
#include <vector>

#include <rackfit/defrag/check.hpp>
#include <rackfit/defrag/detail/carry_out.hpp>

namespace rackfit {

/// Enters a whole plan at once, all or nothing: every step is taken as done, the arrivals start,
/// and drained nodes are cordoned. It is for a what-if, or for a host that needs no steps.
///
/// \return `conflict` if the plan has gone stale, or `invalid` for a fault in the arrivals.
template <key JobId, labelled_tree Topology>
result<> commit(basic_cluster<JobId, Topology>& cluster, const basic_defrag_plan<JobId>& plan,
                const std::vector<basic_arrival<JobId>>& arrivals = {}) {
    if (auto valid = check(cluster, plan); !valid) return valid;
    // Held nodes cannot be drawn into a reserve between one step and the next.
    std::string name = "plan";
    while (cluster.find_hold(name) != nullptr) name += '+';
    auto changes = cluster.transaction();
    if (auto held = detail::defrag::hold_for(cluster, plan, name); !held) return held;
    for (const basic_step<JobId>& step : plan.steps) {
        if (auto done = detail::defrag::apply_step(cluster, step, name, plan.time); !done)
            return done;
    }
    auto reached = detail::defrag::reach_target(cluster, plan, name, arrivals);
    if (reached) changes.commit();
    return reached;
}

}  // namespace rackfit
