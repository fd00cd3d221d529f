#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include <rackfit/capacity/detail/binomial.hpp>
#include <rackfit/capacity/fleet.hpp>

namespace rackfit {

/// The first two moments of a random number of nodes.
struct node_estimate {
    double mean = 0;      ///< In nodes.
    double variance = 0;  ///< In nodes squared.

    /// The standard deviation, in nodes.
    [[nodiscard]] double deviation() const noexcept { return std::sqrt(variance); }
};

namespace detail {

/// The chance that one rack holds 0, 1, 2 and so on whole slices.
[[nodiscard]] inline std::vector<double> slices_in_rack(const fleet& machines, std::uint32_t size,
                                                        std::uint32_t slice) {
    const std::vector<double> down = binomial(size, machines.unavailability);
    std::vector<double> mass(size / slice + 1);
    mass[0] = machines.rack_unavailability;
    for (std::uint32_t count = 0; count <= size; ++count) {
        mass[(size - count) / slice] += down[count] * (1 - machines.rack_unavailability);
    }
    return mass;
}

}  // namespace detail

/// The nodes that whole slices can use at a random moment: a rack with h healthy nodes offers
/// `h / slice` slices. The figures are exact. O(the sum of the groups' rack sizes).
[[nodiscard]] inline result<node_estimate> usable_nodes(const fleet& machines,
                                                        std::uint32_t slice) {
    if (auto valid = detail::validate(machines); !valid) return valid.error();
    if (auto valid = detail::validate_slice(slice); !valid) return valid.error();
    node_estimate total;
    for (const auto [racks, size] : machines.racks) {
        const std::vector<double> mass = detail::slices_in_rack(machines, size, slice);
        double mean = 0;
        for (std::uint32_t count = 0; count < mass.size(); ++count) {
            mean += mass[count] * (count * slice);
        }
        for (std::uint32_t count = 0; count < mass.size(); ++count) {
            const double deviation = count * slice - mean;
            total.variance += racks * mass[count] * deviation * deviation;
        }
        total.mean += racks * mean;
    }
    return total;
}

}  // namespace rackfit
