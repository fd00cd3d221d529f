#pragma once

/// \file
/// A placement in JSON.

#include <rackfit/core/detail/bits.hpp>
#include <rackfit/io/json/nodes.hpp>
#include <rackfit/model/placement.hpp>

namespace rackfit::io {
namespace detail {

[[nodiscard]] inline json write_gpus(gpu_mask gpus) {
    json list = json::array();
    for (; gpus != 0; gpus &= gpus - 1) list.push_back(rackfit::detail::lowest_bit(gpus));
    return list;
}

}  // namespace detail

/// Adds `placement` to a job or a role, and `spare_nodes` and `gpus` if it has any. The GPUs of
/// one rank are a list, and those of several a list of lists.
inline void write_placement(json& role, const placement& placed, const topology& named) {
    role["placement"] = write_nodes(placed.nodes, named);
    if (!placed.spares.empty()) role["spare_nodes"] = write_nodes(placed.spares, named);
    for (const gpu_mask gpus : placed.gpus)
        (placed.gpus.size() == 1 ? role["gpus"] : role["gpus"].emplace_back()) =
            detail::write_gpus(gpus);
}

}  // namespace rackfit::io
