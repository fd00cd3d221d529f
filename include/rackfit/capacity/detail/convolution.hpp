#pragma once

/// \file
/// Sums of independent counts, by convolution.

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include <rackfit/core/detail/meter.hpp>

namespace rackfit::detail {

/// A random count: `chances[i]` is the chance that it is `least + i`.
struct random_count {
    std::uint32_t least = 0;
    std::vector<double> chances{1};
};

/// Drops both tails, so that a sum of n counts has O(sqrt(n)) terms. What is dropped from one rack
/// is lost once for every rack, which on the largest fleet still comes to less than 1e-12.
[[nodiscard]] inline random_count trimmed(random_count count) {
    constexpr double negligible = 1e-20;
    std::vector<double>& chances = count.chances;
    for (double tail = chances.back(); tail < negligible; tail += chances.back())
        chances.pop_back();
    auto first = chances.begin();
    for (double tail = *first; tail < negligible; tail += *first) ++first;
    count.least += static_cast<std::uint32_t>(first - chances.begin());
    chances.erase(chances.begin(), first);

    // Squaring doubles any error in the total.
    const double total = std::accumulate(chances.begin(), chances.end(), 0.0);
    for (double& each : chances) each /= total;
    return count;
}

/// Nothing if the work runs out.
[[nodiscard]] inline std::optional<random_count> sum_of(const random_count& a,
                                                        const random_count& b, meter& work) {
    constexpr std::size_t products_per_step = 8;
    random_count sum{a.least + b.least,
                     std::vector<double>(a.chances.size() + b.chances.size() - 1)};
    for (std::size_t i = 0; i < a.chances.size(); ++i) {
        const double chance = a.chances[i];
        if (chance == 0) continue;
        if (!work.spend(1 + b.chances.size() / products_per_step)) return std::nullopt;
        for (std::size_t k = 0; k < b.chances.size(); ++k) {
            sum.chances[i + k] += chance * b.chances[k];
        }
    }
    return trimmed(std::move(sum));
}

/// `total` and `copies` independent copies of `each`, by repeated squaring.
[[nodiscard]] inline std::optional<random_count> add_copies(random_count total, random_count each,
                                                            std::uint32_t copies, meter& work) {
    for (; copies > 0; copies /= 2) {
        if (copies % 2 == 1) {
            auto sum = sum_of(total, each, work);
            if (!sum) return std::nullopt;
            total = std::move(*sum);
        }
        if (copies > 1) {
            auto twice = sum_of(each, each, work);
            if (!twice) return std::nullopt;
            each = std::move(*twice);
        }
    }
    return total;
}

}  // namespace rackfit::detail
