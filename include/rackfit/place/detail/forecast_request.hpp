#pragma once

#include <optional>
#include <utility>

#include <rackfit/place/detail/place_role.hpp>
#include <rackfit/place/detail/start_search.hpp>

namespace rackfit::detail {

/// `earliest` for a request.
template <class>
result<forecast, refusal> forecast_request(const state_view& view, job_reader& jobs,
                                           const request& wanted, const place_options& options) {
    const auto rule = resolve(view.state(), wanted);
    if (!rule) return rule.error();
    const auto fits = [&](const state_view& then, const access& allowed,
                          meter& work) -> std::optional<bool> {
        node_set usable = availability{then, wanted, allowed}.usable();
        if (usable.size() * rule->per_node < rule->least) return false;
        const auto [amount, is_proved] =
            allocator{then, *rule, std::move(usable)}.largest(rule->least, work);
        return amount > 0 || is_proved ? std::optional{amount > 0} : std::nullopt;
    };
    const auto place_then = [&](const state_view& then, const access& allowed,
                                bool is_first) -> result<forecast, refusal> {
        auto placed = place_role({then, wanted, allowed}, *rule, nullptr, options);
        if (!placed) return placed.error();
        placed->optimal = placed->optimal && is_first;
        return forecast{std::move(*placed), allowed.stay};
    };
    return place_earliest(view, jobs, wanted.duration, options, fits, place_then);
}

}  // namespace rackfit::detail
