#pragma once

/// \file
/// Entering a repair in the cluster.

#include <algorithm>

#include <rackfit/cluster/cluster.hpp>
#include <rackfit/repair/detail/entering.hpp>
#include <rackfit/repair/plan.hpp>

namespace rackfit {

/// Commits a repair, all or nothing: the failed nodes go down, and cease to be spares; borrowers
/// are evicted; the steps are taken as done; and the jobs get their new nodes. A job that stays
/// blocked keeps its failed ones.
///
/// It is a `conflict` if a job that the plan changes has changed since, or a node that it takes
/// has. Changes elsewhere do not matter, nor does a borrower that has left already.
template <key JobId, labelled_tree Topology>
result<> commit(basic_cluster<JobId, Topology>& state, const basic_repair_plan<JobId>& plan) {
    auto changes = state.transaction();
    for (const node_id node : plan.failed) {
        if (auto done = state.set_down(node); !done) return done;
    }
    for (const basic_job<JobId>& borrower : plan.reclaimed_from) {
        if (state.find_job(borrower.id) == nullptr) continue;
        if (auto same = detail::check_unchanged(state, borrower.id, borrower.roles); !same) {
            return same;
        }
        state.release(borrower.id);
    }
    // Steps were planned on a state without the failed spares, and repairs on one with them.
    const auto has_step = [&](const JobId& id) {
        return std::ranges::count(plan.steps, id, &basic_step<JobId>::job) > 0;
    };
    if (auto done = detail::release_spares(state, plan.failed, has_step); !done) return done;
    if (auto done = detail::enter_repairs(state, plan); !done) return done;
    const auto is_any = [](const JobId& /*id*/) { return true; };
    if (auto done = detail::release_spares(state, plan.failed, is_any); !done) return done;
    changes.commit();
    return {};
}

}  // namespace rackfit
