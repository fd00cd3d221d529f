#pragma once

/// \file
/// Planning the cheapest moves that reach a goal.

#include <concepts>

#include <rackfit/defrag/detail/entries.hpp>
#include <rackfit/rules/detail/host/job_context.hpp>

#ifndef RACKFIT_SEPARATE_COMPILATION
#include <rackfit/defrag/detail/consolidation.hpp>
#endif

namespace rackfit {

/// Finds the cheapest way to reach a goal by moving or evicting jobs. It changes nothing, so many
/// threads may call it on one state. Carry the plan out with `take`, or all at once with `commit`.
///
/// **Safe:** only `movable` jobs are disturbed, and only by a plan that reaches the whole goal. A
/// moved job is placed again under its own rules and the policy, on nodes that a new job could take
/// for the rest of its stay; its slices keep their nodes and ranks wherever the rest still fits.
///
/// **Least in cost:** with the default solver the plan is the cheapest, unless the budget ran out;
/// `lower_bound` is true either way. A waiting job gets the least span that the moves leave.
///
/// **Cost:** one pass over the jobs proves a request hopeless. The problem is NP-hard, but most
/// cases take a few passes more.
///
/// \return The plan; or `blocked` if none exists within the limits, `impossible`, `invalid`, or
/// `unknown` if none was found within the budget.
template <job_occupancy State, defrag_goal Goal = request, planning_policy<State> Policy>
[[nodiscard]] result<basic_defrag_plan<typename State::job_id>, refusal> plan_defrag(
    const State& state, const Goal& goal, const Policy& policy,
    const defrag_options& options = {}) {
    using namespace detail::defrag;
    detail::job_context host{state, policy};
    detail::meter work{options.budget};
    if constexpr (std::same_as<Goal, consolidate>) {
        return named(plan_for(host.view, host.jobs, goal, options, work), host.jobs.list());
    } else {
        const auto target = objective_for(host.state, goal, options.now);
        if (!target) return target.error();
        return named(plan_for(host.view, host.jobs, *target, options, work), host.jobs.list());
    }
}

/// `plan_defrag` by best fit, with the costs that the jobs state.
template <job_occupancy State, defrag_goal Goal = request>
[[nodiscard]] result<basic_defrag_plan<typename State::job_id>, refusal> plan_defrag(
    const State& state, const Goal& goal, const defrag_options& options = {}) {
    return plan_defrag(state, goal, host_policy<>{}, options);
}

}  // namespace rackfit
