#pragma once

/// \file
/// The indexes of a `basic_cluster`, which the shortcuts of placement and of a commit read. They
/// are the same for every kind of job identifier.

#include <concepts>
#include <span>

#include <rackfit/core/detail/insider.hpp>
#include <rackfit/model/hold.hpp>
#include <rackfit/rules/detail/index/leaf_ends.hpp>
#include <rackfit/rules/detail/index/tag_index.hpp>

namespace rackfit::detail {

struct cluster_indexes {
    const tree& shape;
    const detail::claims& claims;
    const tag_index& tags;
    const stay_index& stays;
    const leaf_ends& ends;
    const slice_weights& weights;
    std::span<const hold> holds;

    [[nodiscard]] const node_index& nodes() const noexcept { return claims.index(); }
};

template <class State>
concept built_in_state = requires(const State& state) {
    { insider::indexes_of(state) } -> std::same_as<cluster_indexes>;
};

}  // namespace rackfit::detail
