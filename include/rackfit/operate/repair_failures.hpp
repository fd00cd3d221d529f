#pragma once

/// \file
/// Repair while plans are under way.

#include <algorithm>
#include <span>
#include <vector>

#include <rackfit/core/detail/sorted.hpp>
#include <rackfit/core/node_span.hpp>
#include <rackfit/operate/plan_list.hpp>
#include <rackfit/repair/repair.hpp>

namespace rackfit {
namespace detail {

/// \pre `nodes` is sorted.
[[nodiscard]] inline bool has_rank_on(const role_list& roles, std::span<const node_id> nodes) {
    return std::ranges::any_of(roles, [&](const placement& role) {
        return std::ranges::any_of(
            role.nodes, [&](node_id node) { return std::ranges::binary_search(nodes, node); });
    });
}

/// Marks the nodes down, and plans for the jobs on them that no plan has stopped.
template <job_occupancy State, disruption_cost<typename State::job_id> Cost>
result<basic_repair_plan<typename State::job_id>> plan_around_stopped_jobs(
    State& state, const basic_plan_list<typename State::job_id>& plans, node_span failed,
    const Cost& cost, const repair_options& options) {
    std::vector<node_id> nodes(failed.begin(), failed.end());
    sort_unique(nodes);
    const basic_repair_plan<typename State::job_id> marking{.failed = {nodes.begin(), nodes.end()}};
    if (auto marked = commit(state, marking); !marked) return marked.error();

    auto damaged = damaged_slices(state, plans);
    std::erase_if(damaged, [&](const auto& slice) {
        return !has_rank_on(state.find_job(slice.job)->roles, nodes);
    });
    auto plan = plan_repair(state, damaged, cost, options);
    if (plan) plan->failed = marking.failed;
    return plan;
}

}  // namespace detail

/// Marks the nodes down and mends the jobs that have a rank on them, all or nothing: `plan_repair`
/// and `commit` in one. A job that one of `plans` has stopped is left out, since it is for that
/// plan to resume it. While there is such a job, this also takes a pass over the busy nodes.
///
/// \return The plan that was committed, for the host to carry out; `invalid` if a node does not
/// exist.
template <job_occupancy State, disruption_cost<typename State::job_id> Cost>
result<basic_repair_plan<typename State::job_id>> repair_failures(
    State& state, const basic_plan_list<typename State::job_id>& plans, node_span failed,
    const Cost& cost, const repair_options& options = {}) {
    const auto has_stopped_jobs = [](const auto& run) { return !run.history.stopped.empty(); };
    auto changes = state.transaction();
    auto plan = std::ranges::any_of(plans, has_stopped_jobs)
                    ? detail::plan_around_stopped_jobs(state, plans, failed, cost, options)
                    : plan_repair(state, failed, cost, options);
    if (!plan) return plan;
    if (auto done = commit(state, *plan); !done) return done.error();
    changes.commit();
    return plan;
}

/// The same, with the costs that the jobs state.
template <job_occupancy State>
result<basic_repair_plan<typename State::job_id>> repair_failures(
    State& state, const basic_plan_list<typename State::job_id>& plans, node_span failed,
    const repair_options& options = {}) {
    return repair_failures(state, plans, failed, stated_cost{}, options);
}

}  // namespace rackfit
