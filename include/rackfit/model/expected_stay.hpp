#pragma once

/// \file
/// When jobs are expected to run.

#include <algorithm>
#include <cstdint>
#include <optional>

#include <rackfit/core/limits.hpp>
#include <rackfit/model/hold.hpp>
#include <rackfit/model/job.hpp>

namespace rackfit {

namespace detail {

/// Seconds, or a time on the host's clock, if known.
using seconds = std::optional<std::int64_t>;

/// Without a start it may be any time, and without a duration it never ends. It is never empty.
[[nodiscard]] constexpr period expected_stay(seconds start, seconds duration) noexcept {
    if (!start) return {};
    const std::int64_t from = std::clamp<std::int64_t>(*start, 0, max_seconds - 1);
    const auto length = std::clamp<std::int64_t>(duration.value_or(max_seconds), 1, max_seconds);
    return {from, std::min(from + length, max_seconds)};
}

[[nodiscard]] inline seconds duration_of(const request& role) noexcept {
    return role.duration;
}
[[nodiscard]] inline seconds duration_of(const placement& role) noexcept {
    return role.request.duration;
}

/// A job lasts as long as its longest role.
template <class Roles>
    requires requires(const Roles& roles) { duration_of(*roles.begin()); }
[[nodiscard]] seconds duration_of(const Roles& roles) noexcept {
    std::int64_t longest = 0;
    for (const auto& role : roles) {
        const seconds own = duration_of(role);
        if (!own) return std::nullopt;
        longest = std::max(longest, *own);
    }
    return longest;
}

/// What is left of a job's stay. Nobody can tell when one that is overdue, or has no start, will
/// end.
[[nodiscard]] constexpr period remaining_stay(seconds now, seconds start,
                                              seconds duration) noexcept {
    period left = expected_stay(now, std::nullopt);
    const std::int64_t end = expected_stay(start, duration).until;
    if (now && end > left.from) left.until = end;
    return left;
}

}  // namespace detail

/// When a job is expected to run: from its start, for the duration of its longest role. Without a
/// start it may be any time, and without a duration it never ends.
template <key JobId>
[[nodiscard]] period expected_stay(const basic_job<JobId>& job) noexcept {
    return detail::expected_stay(job.terms.start, detail::duration_of(job.roles));
}

}  // namespace rackfit
