#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include <rackfit/core/limits.hpp>
#include <rackfit/core/result.hpp>

namespace rackfit {

/// Some racks of one size. A rack is an NVLink domain.
struct rack_group {
    std::uint32_t racks = 1;  ///< How many: at least 1.
    std::uint32_t size = 1;   ///< Nodes in each: at least 1.
};

/// A cluster as the capacity models see it. Nodes are down independently of each other, and so are
/// whole racks.
struct fleet {
    /// One group at least, and up to `max_nodes` nodes in all. Sizes may repeat.
    std::vector<rack_group> racks{};

    /// The chance that a node is down at a given moment.
    double unavailability = 0;

    /// The chance that a whole rack is, for a cause of its own such as its cooling or a switch.
    double rack_unavailability = 0;
};

namespace detail {

/// False for NaN.
[[nodiscard]] constexpr bool is_chance(double value) noexcept {
    return value >= 0 && value <= 1;
}

[[nodiscard]] inline result<> validate(const std::vector<rack_group>& groups) {
    if (groups.empty()) return invalid("racks: there must be one at least");
    std::uint64_t nodes = 0;
    for (const auto [racks, size] : groups) {
        if (racks == 0) return invalid("racks: must be at least 1");
        if (size == 0) return invalid("rack_size: must be at least 1");
        nodes += std::uint64_t{racks} * size;
        if (nodes > max_nodes) return invalid("racks: they have more than ", max_nodes, " nodes");
    }
    return {};
}

[[nodiscard]] inline result<> validate(const fleet& machines) {
    if (auto valid = validate(machines.racks); !valid) return valid;
    if (!is_chance(machines.unavailability)) return invalid("unavailability: must be 0 to 1");
    if (!is_chance(machines.rack_unavailability)) {
        return invalid("rack_unavailability: must be 0 to 1");
    }
    return {};
}

[[nodiscard]] inline result<> validate_slice(std::uint32_t slice) {
    if (slice == 0 || slice > max_nodes) return invalid("slice: must be 1 to ", max_nodes);
    return {};
}

/// One group for each size, in ascending order. \pre The groups are valid.
[[nodiscard]] inline std::vector<rack_group> by_size(std::vector<rack_group> groups) {
    std::ranges::sort(groups, {}, &rack_group::size);
    std::vector<rack_group> merged;
    for (const auto [racks, size] : groups) {
        if (merged.empty() || merged.back().size != size) merged.push_back({0, size});
        merged.back().racks += racks;
    }
    return merged;
}

[[nodiscard]] inline error out_of_budget() {
    return {status::unknown, "the model is too large for the budget"};
}

}  // namespace detail

/// The fleet with one group for each size of rack, in ascending order. It is `invalid` if the
/// models would refuse the fleet.
[[nodiscard]] inline result<fleet> normalised(fleet machines) {
    if (auto valid = detail::validate(machines); !valid) return valid.error();
    machines.racks = detail::by_size(std::move(machines.racks));
    return machines;
}

}  // namespace rackfit
