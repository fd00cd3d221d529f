#pragma once

/// \file
/// Starting the most valuable of several waiting jobs.

#include <vector>

#include <rackfit/place/gang.hpp>
#include <rackfit/place/waiting_job.hpp>

#ifndef RACKFIT_SEPARATE_COMPILATION
#include <rackfit/place/detail/batch_problem.hpp>
#endif

namespace rackfit {

/// Chooses the most valuable of the waiting jobs that fit together, and places them. A job with a
/// range of sizes gets its least. Each keeps its own rules, but span is not minimised.
///
/// It is never worth less than the jobs placed one by one in the order given, for which each has
/// the budget to itself. It improves that until it is proved or the budget runs out. Commit the
/// jobs in any order.
///
/// \return The batch, which may start no job; or `invalid`, as for more than `max_batch_roles`.
template <occupancy State, planning_policy<State> Policy>
[[nodiscard]] result<batch> place_batch(const State& state, const std::vector<waiting_job>& waiting,
                                        const Policy& policy, const place_options& options = {}) {
    return detail::place_batch(detail::node_context{state, policy}.view, waiting, options);
}

/// The same, by best fit.
template <occupancy State>
[[nodiscard]] result<batch> place_batch(const State& state, const std::vector<waiting_job>& waiting,
                                        const place_options& options = {}) {
    return place_batch(state, waiting, best_fit{}, options);
}

}  // namespace rackfit
