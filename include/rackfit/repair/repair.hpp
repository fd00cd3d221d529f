#pragma once

/// \file
/// Planning the repair of jobs that have lost nodes. It includes the rest of `repair/` but
/// `carry_over.hpp`.

#include <algorithm>
#include <iterator>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/cluster/cluster.hpp>
#include <rackfit/core/node_span.hpp>
#include <rackfit/repair/commit.hpp>
#include <rackfit/repair/damage.hpp>
#include <rackfit/repair/detail/entries.hpp>
#include <rackfit/repair/detail/own_spare.hpp>
#include <rackfit/repair/spares.hpp>

#ifndef RACKFIT_SEPARATE_COMPILATION
#include <rackfit/repair/detail/write_repair.hpp>
#endif

namespace rackfit {

namespace detail {

/// The general path. The `stopped` jobs are left out. \pre The options are valid.
template <job_occupancy State, planning_policy<State> Policy>
[[nodiscard]] result<basic_repair_plan<typename State::job_id>> plan_for_failures(
    const State& state, node_span failed, const Policy& policy, const repair_options& options,
    std::span<const typename State::job_id> stopped) {
    std::vector<node_id> nodes(failed.begin(), failed.end());
    sort_unique(nodes);
    if (!nodes.empty() && !state.tree().nodes().contains(nodes.back())) {
        return invalid("failed: there is no node ", nodes.back());
    }
    job_context host{state, policy};
    host.view.set(node_flag::down, nodes);
    std::vector<job_number> jobs;
    for (const node_id node : nodes)
        std::ranges::copy(host.jobs.jobs_on(node), std::back_inserter(jobs));
    std::erase_if(
        jobs, [&](job_number job) { return std::ranges::count(stopped, host.jobs[job].id) > 0; });
    auto plan = named(plan_repair_of(host.view, host.jobs, std::move(jobs), find_losses, options),
                      host.jobs.list());
    if (plan) plan->failed = {nodes.begin(), nodes.end()};
    return plan;
}

}  // namespace detail

/// Plans the repair of the jobs that have a rank on the failed nodes, which need not be marked down
/// yet. It changes nothing, so many threads may call it on one state.
///
/// **The ladder.** Each slice that has lost ranks, in this batch or before, takes the first allowed
/// `rung` that makes it whole, or stays as it is. No slice moves while any can be mended in place.
/// Survivors keep their ranks, a job's rules and bonds still hold, and another job's spares are
/// never taken. A failed node damages all its tenants, and each rank is placed with its portion.
///
/// **Competition.** Where jobs compete, the plan lets the most jobs of the highest priority run,
/// then of the next, and so on. For up to ten competing slices every way to serve them is tried, if
/// the budget allows; for more there is a local search, and `optimal` is true only if all are
/// mended.
///
/// **Cost.** Mending in place reads the damaged jobs and their racks only. A move takes a pass over
/// the leaves, and choosing among jobs at most a quarter of the budget. A state that cannot look
/// its jobs up is read whole, once. The policy chooses the new nodes, and its `cost` prices the
/// moves of the rung `defrag`.
///
/// \return The plan, even if some jobs are `blocked` in it; `invalid` if a node does not exist.
template <job_occupancy State, planning_policy<State> Policy>
[[nodiscard]] result<basic_repair_plan<typename State::job_id>> plan_repair(
    const State& state, node_span failed, const Policy& policy,
    const repair_options& options = {}) {
    if (auto valid = detail::validate(options); !valid) return valid.error();
    if constexpr (indexed_occupancy<State> && !detail::filters_nodes<Policy>) {
        if (failed.size() == 1 && state.tree().nodes().contains(failed[0]) &&
            options.rungs.contains(rung::spare)) {
            const auto* const job = detail::job_to_mend(state, failed[0]);
            if (const auto swap =
                    job ? detail::find_own_spare(state, *job, failed[0]) : std::nullopt) {
                return detail::plan_promotion(*job, *swap, options.now);
            }
        }
    }
    return detail::plan_for_failures(state, failed, policy, options, {});
}

/// The same by best fit, with the costs that the jobs state.
template <job_occupancy State>
[[nodiscard]] result<basic_repair_plan<typename State::job_id>> plan_repair(
    const State& state, node_span failed, const repair_options& options = {}) {
    return plan_repair(state, failed, host_policy<>{}, options);
}

/// Plans the repair of the jobs that these slices belong to, as `damaged_slices` or `carry_over`
/// gives them. Besides lost ranks, it brings strays home and moves slices that are misplaced. A job
/// that has ended or been mended since is passed over.
template <job_occupancy State, planning_policy<State> Policy>
[[nodiscard]] result<basic_repair_plan<typename State::job_id>> plan_repair(
    const State& state, const std::vector<basic_damaged_slice<typename State::job_id>>& damaged,
    const Policy& policy, const repair_options& options = {}) {
    if (auto valid = detail::validate(options); !valid) return valid.error();
    detail::job_context host{state, policy};
    std::vector<detail::job_number> jobs;
    for (const auto& each : damaged) {
        if (const auto job = host.jobs.find(each.job)) jobs.push_back(*job);
    }
    return detail::named(
        plan_repair_of(host.view, host.jobs, std::move(jobs), detail::find_damage, options),
        host.jobs.list());
}

/// The same by best fit, with the costs that the jobs state.
template <job_occupancy State>
[[nodiscard]] result<basic_repair_plan<typename State::job_id>> plan_repair(
    const State& state, const std::vector<basic_damaged_slice<typename State::job_id>>& damaged,
    const repair_options& options = {}) {
    return plan_repair(state, damaged, host_policy<>{}, options);
}

}  // namespace rackfit
