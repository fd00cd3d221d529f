#pragma once

#include <span>

#include <rackfit/core/result.hpp>
#include <rackfit/model/detail/shape.hpp>
#include <rackfit/model/placement.hpp>

namespace rackfit {

/// Whether the placement has the shape that its request asks for: its size, slices, groups, spares
/// and span. Whether the nodes are available is for a commit to say. O(n log n) for n nodes.
[[nodiscard]] inline result<> check(const tree& shape, const placement& placed) {
    return detail::check_shape(shape, placed, detail::spares_rule::all);
}

/// The same for all the roles of a job, and whether they keep their bonds.
[[nodiscard]] inline result<> check(const tree& shape, std::span<const placement> roles) {
    for (const placement& role : roles) {
        if (auto valid = check(shape, role); !valid) return valid;
    }
    const bond* const broken = detail::broken_bond(shape, roles);
    if (broken == nullptr) return {};
    return detail::invalid("bonds: the roles of bond ", broken->number, " touch more than ",
                           detail::counted(broken->domains, broken->level));
}

}  // namespace rackfit
