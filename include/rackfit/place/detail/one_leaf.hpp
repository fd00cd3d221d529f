#pragma once

/// \file
/// The fast path: best fit for a job that one leaf can hold, straight from the state's index. It
/// takes constant time, and gives the answers that the general path would.

#include <cstdint>
#include <utility>

#include <rackfit/core/detail/defaulted.hpp>
#include <rackfit/place/detail/near_miss.hpp>
#include <rackfit/place/options.hpp>
#include <rackfit/rules/detail/plain_request.hpp>

namespace rackfit::detail {

template <indexed_occupancy State>
[[nodiscard]] result<proposal, refusal> place_in_leaf(const State& state, const request& wanted,
                                                      domain_id leaf, std::uint32_t need,
                                                      bool is_bare) {
    result<proposal, refusal> placed{std::in_place, defaulted<proposal>{}};
    node_list& nodes = placed->nodes;
    placed->request.nodes = wanted.nodes;
    placed->request.slice = wanted.slice;
    if (!is_bare) copy_request(wanted, placed->request);
    nodes.resize_for_overwrite(need);
    state.free_nodes().copy_n(state.tree().nodes(leaf), need, nodes.data());
    if (need > wanted.nodes) {
        placed->spares = {nodes.begin() + wanted.nodes, nodes.end()};
        nodes.resize(wanted.nodes);
    }
    return placed;
}

/// Whether the index alone can tell why no leaf has room: the job must lie in one leaf, where its
/// slices go too, and would fit in the roomiest if that were empty; and there is no taint to name.
template <indexed_occupancy State>
[[nodiscard]] bool is_plainly_blocked(const State& state, const request& wanted, domain_id roomiest,
                                      std::uint32_t need) {
    const tree& shape = state.tree();
    const bool is_confined = wanted.within.empty()
                                 ? wanted.nodes == wanted.slice
                                 : wanted.within == shape.name(shape.leaf_level());
    return is_confined && need > 1 && !wanted.min_nodes && wanted.groups.empty() &&
           wanted.at_most.empty() && wanted.bonds.empty() &&
           slice_level_of(shape, wanted) == shape.leaf_level() && !shape.has_unknown_domains() &&
           shape.nodes(roomiest).size() >= need && state.unavailable().tainted == 0;
}

/// \pre `is_plainly_blocked`
template <indexed_occupancy State>
[[nodiscard]] refusal refuse_one_leaf(const State& state, const request& wanted, domain_id roomiest,
                                      std::uint32_t need) {
    const tree& shape = state.tree();
    const std::uint32_t free = state.free_counts()[to_index(roomiest)];
    return {status::blocked,
            {.slice = wanted.slice,
             .slices_wanted = wanted.nodes / wanted.slice,
             .slices_fit = free / (wanted.slice + wanted.spares),
             .largest_slice = free,
             .nearest = miss_at(shape, shape.leaf_level(), roomiest, need - free),
             .ruled_out = state.unavailable()}};
}

}  // namespace rackfit::detail
