#pragma once

/// \file
/// Planning the repair of jobs that have lost nodes. It includes the rest of `repair/` but
/// `carry_over.hpp`.

#include <vector>

#include <rackfit/core/detail/sorted.hpp>
#include <rackfit/core/node_span.hpp>
#include <rackfit/repair/commit.hpp>
#include <rackfit/repair/damage.hpp>
#include <rackfit/repair/detail/own_spare.hpp>
#include <rackfit/repair/detail/planner.hpp>
#include <rackfit/repair/restore.hpp>
#include <rackfit/repair/spares.hpp>

namespace rackfit {

/// Plans the repair of the jobs that have a rank on the failed nodes, which need not be marked down
/// yet. It changes nothing, so many threads may call it on one state.
///
/// **The ladder.** Each slice that has lost ranks, in this batch or before, takes the first allowed
/// `rung` that makes it whole, or stays as it is. No slice moves while any can be mended in place.
/// Survivors keep their ranks, a job's rules and bonds still hold, and another job's spares are
/// never taken. Each tenant of a failed node is a slice of its own, and is placed with its portion.
///
/// **Contests.** Where jobs compete, the plan lets the most jobs of the highest priority run, then
/// of the next, and so on. For up to ten competing slices every way to serve them is tried, if the
/// budget allows; for more there is a local search, and `optimal` is true only if all are mended.
///
/// **Cost.** Mending in place reads the damaged jobs and their racks only. A move takes a pass over
/// the leaves, and a contest at most a quarter of the budget. Only the rung `defrag` copies the
/// cluster; `cost` prices its moves, as in `plan_defrag`.
///
/// \return The plan, even if some jobs are `blocked` in it; `invalid` if a node does not exist.
template <key JobId, labelled_tree Topology, disruption_cost<JobId> Cost>
[[nodiscard]] result<basic_repair_plan<JobId>> plan_repair(
    const basic_cluster<JobId, Topology>& state, node_span failed, const Cost& cost,
    const repair_options& options = {}) {
    if (auto valid = detail::validate(options); !valid) return valid.error();
    if (failed.size() == 1 && state.tree().nodes().contains(failed[0]) &&
        options.rungs.contains(rung::spare)) {
        const auto* const job = detail::insider::ledger_of(state).fetch_job_on(failed[0]);
        if (const auto swap =
                job ? detail::find_own_spare(state, job->roles, failed[0]) : std::nullopt) {
            return detail::plan_promotion(*job, *swap);
        }
    }
    std::vector<node_id> nodes(failed.begin(), failed.end());
    detail::sort_unique(nodes);
    if (!nodes.empty() && !state.tree().nodes().contains(nodes.back())) {
        return detail::invalid("failed: there is no node ", nodes.back());
    }
    std::vector<const basic_job<JobId>*> jobs;
    for (const node_id node : nodes) {
        if (const auto* job = state.job_on(node)) jobs.push_back(job);
        for (const auto* tenant : state.tenants_on(node)) jobs.push_back(tenant);
    }
    auto plan = detail::plan_for<basic_cluster<JobId, Topology>>({&state, nodes}, jobs, false,
                                                                 options, cost);
    if (plan) plan->failed = {nodes.begin(), nodes.end()};
    return plan;
}

/// The same, with the costs that the jobs state.
template <key JobId, labelled_tree Topology>
[[nodiscard]] result<basic_repair_plan<JobId>> plan_repair(
    const basic_cluster<JobId, Topology>& state, node_span failed,
    const repair_options& options = {}) {
    return plan_repair(state, failed, stated_cost{}, options);
}

/// Plans the repair of the jobs that these slices belong to, as `damaged_slices` or `carry_over`
/// gives them. Besides lost ranks, it brings strays home and moves slices that are misplaced. A job
/// that has ended or been mended since is passed over.
template <key JobId, labelled_tree Topology, disruption_cost<JobId> Cost>
[[nodiscard]] result<basic_repair_plan<JobId>> plan_repair(
    const basic_cluster<JobId, Topology>& state,
    const std::vector<basic_damaged_slice<JobId>>& damaged, const Cost& cost,
    const repair_options& options = {}) {
    if (auto valid = detail::validate(options); !valid) return valid.error();
    std::vector<const basic_job<JobId>*> jobs;
    for (const auto& each : damaged) {
        if (const auto* job = state.find_job(each.job)) jobs.push_back(job);
    }
    return detail::plan_for<basic_cluster<JobId, Topology>>({&state}, jobs, true, options, cost);
}

/// The same, with the costs that the jobs state.
template <key JobId, labelled_tree Topology>
[[nodiscard]] result<basic_repair_plan<JobId>> plan_repair(
    const basic_cluster<JobId, Topology>& state,
    const std::vector<basic_damaged_slice<JobId>>& damaged, const repair_options& options = {}) {
    return plan_repair(state, damaged, stated_cost{}, options);
}

}  // namespace rackfit
