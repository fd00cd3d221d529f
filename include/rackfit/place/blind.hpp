#pragma once

/// \file
/// Placement that ignores the topology, to compare with.

#include <rackfit/place/detail/entries.hpp>

#ifndef RACKFIT_SEPARATE_COMPILATION
#include <rackfit/place/detail/place_blindly.hpp>
#endif

namespace rackfit {

/// The baseline: takes the first eligible nodes, wherever they are.
///
/// It honours the size, the number of spares, the selector and exclusive use, and ignores every
/// rule of locality. So the result need not meet its request: enter it with `basic_cluster::adopt`,
/// and use `check` or `slowest_slice_link` to see what was lost. O(leaves + nodes wanted).
template <occupancy State>
[[nodiscard]] result<placement, refusal> place_blind(const State& state, const request& wanted,
                                                     const place_options& options = {}) {
    return detail::place_blindly(detail::node_context{state}.view, wanted, options);
}

}  // namespace rackfit
