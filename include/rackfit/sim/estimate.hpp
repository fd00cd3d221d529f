#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <optional>
#include <span>

namespace rackfit::sim {

/// What the runs with several seeds say of a figure.
struct estimate {
    double mean = 0;  ///< Over the runs, or 0 if there were none.

    /// Half the width of the 95% confidence interval of the mean. One run gives none.
    std::optional<double> margin{};
};

/// The mean of a figure from independent runs, and its margin by Student's t. Beyond ten degrees of
/// freedom its quantile is approximated, to within 0.2%. O(runs).
[[nodiscard]] inline estimate estimate_of(std::span<const double> runs) noexcept {
    constexpr std::array quantiles{12.706, 4.303, 3.182, 2.776, 2.571,
                                   2.447,  2.365, 2.306, 2.262, 2.228};
    const auto count = static_cast<double>(runs.size());
    const double mean = std::accumulate(runs.begin(), runs.end(), 0.0) / std::max(count, 1.0);
    if (runs.size() < 2) return {mean};
    double squares = 0;
    for (const double each : runs) squares = std::fma(each - mean, each - mean, squares);
    const std::size_t freedom = runs.size() - 1;
    const double t =
        freedom <= quantiles.size() ? quantiles[freedom - 1] : 1.96 + 2.4 / (count - 2);
    return {mean, t * std::sqrt(squares / (count - 1) / count)};
}

}  // namespace rackfit::sim
