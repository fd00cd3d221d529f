#pragma once

/// \file
/// Verifying a plan without trusting its solver.

#include <rackfit/defrag/detail/audit.hpp>
#include <rackfit/defrag/detail/audit_limits.hpp>
#include <rackfit/defrag/options.hpp>
#include <rackfit/defrag/plan.hpp>

namespace rackfit {

/// Verifies any plan against a state, by replaying it. It shares no code with the solvers.
///
/// Only movable jobs may be disturbed. In every order that the dependencies allow, each step must
/// find its nodes available; every moved job must end under its own rules; the target must be free
/// at the end; and the cost must be that of the steps. One pass over the jobs.
///
/// \return `conflict` if the state is not as the plan needs it, `invalid` if no state would be.
template <job_occupancy State>
[[nodiscard]] result<> check(const State& state,
                             const basic_defrag_plan<typename State::job_id>& plan) {
    return detail::audit::replay{state, plan, nullptr}.run();
}

/// The same; and `invalid` unless the plan keeps to what the options allow, wave by wave.
template <job_occupancy State>
[[nodiscard]] result<> check(const State& state,
                             const basic_defrag_plan<typename State::job_id>& plan,
                             const defrag_options& options) {
    if (auto valid = detail::validate(options); !valid) return valid;
    detail::audit::replay played{state, plan, nullptr};
    if (auto valid = played.run(); !valid) return valid;
    if (auto valid = detail::audit::check_totals(state, plan, played, options); !valid)
        return valid;
    const auto at_once = options.limits.per_owner_at_once;
    return at_once ? detail::audit::check_at_once(plan, played, *at_once) : result<>{};
}

}  // namespace rackfit
