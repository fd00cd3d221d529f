#pragma once

/// \file
/// Entering a whole plan at once. `execute.hpp` carries one out step by step.

#include <vector>

#include <rackfit/defrag/check.hpp>
#include <rackfit/defrag/detail/steps/carry_out.hpp>

namespace rackfit {

/// Enters a whole plan at once, all or nothing: every step is taken as done, the arrivals start,
/// and drained nodes are cordoned. It is for a what-if, or for a host that needs no steps.
///
/// \return `conflict` if the plan has gone stale, or `invalid` for a fault in the arrivals.
template <changeable_occupancy State>
result<> commit(State& state, const basic_defrag_plan<typename State::job_id>& plan,
                const std::vector<basic_arrival<typename State::job_id>>& arrivals = {}) {
    if (auto valid = check(state, plan); !valid) return valid;
    detail::state_change change{state, {}, plan.time};
    for (const auto& step : plan.steps)
        detail::defrag::apply_step(change.edit(*change.jobs().find(step.job)), step, plan.time);
    if (auto valid = detail::defrag::reach_target(change, plan, arrivals); !valid) return valid;
    return change.apply();
}

}  // namespace rackfit
