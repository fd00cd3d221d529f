#pragma once

#include <cmath>
#include <cstdint>
#include <source_location>
#include <stdexcept>
#include <string>

#include <rackfit/rackfit.hpp>

namespace release_1_0 {

namespace rf = rackfit;
using rf::node_id;
using rf::status;

inline void expect(bool holds, std::source_location where = std::source_location::current()) {
    if (holds) return;
    throw std::logic_error{std::string{where.file_name()} + ":" + std::to_string(where.line()) +
                           ": this held in 1.0.0"};
}

inline bool is_near(double value, double wanted, double tolerance = 1e-9) {
    return std::abs(value - wanted) <= tolerance;
}

/// Racks of four nodes in one block: nodes 0 to 3, 4 to 7, and so on.
inline rf::cluster small_racks(std::uint32_t racks) {
    const rf::hierarchy levels{.levels = {{"block"}, {"rack"}, {"node"}}, .gpus_per_node = 4};
    return rf::cluster{rf::uniform_topology(levels, {1, racks, 4}).value()};
}

/// One slice on the nodes from `first` on.
inline rf::placement slice_at(std::uint32_t first, std::uint32_t count) {
    rf::placement placed{.request = {.nodes = count, .slice = count}};
    for (const node_id node : rf::node_range{first, first + count}) placed.nodes.push_back(node);
    return placed;
}

}  // namespace release_1_0
