#pragma once

/// \file
/// When a gang will fit, for backfill.

#include <concepts>

#include <rackfit/place/earliest.hpp>
#include <rackfit/place/gang.hpp>

#ifndef RACKFIT_SEPARATE_COMPILATION
#include <rackfit/place/detail/forecast_gang.hpp>
#endif

namespace rackfit {

/// `earliest` for a gang, which lasts as long as its longest role.
///
/// **Cost:** O(holds + log jobs) joint searches, which share the budget, and then one placement.
template <job_occupancy State, std::same_as<gang> Gang, planning_policy<State> Policy>
[[nodiscard]] result<gang_forecast, refusal> earliest(const State& state, const Gang& wanted,
                                                      const Policy& policy,
                                                      const place_options& options = {}) {
    detail::job_context host{state, policy};
    return detail::forecast_gang(host.view, host.jobs, wanted, options);
}

/// The same, by best fit.
template <job_occupancy State, std::same_as<gang> Gang>
[[nodiscard]] result<gang_forecast, refusal> earliest(const State& state, const Gang& wanted,
                                                      const place_options& options = {}) {
    return earliest(state, wanted, best_fit{}, options);
}

}  // namespace rackfit
