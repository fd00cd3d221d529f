#pragma once

/// \file
/// Whether placements meet their own requests.

#include <span>

#include <rackfit/rules/detail/entries.hpp>

#ifndef RACKFIT_SEPARATE_COMPILATION
#include <rackfit/rules/detail/check_shape.hpp>
#endif

namespace rackfit {

/// Whether the roles of a job have the shape that their requests ask for: their sizes, slices,
/// groups, spares, spans and bonds. Whether the nodes are available is for a commit to say. O(n log
/// n) for n nodes.
[[nodiscard]] inline result<> check(const tree& shape, std::span<const placement> roles) {
    return detail::check_shape(shape, roles);
}

/// The same for a job of one role.
[[nodiscard]] inline result<> check(const tree& shape, const placement& placed) {
    return check(shape, {&placed, 1});
}

}  // namespace rackfit
