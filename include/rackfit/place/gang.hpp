#pragma once

/// \file
/// Placing all the roles of a job, or none.

#include <concepts>

#include <rackfit/place/detail/gang_in_one_leaf.hpp>
#include <rackfit/place/place.hpp>
#include <rackfit/rules/gang_roles.hpp>

#ifndef RACKFIT_SEPARATE_COMPILATION
#include <rackfit/place/detail/place_gang.hpp>
#endif

namespace rackfit {

/// Finds nodes for all the roles of a gang, or for none. Commit the result as one job.
///
/// **Complete:** it searches over the roles together, so it is `blocked` only if no placement
/// exists, and `unknown` if the budget ran out first. Roles with a range of sizes get the largest
/// that fits, each in its turn.
///
/// It keeps the gang in one domain of the narrowest level that it can, or else in few of the
/// widest; but unlike that of a request, its span is not proved least. The policy's scores then
/// choose for each role in turn, within those domains.
///
/// \return The roles, in the order of `requests_of`.
template <occupancy State, std::same_as<gang> Gang, planning_policy<State> Policy>
[[nodiscard]] result<role_list, refusal> place(const State& state, const Gang& wanted,
                                               const Policy& policy,
                                               const place_options& options = {}) {
    const detail::node_context host{state, policy};
    const auto requests = detail::requests_of(host.state, wanted);
    if (!requests) return requests.error();
    const auto allowed =
        detail::access_for(host.state, options.hold, options.now, detail::duration_of(*requests));
    if (!allowed) return allowed.error();
    if constexpr (std::same_as<Policy, best_fit>) {
        const auto slice = detail::as_one_slice(state.tree(), *requests);
        if (slice && options.order.empty()) {
            if (const auto placed = place(state, *slice, policy, options))
                return detail::deal_out(placed->nodes, *requests);
        }
    }
    return detail::place_gang(host.view, wanted, *requests, *allowed, options);
}

/// The same, by best fit.
template <occupancy State, std::same_as<gang> Gang>
[[nodiscard]] result<role_list, refusal> place(const State& state, const Gang& wanted,
                                               const place_options& options = {}) {
    return place(state, wanted, best_fit{}, options);
}

}  // namespace rackfit
