#pragma once

/// \file
/// The whole distribution of usable nodes: quantiles, and the chance that a job fits.
///
/// The racks' distributions are convolved, so chances are exact to 1e-12, where a normal curve
/// would be far out in the tails. The work is linear in the racks of one size, and is counted
/// against a budget; if that runs out the answer is `unknown`.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include <rackfit/capacity/detail/convolution.hpp>
#include <rackfit/capacity/job_shape.hpp>
#include <rackfit/capacity/usable_nodes.hpp>
#include <rackfit/core/assert.hpp>
#include <rackfit/core/detail/arithmetic.hpp>

namespace rackfit {

/// For `usable_distribution` and `chance_of_fit`.
struct distribution_options {
    rackfit::budget budget{};  ///< If it runs out, the answer is `unknown`.
};

class node_distribution;

namespace detail {
[[nodiscard]] inline node_distribution in_nodes(random_count slices, std::uint32_t slice) noexcept;
}

/// A random number of nodes, which is a multiple of a slice. `usable_distribution` makes one, and a
/// query takes O(sqrt(racks)) for racks of a given size.
class node_distribution {
public:
    /// The chance, from 0 to 1, that there are this many nodes or more.
    [[nodiscard]] double chance_of_at_least(std::uint32_t nodes) const noexcept {
        const std::vector<double>& chances = slices_.chances;
        const std::size_t too_few = detail::excess(detail::divide_up(nodes, slice_), slices_.least);
        if (too_few == 0) return 1;
        if (too_few >= chances.size()) return 0;
        const auto first = chances.begin() + static_cast<std::ptrdiff_t>(too_few);
        return std::min(1.0, std::accumulate(first, chances.end(), 0.0));
    }

    /// The least n such that there are n nodes or fewer with this chance. So `quantile(0.01)` nodes
    /// are there 99% of the time. \pre `0 < chance && chance < 1`
    [[nodiscard]] std::uint32_t quantile(double chance) const noexcept {
        RACKFIT_ASSERT(0 < chance && chance < 1);
        const std::vector<double>& chances = slices_.chances;
        std::uint32_t at = 0;
        for (double sum = chances[0]; sum < chance && at + 1 < chances.size();)
            sum += chances[++at];
        return (slices_.least + at) * slice_;
    }

private:
    friend node_distribution detail::in_nodes(detail::random_count slices,
                                              std::uint32_t slice) noexcept;

    node_distribution(detail::random_count slices, std::uint32_t slice) noexcept
        : slices_{std::move(slices)}, slice_{slice} {}

    detail::random_count slices_;
    std::uint32_t slice_;
};

namespace detail {

inline node_distribution in_nodes(random_count slices, std::uint32_t slice) noexcept {
    return {std::move(slices), slice};
}

/// The slices of `unit` nodes that a valid fleet holds, with one a rack at most if `spread`.
[[nodiscard]] inline result<random_count> slices_in_fleet(const fleet& machines, std::uint32_t unit,
                                                          bool spread, const budget& allowed) {
    meter work{allowed};
    random_count total;
    for (const auto [racks, size] : by_size(machines.racks)) {
        std::vector<double> mass = slices_in_rack(machines, size, unit);
        if (spread && mass.size() > 2) {
            mass = {mass[0], std::accumulate(mass.begin() + 1, mass.end(), 0.0)};
        }
        auto sum = add_copies(std::move(total), trimmed({0, std::move(mass)}), racks, work);
        if (!sum) return out_of_budget();
        total = std::move(*sum);
    }
    return total;
}

}  // namespace detail

/// The distribution whose moments `usable_nodes` gives. Chances are exact to 1e-12. The work is
/// linear in the racks of one size.
[[nodiscard]] inline result<node_distribution> usable_distribution(
    const fleet& machines, std::uint32_t slice, const distribution_options& options = {}) {
    if (auto valid = detail::validate(machines); !valid) return valid.error();
    if (auto valid = detail::validate_slice(slice); !valid) return valid.error();
    auto slices = detail::slices_in_fleet(machines, slice, false, options.budget);
    if (!slices) return slices.error();
    return detail::in_nodes(std::move(*slices), slice);
}

/// The chance that the job, with its spares, fits on the idle fleet at a random moment. It is as
/// exact as `usable_distribution`, and costs as much.
[[nodiscard]] inline result<double> chance_of_fit(const fleet& machines, const job_shape& job,
                                                  const distribution_options& options = {}) {
    if (auto valid = detail::validate(machines); !valid) return valid.error();
    if (auto valid = detail::validate(job); !valid) return valid.error();
    auto slices =
        detail::slices_in_fleet(machines, job.slice + job.spares, job.spread, options.budget);
    if (!slices) return slices.error();
    return detail::in_nodes(std::move(*slices), job.slice).chance_of_at_least(job.nodes);
}

}  // namespace rackfit
