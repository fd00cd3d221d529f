#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <ranges>

namespace rackfit::detail {

/// Draws that are the same on every machine, as those of the standard's distributions are not.
class dice {
public:
    /// \pre `bound > 0`
    [[nodiscard]] std::uint32_t below(std::size_t bound) {
        return static_cast<std::uint32_t>(std::uint64_t{engine_() - 1} * bound >> 31U);
    }

    template <std::ranges::random_access_range Range>
    [[nodiscard]] auto one_of(const Range& range) {
        return std::ranges::begin(range)[below(std::ranges::size(range))];
    }

private:
    std::minstd_rand engine_;  // Unseeded, so that equal states give equal plans.
};

}  // namespace rackfit::detail
