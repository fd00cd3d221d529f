#pragma once

/// \file
/// When a request will fit, for backfill.

#include <optional>
#include <string>
#include <utility>

#include <rackfit/place/detail/start_search.hpp>
#include <rackfit/place/place.hpp>

namespace rackfit {

/// When and where a request will fit. `optimal` is false if the budget ran out before each earlier
/// time was ruled out, or before the span was proved the least.
struct forecast : proposal {
    /// From its start until its expected end.
    period during{};
};

/// A hold that keeps the nodes of a forecast, so that only jobs which cannot delay it enter them.
/// That of portions keeps their whole nodes. When the time comes, place and commit the job under
/// the hold's name, and release the hold.
[[nodiscard]] inline hold hold_for(std::string name, const forecast& planned) {
    return {std::move(name), all_nodes(planned), planned.during};
}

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
    const auto rule = detail::resolve(host.state, wanted);
    if (!rule) return rule.error();
    const auto fits = [&](const detail::state_view& then, const detail::access& allowed,
                          detail::meter& work) -> std::optional<bool> {
        node_set usable = detail::availability{then, wanted, allowed}.usable();
        if (usable.size() * rule->per_node < rule->least) return false;
        const auto [amount, is_proved] =
            detail::allocator{then, *rule, std::move(usable)}.largest(rule->least, work);
        return amount > 0 || is_proved ? std::optional{amount > 0} : std::nullopt;
    };
    const auto place_then = [&](const detail::state_view& then, const detail::access& allowed,
                                bool is_first) -> result<forecast, refusal> {
        auto placed = detail::place_role({then, wanted, allowed}, *rule, nullptr, options);
        if (!placed) return placed.error();
        placed->optimal = placed->optimal && is_first;
        return forecast{std::move(*placed), allowed.stay};
    };
    return detail::place_earliest(host.view, host.jobs, wanted.duration, options, fits, place_then);
}

/// The same, by best fit.
template <job_occupancy State>
[[nodiscard]] result<forecast, refusal> earliest(const State& state, const request& wanted,
                                                 const place_options& options = {}) {
    return earliest(state, wanted, best_fit{}, options);
}

}  // namespace rackfit
