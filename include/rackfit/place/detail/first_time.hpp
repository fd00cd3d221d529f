#pragma once

/// \file
/// The search over time that forecasts share.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <rackfit/core/detail/sorted.hpp>
#include <rackfit/place/detail/future.hpp>

namespace rackfit::detail {

/// The times from `now` on at which the holds that meet the stay change, and then the end of time.
[[nodiscard]] inline std::vector<std::int64_t> turning_points(std::span<const hold> holds,
                                                              const request& wanted,
                                                              std::int64_t now) {
    const std::int64_t length = expected_stay(0, wanted.duration).until;
    std::vector<std::int64_t> times{now, max_seconds};
    for (const hold& each : holds) {
        for (const std::int64_t time : {each.during.from - length + 1, each.during.until}) {
            if (time > now) times.push_back(time);
        }
    }
    detail::sort_unique(times);
    return times;
}

/// The first time at which `fits` holds, or nothing. Between two turning points nodes only fall
/// free, so a binary search over the ends of jobs finds it.
template <std::predicate<std::int64_t> Fits>
[[nodiscard]] std::optional<std::int64_t> first_fitting(const std::vector<std::int64_t>& turns,
                                                        std::vector<std::int64_t> ends, Fits fits) {
    ends.insert(ends.end(), turns.begin(), turns.end());
    detail::sort_unique(ends);
    for (std::size_t turn = 1; turn < turns.size(); ++turn) {
        const auto first = std::ranges::lower_bound(ends, turns[turn - 1]);
        const auto last = std::ranges::lower_bound(ends, turns[turn]) - 1;
        if (!fits(*last)) continue;
        return *std::partition_point(first, last, [&](std::int64_t time) { return !fits(time); });
    }
    return std::nullopt;
}

/// Leaves the view looking at the first stay, from `now` on and as long as `wanted` lasts, at which
/// `fits()` holds, and returns that. If there is none, the view looks at the end of time.
template <job_occupancy State, std::predicate Fits>
[[nodiscard]] std::optional<period> first_stay(const State& state, future<State>& view,
                                               const request& wanted, std::int64_t now, Fits fits) {
    const auto time = first_fitting(turning_points(holds_of(state), wanted, now), view.ends(),
                                    [&](std::int64_t start) {
                                        view.look_at(expected_stay(start, wanted.duration));
                                        return fits();
                                    });
    const period stay = expected_stay(time.value_or(max_seconds), wanted.duration);
    view.look_at(stay);
    return time ? std::optional{stay} : std::nullopt;
}

[[nodiscard]] inline result<std::int64_t> start_of_forecast(std::optional<std::int64_t> now) {
    if (now.value_or(0) >= 0 && now.value_or(0) < max_seconds) return now.value_or(0);
    return invalid("now: must be 0 to ", max_seconds - 1);
}

[[nodiscard]] inline error no_time_found() {
    return {status::unknown, "no time was found within the budget"};
}

}  // namespace rackfit::detail
