#pragma once

/// \file
/// When jobs are expected to run.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

#include <rackfit/model/hold.hpp>
#include <rackfit/model/job.hpp>

namespace rackfit::detail {

/// Without a start it may be any time, and without a duration it never ends. It is never empty.
[[nodiscard]] constexpr period expected_stay(std::optional<std::int64_t> start,
                                             std::optional<std::int64_t> duration) noexcept {
    if (!start) return {};
    const std::int64_t from = std::clamp<std::int64_t>(*start, 0, max_seconds - 1);
    const auto length = std::clamp<std::int64_t>(duration.value_or(max_seconds), 1, max_seconds);
    return {from, std::min(from + length, max_seconds)};
}

/// A job lasts as long as its longest role.
[[nodiscard]] inline period expected_stay(std::optional<std::int64_t> start,
                                          std::span<const placement> roles) noexcept {
    period whole = expected_stay(start, 1);
    for (const placement& role : roles) {
        whole.until = std::max(whole.until, expected_stay(start, role.request.duration).until);
    }
    return whole;
}

}  // namespace rackfit::detail
