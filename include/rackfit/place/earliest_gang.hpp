#pragma once

/// \file
/// When a gang will fit, for backfill.

#include <concepts>
#include <optional>
#include <string>
#include <utility>

#include <rackfit/place/earliest.hpp>
#include <rackfit/place/gang.hpp>

namespace rackfit {

/// When and where a gang will fit.
struct gang_forecast {
    /// Where each goes then, in the order of `requests_of`.
    role_list roles{};
    /// From its start until its longest role is expected to end.
    period during{};
    /// False if the budget ran out before each earlier time was ruled out.
    bool optimal = true;
};

/// A hold on the nodes of all the roles, for the whole stay.
[[nodiscard]] inline hold hold_for(std::string name, const gang_forecast& planned) {
    return {std::move(name), all_nodes(planned.roles), planned.during};
}

/// `earliest` for a gang, which lasts as long as its longest role.
///
/// **Cost:** O(holds + log jobs) joint searches, which share the budget, and then one placement.
template <job_occupancy State, std::same_as<gang> Gang, planning_policy<State> Policy>
[[nodiscard]] result<gang_forecast, refusal> earliest(const State& state, const Gang& wanted,
                                                      const Policy& policy,
                                                      const place_options& options = {}) {
    detail::job_context host{state, policy};
    const auto requests = detail::requests_of(host.state, wanted);
    if (!requests) return requests.error();
    const auto fits = [&](const detail::state_view& then, const detail::access& allowed,
                          detail::meter& work) {
        detail::placement_problem problem{then};
        for (const request& role : *requests) problem.add(role, allowed);
        const detail::fit verdict = solve(problem, work);
        return verdict == detail::fit::unknown ? std::nullopt
                                               : std::optional{verdict == detail::fit::yes};
    };
    const auto place_then = [&](const detail::state_view& then, const detail::access& allowed,
                                bool is_first) -> result<gang_forecast, refusal> {
        auto roles = detail::place_gang(then, wanted, *requests, allowed, options);
        if (!roles) return roles.error();
        return gang_forecast{std::move(*roles), allowed.stay, is_first};
    };
    return detail::place_earliest(host.view, host.jobs, detail::duration_of(*requests), options,
                                  fits, place_then);
}

/// The same, by best fit.
template <job_occupancy State, std::same_as<gang> Gang>
[[nodiscard]] result<gang_forecast, refusal> earliest(const State& state, const Gang& wanted,
                                                      const place_options& options = {}) {
    return earliest(state, wanted, best_fit{}, options);
}

}  // namespace rackfit
