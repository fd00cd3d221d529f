#pragma once

/// \file
/// Planning the cheapest moves that reach a goal.

#include <concepts>

#include <rackfit/defrag/cost.hpp>
#include <rackfit/defrag/detail/pursue.hpp>
#include <rackfit/defrag/goal.hpp>
#include <rackfit/defrag/options.hpp>
#include <rackfit/defrag/plan.hpp>
#include <rackfit/defrag/solver.hpp>

namespace rackfit {

/// Finds the cheapest way to reach a goal by moving or evicting jobs. It changes nothing, so many
/// threads may call it on one state. Carry the plan out with `take`, or all at once with `commit`.
///
/// **Safe:** only `movable` jobs are disturbed, and only by a plan that reaches the whole goal. A
/// moved job is placed again under its own rules, on nodes that a new job could take; its slices
/// keep their nodes and ranks wherever the rest still fits.
///
/// **Least in cost:** with the default solver the plan is the cheapest, unless the budget ran out;
/// `lower_bound` is true either way. A waiting job gets the least span that the moves leave.
///
/// **Cost:** one pass over the jobs proves a request hopeless. The problem is NP-hard, but most
/// cases take a few passes more.
///
/// \return The plan; or `blocked` if none exists within the limits, `impossible`, `invalid`, or
/// `unknown` if none was found within the budget.
template <job_occupancy State, defrag_goal Goal = request,
          disruption_cost<typename State::job_id> Cost>
[[nodiscard]] result<basic_defrag_plan<typename State::job_id>, refusal> plan_defrag(
    const State& state, const Goal& goal, const Cost& cost, const defrag_options& options = {}) {
    if constexpr (std::same_as<Goal, consolidate>) {
        return detail::defrag::pursue(state, goal, cost, options);
    } else {
        const auto target = detail::defrag::aim_for(state, goal);
        if (!target) return target.error();
        return detail::defrag::pursue(state, *target, cost, options);
    }
}

/// `plan_defrag` with the costs that the jobs state.
template <job_occupancy State, defrag_goal Goal = request>
[[nodiscard]] result<basic_defrag_plan<typename State::job_id>, refusal> plan_defrag(
    const State& state, const Goal& goal, const defrag_options& options = {}) {
    return plan_defrag(state, goal, stated_cost{}, options);
}

}  // namespace rackfit
