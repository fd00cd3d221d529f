#pragma once

/// \file
/// Verifying a plan without trusting its solver.

#include <rackfit/defrag/detail/check/limits.hpp>
#include <rackfit/defrag/detail/check/replay.hpp>

namespace rackfit {

/// Verifies any plan against a state, by replaying it. It shares no search with the solvers.
///
/// Only movable jobs may be disturbed. In every order that the dependencies allow, each step must
/// find its nodes available; every moved job must end under its own rules; the target must be free
/// at the end; and the cost must be that of the steps.  It reads only the jobs of the plan, if the
/// state can look them up.
///
/// \return `conflict` if the state is not as the plan needs it, `invalid` if no state would be.
template <job_occupancy State>
[[nodiscard]] result<> check(const State& state,
                             const basic_defrag_plan<typename State::job_id>& plan) {
    detail::job_context host{state};
    return detail::checker::replay{host, plan, nullptr}.run();
}

/// The same; and `invalid` unless the plan keeps to what the options allow, wave by wave.
template <job_occupancy State>
[[nodiscard]] result<> check(const State& state,
                             const basic_defrag_plan<typename State::job_id>& plan,
                             const defrag_options& options) {
    if (auto valid = detail::validate(options); !valid) return valid;
    detail::job_context host{state};
    if (auto valid = detail::checker::replay{host, plan, nullptr}.run(); !valid) return valid;
    if (auto valid = detail::checker::check_totals(host.jobs, plan, options); !valid) return valid;
    const auto at_once = options.limits.per_owner_at_once;
    return at_once ? detail::checker::check_at_once(host.jobs, plan, *at_once) : result<>{};
}

}  // namespace rackfit
