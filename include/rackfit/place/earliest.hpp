#pragma once

/// \file
/// When a request will fit, for backfill.

#include <rackfit/place/forecast.hpp>
#include <rackfit/place/place.hpp>
#include <rackfit/rules/detail/host/job_context.hpp>

#ifndef RACKFIT_SEPARATE_COMPILATION
#include <rackfit/place/detail/forecast_request.hpp>
#endif

namespace rackfit {

/// Finds the first time, from `options.now` on, at which a request fits for all of its duration,
/// and its placement then. It changes nothing.
///
/// A running job is taken to end at its start plus its duration: never if it lacks either, and in a
/// second if it is overdue. Holds last for their periods, but for the one that the options name.
/// Health, cordons and reserves stay as they are. A range of sizes starts as soon as its least
/// fits, and a `portion` as soon as enough tenants have left.
///
/// **Cost:** O(holds + log jobs) passes over the nodes, and then one `place`.
///
/// \return The forecast; `blocked` if no such time comes; or else what `place` would refuse with.
template <job_occupancy State, planning_policy<State> Policy>
[[nodiscard]] result<forecast, refusal> earliest(const State& state, const request& wanted,
                                                 const Policy& policy,
                                                 const place_options& options = {}) {
    detail::job_context host{state, policy};
    return detail::forecast_request(host.view, host.jobs, wanted, options);
}

/// The same, by best fit.
template <job_occupancy State>
[[nodiscard]] result<forecast, refusal> earliest(const State& state, const request& wanted,
                                                 const place_options& options = {}) {
    return earliest(state, wanted, best_fit{}, options);
}

}  // namespace rackfit
