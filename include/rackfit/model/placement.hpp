#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <rackfit/core/assert.hpp>
#include <rackfit/core/detail/arithmetic.hpp>
#include <rackfit/core/detail/defaulted.hpp>
#include <rackfit/core/ids.hpp>
#include <rackfit/core/small_vector.hpp>
#include <rackfit/model/request.hpp>

namespace rackfit {

/// A list of nodes. A short one, such as fills a usual rack, is stored without allocating.
using node_list = small_vector<node_id, 18>;

/// A request, and the nodes that meet it.
struct placement {
    /// What was asked for. Of a range of sizes, `request.nodes` is the size that was given.
    rackfit::request request = detail::defaulted<rackfit::request>{};

    /// The node of each rank, slice by slice; `no_node` where a rank is vacant. Ranks that have a
    /// `portion` may share one.
    node_list nodes{};

    /// The spares of all the slices. One serves any slice in its domain.
    small_vector<node_id, 4> spares{};

    /// The GPUs that each rank uses on its node. Empty unless it has a `portion` that takes some.
    std::vector<gpu_mask> gpus{};

    /// Those of one rank, or none.
    [[nodiscard]] gpu_mask gpus_of(std::size_t rank) const noexcept {
        return gpus.empty() ? 0 : gpus[rank];
    }

    /// The whole slices among its ranks, vacant ones included. \pre `request.slice > 0`
    [[nodiscard]] std::uint32_t slice_count() const noexcept {
        return detail::size32(nodes) / request.slice;
    }

    /// The nodes of a slice, in rank order. \pre `number < slice_count()`
    [[nodiscard]] std::span<const node_id> slice(std::uint32_t number) const noexcept {
        RACKFIT_ASSERT(number < slice_count());
        return {nodes.data() + std::size_t{number} * request.slice, request.slice};
    }

    friend bool operator==(const placement&, const placement&) = default;
};

namespace detail {

/// A rank, and the place in the list of spares of the one that is to take it.
struct promotion {
    std::uint32_t rank;
    std::uint32_t spare;
};

/// Visits the ranks that are not vacant, and then the spares.
template <std::invocable<node_id> Visit>
void for_each_node(const placement& placed, Visit visit) {
    for (const node_id node : placed.nodes) {
        if (node != no_node) visit(node);
    }
    for (const node_id node : placed.spares) visit(node);
}

/// Visits the node and the GPUs of each rank that takes a part of a node, and is not vacant.
template <std::invocable<node_id, gpu_mask> Visit>
void for_each_part(const placement& placed, Visit visit) {
    for (std::size_t rank = 0; placed.request.portion && rank < placed.nodes.size(); ++rank) {
        if (placed.nodes[rank] != no_node) visit(placed.nodes[rank], placed.gpus_of(rank));
    }
}

/// Whether a rank is on the same node and GPUs in two placements of a role.
[[nodiscard]] inline bool stays(const placement& from, const placement& to,
                                std::size_t rank) noexcept {
    return rank < from.nodes.size() && rank < to.nodes.size() &&
           from.nodes[rank] == to.nodes[rank] && from.gpus_of(rank) == to.gpus_of(rank);
}

}  // namespace detail

/// The ranks that are not vacant and then the spares, role by role.
[[nodiscard]] inline std::vector<node_id> all_nodes(std::span<const placement> roles) {
    std::size_t count = 0;
    for (const placement& role : roles)
        detail::for_each_node(role, [&](node_id /*node*/) { ++count; });
    std::vector<node_id> nodes(count);
    node_id* next = nodes.data();
    for (const placement& role : roles)
        detail::for_each_node(role, [&](node_id node) { *next++ = node; });
    return nodes;
}

/// The same for one role.
[[nodiscard]] inline std::vector<node_id> all_nodes(const placement& placed) {
    return all_nodes({&placed, 1});
}

}  // namespace rackfit
