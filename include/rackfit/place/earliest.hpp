#pragma once

/// \file
/// When a request will fit, for backfill.

#include <cstdint>
#include <string>
#include <utility>

#include <rackfit/place/detail/first_time.hpp>
#include <rackfit/place/place.hpp>

namespace rackfit {

/// When and where a request will fit. `optimal` is false if the budget ran out before each earlier
/// time was ruled out, or before the span was proved the least.
struct forecast : proposal {
    /// From its start until its expected end.
    period during{};
};

/// A hold that keeps the nodes of a forecast, so that only jobs which cannot delay it enter them.
/// That of a portion keeps its whole node. When the time comes, place and commit the job under the
/// hold's name, and release the hold.
[[nodiscard]] inline hold hold_for(std::string name, const forecast& planned) {
    return {std::move(name), all_nodes(planned), planned.during};
}

/// Finds the first time, from `options.now` on, at which a request fits for all of its duration,
/// and its placement then. It changes nothing.
///
/// A running job is taken to end at its start plus its duration: never if it lacks either, and in a
/// second if it is overdue. Holds last for their periods, but for the one that the options name.
/// Health, cordons and reserves stay as they are. A range of sizes starts as soon as its least
/// fits, and a `portion` as soon as enough tenants have left some node.
///
/// **Cost:** O(holds + log jobs) passes over the nodes, and then one `place`.
///
/// \return The forecast; `blocked` if no such time comes; or else what `place` would refuse with.
template <job_occupancy State>
[[nodiscard]] result<forecast, refusal> earliest(const State& state, const request& wanted,
                                                 const place_options& options = {}) {
    const auto now = detail::start_of_forecast(options.now);
    if (!now) return now.error();
    const auto rule = detail::resolve(state.tree(), wanted);
    if (!rule) return rule.error();
    const auto allowed = detail::access_for(state, wanted, options.hold);
    if (!allowed) return allowed.error();

    detail::future view{state, *now, allowed->own_hold};
    detail::meter work{options.budget};
    bool is_proved = true;
    const auto stay = detail::first_stay(state, view, wanted, *now, [&] {
        if (wanted.portion) return place(view, wanted).has_value();
        auto nodes = detail::eligible_nodes(view, wanted, {.borrow = wanted.borrow});
        if (nodes.size() < rule->least) return false;
        const auto [amount, is_certain] =
            detail::allocator{state.tree(), *rule, std::move(nodes)}.largest(rule->least, work);
        is_proved = is_proved && (is_certain || amount > 0);
        return amount > 0;
    });

    auto placed = place(view, wanted, {.order = options.order, .budget = options.budget});
    if (!stay && (placed || !is_proved)) return detail::no_time_found();
    if (!placed) return placed.error();
    placed->optimal = placed->optimal && is_proved;
    return forecast{std::move(*placed), *stay};
}

}  // namespace rackfit
