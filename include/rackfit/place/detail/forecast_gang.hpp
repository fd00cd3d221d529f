#pragma once

#include <optional>
#include <utility>

#include <rackfit/place/detail/place_gang.hpp>
#include <rackfit/place/detail/start_search.hpp>

namespace rackfit::detail {

/// `earliest` for a gang.
template <class>
result<gang_forecast, refusal> forecast_gang(const state_view& view, job_reader& jobs,
                                             const gang& wanted, const place_options& options) {
    const auto requests = requests_of(view.state(), wanted);
    if (!requests) return requests.error();
    const auto fits = [&](const state_view& then, const access& allowed, meter& work) {
        placement_problem problem{then};
        for (const request& role : *requests) problem.add(role, allowed);
        const fit verdict = solve(problem, work);
        return verdict == fit::unknown ? std::nullopt : std::optional{verdict == fit::yes};
    };
    const auto place_then = [&](const state_view& then, const access& allowed,
                                bool is_first) -> result<gang_forecast, refusal> {
        auto roles = place_gang(then, wanted, *requests, allowed, options);
        if (!roles) return roles.error();
        return gang_forecast{std::move(*roles), allowed.stay, is_first};
    };
    return place_earliest(view, jobs, duration_of(*requests), options, fits, place_then);
}

}  // namespace rackfit::detail
