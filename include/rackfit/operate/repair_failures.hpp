#pragma once

/// \file
/// Repair while plans are under way.

#include <algorithm>
#include <iterator>
#include <vector>

#include <rackfit/core/detail/sorted.hpp>
#include <rackfit/core/node_span.hpp>
#include <rackfit/operate/plan_list.hpp>
#include <rackfit/repair/repair.hpp>

namespace rackfit {

/// Marks the nodes down and mends the jobs that have a rank on them, all or nothing: `plan_repair`
/// and `commit` in one. A job that one of `plans` has stopped is left out, since it is for that
/// plan to resume it.
///
/// \return The plan that was committed, for the host to carry out; `invalid` if a node does not
/// exist.
template <changeable_occupancy State, planning_policy<State> Policy>
result<basic_repair_plan<typename State::job_id>> repair_failures(
    State& state, const basic_plan_list<typename State::job_id>& plans, node_span failed,
    const Policy& policy, const repair_options& options = {}) {
    if (auto valid = detail::validate(options); !valid) return valid.error();
    std::vector<typename State::job_id> stopped;
    for (const auto& run : plans)
        std::ranges::copy(run.history.stopped, std::back_inserter(stopped));
    auto plan = detail::plan_for_failures(state, failed, policy, options, stopped);
    if (!plan) return plan;
    if (auto done = commit(state, *plan); !done) return done.error();
    return plan;
}

/// The same by best fit, with the costs that the jobs state.
template <changeable_occupancy State>
result<basic_repair_plan<typename State::job_id>> repair_failures(
    State& state, const basic_plan_list<typename State::job_id>& plans, node_span failed,
    const repair_options& options = {}) {
    return repair_failures(state, plans, failed, host_policy<>{}, options);
}

}  // namespace rackfit
