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

    /// The node of each rank, slice by slice; `no_node` where a rank is vacant.
    node_list nodes{};

    /// The spares of all the slices. One serves any slice in its domain.
    small_vector<node_id, 4> spares{};

    /// For a `portion`, the GPUs that it uses on its node.
    gpu_mask gpus = 0;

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
